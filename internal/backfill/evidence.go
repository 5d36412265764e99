package backfill

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/config"
	"graphsync/internal/result"
	"graphsync/internal/source"
	"graphsync/internal/upstream"
	"graphsync/internal/upstream/folder"
)

// checkEvidence refuses to prune while documents may be out of sight: one could not
// be read, a link was not followed, or a folder looks like a mount that has dropped.
func (b Backfill) checkEvidence(a *attribution) error {
	report := b.Events.Report()
	const refusal = "nothing was changed, since "
	switch {
	case len(report.Problems) > 0:
		p := report.Problems[0]
		return fmt.Errorf(refusal+"%s could not be read (%s) and may be the evidence for what would be pruned: mend that, or exclude it", p.Subject, p.Reason)
	case folder.Unfollowed(report.Skipped) > 0:
		return result.Usagef(refusal + "a symbolic link was not followed and may lead to the evidence for what would be pruned: set follow_links, or exclude the link")
	case len(b.Sources.Names()) == 0:
		return source.ErrNone()
	}
	// recorded holds the folders, as ids, in which some document has a record of the other pipeline's.
	listed, recorded := map[string]bool{}, map[string]bool{}
	for id, c := range a.candidates {
		name, _ := fact.SplitID(id)
		listed[name] = listed[name] || c.Len() > 0
		for dir := path.Dir(id); len(c.Records) > 0 && dir != "."; dir = path.Dir(dir) {
			recorded[dir] = true
		}
	}
	strayFolders := map[string]bool{}
	for _, r := range a.plan.Strays {
		strayFolders[path.Dir(strings.ReplaceAll(strings.TrimPrefix(r.Path(), "file://"), `\`, "/"))] = true
	}
	for _, name := range b.Sources.Names() {
		if !listed[name] {
			return result.Usagef(refusal+"the source %q lists no document: mount it, or take it out of the settings", name)
		}
		for _, theirs := range slices.Sorted(maps.Keys(strayFolders)) {
			for _, dir := range foldersOn(b.Sources.Definition(name), theirs) {
				if !recorded[path.Join(name, upstream.EncodePath(dir))] {
					return result.Usagef(refusal+"%s has none of the documents that the graph records in it: mount it or, if they are gone, remove or rename the folder",
						filepath.Join(b.Sources.Definition(name).Path, dir))
				}
			}
		}
	}
	return nil
}

// foldersOn returns the folders of a source, other than excluded ones, that another
// pipeline's path may lead through. That pipeline may have had the source mounted anywhere.
func foldersOn(s config.Source, theirs string) (dirs []string) {
	filter, err := upstream.NewFilter(s.Include, s.Exclude)
	if s.Path == "" || err != nil {
		return nil
	}
	names := strings.Split(theirs, "/")
	for start, first := range names {
		if first == s.Name || first == filepath.Base(s.Path) {
			dirs = append(dirs, ".")
		}
		for end := start + 1; end <= len(names) && filepath.IsLocal(names[end-1]); end++ {
			dir := path.Join(names[start:end]...)
			if info, err := os.Stat(filepath.Join(s.Path, dir)); err != nil || !info.IsDir() || dir == "." || !filter.Enters(upstream.EncodePath(dir)) {
				break
			}
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
