// Package watch says when to look at which documents. An event only says where
// to look: what has changed is for a listing to decide.
package watch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/unix"

	"graphsync/internal/upstream"
)

// betweenPasses lets a command that waits for the state folder take it.
const betweenPasses = 50 * time.Millisecond

// Folder says which paths within a source can matter.
type Folder interface {
	Enters(folder string) bool
	Takes(file string) bool
}

// Target is the folder of a source. With no Source and no Folder, it is a file whose changes bear on every source.
type Target struct {
	Source string
	// Root is an absolute path, at which there need be nothing yet.
	Root   string
	Folder Folder
	// Ignored are the paths of files whose events do not count.
	Ignored []string
}

// Settings describe a Watcher.
type Settings struct {
	// Settle is how long a file must be still before it is read, and Poll how often everything is listed.
	Settle, Poll time.Duration
	Targets      []Target
	Log          *slog.Logger
}

// Watcher hands out batches, of which the first is of everything. Its methods must not be called concurrently.
type Watcher struct {
	log   *slog.Logger
	trees []*tree
	wake  chan struct{}

	mu    sync.Mutex // guards queue
	queue queue
}

// New watches nothing until Next is called.
func New(settings Settings) *Watcher {
	w := &Watcher{
		log: settings.Log, wake: make(chan struct{}, 1),
		queue: newQueue(settings.Settle, settings.Poll),
	}
	for _, target := range settings.Targets {
		w.trees = append(w.trees, &tree{Target: target, note: w.note, add: (*fsnotify.Watcher).Add})
	}
	return w
}

// Close ends all watches.
func (w *Watcher) Close() {
	for _, t := range w.trees {
		t.close()
	}
}

func (w *Watcher) note(p place) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.queue.changed) == 0 {
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
	w.queue.note(p, time.Now())
}

// Next waits until a pass is due. Call Done or Retry when that pass has ended.
func (w *Watcher) Next(ctx context.Context) (Batch, error) {
	for ctx.Err() == nil {
		w.mu.Lock()
		wait := time.Until(w.queue.due())
		if wait <= 0 {
			b := w.queue.take(time.Now())
			w.mu.Unlock()
			w.renewWatches(&b)
			return b, nil
		}
		w.mu.Unlock()
		select {
		case <-ctx.Done():
		case <-w.wake:
		case <-time.After(wait):
		}
	}
	return Batch{}, context.Cause(ctx)
}

// renewWatches widens the batch to each source whose watches it makes anew, since events are lost meanwhile. It renews
// all before everything is listed, because the system drops the watches on a mount that goes, and says nothing.
func (w *Watcher) renewWatches(b *Batch) {
	for _, t := range w.trees {
		if renew := b.Everything && !b.retry || t.stale.Load() && t.Folder != nil; !renew {
			continue
		}
		t.close()
		b.Paths[t.Source] = nil
		err := t.open()
		if err == nil {
			t.unwatched = ""
			continue
		}
		if t.unwatched == "" && t.Folder != nil {
			w.log.Warn(fmt.Sprintf("the source %q is only polled, every %s: %s", t.Source, w.queue.poll, explain(err)))
		}
		t.unwatched = explain(err)
	}
}

// explain is needed because the system calls its limit on watches "no space left on device".
func explain(err error) string {
	switch {
	case errors.Is(err, syscall.ENOSPC):
		return "it has more folders than the system lets this user watch: raise fs.inotify.max_user_watches with sysctl, or exclude some folders"
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		return "this user has too many watchers or open files: raise fs.inotify.max_user_instances with sysctl, or the limit of ulimit -n"
	}
	return "its folder cannot be watched: " + err.Error()
}

// Watches reports whether events come from a source, and if not, why.
func (w *Watcher) Watches(source string) (watched bool, reason string) {
	for _, t := range w.trees {
		if t.Source == source {
			return t.unwatched == "", t.unwatched
		}
	}
	return false, "it is not a folder"
}

// Unsettled reports whether a document may be in the middle of a change, so that the batch's pass must leave it
// alone. A later batch then has it. The file's change time covers what happened before the watch began, or with no event.
func (w *Watcher) Unsettled(b Batch, source, path string) bool {
	p := place{source, path}
	if b.overdue[p] {
		return false
	}
	w.mu.Lock()
	waits, settle := w.queue.waitsFor(p), w.queue.settle
	w.mu.Unlock()
	for _, t := range w.trees {
		var stat unix.Stat_t
		if waits || t.Source != source || unix.Stat(filepath.Join(t.Root, upstream.DecodePath(path)), &stat) != nil {
			continue
		}
		// A time far ahead is from a file server's clock, and would never settle.
		if changed := time.Unix(stat.Ctim.Unix()); b.start.Sub(changed) < settle && time.Until(changed) < settle {
			w.note(p)
			return true
		}
	}
	return waits
}

// Postpone gives a document to a later batch. It refuses one that has waited too long.
func (w *Watcher) Postpone(b Batch, source, path string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.queue.postpone(b, place{source, path}, time.Now())
}

// Done ends a pass that succeeded, and reports whether no failed one is left to be tried again.
func (w *Watcher) Done(b Batch) (caughtUp bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.queue.notBefore = time.Now().Add(betweenPasses); b.Everything {
		w.queue.listAt = time.Now().Add(w.queue.poll)
	}
	return len(w.queue.failed) == 0
}

// Retry ends a pass that failed. Its batch is due again after the pause.
func (w *Watcher) Retry(b Batch, pause time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queue.putBack(b, time.Now().Add(pause))
	w.queue.notBefore = time.Now().Add(betweenPasses)
}
