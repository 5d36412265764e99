package sync

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"graphsync/internal/expect"
)

// purge previews and confirms a purge, and requires that the two say the same.
func (w *world) purge(name string) Report {
	w.t.Helper()
	preview := w.delete(DeleteOptions{Names: []string{name}, Purge: true})
	done := w.delete(DeleteOptions{Names: []string{name}, Purge: true, Confirm: true, Expect: preview.Digest})
	expect.Same(w.t, "the preview's steps", preview.Steps, done.Steps)
	expect.Same(w.t, "the preview's notices", preview.Notices, done.Notices)
	expect.Same(w.t, "the preview's count of what others wrote", preview.Graph.Others, done.Graph.Others)
	expect.Same(w.t, "the preview's outcome", preview.Outcome(), done.Outcome())
	return done
}

func TestPurgedTextStaysOutUnderEveryName(t *testing.T) {
	w := newWorld(t)
	w.settings["sources"] = fmt.Sprintf("[{name: docs, path: %q}, {name: mail, path: %q}]", filepath.Join(w.docs, "docs"), filepath.Join(w.docs, "mail"))
	const quoted = "Frotz will close its yard in the spring."
	secret := []string{`Company "Frotz" OWNS Company "Gnusto". ` + quoted, `Company "Frotz" has code "F-1".`, `Company "Frotz" has city "Rezrov".`}
	w.write("docs/first.md", secret...)
	w.write("mail/copy.md", secret...)
	w.write("mail/keep.md", `Company "Quill" has code "1".`)
	w.write("docs/keep.md", owns, `File "keep" has version "1".`)
	w.write("docs/gone.md", `File "gone" has version "1".`)
	w.refresh()
	other, yesterday := w.host(), w.backUpGraph()
	other.refresh()
	w.query(`MATCH (e {collection: $c, key: 'frotz'}), (g {collection: $c, key: 'gone'}) SET e.note = 'frotz is shy', g.note = 'unrelated'
		CREATE (:Memo {collection: $c, text: 'We hear: ` + quoted + `'})`)
	w.rename("docs/first.md", "docs/secret.md")
	w.write("docs/keep.md", owns, `File "keep" has version "2".`)
	w.remove("docs/gone.md")
	w.refresh()

	report := w.purge("docs/first.md")
	contains(t, "the steps", fmt.Sprint(report.Steps), "docs/secret.md it is a later name", "mail/copy.md it has the same bytes")
	expect.Same(t, "the counts", report.Graph.Others, Others{Purged: 1})
	expect.Same(t, "the outcome while a node of theirs quotes the text", report.Outcome(), OutcomePartial)
	contains(t, "the problem", fmt.Sprint(report.Problems), string(Remains), "Memo")
	expect.Same(t, "their node", len(w.query(`MATCH (m:Memo {collection: $c}) DELETE m RETURN 1`)), 1)
	expect.Same(t, "the outcome once it is gone", w.purge("docs/secret.md").Outcome(), OutcomeDone)
	w.requireNoTrace("frotz")

	w.calls()
	log, err := w.engine().Log(LogOptions{Document: "docs/keep.md"})
	w.must(err)
	contains(t, "another document's history", fmt.Sprint(log.Events[0].Withdrawn), "version", "1")
	w.write("docs/keep.md", owns, `File "keep" has version "1".`)
	w.restore(RestoreOptions{Names: []string{"docs/gone.md"}})
	contains(t, "the export", w.export(), `"note":"unrelated"`)
	w.write("mail/forward.md", secret[0], secret[1], "Blorb sends this on. "+secret[2])
	report = w.expect(Counts{Changed: 1, Unchanged: 2, Excluded: 3})
	contains(t, "the notices", fmt.Sprint(report.Notices), "mail/forward.md")
	expect.Same(t, "calls for a reverted edit, a restore and a copy", w.calls(), 0)

	today, out := w.export(), Counts{Unchanged: 3, Excluded: 3}
	other.expect(out)
	w.restoreGraph(yesterday)
	w.refresh()
	expect.Same(t, "the export after an older backup", w.export(), strings.Replace(today, `"note":"unrelated",`, "", 1))
	for _, host := range []*world{w, other} {
		host.expect(out)
		host.requireNoTrace("frotz")
		host.requireNoTrace("blorb")
	}

	w.write("mail/keep.md", secret[1], secret[2])
	contains(t, "the problem", w.expect(Counts{Failed: 1, Unchanged: 2, Excluded: 3}).Problems[0].Reason, "copy of the purged")
	w.requireNoTrace("frotz")
	w.write("mail/keep.md", `Company "Quill" has code "1".`)

	w.restore(RestoreOptions{Names: []string{"mail/forward.md"}})
	w.requireNoTrace("frotz")
	w.expect(Counts{Added: 1, Unchanged: 3, Excluded: 2})
	expect.Same(t, "calls for the copy that was let in", w.calls(), 3)
	w.restore(RestoreOptions{Names: []string{"docs/secret.md"}})
	w.expect(Counts{Added: 1, Unchanged: 4, Excluded: 1})
	w.requireSound()
}

func purgesWhatAnotherPipelineDerived(w *world) {
	t := w.t
	w.write("a.md", `Company "Norvane" has code "ZX-41". It makes pumps.`)
	w.write("secret.md", `Company "Xyzzy" OWNS Company "Norvane". It plans a plugh takeover.`)
	w.load(pipelines()["neo4j-graphrag"], "a.md", "secret.md")
	w.query(`MATCH (n {name: 'Norvane'}), (x {name: 'Xyzzy'}) SET n.summary = 'Makes pumps\nFaces a plugh bid'
		CREATE (:Company {name: 'NORVANE', rumour: 'Sold to Xyzzy'}), (:Topic {name: 'Tides', about: 'merged-and-unrelated'}), (:Topic {name: 'TIDES'}),
		  (:Topic {name: 'Withdrawn', about: 'pruned-and-unrelated', heard: 'It plans a plugh takeover.'})-[:NAMES]->(x)`)
	_, err := w.engine().Dedup(t.Context(), true)
	w.must(err)
	pruned := w.backfill(BackfillOptions{Confirm: true, PruneUnattributed: true})

	report := w.purge("secret.md")
	expect.Same(t, "the outcome", report.Outcome(), OutcomeDone)
	contains(t, "the notices", fmt.Sprint(report.Notices), "what dedup merged", "what backfill pruned")
	contains(t, "the export", w.export(), `"summary":"Makes pumps"`)
	w.expect(Counts{Unchanged: 1, Excluded: 1})
	w.restore(RestoreOptions{Run: pruned.Run})
	contains(t, "what was pruned", fmt.Sprint(w.database()), "pruned-and-unrelated", "merged-and-unrelated")
	contains(t, "where dedup's record is", fmt.Sprint(w.traces("merged-and-unrelated")), "manifest.db")
	for _, word := range []string{"xyzzy", "plugh"} {
		w.requireNoTrace(word)
		lacks(t, "the database", strings.ToLower(fmt.Sprint(w.database())), word)
	}
	expect.Same(t, "calls", w.calls(), 0)
	w.requireSound()
}

// purgesTheLocalServer needs the world's server to have its home in the state folder.
func purgesTheLocalServer(w *world) {
	t := w.t
	w.env = nil
	// The indexes of earlier collections would count as others'.
	for _, index := range w.server.Query(t, `SHOW INDEXES YIELD name, type WHERE type IN ['FULLTEXT', 'VECTOR'] RETURN name`, nil) {
		w.query(fmt.Sprintf("DROP INDEX `%s`", index["name"]))
	}
	w.write("a.md", owns)
	w.refresh()
	want := w.export()
	w.write("secret.md", `Company "Frobozz" OWNS Company "Norvane".`)
	w.refresh()
	w.calls()

	w.query(`CREATE (:Reader {name: 'Ada'})`)
	report := w.purge("secret.md")
	expect.Same(t, "the outcome beside a node of theirs", report.Outcome(), OutcomePartial)
	contains(t, "the problem", fmt.Sprint(report.Problems), "nodes: 1")
	contains(t, "where the word is", fmt.Sprint(w.traces("frobozz")), filepath.Join(w.state(), "neo4j"))
	expect.Same(t, "their node", w.query(`MATCH (r:Reader) WITH r, r.name AS name DELETE r RETURN name`), []string{`{"name":"Ada"}`})

	expect.Same(t, "the outcome once it is gone", w.purge("secret.md").Outcome(), OutcomeDone)
	w.requireNoTrace("frobozz")
	expect.Same(t, "the export", w.export(), want)
	expect.Same(t, "the next refresh's notices, which would tell of another erasure", w.expect(Counts{Unchanged: 1, Excluded: 1}).Notices, nil)
	expect.Same(t, "calls", w.calls(), 0)
}

func TestADropNamesWhatAPurgeWillThenKeepOut(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", `Person "Ada" IN Team "pumps".`)
	w.write("b.md", `Person "Bo" IN Team "seals".`)
	w.refresh()
	w.write("a.md", `Person "Bo" IN Team "seals".`)
	w.write("b.md", `Person "Ada" IN Team "pumps".`)
	w.refresh()
	w.purge("docs/a.md")
	dropped, err := w.engine().Drop(t.Context(), DropOptions{Confirm: true})
	w.must(err)
	contains(t, "the notices", fmt.Sprint(dropped.Notices), "will keep out some documents (1)")
	expect.Same(t, "the documents that are kept out", w.refresh().Documents.Excluded, 2)
	w.restore(RestoreOptions{Names: []string{"docs/b.md"}})
	w.refresh()
	expect.Same(t, "the documents about Ada", w.cited("ada"), []string{"docs/b.md 0"})
}

func TestAPurgedFileThatTakesADeletedDocumentsNameErasesNothingOfThat(t *testing.T) {
	w := newWorld(t)
	w.write("secret.md", `Person "Xyzzy" IN Team "pumps".`)
	w.write("old.md", `Person "Bo" IN Team "seals".`)
	w.writeMany("stays", 8)
	w.refresh()
	w.purge("docs/secret.md")
	w.remove("old.md")
	w.refresh()
	w.rename("secret.md", "old.md")
	w.refresh()
	w.requireNoTrace("xyzzy")
	w.remove("old.md")
	w.refresh()
	w.restore(RestoreOptions{Names: []string{"docs/old.md"}})
	expect.Same(t, "the documents about Bo", w.cited("bo"), []string{"docs/old.md 0"})
}
