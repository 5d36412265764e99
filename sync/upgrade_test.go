package sync

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/model/modeltest"
)

// pretendEarlierRelease makes the published documents those of a release with another splitter.
func (w *world) pretendEarlierRelease() {
	w.query(`MATCH (d:SourceDocument {collection: $c}) SET d.versions = 'split/0', d.recipe = 'earlier'`)
	w.damage("manifest.db", `UPDATE documents SET proof = '', record = json_set(record, '$.published.versions', 'split/0', '$.published.recipe', 'earlier')`)
	w.settings["split"] = "{max_chars: 400}"
}

func TestAnUpgradePaysNothingUnasked(t *testing.T) {
	for name, set := range map[string]func(modelRig){
		"a model":                   func(w modelRig) { w.useChat("m") },
		"the rules and an embedder": func(w modelRig) { w.settings["extract"] = "{kind: rules}"; w.useEmbedder("e", 16) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newModelRig(t)
			set(w)
			w.write("resplit.md", owns, "See [[later]].")
			w.write("same.md", `Item "same" IN Folder "a".`)
			w.write("edited.md", `Item "old" IN Folder "a".`)
			w.refresh()
			w.pretendEarlierRelease()
			w.model.Reset()
			paid := func() int {
				defer w.model.Reset()
				return w.model.ChatCalls() + w.model.EmbeddedTexts()
			}

			w.write("edited.md", `Item "new" IN Folder "a".`)
			report := w.expect(Counts{Changed: 2, Waiting: 1})
			expect.Same(t, "paid for the edit alone", paid(), 1)
			expect.Same(t, "the outcome", report.Outcome(), OutcomeDone)
			contains(t, "the status", w.advice(), "1 waiting", "refresh --accept-recipe")
			contains(t, "the notice", report.Notices[0], "1 of the 3 documents", "--accept-recipe")
			expect.Same(t, "the estimate", report.Estimate.Extract+report.Estimate.Embed, 1)

			w.rename("resplit.md", "moved.md")
			w.expect(Counts{Moved: 1, Unchanged: 2})
			w.write("later.md", `Item "same" IN Folder "a".`)
			w.expect(Counts{Added: 1, Waiting: 1, Unchanged: 2})
			w.delete(DeleteOptions{Names: []string{"docs/later.md"}, Confirm: true})
			w.remove("later.md")
			expect.Same(t, "paid for a move and for links", paid(), 0)

			report = w.refresh(RefreshOptions{AcceptRecipe: true})
			expect.Same(t, "with consent", report.Documents, Counts{Changed: 1, Unchanged: 2})
			expect.Same(t, "paid with consent", report.Work.Extracted+report.Work.Embedded, 1)
			w.requireFresh()
		})
	}
}

func TestAChangeOfSplitNeedsNoConsent(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m")
	w.write("a.md", owns, `Item "one" IN Folder "a".`)
	w.refresh()
	w.settings["split"] = "{max_chars: 400}"
	w.expect(Counts{Changed: 1})
}

func TestFilesThatAnUpgradeMakesReadableWaitForConsent(t *testing.T) {
	upgraded := func() modelRig {
		w := newModelRig(t)
		w.useChat("m")
		w.write("a.md", owns)
		w.refresh()
		w.query(`MATCH (s:SyncState {collection: $c}) SET s.format = 1`)
		w.model.Reset()
		return w
	}
	w := upgraded()
	w.write("old.adoc", `Item "old" IN Folder "a".`)
	expect.Same(t, "a refresh of its path", w.refresh(RefreshOptions{Paths: []string{w.path("old.adoc")}}).Documents, Counts{Waiting: 1})
	report := w.expect(Counts{Unchanged: 1, Waiting: 1})
	expect.Same(t, "the price and the outcome", fmt.Sprint(report.Estimate.Extract, " ", report.Outcome()), "1 done")
	contains(t, "the notice", report.Notices[0], "1 more documents", "--accept-recipe")
	w.rename("old.adoc", "renamed.adoc")
	w.must(os.RemoveAll(w.state()))
	w.expect(Counts{Unchanged: 1, Waiting: 1})
	w.sent(0, 0)
	w.refresh(RefreshOptions{AcceptRecipe: true})
	w.sent(1, 0)
	w.requireFresh()

	w = upgraded()
	w.expect(Counts{Unchanged: 1})
	w.write("later.adoc", `Item "later" IN Folder "a".`)
	w.expect(Counts{Added: 1, Unchanged: 1})
}

func TestKeysAndCutValuesAreMigratedWithNoCall(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m")
	long := strings.Repeat("pump ", 500) + "end"
	w.script(map[string]modeltest.Response{
		"first":  {Content: `{"entities": [{"id": "1", "type": "Firm", "name": "O'Hare"}, {"id": "2", "type": "Firm", "name": "Long", "properties": {"description": "` + long + `"}}], "relationships": []}`},
		"second": {Content: `{"entities": [{"id": "1", "type": "Firm", "name": "O’Hare"}], "relationships": []}`},
	})
	w.write("a.md", "The first is O'Hare, for long.")
	w.write("b.md", "The second is O’Hare.")
	w.refresh()
	want := w.export()

	// The first release gave each spelling a node, cut the value, and now has no state folder.
	w.query(fmt.Sprintf(`MATCH (e:Firm {collection: $c})-[old:FROM_SOURCE {name: 'O’Hare'}]->(s)
		WITH *, '\t"' + s.source_id + '"\t"O’Hare"' AS vote SET e._winners = replace(e._winners, vote, '')
		CREATE (:Firm:__Entity__ {uid: '%s', collection: $c, key: 'o’hare', name: 'O’Hare', _winners: '"name"\t=' + vote + '\n', rating: 'good'})
			-[:FROM_SOURCE {name: 'O’Hare'}]->(s)
		DELETE old`, fact.Fingerprint(w.collection)[:12]+fact.EntityID("Firm", "o’hare")))
	w.query(`MATCH (e {collection: $c, key: 'long'}), (s:SyncState {collection: $c}) SET e.description = left(e.description, 2000), s.format = 1`)
	w.query(`MATCH (d:SourceDocument {collection: $c}) SET d.versions = 'split/1', d.recipe = 'earlier'`)
	w.must(os.RemoveAll(w.state()))
	w.model.Reset()

	w.expect(Counts{Changed: 2})
	w.sent(0, 0)
	expect.Same(t, "what others added", w.query(`MATCH (e:Firm {collection: $c, rating: 'good'}) REMOVE e.rating RETURN e.key AS key`), []string{`{"key":"o'hare"}`})
	expect.Same(t, "the export", w.export(), want)
	w.requireSound()
}

func TestABackslashThatAModelDidNotDoubleIsKept(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m")
	w.script(map[string]modeltest.Response{"Reports": {Content: `{"entities": [{"id": "1", "type": "Share", "name": "Reports", "properties": {"path": "D:\new\reports"}}], "relationships": []}`}})
	w.write("a.md", `Reports are in D:\new\reports now.`)
	w.refresh()
	contains(t, "the export", w.export(), `"path":"D:\\new\\reports"`)
}
