package source

import (
	"slices"
	"strings"
)

// Scope is the files and folders of a source that are refreshed, by their paths within
// it. The empty Scope is the whole source.
type Scope []string

func (s Scope) contains(path string) bool {
	return len(s) == 0 || slices.ContainsFunc(s, func(each string) bool { return within(path, each) })
}

// touches reports whether the path of a gap lies in the scope or holds a part of it.
func (s Scope) touches(gap string) bool {
	gap = strings.TrimSuffix(gap, "/")
	return gap == "" || s.contains(gap) || slices.ContainsFunc(s, func(each string) bool { return within(each, gap) })
}

func within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (rest == "" || rest[0] == '/')
}
