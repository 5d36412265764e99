package source

import (
	"fmt"
	"path/filepath"

	"graphsync/fact"
	"graphsync/internal/config"
	"graphsync/internal/parse"
	"graphsync/internal/upstream"
	"graphsync/internal/upstream/folder"
	"graphsync/internal/upstream/git"
	"graphsync/internal/upstream/rclone"
	"graphsync/internal/upstream/s3"
	"graphsync/internal/upstream/web"
	"graphsync/manifest"
)

// open returns the upstream that a source's settings describe.
func (s *Set) open(d config.Source, settings Settings) (Upstream, error) {
	if err := parse.CheckEncoding(d.Encoding); err != nil {
		return nil, err
	}
	selector := upstream.Selector{Filter: s.filters[d.Name], Formats: d.Formats, Mapped: mappedIn(d, s.mapped)}
	scratch := filepath.Join(manifest.Scratch(s.state), folderOf(d.Name))
	switch {
	case d.S3 != "":
		return s3.New(s3.Settings{URL: d.S3, Endpoint: d.Endpoint, Region: d.Region, Selector: selector, Getenv: settings.Getenv})
	case d.URL != "":
		return openSite(d, selector.Filter, scratch, settings.Getenv)
	case d.Git != "":
		return s.openRepository(d, selector, scratch)
	case d.Rclone != "":
		address, err := rclone.ParseAddress(d.Rclone)
		return rclone.New(rclone.Settings{Address: address, Selector: selector, Scratch: scratch, MaxTime: d.MaxTime}), err
	}
	return OpenFolder(settings.Config, d)
}

// folderOf names the folder that a source has within one of the state folder's.
func folderOf(source string) string { return fact.Fingerprint(source) }

// OpenFolder returns the upstream of a source that has a Path.
func OpenFolder(settings config.Config, s config.Source) (*folder.Folder, error) {
	filter, err := upstream.NewFilter(s.Include, s.Exclude)
	return folder.New(folder.Settings{
		Root: s.Path, Filter: filter, Formats: s.Formats, Mapped: mappedIn(s, settings.Mapped()), StateDir: settings.State, FollowLinks: s.FollowLinks,
	}), err
}

func mappedIn(s config.Source, mapped func(id string) bool) func(path string) bool {
	return func(path string) bool { return mapped(fact.DocumentID(s.Name, path)) }
}

func openSite(s config.Source, filter upstream.Filter, scratch string, getenv func(string) string) (Upstream, error) {
	headers := map[string]string{}
	for header, variable := range s.Headers {
		if headers[header] = getenv(variable); headers[header] == "" {
			return nil, fmt.Errorf("the header %s comes from the variable %s, which is not set: set it, also for cron", header, variable)
		}
	}
	return web.New(web.Settings{
		URL: s.URL, Depth: s.Depth, Delay: s.Delay, MaxPages: s.MaxPages, MaxBytes: s.MaxBytes, MaxTime: s.MaxTime,
		Headers: headers, Filter: filter, Hidden: s.Hidden, UserAgent: "graph-sync/1", SpoolDir: scratch,
	})
}

// openRepository keeps no clone between runs once anything has been purged. A new clone could bring
// the purged text back, in a commit's message or, from a server that cannot filter, in an old file.
func (s *Set) openRepository(d config.Source, selector upstream.Selector, scratch string) (Upstream, error) {
	address, err := git.ParseAddress(d.Git)
	if err != nil {
		return nil, err
	}
	purged, err := s.ledger.First(manifest.Purged())
	return git.New(git.Settings{
		Address: address, Ref: d.Ref, Selector: selector, CommitURL: d.CommitURL, MaxTime: d.MaxTime,
		Cache: filepath.Join(manifest.Clones(s.state), folderOf(d.Name)), Scratch: scratch, Transient: purged.ID != "",
	}), err
}
