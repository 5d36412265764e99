package source

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/config"
	"graphsync/internal/result"
	"graphsync/internal/upstream"
	"graphsync/internal/upstream/git"
)

// Definitions lists the sources of the settings and the remembered folders and repositories, by name.
func Definitions(settings config.Config, folders map[string]string) map[string]config.Source {
	all := map[string]config.Source{}
	for name, path := range folders {
		switch {
		case git.IsPlainly(path):
			all[name] = config.Source{Name: name, Git: path}
		case filepath.IsAbs(path):
			all[name] = config.Source{Name: name, Path: path}
		default:
			all[name] = config.Source{Name: name, Path: filepath.Join(settings.State, path)}
		}
	}
	for _, s := range settings.Sources {
		all[s.Name] = s
	}
	return all
}

// Selection is what the paths on a command line stand for.
type Selection struct {
	// Remembered holds the folders and repositories of earlier command lines, and those that the paths add.
	Remembered map[string]string
	// Scopes holds the part of each source that the paths name. It is empty if there were none.
	Scopes map[string]Scope
	// Missing holds the paths that are not on disk, by the document id that they would have.
	Missing map[string]string
	Notices []string
	// Watch is that of each Request.
	Watch Watch
}

// Select finds the source of each path. A folder or a repository that is in no source becomes one.
// Sources must not overlap, or one would publish what the other excludes or has deleted.
func Select(settings config.Config, remembered map[string]string, paths []string) (Selection, error) {
	s := Selection{Scopes: map[string]Scope{}, Missing: map[string]string{}}
	s.Remembered, s.Notices = standaloneFolders(settings, remembered)
	for _, path := range paths {
		if path == "" {
			// An unset variable in a script must not stand for the working folder.
			return s, result.Usagef("a path is empty: give a file or a folder")
		}
		sources := Definitions(settings, s.Remembered)
		if isAddress(path) {
			if err := s.addRepository(settings, sources, path); err != nil {
				return s, err
			}
			continue
		}
		name, parts := enclosingSource(path, sources)
		_, notOnDisk := os.Lstat(path)
		switch source, within := fact.SplitID(strings.TrimSuffix(path, "/")); {
		case name != "" && notOnDisk != nil:
			s.Missing[name+"/"+parts[0]] = path
		case name != "":
		case notOnDisk != nil && sources[source].Name != "" && sources[source].Path == "": // its documents have only their ids
			name, parts = source, []string{cmp.Or(within, ".")}
		default:
			if err := s.addFolder(settings, sources, path); err != nil {
				return s, err
			}
			continue
		}
		if scope, named := s.Scopes[name]; slices.Contains(parts, ".") || named && len(scope) == 0 {
			s.Scopes[name] = nil
		} else {
			s.Scopes[name] = append(scope, parts...)
		}
	}
	return s, nil
}

func (s *Selection) addFolder(settings config.Config, sources map[string]config.Source, dir string) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return result.Usagef("%s is not a folder, and lies in no source: give the folder that holds the documents, and see that it is mounted", dir)
	}
	name := config.SourceName(dir)
	for _, inner := range slices.Sorted(maps.Keys(sources)) {
		if len(pathsIn(dir, sources[inner].Path)) > 0 {
			return result.Usagef("%s holds the source %q, whose documents would be published twice: list both folders in graph-sync.yaml, "+
				"and exclude the inner one from the outer", dir, inner)
		}
	}
	if _, given := s.Scopes[name]; given || isConfigured(settings, name) || sources[name].Git != "" {
		return result.Usagef("there is already another source named %q: add %s to %s under a name of its own", name, dir, cmp.Or(settings.File, "graph-sync.yaml"))
	}
	path, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	// A folder beside the state folder is remembered by a relative path, so that both can move together.
	if below, err := filepath.Rel(filepath.Dir(settings.State), path); err == nil && filepath.IsLocal(below) {
		path = filepath.Join("..", below)
	}
	s.Remembered[name], s.Scopes[name] = path, nil
	return nil
}

func isConfigured(settings config.Config, name string) bool {
	return slices.ContainsFunc(settings.Sources, func(s config.Source) bool { return s.Name == name })
}

// enclosingSource names the nearest source whose folder is path or holds it, if there is
// one, and returns the paths within it.
func enclosingSource(path string, sources map[string]config.Source) (source string, paths []string) {
	length := func(path string) int { return len(filepath.Join("/", path)) }
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if found := pathsIn(sources[name].Path, path); len(found) > 0 && (source == "" || length(found[0]) < length(paths[0])) {
			source, paths = name, found
		}
	}
	return source, paths
}

// pathsIn returns where path lies within root: as its links resolve, and as it is written.
// The root itself is ".".
func pathsIn(root, path string) (paths []string) {
	rootInfo, err := os.Stat(root)
	if err != nil || path == "" {
		return nil
	}
	written, _ := filepath.Abs(path)
	resolved, _ := filepath.EvalSymlinks(written) // empty if it is gone
	for _, whole := range []string{resolved, written} {
		for dir, below := whole, ""; dir != below; dir, below = filepath.Dir(dir), dir {
			if info, err := os.Stat(dir); err == nil && os.SameFile(rootInfo, info) {
				rest, _ := filepath.Rel(dir, whole) // dir is a prefix of whole
				paths = append(paths, upstream.EncodePath(filepath.ToSlash(rest)))
				break
			}
		}
	}
	return slices.Compact(paths)
}

// standaloneFolders returns the remembered folders that are still sources of their
// own. The settings may have taken one's name, or it may lie inside another source.
func standaloneFolders(settings config.Config, remembered map[string]string) (folders map[string]string, notices []string) {
	folders, sources := map[string]string{}, Definitions(settings, remembered)
	for _, name := range slices.Sorted(maps.Keys(remembered)) {
		if isConfigured(settings, name) {
			continue
		}
		own := sources[name]
		delete(sources, name)
		if outer, _ := enclosingSource(own.Path, sources); outer != "" {
			notices = append(notices, fmt.Sprintf("the folder %s is part of the source %q, so it is no longer the source %q", own.Path, outer, name))
			continue
		}
		folders[name], sources[name] = remembered[name], own
	}
	return folders, notices
}
