package sync

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/saytest"
)

func (w *world) states() string {
	w.t.Helper()
	status, err := w.engine().Status()
	w.must(err)
	var counts fact.Drops
	counts.Merge(status.Sources[0].Documents)
	return fmt.Sprint(counts)
}

func TestADocumentIsParkedAndRearmed(t *testing.T) {
	w := newWorld(t)
	w.settings["max_attempts"] = "2"
	w.write("a.md", owns)
	w.refresh()
	before := w.export()
	w.write("a.md", "POISON")
	w.calls()
	for i, rearm := range []func() RefreshOptions{
		func() RefreshOptions { return RefreshOptions{} },
		func() RefreshOptions { return RefreshOptions{RetryFailed: true} },
		func() RefreshOptions { w.write("a.md", "POISON again"); return RefreshOptions{} },
		func() RefreshOptions { w.identity = "v2"; return RefreshOptions{} },
	} {
		expect.Same(t, fmt.Sprint("first attempt ", i), w.refresh(rearm()).Documents, Counts{Failed: 1})
		expect.Same(t, "states", w.states(), "map[failed:1]")
		w.expect(Counts{Failed: 1, Parked: 1})
		contains(t, "the reason", w.expect(Counts{Failed: 1, Parked: 1}).Problems[0].Reason, "poisoned")
		expect.Same(t, "states", w.states(), "map[parked:1]")
		expect.Same(t, "calls", w.calls(), 2)
	}
	expect.Same(t, "the graph", w.export(), before)
	w.identity = "v1"
	w.write("a.md", owns)
	w.expect(Counts{Unchanged: 1})
	expect.Same(t, "states", w.states(), "map[processed:1]")
}

func TestAnOutageUsesUpNobodysAttempts(t *testing.T) {
	for _, outage := range []error{fact.ErrUnavailable, errors.New("an error that does not say what it is")} {
		w := newWorld(t)
		w.writeMany("a", 30)
		w.extract = func(context.Context, string) (fact.Reply, error) { return fact.Reply{}, outage }
		for range 4 {
			w.expect(Counts{Failed: 30})
		}
		w.extract = nil
		w.expect(Counts{Added: 30})
	}
}

func TestBadDocumentsAreParkedThoughNothingElseRuns(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", "POISON a")
	w.write("b.md", "POISON b")
	w.write("c.md", owns)
	w.refresh()
	w.refresh()
	w.expect(Counts{Failed: 2, Parked: 2, Unchanged: 1})
}

func TestAChangeWaitsUnderOnChangeHold(t *testing.T) {
	for _, extract := range []string{"", "{kind: rules}"} {
		w := newWorld(t)
		w.settings["on_change"] = "hold"
		if extract != "" {
			w.settings["extract"] = extract
		}
		w.write("a.md", `File "a" has version "one".`)
		w.write("b.md", `File "b" has version "one".`)
		w.refresh()
		before := w.export()
		w.write("a.md", `File "a" has version "two".`)
		w.write("b.md", `File "b" has version "two".`)
		w.calls()
		expect.Same(t, "outcome", w.expect(Counts{Conflict: 2}).Outcome(), OutcomePartial)
		expect.Same(t, "the graph", w.export(), before)
		expect.Same(t, "calls", w.calls(), 0)

		_, err := w.engine().Resolve(t.Context(), ResolveOptions{Names: []string{"a.md"}})
		w.must(err)
		expect.Same(t, "states", w.states(), "map[conflict:1 processed:1]")
		lacks(t, "the export", w.export(), `File \"a\" has version \"one\"`)
		_, err = w.engine().Resolve(t.Context(), ResolveOptions{Names: []string{"b.md"}, NewDocument: true})
		w.must(err)
		w.expect(Counts{Unchanged: 3})
		contains(t, "the export", w.export(), `"id":"docs/b.md@`, `File \"b\" has version \"one\"`, `File \"b\" has version \"two\"`)
		w.requireSound()
	}
}

func TestAStaleRunCannotOverwriteOrResurrect(t *testing.T) {
	slow := newWorld(t)
	slow.write("anchor.md", owns)
	slow.write("a.md", `File "a" has version "1".`)
	slow.refresh()
	quick := slow.host()
	for _, c := range []struct {
		path      string
		meanwhile func()
	}{
		{"a.md", func() { slow.write("a.md", `File "a" has version "3".`) }},
		{"a.md", func() { slow.remove("a.md") }},
		{"new.md", func() { quick.refresh(); slow.remove("new.md") }},
	} {
		slow.identity += "+" // so that nothing is cached
		quick.identity = slow.identity
		quick.refresh()
		slow.write(c.path, `File "stale" has version "2".`)
		slow.extract = func(_ context.Context, text string) (fact.Reply, error) {
			c.meanwhile()
			quick.refresh()
			return saytest.Extract(text)
		}
		expect.Same(t, "superseded", slow.refresh().Documents.Superseded, 1)
		slow.extract = nil
		lacks(t, "the export", slow.export(), "stale")
		slow.refresh()
		slow.requireFresh()
	}
}

func TestARevisionIsAdoptedOnlyFromAKnownOne(t *testing.T) {
	slow := newWorld(t)
	slow.write("anchor.md", owns)
	slow.write("edited.md", "One.")
	slow.write("gone.md", "Gone.")
	slow.refresh()
	quick := slow.host()
	slow.write("edited.md", "Two.")
	slow.remove("gone.md")
	// Both of the slow run's batches are dropped, and it never hears of passing.md.
	slow.extract = func(_ context.Context, text string) (fact.Reply, error) {
		slow.write("passing.md", "Passing.")
		quick.refresh()
		slow.remove("passing.md")
		return saytest.Extract(text)
	}
	slow.expect(Counts{Superseded: 2, Unchanged: 1})
	slow.expect(Counts{Deleted: 1, Unchanged: 2})
}

func TestAHostWithOldFoldSettingsIsRefused(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", owns)
	w.refresh()
	old := w.host()
	old.refresh()
	w.settings["schema"] = "{join: [note]}"
	w.refresh()
	_, err := old.engine().Refresh(t.Context(), RefreshOptions{})
	if !errors.As(err, new(*UsageError)) {
		t.Fatalf("the error is %v", err)
	}
	contains(t, "the error", err.Error(), `["note"]`, "--accept-recipe")
	old.settings["schema"] = w.settings["schema"]
	old.expect(Counts{Unchanged: 1})
}

func TestAnInterruptedRunStillNamesItsFailures(t *testing.T) {
	w := newWorld(t)
	w.write("bad.md", "bad")
	w.write("slow.md", "slow")
	ctx, cancel := context.WithCancel(t.Context())
	w.extract = func(ctx context.Context, text string) (fact.Reply, error) {
		if strings.HasPrefix(text, "slow") {
			<-ctx.Done()
		}
		return fact.Reply{}, errors.New("unreadable")
	}
	w.tune = func(e *Engine) {
		e.options.Progress = func(stage string, done, _ int) {
			if stage == "publishing" && done == 1 {
				cancel()
			}
		}
	}
	report, err := w.engine().Refresh(ctx, RefreshOptions{})
	expect.Same(t, "interrupted", errors.Is(err, context.Canceled), true)
	contains(t, "the problem", reasonGiven(t, report, "docs/bad.md"), "unreadable")
	status, err := w.engine().Status()
	w.must(err)
	expect.Same(t, "failed, by status", status.Sources[0].Documents["failed"], 1)
}
