package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/mattn/go-sqlite3"
)

// Error is a fault of the state folder, and so never of a document.
type Error struct {
	Path string
	Err  error
	// Corrupt says that the file is damaged, and that SetAside is the remedy.
	Corrupt bool
}

func (e *Error) Error() string {
	var lite sqlite3.Error
	remedy := ""
	switch {
	case errors.Is(e.Err, syscall.ENOSPC), errors.Is(e.Err, syscall.EDQUOT), errors.Is(e.Err, syscall.EFBIG),
		errors.As(e.Err, &lite) && (lite.Code == sqlite3.ErrFull || lite.Code == sqlite3.ErrIoErr):
		remedy = "; the disk is full or failing: free some space and run again, and finished work is kept"
	case errors.Is(e.Err, os.ErrPermission):
		remedy = "; run as the user who owns the state folder, or set state to another"
	case e.Corrupt:
		remedy = "; graph-sync refresh rebuilds it"
	}
	cause := e.Err
	if file := new(fs.PathError); errors.As(cause, &file) && file.Path == e.Path {
		cause = file.Err
	}
	return fmt.Sprintf("state file %s: %v%s", e.Path, cause, remedy)
}

func (e *Error) Unwrap() error { return e.Err }

var errDamaged = errors.New("a record is damaged")

func fileError(path string, err error) error {
	var known *Error
	if err == nil || errors.As(err, &known) {
		return err
	}
	var lite sqlite3.Error
	corrupt := errors.Is(err, errDamaged) || errors.As(err, &lite) && (lite.Code == sqlite3.ErrCorrupt || lite.Code == sqlite3.ErrNotADB)
	return &Error{Path: path, Err: err, Corrupt: corrupt}
}

const setAsideSuffix = ".corrupt"

// SetAside renames a corrupt database so that the next Open starts a new one.
// The Store must be closed.
func (e *Error) SetAside() error {
	for _, journal := range []string{"-wal", "-shm"} {
		if err := os.Remove(e.Path + journal); err != nil && !errors.Is(err, os.ErrNotExist) {
			return fileError(e.Path, err)
		}
	}
	return fileError(e.Path, os.Rename(e.Path, e.Path+setAsideSuffix))
}
