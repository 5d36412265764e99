// Package source lists upstreams, compares what they have with the ledger, and
// snapshots the documents that are new or changed.
package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/config"
	"graphsync/internal/parse"
	"graphsync/internal/result"
	"graphsync/internal/upstream"
	"graphsync/internal/upstream/folder"
	"graphsync/internal/upstream/s3"
	"graphsync/internal/upstream/web"
	"graphsync/manifest"
)

// Upstream is sync.Upstream.
type Upstream interface {
	List(ctx context.Context, request fact.ListRequest) (fact.Listing, error)
	Read(ctx context.Context, entry fact.Entry) (fact.Content, error)
}

// Settings say what the sources are.
type Settings struct {
	Config config.Config
	// Folders are the remembered folders, as manifest.Binding has them.
	Folders map[string]string
	// Given are a program's own upstreams, by name.
	Given  map[string]Upstream
	Getenv func(name string) string
}

// Set is the sources of one command.
type Set struct {
	ledger *manifest.Store
	events *result.Recorder

	folders     map[string]string
	definitions map[string]config.Source
	upstreams   map[string]Upstream
	filters     map[string]upstream.Filter
	// mapped reports whether a records extractor is for a document.
	mapped func(id string) bool
	// records holds the sources that the state folder has had.
	records map[string]manifest.Source
	closers []io.Closer
}

// Open connects each source to its upstream, and reads nothing there yet.
func Open(settings Settings, ledger *manifest.Store, events *result.Recorder) (_ *Set, err error) {
	s := &Set{
		ledger: ledger, events: events, folders: maps.Clone(settings.Folders),
		definitions: Definitions(settings.Config, settings.Folders), upstreams: map[string]Upstream{}, filters: map[string]upstream.Filter{},
		mapped: settings.Config.Mapped(),
	}
	defer func() {
		if err != nil {
			_ = s.Close() // the first error is the one to tell
		}
	}()
	for name, definition := range s.definitions {
		if s.filters[name], err = upstream.NewFilter(definition.Include, definition.Exclude); err != nil {
			return nil, result.Usagef("source %q: %w", name, err)
		}
		opened, err := open(definition, s.filters[name], s.mapped, settings)
		if err != nil {
			return nil, result.Usagef("source %q: %w", name, err)
		}
		s.upstreams[name] = opened
		if closer, ok := opened.(io.Closer); ok {
			s.closers = append(s.closers, closer)
		}
	}
	for name, given := range settings.Given {
		if s.Has(name) || name == "" || name == fact.CorrectionsSource || strings.Contains(name, "/") {
			return nil, result.Usagef("source %q: the name is taken, empty or holds a slash: choose another", name)
		}
		s.upstreams[name] = given
	}
	s.records, err = ledger.Sources()
	return s, err
}

func open(s config.Source, filter upstream.Filter, mappedID func(id string) bool, settings Settings) (Upstream, error) {
	if err := parse.CheckEncoding(s.Encoding); err != nil {
		return nil, err
	}
	switch {
	case s.S3 != "":
		return s3.New(s3.Settings{URL: s.S3, Endpoint: s.Endpoint, Region: s.Region, Filter: filter, Formats: s.Formats, Mapped: mappedIn(s, mappedID), Getenv: settings.Getenv})
	case s.URL != "":
		return openSite(s, filter, settings)
	}
	return OpenFolder(settings.Config, s)
}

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

func openSite(s config.Source, filter upstream.Filter, settings Settings) (Upstream, error) {
	headers := map[string]string{}
	for header, variable := range s.Headers {
		if headers[header] = settings.Getenv(variable); headers[header] == "" {
			return nil, fmt.Errorf("the header %s comes from the variable %s, which is not set: set it, also for cron", header, variable)
		}
	}
	return web.New(web.Settings{
		URL: s.URL, Depth: s.Depth, Delay: s.Delay, MaxPages: s.MaxPages, MaxBytes: s.MaxBytes, MaxTime: s.MaxTime,
		Headers: headers, Filter: filter, Hidden: s.Hidden, UserAgent: "graph-sync/1",
		SpoolDir: filepath.Join(manifest.Scratch(settings.Config.State), fact.Fingerprint(s.Name)),
	})
}

// Close ends the upstreams' connections and removes their downloads.
func (s *Set) Close() (err error) {
	for _, closer := range s.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// Names lists the sources that have an upstream.
func (s *Set) Names() []string { return slices.Sorted(maps.Keys(s.upstreams)) }

// Has reports whether a source has an upstream.
func (s *Set) Has(name string) bool { return s.upstreams[name] != nil }

// Definition returns the settings of a source, which are empty for a program's own upstream.
func (s *Set) Definition(name string) config.Source { return s.definitions[name] }
