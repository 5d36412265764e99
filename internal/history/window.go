package history

import (
	"cmp"
	"time"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Bound is one end of a stretch of the history: a time if At is set, and else a run.
type Bound struct {
	Run int64
	At  time.Time
}

// Window returns Changes with no documents yet. A zero bound stands for that end of the history.
func (h History) Window(since, until Bound) (window result.Changes, err error) {
	window = result.Changes{Version: result.Version, Documents: []result.DocumentChange{}}
	first, err := h.Ledger.FirstRun()
	if err != nil {
		return window, err
	}
	newest, err := h.Ledger.Runs(0, 1)
	if err != nil || len(newest) == 0 {
		return window, cmp.Or(err, result.Usagef("the log has no run yet: run graph-sync refresh first"))
	}
	if until == (Bound{}) {
		until.Run = newest[0].ID
	}
	for _, b := range []*Bound{&since, &until} {
		if !b.At.IsZero() {
			b.Run, err = h.Ledger.RunBefore(b.At)
		}
		if err != nil || b.Run < 0 || b.Run > newest[0].ID {
			return window, cmp.Or(err, result.Usagef("the log has no run %d: its newest is %d, and a date is written as 2026-01-31", b.Run, newest[0].ID))
		}
	}
	if until.Run < since.Run {
		return window, result.Usagef("--until is at run %d, which is before run %d of --since: swap them", until.Run, since.Run)
	}
	if window.Start, err = h.moment(first); err == nil && until.Run < first {
		return window, result.Usagef("--until is before the history, which starts with run %d of %s", first, window.Start.At.Format(time.DateOnly))
	}
	if err == nil {
		window.Since, err = h.moment(max(since.Run, first-1))
	}
	if err == nil {
		window.Until, err = h.moment(until.Run)
	}
	return window, err
}

// moment has no time for a run that the log lacks.
func (h History) moment(id int64) (result.Moment, error) {
	runs, err := h.Ledger.Runs(id, 1)
	if len(runs) == 0 || runs[0].ID != id {
		return result.Moment{Run: id}, err
	}
	return result.Moment{Run: id, At: runs[0].Started}, err
}

// Lag returns a notice if the history may lack changes that the graph has at a revision.
func (h History) Lag(revision fact.Token) (string, error) {
	known, err := h.Ledger.Note(manifest.Revision)
	switch {
	case err != nil || fact.Token(known) == revision:
		return "", err
	case manifest.Holder(h.Dir) != "":
		return "a run is changing the graph, so its latest changes may be missing", nil
	}
	return "the graph has changes that this state folder has not seen, from another host or a run that was killed: a refresh adds them to the history", nil
}
