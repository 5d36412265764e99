// Package upstream holds what every kind of source shares: which paths are
// taken, which format a name has, and how a raw name becomes a document's path.
package upstream

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Filter selects the paths of a source. The zero Filter takes them all.
type Filter struct {
	include, exclude []string
	// outright holds the include patterns that have no * or ?.
	outright []string
}

// NewFilter takes the paths that match some include pattern, or all if there is
// none, less those that match an exclude pattern. Patterns are doublestar globs
// over the path within the source. One that names a folder covers its contents.
func NewFilter(include, exclude []string) (Filter, error) {
	in, err := compile("include", include)
	if err != nil {
		return Filter{}, err
	}
	out, err := compile("exclude", exclude)
	if err != nil {
		return Filter{}, err
	}
	outright := slices.DeleteFunc(slices.Clone(in), func(glob string) bool { return strings.ContainsAny(glob, "*?") })
	return Filter{include: in, exclude: out, outright: outright}, nil
}

// CheckGlob says why a pattern is no glob.
func CheckGlob(pattern string) error {
	_, err := compile("the", []string{pattern})
	return err
}

func compile(setting string, patterns []string) ([]string, error) {
	var globs []string
	for _, pattern := range patterns {
		expanded := expand(pattern)
		if expanded[0] == "" || !doublestar.ValidatePattern(pattern) {
			return nil, fmt.Errorf(`%s pattern %q is not a glob: write one like "**/*.md", and close each [ and {`, setting, pattern)
		}
		globs = append(globs, expanded...)
	}
	return globs, nil
}

// expand returns the doublestar globs for a pattern, and for its contents if it may name a folder.
func expand(pattern string) (globs []string) {
	for _, glob := range readings(strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")) {
		switch {
		case strings.HasSuffix(glob, "/"):
			globs = append(globs, glob+"**")
		case strings.ContainsAny(path.Base(glob), "*?"):
			globs = append(globs, glob)
		default:
			globs = append(globs, glob, glob+"/**")
		}
	}
	return globs
}

// Takes reports whether a file's path is selected. The case of its extension
// does not matter.
func (f Filter) Takes(path string) bool {
	return (len(f.include) == 0 || matches(f.include, path)) && !f.Excludes(path)
}

// NamesOutright reports whether include asks for a file by its own name, and not by a wildcard or its folder.
func (f Filter) NamesOutright(path string) bool { return matches(f.outright, path) }

// Excludes reports whether a file's path matches an exclude pattern.
func (f Filter) Excludes(path string) bool { return matches(f.exclude, path) }

// ExcludesFolder reports whether all of a folder, given with no final slash, is excluded.
func (f Filter) ExcludesFolder(dir string) bool {
	return slices.ContainsFunc(f.exclude, func(glob string) bool {
		parent, ok := strings.CutSuffix(glob, "/**")
		return ok && doublestar.MatchUnvalidated(parent, dir)
	})
}

// ExcludedFolders returns the names that exclude spells out with no wildcard. Each may be a folder's.
func (f Filter) ExcludedFolders() (dirs []string) {
	for _, glob := range f.exclude {
		if dir, ok := strings.CutSuffix(glob, "/**"); ok && !strings.ContainsAny(dir, `*?[{\`) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Enters reports whether a folder, given with no final slash, may hold a path
// that is taken. One that cannot need not be listed, nor be readable.
func (f Filter) Enters(dir string) bool {
	if f.ExcludesFolder(dir) {
		return false
	}
	return len(f.include) == 0 || slices.ContainsFunc(f.include, func(glob string) bool {
		wild := strings.IndexAny(glob, `*?[{\`)
		return strings.HasPrefix(glob, dir+"/") || wild >= 0 && strings.HasPrefix(dir+"/", glob[:wild])
	})
}

// Named returns the files and folders that include spells out before any wildcard.
func (f Filter) Named() []string {
	names := slices.Clone(f.include)
	for i, glob := range names {
		if strings.ContainsAny(glob, `*?[{\`) {
			names[i], _ = doublestar.SplitPattern(glob)
		}
	}
	return slices.Compact(names)
}

func matches(globs []string, name string) bool {
	if len(globs) == 0 {
		return false
	}
	match := func(name string) bool {
		return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
	}
	if match(name) {
		return true
	}
	ext := path.Ext(name)
	for _, other := range [...]string{strings.ToLower(ext), strings.ToUpper(ext)} {
		if other != ext && match(name[:len(name)-len(ext)]+other) {
			return true
		}
	}
	return false
}
