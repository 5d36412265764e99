package upstream

import (
	"strings"

	"graphsync/fact"
)

// MaxListed is the most files and folders that a repository or a remote may have.
const MaxListed = 2_000_000

// Selector tells a source's documents from its other files, by their paths alone.
type Selector struct {
	Filter  Filter
	Formats Formats
	// Mapped reports whether a records extractor is for a path. It may be nil.
	Mapped func(path string) bool
}

// Format returns the format in which a document is read.
func (s Selector) Format(path string) fact.Format {
	format, _ := s.Formats.Reader(s.Mapped)(path)
	return format
}

// Skips returns the kind under which a file is counted as no document, or "" if it is one.
// A file that is asked for by name is a document even with no format, so that it fails by name.
func (s Selector) Skips(path string) string {
	if InBin(path) {
		return Bin
	}
	if s.Format(path) != "" || s.Filter.NamesOutright(path) {
		return ""
	}
	return SkipKind(path)
}

// Sees reports whether a file is neither hidden nor left out by the filter.
func (s Selector) Sees(path string) bool { return !isHidden(path) && s.Filter.Takes(path) }

// Takes reports whether a file is a document of the source.
func (s Selector) Takes(path string) bool { return s.Sees(path) && s.Skips(path) == "" }

// Enters reports whether a folder, given with no final slash, may hold a document.
func (s Selector) Enters(dir string) bool {
	for end := range len(dir) {
		if dir[end] == '/' && s.Filter.ExcludesFolder(dir[:end]) {
			return false
		}
	}
	return !isHidden(dir) && !InBin(dir) && s.Filter.Enters(dir)
}

func isHidden(path string) bool { return strings.HasPrefix(path, ".") || strings.Contains(path, "/.") }
