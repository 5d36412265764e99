package store

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// folder is a backend on a file system that all machines mount. Like the state folder, it is readable only by its owner.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.Clean("/"+name)) }

func (f folder) Get(_ context.Context, name string) ([]byte, error) { return os.ReadFile(f.path(name)) }

// Put writes under another name first, so that no reader sees a part. A link, unlike a rename, fails if its name is taken.
func (f folder) Put(_ context.Context, name string, data []byte, replace bool) error {
	path := f.path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // after a rename it is gone
	_, err = file.Write(data)
	if err := cmp.Or(err, file.Close()); err != nil {
		return err
	}
	if replace {
		return os.Rename(file.Name(), path)
	}
	return os.Link(file.Name(), path)
}

func (f folder) Delete(_ context.Context, name string) error {
	return ignoreMissing(os.Remove(f.path(name)))
}

// Objects lists half-written files too, so that a purge removes those that a killed process left.
func (f folder) Objects(_ context.Context, dir string) (map[string]time.Time, error) {
	objects := map[string]time.Time{}
	return objects, filepath.WalkDir(f.path(dir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return ignoreMissing(err)
		}
		info, err := entry.Info()
		if err == nil {
			name, _ := filepath.Rel(string(f), path) // the walk stays within the folder
			objects[filepath.ToSlash(name)] = info.ModTime()
		}
		return ignoreMissing(err)
	})
}

func (folder) Close() error { return nil }

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
