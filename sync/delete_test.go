package sync

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"graphsync/internal/expect"
)

func (w *world) delete(options DeleteOptions) Report {
	w.t.Helper()
	report, err := w.engine().Delete(w.t.Context(), options)
	w.must(err)
	return report
}

func (w *world) restore(options RestoreOptions) Report {
	w.t.Helper()
	report, err := w.engine().Restore(w.t.Context(), options)
	w.must(err)
	return report
}

// traces lists where a word is, in any case, in the state folder's bytes and the graph's properties.
func (w *world) traces(word string) []string {
	var places []string
	w.must(filepath.WalkDir(w.state(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if bytes.Contains(bytes.ToLower(data), []byte(word)) {
			places = append(places, path)
		}
		return err
	}))
	for _, row := range w.query(`MATCH (n {collection: $c}) RETURN properties(n) AS n, [(n)-[r]->() | properties(r)] AS r`) {
		if strings.Contains(strings.ToLower(row), word) {
			places = append(places, row)
		}
	}
	return places
}

func (w *world) requireNoTrace(word string) {
	w.t.Helper()
	expect.Same(w.t, "traces of "+word, w.traces(word), nil)
}

func TestHeldDeletionsArePreviewedConfirmedAndUndone(t *testing.T) {
	w := newWorld(t)
	w.writeMany("a", 10)
	w.writeMany("b", 10)
	w.write("a/code.md", `Folder "b" has code "first".`)
	w.write("b/code.md", `Folder "b" has code "second".`)
	w.refresh()
	w.query(`MATCH (i {collection: $c, key: 'a 3'}) SET i:Starred, i.seen = date('2027-01-02')
		CREATE (:Reader {collection: $c})-[:READ {at: datetime('2027-01-02T03:04:05[Europe/Oslo]'), for: duration('PT1H')}]->(i)`)
	const added = `MATCH (:Reader {collection: $c})-[r:READ]->(i:Starred) RETURN toString(r.at) + toString(r.for) + toString(i.seen) AS all`
	whole, others := w.export(), w.query(added)
	w.remove("a")
	w.expect(Counts{Held: 11, Unchanged: 11})
	w.calls()

	preview := w.delete(DeleteOptions{})
	expect.Same(t, "the graph after a preview", w.export(), whole)
	want := Effect{Entities: Tally{Changed: 1, Removed: 11}, Relationships: Tally{Removed: 10}, Values: Tally{Changed: 1, Removed: 11}, Foreign: 1}
	want.Others, want.Withdrawn = Others{Archived: 3}, preview.Graph.Withdrawn
	expect.Same(t, "the preview", preview.Graph, want)
	_, err := w.engine().Delete(t.Context(), DeleteOptions{Confirm: true, Expect: "other"})
	expect.Same(t, "another digest is refused", errors.As(err, new(*UsageError)), true)

	done := w.delete(DeleteOptions{Confirm: true, Expect: preview.Digest})
	expect.Same(t, "the effect", done.Graph, want)
	w.requireFresh()
	w.restore(RestoreOptions{Run: done.Run})
	expect.Same(t, "the export after restore", w.export(), whole)
	expect.Same(t, "what others had added", w.query(added), others)

	w.expect(Counts{Unchanged: 22})
	w.must(os.RemoveAll(w.state()))
	w.expect(Counts{Unchanged: 22})
	expect.Same(t, "calls", w.calls(), 0)
	w.writeMany("a", 1)
	w.expect(Counts{Unchanged: 22})
	w.remove("a")
	w.expect(Counts{Deleted: 1, Unchanged: 21})
}

func TestAConfirmationSparesWhatCameBackAndTakesNoMore(t *testing.T) {
	w := newWorld(t)
	w.writeMany("a", 10)
	w.writeMany("b", 10)
	w.refresh()
	w.remove("a")
	w.refresh()
	digest := w.delete(DeleteOptions{}).Digest
	w.writeMany("a", 3)
	w.remove("b/00.md")
	expect.Same(t, "counts", w.delete(DeleteOptions{Confirm: true, Expect: digest}).Documents, Counts{Deleted: 7, Spared: 3})
	contains(t, "the export", w.export(), `"a 2"`, `"b 0"`)
	w.expect(Counts{Deleted: 1, Unchanged: 12})
	w.requireFresh()
}

func TestADeletedDocumentStaysOutUntilRestored(t *testing.T) {
	w := newWorld(t)
	w.writeMany("a", 3)
	w.write("b.md", owns)
	w.refresh()
	_, err := w.engine().Delete(t.Context(), DeleteOptions{Names: []string{"docs/c.md"}, Confirm: true})
	contains(t, "the error", fmt.Sprint(err), "did you mean docs/b.md")
	for _, name := range []string{"docs/a", "a/*.md", filepath.Join(w.docs, "a"), "**/0?.md"} {
		expect.Same(t, "documents for "+name, w.delete(DeleteOptions{Names: []string{name}}).Documents, Counts{Deleted: 3})
	}
	expect.Same(t, "documents of the source", w.delete(DeleteOptions{Source: "docs"}).Documents, Counts{Deleted: 4})

	w.delete(DeleteOptions{Names: []string{"docs/b.md"}, Confirm: true})
	out := Counts{Unchanged: 3, Excluded: 1}
	w.expect(out)
	w.rename("b.md", "moved.md")
	w.expect(out)
	w.host().expect(out)
	w.restoreGraph(graphDump{})
	w.refresh()
	w.host().expect(out)
	lacks(t, "the export", w.export(), "Norvane")

	w.calls()
	w.restore(RestoreOptions{Names: []string{"moved.md"}})
	expect.Same(t, "citations", w.query(ownership), []string{`{"cites":"docs/moved.md"}`})
	w.refresh()
	expect.Same(t, "calls", w.calls(), 0)
	w.requireFresh()
}

func TestAPurgeLeavesNoTrace(t *testing.T) {
	w := newWorld(t)
	service := w.fullRecipe()
	const secret = `Company "Xyzzy" OWNS Company "Norvane". Company "Norvane" has description "xyzzy".`
	w.write("keep.md", owns, `Company "Norvane" has description "public".`)
	w.write("first.md", secret, owns)
	w.write("copy.md", secret)
	w.refresh()
	other := w.host()
	other.refresh()
	w.rename("first.md", "secret.md")
	w.remove("copy.md")
	w.refresh()
	w.write("secret.md", `Company "Norvane" has code "xyzzy 2".`, owns)
	w.refresh()
	w.write("secret.md", `Company "Norvane" has code "xyzzy 3".`, "POISON xyzzy")
	w.refresh()
	expect.Same(t, "there are traces to remove", len(w.traces("xyzzy")) > 4, true)
	w.stageCalls(service)

	report := w.delete(DeleteOptions{Names: []string{"secret.md"}, Confirm: true, Purge: true})
	contains(t, "the notices", fmt.Sprint(report.Notices), "docs/copy.md")
	w.requireNoTrace("xyzzy")
	w.rename("secret.md", "again.md")
	for _, host := range []*world{w, other} {
		host.expect(Counts{Unchanged: 1, Excluded: 1})
		host.requireNoTrace("xyzzy")
	}
	w.settings["schema"] = "{aliases: {unused: other}}"
	w.expect(Counts{Changed: 1, Excluded: 1})
	expect.Same(t, "calls for what live documents say", w.stageCalls(service), map[string]int{})
}

func TestADryRunChangesNothing(t *testing.T) {
	w := newWorld(t)
	w.writeMany("a", 3)
	expect.Same(t, "a first plan", w.refresh(RefreshOptions{DryRun: true}).Documents, Counts{Added: 3})
	expect.Same(t, "nodes", w.query(`MATCH (n {collection: $c}) RETURN 1`), nil)
	w.refresh()
	w.calls()
	before := w.backUpGraph()
	w.remove("a/00.md")
	w.rename("a/01.md", "b.md")
	w.write("a/02.md", owns, owns)
	plan := w.refresh(RefreshOptions{DryRun: true})
	expect.Same(t, "steps", plan.Steps, []Step{
		{Action: Deleted, Document: "docs/a/00.md", Reason: "no longer upstream"},
		{Action: Changed, Document: "docs/a/02.md", Reason: "its bytes changed"},
		{Action: Moved, Document: "docs/b.md", Reason: "from docs/a/01.md"},
	})
	expect.Same(t, "estimate", *plan.Estimate, Estimate{Parse: 1, Extract: 1})
	expect.Same(t, "calls", w.calls(), 0)
	expect.Same(t, "the graph", w.backUpGraph(), before)
	w.expect(plan.Documents)
}
