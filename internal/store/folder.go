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
type folder struct {
	root string
	// attached says that it has had an id. Without that it is then not mounted, which is not the same as empty.
	attached bool
}

func (f *folder) checkMounted() error {
	if _, err := os.Stat(f.path(idObject)); f.attached && errors.Is(err, fs.ErrNotExist) {
		return errors.New("it is no longer mounted, or was removed")
	}
	return nil
}

func (f *folder) path(name string) string { return filepath.Join(f.root, filepath.Clean("/"+name)) }

func (f *folder) Get(_ context.Context, name string) ([]byte, error) {
	data, err := os.ReadFile(f.path(name))
	if err != nil {
		err = cmp.Or(f.checkMounted(), err)
	}
	return data, err
}

func (f *folder) Put(_ context.Context, name string, data []byte, replace bool) error {
	if err := f.checkMounted(); err != nil {
		return err
	}
	err := f.write(f.path(name), data, replace)
	if errors.Is(err, fs.ErrNotExist) { // this is a failure here, and not an answer
		return errors.New("its folder was removed during a write")
	}
	return err
}

// write uses another name first, so that no reader sees a part. A link, unlike a rename, fails if its name is taken.
func (*folder) write(path string, data []byte, replace bool) error {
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

func (f *folder) Delete(_ context.Context, name string) error {
	return cmp.Or(ignoreMissing(os.Remove(f.path(name))), f.checkMounted())
}

// Objects lists half-written files too, so that a purge removes those that a killed process left.
func (f *folder) Objects(_ context.Context, dir string) (map[string]time.Time, error) {
	objects := map[string]time.Time{}
	err := filepath.WalkDir(f.path(dir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return ignoreMissing(err)
		}
		info, err := entry.Info()
		if err == nil {
			name, _ := filepath.Rel(f.root, path) // the walk stays within the folder
			objects[filepath.ToSlash(name)] = info.ModTime()
		}
		return ignoreMissing(err)
	})
	return objects, cmp.Or(err, f.checkMounted())
}

func (*folder) Close() error { return nil }

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
