package sync

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/upstream/folder"
)

func TestADroppedMountDeletesNothing(t *testing.T) {
	w := newWorld(t)
	w.writeMany("a", 70)
	w.writeMany("b", 30)
	w.expect(Counts{Added: 100})
	w.calls()
	whole, away := w.export(), filepath.Join(t.TempDir(), "away")

	for _, c := range []struct {
		folder string
		want   Counts
	}{{".", Counts{Held: 100}}, {"b", Counts{Held: 30, Unchanged: 70}}} {
		mount := filepath.Join(w.docs, c.folder)
		w.must(errors.Join(os.Rename(mount, away), os.Mkdir(mount, 0o700)))
		expect.Same(t, "outcome", w.expect(c.want).Outcome(), OutcomeHeld)
		expect.Same(t, "the graph", w.export(), whole)
		w.must(errors.Join(os.Remove(mount), os.Rename(away, mount)))
		expect.Same(t, "outcome", w.expect(Counts{Unchanged: 100}).Outcome(), OutcomeDone)
	}

	w.must(os.Rename(w.docs, away))
	expect.Same(t, "outcome with no root", w.expect(Counts{Unknown: 100}).Outcome(), OutcomePartial)
	w.must(os.Rename(away, w.docs))
	w.expect(Counts{Unchanged: 100})
	expect.Same(t, "calls", w.calls(), 0)
}

func TestHeldDeletionsStayHeldHoweverTheSourceGrows(t *testing.T) {
	w := newWorld(t)
	w.writeMany("right", 100)
	w.refresh()
	w.remove("right")
	w.writeMany("wrong", 1000)
	w.expect(Counts{Held: 100, Added: 1000})
	w.remove("wrong/07.md")
	w.expect(Counts{Held: 100, Deleted: 1, Unchanged: 999})
}

// blinkered is a folder of which a part cannot be read, as root can read all.
type blinkered struct {
	Upstream
	hidden string
}

func (b blinkered) List(ctx context.Context, request fact.ListRequest) (fact.Listing, error) {
	all, err := b.Upstream.List(ctx, request)
	seen := fact.Listing{Gaps: []fact.Gap{{Path: b.hidden, Reason: "permission denied"}}}
	for _, entry := range all.Entries {
		if !strings.HasPrefix(entry.Path, b.hidden) {
			seen.Entries = append(seen.Entries, entry)
		}
	}
	return seen, err
}

// wrapFolder puts something between the engine and the world's folder.
func (w *world) wrapFolder(wrap func(Upstream) Upstream) {
	delete(w.settings, "sources")
	w.tune = func(e *Engine) {
		e.options.Upstreams = map[string]Upstream{"docs": wrap(folder.New(folder.Settings{Root: w.docs}))}
	}
}

func TestAnUnreadableFolderIsKeptAndReportedWithItsAge(t *testing.T) {
	w := newWorld(t)
	w.writeMany("locked", 10)
	w.writeMany("lockedout", 10)
	w.refresh()
	w.wrapFolder(func(u Upstream) Upstream { return blinkered{u, "locked/"} })
	w.remove("lockedout/03.md")
	first := w.expect(Counts{Deleted: 1, Unchanged: 9, Unknown: 10}).Problems
	expect.Same(t, "problems", fmt.Sprint(len(first), first[0].Subject, first[0].New), fmt.Sprint(1, "docs/locked/", true))
	for range 4 {
		again := w.expect(Counts{Unchanged: 9, Unknown: 10})
		expect.Same(t, "problems", again.Problems, []Problem{{Action: Unknown, Subject: "docs/locked/", Reason: "permission denied", Since: first[0].Since}})
	}
	contains(t, "the export", w.export(), "locked 9")
}

func TestEmptyingIsDeleting(t *testing.T) {
	w := newWorld(t)
	w.writeMany("a", 20)
	w.refresh()
	w.writeBytes("a/00.md", nil)
	w.expect(Counts{Changed: 1, Unchanged: 19})
	lacks(t, "the export", w.export(), `"a 0"`)

	before := w.export()
	for i := range 20 {
		w.writeBytes(fmt.Sprintf("a/%02d.md", i), []byte([]string{"", "\n", "\uFEFF\r\n"}[i%3]))
	}
	w.expect(Counts{Held: 19, Unchanged: 1})
	expect.Same(t, "the graph", w.export(), before)

	confirmed := w.delete(DeleteOptions{Confirm: true})
	expect.Same(t, "confirmed", confirmed.Documents, Counts{Changed: 19})
	expect.Same(t, "entities", w.query(entityNames), nil)
	w.expect(Counts{Unchanged: 20})
	w.writeMany("a", 20)
	w.expect(Counts{Changed: 20})
	w.requireFresh()
}

func TestARenamedFolderIsAMove(t *testing.T) {
	w := newWorld(t)
	w.writeMany("old", 80)
	w.writeMany("other", 20)
	w.refresh()
	w.calls()
	w.rename("old", "new")
	report := w.expect(Counts{Moved: 80, Unchanged: 20})
	expect.Same(t, "calls", w.calls(), 0)
	expect.Same(t, "effect", report.Graph, Effect{})
	w.requireFresh()
}

func TestADroppedSourceIsHeldAndAnotherHostsIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.writeMany("a", 2)
	w.writeMany("b", 1)
	both := fmt.Sprintf("[{name: a, path: %q}, {name: b, path: %q}]", filepath.Join(w.docs, "a"), filepath.Join(w.docs, "b"))
	w.settings["sources"] = both
	w.expect(Counts{Added: 3})
	w.settings["sources"] = fmt.Sprintf("[{name: a, path: %q}]", filepath.Join(w.docs, "a"))

	other := w.host()
	for range 2 {
		report := other.expect(Counts{Unchanged: 2})
		contains(t, "the notices", fmt.Sprint(report.Notices), `source "b"`)
	}
	w.expect(Counts{Unchanged: 2, Held: 1})
	w.delete(DeleteOptions{Confirm: true})
	expect.Same(t, "notices", w.expect(Counts{Unchanged: 2}).Notices, nil)
	w.requireFresh()
}

func TestOnlyChangedTextIsPaidFor(t *testing.T) {
	w := newWorld(t)
	w.writeMany("a", 300)
	w.write("pump.md", `Pump "P" has pressure "10 bar".`)
	var long []string
	for i := range 60 {
		long = append(long, fmt.Sprintf(`Step "%d" has text "number %d".`, i, i))
	}
	w.write("long.md", long...)
	w.refresh()
	w.calls()

	w.writeMany("a", 300)
	w.expect(Counts{Unchanged: 302})
	expect.Same(t, "calls after touching", w.calls(), 0)

	pump := filepath.Join(w.docs, "pump.md")
	info, err := os.Stat(pump)
	w.must(err)
	w.write("pump.md", `Pump "P" has pressure "12 bar".`)
	w.must(os.Chtimes(pump, time.Time{}, info.ModTime()))
	w.expect(Counts{Changed: 1, Unchanged: 301})
	expect.Same(t, "calls after an edit in disguise", w.calls(), 1)
	contains(t, "the export", w.export(), `"pressure":"12 bar"`)

	w.write("long.md", append([]string{long[0], long[1] + " One more sentence."}, long[2:]...)...)
	w.refresh()
	expect.Same(t, "calls after an insertion", w.calls(), 1)
}

// counted counts the reads of an upstream.
type counted struct {
	Upstream
	reads chan string
}

func (c counted) Read(ctx context.Context, entry fact.Entry) (fact.Content, error) {
	c.reads <- entry.Path
	return c.Upstream.Read(ctx, entry)
}

func TestAStampSparesReadingUnlessFull(t *testing.T) {
	w := newWorld(t)
	w.writeMany("a", 3)
	reads := make(chan string, 100)
	w.wrapFolder(func(u Upstream) Upstream { return counted{u, reads} })
	// A change time proves nothing until it is in the past, by up to two seconds.
	for before := -1; len(reads) != before; time.Sleep(100 * time.Millisecond) {
		if before = len(reads); before > 90 {
			t.Fatal("unchanged files are read on every run")
		}
		w.refresh()
	}
	before := len(reads)
	expect.Same(t, "counts", w.refresh(RefreshOptions{Full: true}).Documents, Counts{Unchanged: 3})
	expect.Same(t, "reads", len(reads)-before, 3)
}

func TestARunWithNoChangeSendsOneStatement(t *testing.T) {
	w := newWorld(t)
	w.writeMany("a", 30)
	w.refresh()
	var log strings.Builder
	w.tune = func(e *Engine) {
		e.log = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	w.expect(Counts{Unchanged: 30})
	expect.Same(t, "statements", strings.Count(log.String(), "msg=statement"), 1)
}
