package folder

import (
	"io/fs"
	"os"
	"path"
	"strings"
)

// scope is the part of a folder that a listing covers. The zero scope covers all of it.
type scope struct {
	// paths are those asked for, and parents the folders on the way to them.
	paths, parents map[string]bool
}

// scopeOf covers the whole folder if there are no paths, or if one is not a path within it.
func scopeOf(paths []string) scope {
	s := scope{paths: map[string]bool{}, parents: map[string]bool{}}
	for _, name := range paths {
		if name == "." || !fs.ValidPath(name) {
			return scope{}
		}
		s.paths[name] = true
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			s.parents[dir] = true
		}
	}
	return s
}

func (s scope) whole() bool { return len(s.paths) == 0 }

// visits reports whether name is at, under or on the way to one of the paths.
func (s scope) visits(name string) bool {
	if s.parents[name] {
		return true
	}
	for name != "." && !s.paths[name] {
		name = path.Dir(name)
	}
	return name != "."
}

// mountTable returns Linux's list of mounts. It is empty on macOS, which has no bind mounts.
func mountTable() string {
	table, _ := os.ReadFile("/proc/self/mountinfo")
	return string(table)
}

// mountsBelow reports whether a mount table has a mount point inside the folder dir.
func mountsBelow(table, dir string) bool {
	const mountPoint = 4 // the field's index, as in proc_pid_mountinfo(5)
	escape := strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, `\`, `\134`)
	prefix := escape.Replace(strings.TrimSuffix(dir, "/")) + "/"
	for line := range strings.Lines(table) {
		if fields := strings.Split(line, " "); len(fields) > mountPoint && strings.HasPrefix(fields[mountPoint], prefix) {
			return true
		}
	}
	return false
}
