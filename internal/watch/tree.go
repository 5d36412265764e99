package watch

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/fsnotify/fsnotify"

	"graphsync/internal/upstream"
)

// tree turns the system's events into places, for a folder and all below it or for a single file.
type tree struct {
	Target
	note func(place)
	add  func(*fsnotify.Watcher, string) error

	events  *fsnotify.Watcher
	reading sync.WaitGroup
	// roots holds Root and, if that is a symbolic link, what it leads to.
	roots []string
	// folders holds the paths of the folders in the tree that are watched.
	folders map[string]bool
	// stale says that the watches may be incomplete, or be under paths that their folders no longer have.
	stale atomic.Bool
	// unwatched says why the tree has no events, and is empty if it has them.
	unwatched string
}

// open leaves no watch behind if it fails, since other programs share the system's limit.
func (t *tree) open() (err error) {
	t.stale.Store(false)
	if t.events, err = fsnotify.NewWatcher(); err != nil {
		return err
	}
	t.roots, t.folders = linkChain(t.Root), map[string]bool{}
	// Only the folder above can tell that a root was removed and made again.
	for _, root := range t.roots {
		above := filepath.Dir(root)
		for !isFolder(above) && above != filepath.Dir(above) {
			above = filepath.Dir(above)
		}
		err = cmp.Or(err, ignoreUnreadable(t.add(t.events, above)))
	}
	if err == nil && t.Folder != nil {
		err = t.watchBelow(t.Root)
	}
	if err != nil {
		t.close()
		return err
	}
	t.reading.Go(t.read)
	return nil
}

func (t *tree) close() {
	if t.events != nil {
		_ = t.events.Close() // the watches end either way
		t.reading.Wait()
	}
	t.events = nil
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// linkChain returns a path, and each one that its symbolic link leads through. The last need not exist.
func linkChain(name string) (chain []string) {
	const longest = 8
	for chain = []string{name}; len(chain) < longest; chain = append(chain, name) {
		target, err := os.Readlink(name)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(name), target)
		}
		name = filepath.Clean(target)
	}
	return chain
}

// ignoreUnreadable passes over a folder that has gone or cannot be read, because the listing reports that.
func ignoreUnreadable(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP) {
		return nil
	}
	return err
}

// watchBelow watches a folder before it reads it, so that a folder that is made in between has an event.
func (t *tree) watchBelow(folder string) error {
	if err := t.add(t.events, folder); err != nil {
		return ignoreUnreadable(err)
	}
	t.folders[folder] = true
	children, _ := os.ReadDir(folder) // see ignoreUnreadable
	for _, child := range children {
		if name := filepath.Join(folder, child.Name()); child.IsDir() && t.Folder.Enters(t.pathOf(name)) {
			if err := t.watchBelow(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tree) pathOf(name string) string {
	return upstream.EncodePath(strings.TrimPrefix(name[len(t.Root):], "/"))
}

func (t *tree) read() {
	for {
		select {
		case event, open := <-t.events.Events:
			if !open {
				return
			}
			t.handle(event)
		case _, open := <-t.events.Errors: // such as that the system's queue overflowed
			if !open {
				return
			}
			t.lostTrack("")
		}
	}
}

func (t *tree) lostTrack(path string) {
	t.stale.Store(true)
	t.note(place{t.Source, path})
}

func within(name, folder string) bool {
	return strings.HasPrefix(name+"/", strings.TrimSuffix(folder, "/")+"/")
}

func (t *tree) handle(event fsnotify.Event) {
	name := filepath.Clean(event.Name)
	if event.Op == fsnotify.Chmod && t.folders[name] { // only its times or its mode have changed
		return
	}
	if slices.ContainsFunc(t.roots, func(root string) bool { return within(root, name) }) {
		t.lostTrack("")
		return
	}
	if !within(name, t.Root) || t.Folder == nil {
		return
	}
	path := t.pathOf(name)
	info, err := os.Lstat(name)
	switch {
	case t.folders[name] && event.Has(fsnotify.Rename):
		// The system would go on reporting the old paths for all that is below it.
		t.lostTrack(path)
	case err == nil && info.IsDir():
		if !t.Folder.Enters(path) {
			return
		}
		if !event.Has(fsnotify.Write) && t.watchBelow(name) != nil {
			t.stale.Store(true)
		}
		t.note(place{t.Source, path})
	case t.folders[name]:
		delete(t.folders, name)
		t.note(place{t.Source, path})
	case t.Folder.Takes(path) && !t.ignores(info):
		t.note(place{t.Source, path})
	}
}

// ignores compares files and not names, since a name such as /dev/stdout leads to its file through links.
func (t *tree) ignores(file os.FileInfo) bool {
	return slices.ContainsFunc(t.Ignored, func(name string) bool {
		ignored, err := os.Stat(name)
		return err == nil && os.SameFile(ignored, file)
	})
}
