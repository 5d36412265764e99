package folder

import (
	"os"
	"path"
	"path/filepath"

	"graphsync/internal/upstream"
)

// A watch asks these about a path whose parent is listed, to tell which events can matter.

// Enters reports whether List would look into a folder.
func (f *Folder) Enters(dir string) bool {
	if !isVisible(dir) || !f.filter.Enters(dir) {
		return false
	}
	info, err := os.Stat(filepath.Join(f.root, upstream.DecodePath(dir)))
	state, stateErr := os.Stat(f.stateDir)
	return err != nil || stateErr != nil || !os.SameFile(info, state)
}

// Takes reports whether List would take a file of that name for a document.
func (f *Folder) Takes(file string) bool {
	_, document := f.formatOf(file)
	return isVisible(file) && f.filter.Takes(file) && (document || f.filter.NamesOutright(file))
}

func isVisible(name string) bool {
	return path.Base(name)[0] != '.' && !upstream.InBin(path.Base(name))
}
