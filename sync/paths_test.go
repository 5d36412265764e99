package sync

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"graphsync/internal/expect"
)

func (w *world) refreshPaths(paths ...string) Report {
	w.t.Helper()
	for i, path := range paths {
		paths[i] = filepath.Join(w.docs, path)
	}
	return w.refresh(RefreshOptions{Paths: paths})
}

func TestPathsAreAllThatIsRefreshed(t *testing.T) {
	w := newWorld(t)
	w.writeMany("a", 5)
	w.writeMany("ab", 5)
	w.refresh()
	before, err := w.engine().Status()
	w.must(err)
	w.calls()

	w.write("a/00.md", owns)
	w.write("ab/00.md", `Item "edited" IN Folder "ab".`)
	w.write("ab/new.md", `Item "new" IN Folder "ab".`)
	w.remove("ab/01.md")
	expect.Same(t, "one file", w.refreshPaths("a/00.md").Documents, Counts{Changed: 1})
	w.remove("a/01.md")
	w.write("a/new.md", `Item "new" IN Folder "a".`)
	expect.Same(t, "a folder, and not one whose name starts alike", w.refreshPaths("a").Documents, Counts{Added: 1, Deleted: 1, Unchanged: 4})
	expect.Same(t, "calls", w.calls(), 2)
	expect.Same(t, "a file that is gone, and a new one", w.refreshPaths("ab/01.md", "ab/new.md").Documents, Counts{Added: 1, Deleted: 1})
	expect.Same(t, "the file that is gone, again", w.refreshPaths("ab/01.md").Documents, Counts{})
	w.requireRefusal(RefreshOptions{Paths: []string{filepath.Join(w.docs, "ab/typo.md")}}, "no document ever had that path")
	w.requireRefusal(RefreshOptions{Paths: []string{""}}, "a path is empty")

	after, err := w.engine().Status()
	w.must(err)
	expect.Same(t, "the last whole refresh", after.Sources[0].LastGood, before.Sources[0].LastGood)
	w.expect(Counts{Changed: 1, Unchanged: 9})
	w.requireFresh()
}

func TestEitherEndOfAMoveBringsBoth(t *testing.T) {
	w := newWorld(t)
	w.writeMany("a", 4)
	w.refresh()
	w.delete(DeleteOptions{Names: []string{"docs/a/02.md"}, Purge: true, Confirm: true})
	for _, name := range []string{"00.md", "01.md", "02.md", "03.md"} {
		w.rename("a/"+name, "b/"+name)
	}
	expect.Same(t, "the old path", w.refreshPaths("a/00.md").Documents, Counts{Moved: 1})
	expect.Same(t, "the new path", w.refreshPaths("b/01.md").Documents, Counts{Moved: 1})
	expect.Same(t, "the new path of a purged file", w.refreshPaths("b/02.md").Documents, Counts{Excluded: 1})
	w.expect(Counts{Moved: 1, Unchanged: 2, Excluded: 1})
}

func TestTheGuardCountsWhatIsGoneOutsideThePaths(t *testing.T) {
	w := newWorld(t)
	w.writeMany("a", 10)
	w.writeMany("b", 10)
	w.refresh()
	w.remove("a")
	report := w.refreshPaths("a/00.md")
	expect.Same(t, "counts", report.Documents, Counts{Held: 1})
	expect.Same(t, "the source's size", report.Holds[0].Of, 20)
}

func TestTheGuardCountsWhatIsEmptiedOutsideThePaths(t *testing.T) {
	w := newWorld(t)
	w.writeMany("a", 10)
	w.writeMany("b", 10)
	w.refresh()
	for i := range 10 {
		w.write(fmt.Sprintf("a/%02d.md", i))
	}
	report := w.refreshPaths("a/00.md")
	expect.Same(t, "counts", report.Documents, Counts{Held: 1})
	contains(t, "the notice", report.Notices[0], "outside the paths")
}

func TestConsentForAPathIsForThatPathOnly(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m")
	for _, name := range []string{"a.md", "b.md"} {
		w.write(name, name, owns)
	}
	w.refresh()
	w.pretendEarlierRelease()
	expect.Same(t, "the path", w.refresh(RefreshOptions{Paths: []string{filepath.Join(w.docs, "a.md")}, AcceptRecipe: true}).Documents, Counts{Changed: 1})
	before := time.Now()
	w.expect(Counts{Unchanged: 1, Waiting: 1})
	expect.Same(t, "parsed again while it waits", w.expect(Counts{Unchanged: 1, Waiting: 1}).Work.Parsed, 0)
	status, err := w.engine().Status()
	w.must(err)
	expect.Same(t, "a refresh that exits 0 is a good one", status.Sources[0].LastGood.After(before), true)
}

func TestLinksFromOutsideThePathsFollow(t *testing.T) {
	w := newWorld(t)
	w.settings["extract"] = "{kind: rules}"
	w.write("index.md", "See [[pump]].")
	w.refresh()
	w.write("parts/pump.md", "A pump.")
	expect.Same(t, "counts", w.refreshPaths("parts").Documents, Counts{Added: 1, Relinked: 1})
	w.requireFresh()
}
