package sync

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"graphsync/internal/expect"
	"graphsync/manifest"
)

func (w *world) requireRefusal(options RefreshOptions, words string) {
	w.t.Helper()
	_, err := w.engine().Refresh(w.t.Context(), options)
	requireUsageError(w.t, err, words)
}

func TestAnotherFolderOfTheSameNameIsRefused(t *testing.T) {
	w := newWorld(t)
	delete(w.settings, "sources")
	w.writeMany("first/docs", 3)
	w.write("first/docs/README.md", owns)
	w.write("second/docs/README.md", `Company "Other" has code "1".`)
	w.write("second/docs/00.md", `Company "Other" has code "2".`)
	w.write("second/docs/01.md", `Company "Other" has code "3".`)
	first, second := RefreshOptions{Dir: filepath.Join(w.docs, "first/docs")}, RefreshOptions{Dir: filepath.Join(w.docs, "second/docs")}
	w.refresh(first)
	before := w.export()
	for _, host := range []*world{w, w.host()} {
		host.requireRefusal(second, "lacks 4 of its 4 documents")
		expect.Same(t, "the export", w.export(), before)
	}
	w.expect(Counts{Unchanged: 4}) // the first folder is still the one that is remembered

	w.rename("first", "moved")
	w.remove("moved/docs/00.md")
	expect.Same(t, "after a move", w.refresh(RefreshOptions{Dir: filepath.Join(w.docs, "moved/docs")}).Documents, Counts{Changed: 3, Deleted: 1})
	second.SwitchFolder = true
	expect.Same(t, "after a switch", w.refresh(second).Documents, Counts{Added: 1, Changed: 2, Deleted: 1})
	w.expect(Counts{Unchanged: 3})
}

func TestASourceThatKeepsNoneOfItsDocumentsIsHeld(t *testing.T) {
	w := newWorld(t)
	w.writeMany("a", 3)
	w.refresh()
	w.remove("a")
	w.write("NOT_MOUNTED.txt", "The share is not mounted.")
	w.expect(Counts{Added: 1, Held: 3})
}

func TestAFolderInsideASourceIsNoSecondSource(t *testing.T) {
	w := newWorld(t)
	w.settings["sources"] = fmt.Sprintf("[{name: docs, path: %q, exclude: [hr/private]}]", w.docs)
	w.write("hr/leave.md", owns)
	w.write("hr/private/pay.md", "Pay.")
	w.refresh()
	link := filepath.Join(t.TempDir(), "link")
	w.must(os.Symlink(filepath.Join(w.docs, "hr"), link))
	w.must(os.Symlink(t.TempDir(), filepath.Join(w.docs, "out")))
	for i, dir := range []string{filepath.Join(w.docs, "hr"), link} {
		w.write(fmt.Sprintf("hr/%d.md", i), fmt.Sprint("Note ", i))
		expect.Same(t, "counts", w.refresh(RefreshOptions{Dir: dir}).Documents, Counts{Added: 1, Unchanged: 1 + i})
	}
	for _, dir := range []string{"hr/private", "out"} {
		report := w.refresh(RefreshOptions{Dir: filepath.Join(w.docs, dir)})
		expect.Same(t, "counts", report.Documents, Counts{})
		contains(t, "the notice", report.Notices[0], `"docs" has no document under `+dir)
	}
	w.requireFresh()
	w.requireRefusal(RefreshOptions{Dir: filepath.Dir(w.docs)}, `holds the source "docs"`)
}

func TestARememberedFolderInsideASourceIsForgottenAndHeld(t *testing.T) {
	w := newWorld(t)
	outer := w.settings["sources"]
	delete(w.settings, "sources")
	w.write("hr/leave.md", owns)
	w.refresh(RefreshOptions{Dir: filepath.Join(w.docs, "hr")})
	w.settings["sources"] = outer
	contains(t, "the notice", w.expect(Counts{Added: 1, Held: 1}).Notices[0], `no longer the source "hr"`)
	home, err := manifest.ReadBinding(w.state())
	w.must(err)
	expect.Same(t, "remembered folders", len(home.Remembered), 0)
	w.delete(DeleteOptions{Confirm: true})
	w.requireFresh()
}
