package sync

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"graphsync/internal/result"
	"graphsync/internal/source"
	"graphsync/internal/watch"
	"graphsync/manifest"
)

// The pause after a pass that failed doubles from the first to the longest.
const firstPause, longestPause = 250 * time.Millisecond, 16 * time.Second

// WatchOptions describe a watch.
type WatchOptions struct {
	// RefreshOptions choose what is watched by their paths. Their other fields apply to the first pass alone.
	RefreshOptions
	// Output holds the paths of the files that the caller writes after a pass. Their changes start no pass, even if they are documents.
	Output []string
	// Passed, if set, is called after each pass.
	Passed func(Pass)
}

// Pass is one refresh of a watch.
type Pass struct {
	Report Report
	// Err is why the pass failed. The watch then tries again.
	Err error
	// News is false if the pass changed nothing and met no new problem. Such a pass is not in the log.
	News bool
}

// Watch refreshes, and then keeps the graph in step until ctx ends, which is no error. It follows changes to the settings too.
// It holds the state folder only during a pass, and other commands wait for that to end. The token budget counts over a day.
// Of the passes' errors it returns only a UsageError of the first.
func (e *Engine) Watch(ctx context.Context, options WatchOptions) error {
	if options.DryRun {
		return result.Usagef("--watch publishes each change, and --dry-run none: give one of them")
	}
	if options.Passed == nil {
		options.Passed = func(Pass) {}
	}
	options.Paths = withDir(options.Paths, options.Dir)
	w := &watching{options: options, first: true, described: manifest.Watch{PID: os.Getpid(), Since: e.options.Now()}}
	// The files may have changed since Open. If they cannot be read now, the first pass finds that out.
	e, _ = e.reopen()
	err := w.adopt(e)
	if err != nil {
		return err
	}
	defer w.close()
	if w.lock, err = manifest.AcquireWatch(e.settings.State); err != nil {
		return err
	}
	defer w.lock.Release()
	return w.run(ctx)
}

// watching is the state of one Watch.
type watching struct {
	options   WatchOptions
	lock      *manifest.WatchLock
	described manifest.Watch
	// first holds until a pass over everything has succeeded, and lastErr is the error of the last pass.
	first   bool
	lastErr string
	// lockedOut counts the tries in a row that found the state folder held.
	lockedOut int

	// What follows is replaced when the settings or the sources change.
	session *Session
	// selection is what the options' paths stand for.
	selection source.Selection
	watcher   *watch.Watcher
}

func (w *watching) run(ctx context.Context) error {
	for pause := firstPause; ; {
		batch, err := w.watcher.Next(ctx)
		if err != nil {
			return nil
		}
		pass := w.pass(ctx, batch)
		w.noteLock(pass.Err)
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.Is(pass.Err, errReplaced):
			continue
		case errors.Is(pass.Err, errSettingsUnsettled), w.lockedOut > 0:
			w.watcher.Retry(batch, firstPause)
			continue
		case w.first && batch.Everything && errors.As(pass.Err, new(*UsageError)):
			return pass.Err
		case pass.Err != nil:
			// The server may come back from a backup, and would then wait for the commits that this connection knows.
			w.session.kept.disconnect()
			w.watcher.Retry(batch, pause)
			pass.News, pause = w.isNews(pass.Report, pass.Err, batch), min(2*pause, longestPause)
			w.lastErr = pass.Err.Error()
		default:
			if w.watcher.Done(batch) {
				pause = firstPause
			}
			pass.News, w.first, w.lastErr = pass.Report.Run != 0, w.first && !batch.Everything, ""
		}
		w.options.Passed(pass)
	}
}

// noteLock says whom the watch waits for, once that has taken a few seconds.
func (w *watching) noteLock(err error) {
	const quietTries = 12
	held, isHeld := errors.AsType[*manifest.HeldError](err)
	if w.lockedOut++; !isHeld {
		w.lockedOut = 0
	} else if w.lockedOut == quietTries {
		w.session.log.Info("the watch waits for the state folder", "held_by", held.Holder)
	}
}

// adopt starts again under an engine's settings.
func (w *watching) adopt(e *Engine) error {
	selection, err := e.selectSources(w.options.Paths)
	if err != nil {
		return err
	}
	targets, err := w.targets(e, selection)
	if err != nil {
		return err
	}
	session, err := e.Session()
	if err != nil {
		return err
	}
	w.close()
	w.session, w.selection = session, selection
	w.watcher = watch.New(watch.Settings{Settle: e.settings.Watch.Settle, Poll: e.settings.Watch.Poll, Targets: targets, Log: e.log})
	return nil
}

func (w *watching) close() {
	if w.session != nil {
		w.watcher.Close()
		if err := w.session.Close(); err != nil {
			w.session.log.Warn("an extractor did not stop cleanly", "error", err)
		}
	}
}

func (w *watching) targets(e *Engine, selection source.Selection) (targets []watch.Target, _ error) {
	for _, file := range e.settingsFiles() {
		targets = append(targets, watch.Target{Root: file})
	}
	for name, definition := range source.Definitions(e.settings, selection.Remembered) {
		if _, chosen := selection.Scopes[name]; definition.Path == "" || len(selection.Scopes) > 0 && !chosen {
			continue
		}
		folder, err := source.OpenFolder(e.settings, definition)
		if err != nil {
			return nil, err
		}
		targets = append(targets, watch.Target{Source: name, Root: definition.Path, Folder: folder, Ignored: w.options.Output})
	}
	return targets, nil
}

var errReplaced = errors.New("the watch has started again")

// follow returns errReplaced if it took up new settings, or a folder that another command has made a source.
func (w *watching) follow() error {
	e := w.session.Engine
	today, err := e.reopen()
	if err != nil {
		return err
	}
	if today.settings.State != e.settings.State {
		return result.Usagef("the settings now name another state folder, %s: start the watch again", today.settings.State)
	}
	if today == e && len(w.options.Paths) > 0 {
		return nil
	}
	if selection, err := today.selectSources(w.options.Paths); err != nil || today == e && maps.Equal(selection.Remembered, w.selection.Remembered) {
		return err
	}
	return cmp.Or(w.adopt(today), errReplaced)
}

// describe tells status which sources are only polled.
func (w *watching) describe() error {
	settings, polled := w.session.settings, map[string]string{}
	names := slices.Collect(maps.Keys(w.selection.Scopes))
	if len(names) == 0 {
		names = slices.AppendSeq(slices.Collect(maps.Keys(source.Definitions(settings, w.selection.Remembered))), maps.Keys(w.session.options.Upstreams))
	}
	for _, name := range names {
		if watched, reason := w.watcher.Watches(name); !watched {
			polled[name] = reason
		}
	}
	if w.described.Poll == settings.Watch.Poll && maps.Equal(w.described.Polled, polled) {
		return nil
	}
	described := w.described
	described.Poll, described.Polled = settings.Watch.Poll, polled
	err := w.lock.Describe(described)
	if err == nil {
		w.described = described
	}
	return err
}
