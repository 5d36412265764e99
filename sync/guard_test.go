package sync

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/expect"
)

func TestEachKindOfLossIsHeldAndCanBeUndone(t *testing.T) {
	w := newWorld(t)
	w.settings["guard"] = "{always_allow: 2, max_share: 0.3}"
	w.writeMany("a", 6)
	w.writeMany("b", 6)
	w.writeMany("b/mount", 3)
	w.refresh()
	whole := w.export()

	w.remove("b/mount")
	w.must(os.Mkdir(w.docs+"/b/mount", 0o700))
	expect.Same(t, "the hold on an empty mount, which is within the limit", w.expect(Counts{Held: 3, Unchanged: 12}).Holds, []Hold{{
		Source: "docs", Count: 3, Of: 15, Limit: 4, EmptyFolders: []string{"docs/b/mount"}, Reasons: fact.Drops{"no longer upstream": 3},
	}})
	w.writeMany("b/mount", 3)

	sources := w.settings["sources"]
	w.settings["sources"] = fmt.Sprintf(`[{name: docs, path: %q, exclude: ["a/**"]}]`, w.docs)
	expect.Same(t, "the reasons", w.expect(Counts{Held: 6, Unchanged: 9}).Holds[0].Reasons, fact.Drops{"left out by your settings": 6})
	w.settings["sources"] = sources
	w.expect(Counts{Unchanged: 15})

	// Three files keep little of their text, and three keep its length and become the same.
	for i := range 3 {
		w.writeBytes(fmt.Sprintf("a/%02d.md", i), fmt.Appendf(nil, "Error %d", i))
		w.write(fmt.Sprintf("a/%02d.md", i+3), "Access is denied.")
	}
	w.calls()
	expect.Same(t, "the reasons", w.expect(Counts{Held: 6, Unchanged: 9}).Holds[0].Reasons, fact.Drops{string(fact.Collapsed): 6})
	expect.Same(t, "calls for what is held", w.calls(), 0)
	expect.Same(t, "the export while they are held", w.export(), whole)
	confirmed := w.delete(DeleteOptions{Confirm: true})
	expect.Same(t, "confirmed", confirmed.Documents, Counts{Changed: 6})
	w.requireFresh()
	restored := w.restore(RestoreOptions{Run: confirmed.Run})
	expect.Same(t, "restored", restored.Documents, Counts{Restored: 6})
	expect.Same(t, "notices when all is undone", restored.Notices, nil)
	for _, host := range []*world{w, w.host()} {
		host.expect(Counts{Unchanged: 15})
		expect.Same(t, "the export while upstream still has the collapsed files", w.export(), whole)
	}

	for i := range 6 {
		w.remove(fmt.Sprintf("b/%02d.md", i))
		w.write(fmt.Sprintf("c/%02d.md", i), fmt.Sprintf(`Edited: Item "b %d" IN Folder "b".`, i))
	}
	w.expect(Counts{Added: 6, Deleted: 6, Unchanged: 9})

	w.remove("c/00.md")
	w.rename("c/01.md", "moved.md")
	w.write("c/02.md", owns)
	w.write("new.md", `Company "New" has code "1".`)
	restored = w.restore(RestoreOptions{Run: w.refresh().Run})
	expect.Same(t, "restored of a run that did more", restored.Documents, Counts{Restored: 1})
	contains(t, "what was not undone", strings.Join(restored.Notices, "\n"), "docs/new.md): it added", "docs/c/02.md): it changed", "docs/moved.md): it moved")
	w.requireSound()
}

func TestLossesAndHoldsAreSharedByAllHostsAndRuns(t *testing.T) {
	w := newWorld(t)
	other := w.host()
	var elapsed time.Duration
	w.tune = func(e *Engine) { e.options.Now = func() time.Time { return time.Now().Add(elapsed) } }
	other.tune = w.tune
	removeOnDay := func(day int, files ...int) {
		elapsed = time.Duration(day) * 24 * time.Hour
		for _, i := range files {
			w.remove(fmt.Sprintf("a/%02d.md", i))
		}
	}
	w.writeMany("a", 30)
	w.refresh()

	removeOnDay(1, 29, 28, 27)
	w.expect(Counts{Deleted: 3, Unchanged: 27})
	w.must(os.RemoveAll(w.state()))
	removeOnDay(2, 26, 25, 24)
	w.expect(Counts{Deleted: 3, Unchanged: 24})
	removeOnDay(3, 0)
	expect.Same(t, "the hold on the seventh loss", other.expect(Counts{Held: 1, Unchanged: 23}).Holds, []Hold{{
		Source: "docs", Count: 1, Of: 24, Limit: 6, Earlier: 6, Reasons: fact.Drops{"no longer upstream": 1},
	}})
	expect.Same(t, "what the first host would confirm", w.delete(DeleteOptions{}).Documents, Counts{Deleted: 1})

	// The earlier losses leave the window, and the hold outlasts both it and the state folder.
	w.must(os.RemoveAll(w.state()))
	removeOnDay(10, 23)
	w.expect(Counts{Held: 1, Deleted: 1, Unchanged: 22})
	w.writeMany("a", 1)
	w.expect(Counts{Unchanged: 23})
	removeOnDay(11, 0)
	other.expect(Counts{Deleted: 1, Unchanged: 22}) // it would stay held if the hold had been lifted on one host only

	removeOnDay(12, 1, 2, 3, 4)
	w.expect(Counts{Held: 4, Unchanged: 18})
	expect.Same(t, "confirmed on the other host", other.delete(DeleteOptions{Confirm: true}).Documents, Counts{Deleted: 4})
	removeOnDay(13, 5, 6, 7)
	w.expect(Counts{Deleted: 3, Unchanged: 15}) // what was confirmed does not count

	removeOnDay(14, 8)
	w.write("new.md", owns)
	w.expect(Counts{Added: 1, Deleted: 1, Unchanged: 14}) // a new document makes up for a loss
	w.requireFresh()
}
