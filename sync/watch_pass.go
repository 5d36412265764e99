package sync

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"graphsync/internal/pipeline"
	"graphsync/internal/source"
	"graphsync/internal/watch"
)

// pass refreshes what a batch holds.
func (w *watching) pass(ctx context.Context, batch watch.Batch) (pass Pass) {
	if pass.Err = w.follow(); pass.Err == nil {
		pass.Err = w.describe()
	}
	if pass.Err != nil {
		return pass
	}
	e, options, m := w.session.Engine, RefreshOptions{}, chooseMode(false)
	if w.first && batch.Everything {
		options = w.options.RefreshOptions
	}
	m.idle = func(report Report, err error) bool { return !w.isNews(report, err, batch) }
	choose := func(remembered map[string]string) (source.Selection, error) { return w.choose(remembered, batch) }
	pass.Report, pass.Err = e.withSelection(ctx, "refresh", m, choose, options.Full, func(p *pipeline.Pipeline, selection source.Selection) error {
		spent, err := p.Ledger.WatchTokens(e.options.Now())
		if err != nil {
			return err
		}
		if !p.Publisher.Collection.Exists() { // it was dropped, and a part of it would pass for the whole
			selection.Scopes = w.selection.Scopes
		}
		var unrecorded error
		p.Recipe.Budget.CountOverADay(spent, func(tokens int) { unrecorded = cmp.Or(unrecorded, p.Ledger.AddWatchTokens(tokens, e.options.Now())) })
		err = e.refresh(ctx, p, selection, options)
		return cmp.Or(err, unrecorded)
	})
	return pass
}

// choose does not look at the options' paths again once their folders are remembered, since those may be away for a while.
func (w *watching) choose(remembered map[string]string, batch watch.Batch) (selection source.Selection, err error) {
	var paths []string
	if w.first {
		paths = w.options.Paths
	}
	if selection, err = source.Select(w.session.settings, remembered, paths); err != nil {
		return selection, err
	}
	selection.Watch = settling{w.watcher, batch}
	if selection.Scopes = maps.Clone(w.selection.Scopes); batch.Everything {
		return selection, nil
	}
	clear(selection.Scopes)
	for name, changed := range batch.Paths {
		if selection.Scopes[name] = w.selection.Scopes[name]; len(selection.Scopes[name]) == 0 {
			selection.Scopes[name] = changed
		}
	}
	return selection, nil
}

// settling asks the watcher about the documents of one pass.
type settling struct {
	watcher *watch.Watcher
	batch   watch.Batch
}

func (s settling) Unsettled(source, path string) bool {
	return s.watcher.Unsettled(s.batch, source, path)
}
func (s settling) Postpone(source, path string) bool {
	return s.watcher.Postpone(s.batch, source, path)
}

// isNews reports whether a pass belongs in the log, apart from any event that it has there.
func (w *watching) isNews(r Report, err error, batch watch.Batch) bool {
	failure := ""
	if err != nil {
		failure = err.Error()
	}
	// Each run counts a wait as new, and a timed listing would tell of it again and again.
	isNew := func(p Problem) bool { return p.New && (p.Action != Waiting || !batch.Everything) }
	paid := r.Work.TokensSpent + r.Work.Recognized + r.Work.Extracted + r.Work.Enriched + r.Work.Embedded
	return w.first && batch.Everything && err == nil || failure != w.lastErr || paid > 0 || r.Graph.Others != Others{} || slices.ContainsFunc(r.Problems, isNew)
}
