package watch

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

	"graphsync/internal/upstream"
	"graphsync/internal/upstream/folder"
)

// rig watches the folder "docs", which excludes "build" and holds the state folder "state".
type rig struct {
	*Watcher
	t    *testing.T
	root string
	log  bytes.Buffer
}

func newRig(t *testing.T, poll time.Duration) *rig {
	r := &rig{t: t, root: filepath.Join(t.TempDir(), "docs")}
	for _, name := range []string{"a/b/c.md", "build/x.md", "state/x.md", "log.txt"} {
		r.write(name)
	}
	filter, err := upstream.NewFilter(nil, []string{"build"})
	r.must(err)
	r.Watcher = New(Settings{Settle: 20 * ms, Poll: poll, Log: slog.New(slog.NewTextHandler(&r.log, nil)), Targets: []Target{{
		Source: "docs", Root: r.root, Folder: folder.New(folder.Settings{Root: r.root, Filter: filter, StateDir: r.path("state")}), Ignored: []string{r.path("log.txt")},
	}}})
	t.Cleanup(r.Close)
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.root, name) }

func (r *rig) write(name string) {
	r.must(os.MkdirAll(filepath.Dir(r.path(name)), 0o700))
	r.must(os.WriteFile(r.path(name), []byte("text"), 0o600))
}

func (r *rig) next() Batch {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
	defer cancel()
	b, err := r.Next(ctx)
	r.must(err)
	r.Done(b)
	return b
}

// notices fails unless a write leads to a pass over that very file. The passes before it are those of earlier changes.
func (r *rig) notices(name string) {
	r.t.Helper()
	for r.write(name); !slices.Contains(r.next().Paths["docs"], name); {
		r.write(name)
	}
}

func TestEditsAreNoticedWhereverFoldersGo(t *testing.T) {
	r := newRig(t, time.Hour)
	r.next()
	r.notices("a/b/c.md")
	r.notices("x/y/z/new.md")

	r.write("../elsewhere/deep/d.md")
	r.must(os.Rename(r.path("../elsewhere"), r.path("moved")))
	r.notices("moved/deep/d.md")

	r.must(os.Rename(r.path("a"), r.path("x/a")))
	r.notices("x/a/b/c.md")

	r.must(os.RemoveAll(r.root))
	r.notices("a/again.md")
	r.must(os.RemoveAll(filepath.Dir(r.root)))
	r.next()
	r.notices("a/again.md")
}

func TestTheTargetOfALinkedRootMayBeMadeAgain(t *testing.T) {
	r := newRig(t, time.Hour)
	target := filepath.Join(t.TempDir(), "real")
	r.must(os.Rename(r.root, target))
	r.must(os.Symlink(target, r.root))
	r.next()
	r.must(os.RemoveAll(target))
	for r.next().Paths["docs"] != nil {
	}
	r.must(os.Mkdir(target, 0o700))
	r.notices("a/again.md")
}

func TestOnlyDocumentsStartAPass(t *testing.T) {
	r := newRig(t, time.Hour)
	r.next()
	r.must(os.Chmod(r.root, 0o750))
	r.write("log.tmp")
	r.must(os.Rename(r.path("log.tmp"), r.path("log.txt")))
	for _, name := range []string{"build/x.md", "build/new/y.md", "state/x.md", "log.txt", "sync.prom", ".a.md.swp", ".git/x.md", "a.md~", "z.md"} {
		r.write(name)
	}
	if b := r.next(); b.Everything || !slices.Equal(b.Paths["docs"], []string{"z.md"}) {
		t.Errorf("the pass has %+v", b)
	}
}

func TestASourceIsPolledAtTheSystemsLimit(t *testing.T) {
	for limit, remedy := range map[syscall.Errno]string{syscall.ENOSPC: "fs.inotify.max_user_watches", syscall.EMFILE: "fs.inotify.max_user_instances"} {
		r := newRig(t, 20*ms)
		r.trees[0].add = func(events *fsnotify.Watcher, name string) error {
			if name == r.path("a/b") {
				return limit
			}
			return events.Add(name)
		}
		for range 3 {
			if b := r.next(); !b.Everything {
				t.Errorf("%v: the pass has only %+v", limit, b)
			}
		}
		if watched, reason := r.Watches("docs"); watched || !strings.Contains(reason, remedy) || strings.Count(r.log.String(), remedy) != 1 || strings.Contains(r.log.String(), "space") {
			t.Errorf("%v: watched %t, because %q; the log has %q", limit, watched, reason, &r.log)
		}
		r.trees[0].add = (*fsnotify.Watcher).Add
		r.next()
		if watched, reason := r.Watches("docs"); !watched {
			t.Errorf("%v: with the limit raised: %s", limit, reason)
		}
	}
}

func TestAFileWrittenBeforeTheWatchMustSettleToo(t *testing.T) {
	r := newRig(t, time.Hour)
	r.queue.settle = time.Hour
	if b := r.next(); !r.Unsettled(b, "docs", "a/b/c.md") || r.Unsettled(b, "docs", "gone.md") || !r.queue.waitsFor(place{"docs", "a/b/c.md"}) {
		t.Errorf("the queue has %v", r.queue.changed)
	}
}
