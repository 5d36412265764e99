// Package folder lists and reads the documents under a directory.
package folder

import (
	"errors"
	"io/fs"
	"net/url"
	"path/filepath"
	"syscall"
	"time"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

// Settings describe a folder.
type Settings struct {
	Root    string
	Filter  upstream.Filter
	Formats upstream.Formats
	// Mapped reports whether a records extractor is for a path. It may be nil.
	Mapped func(path string) bool
	// StateDir, which may be empty, is never listed.
	StateDir string
	// FollowLinks follows symbolic links that lead out of Root, or to something hidden.
	FollowLinks bool
}

// Folder is a source on a file system. It is safe for concurrent use.
type Folder struct {
	root, stateDir string
	filter         upstream.Filter
	formatOf       func(path string) (fact.Format, bool)
	followLinks    bool
	now            func() time.Time
}

// New touches nothing yet.
func New(s Settings) *Folder {
	if absolute, err := filepath.Abs(s.Root); err == nil {
		s.Root = absolute
	}
	return &Folder{root: s.Root, stateDir: s.StateDir, filter: s.Filter, formatOf: s.Formats.Reader(s.Mapped), followLinks: s.FollowLinks, now: time.Now}
}

func fileURI(name string) string { return (&url.URL{Scheme: "file", Path: name}).String() }

// explained is a system error with its remedy, and without the absolute path.
type explained struct{ cause error }

func explain(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return explained{err}
}

func (e explained) Unwrap() error { return e.cause }

func (e explained) Error() string {
	remedy := "check the disk or the mount"
	switch {
	case errors.Is(e.cause, fs.ErrPermission):
		remedy = "let this user read it, or exclude it"
	case errors.Is(e.cause, fs.ErrNotExist):
		remedy = "check the path, and that it is mounted"
	case errors.Is(e.cause, syscall.ENOTDIR):
		remedy = "name a folder, not a file"
	case errors.Is(e.cause, syscall.ELOOP):
		remedy = "repair or remove the link"
	case errors.Is(e.cause, syscall.ENAMETOOLONG):
		remedy = "shorten the path, or exclude it"
	}
	return e.cause.Error() + ": " + remedy
}
