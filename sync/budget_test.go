package sync

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"graphsync/internal/expect"
	"graphsync/internal/model/modeltest"
)

func TestBudgetStopsARunAndTheNextGoesOn(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m", "max_output_tokens: 200", "input_price: 2", "output_price: 8")
	w.useEmbedder("e", 16, "price: 1")
	w.writeMany("a", 20)
	w.write("copy.md", `Item "a 0" IN Folder "a".`)

	preview := w.refresh(RefreshOptions{DryRun: true})
	w.sent(0, 0)
	expect.Same(t, "nodes after a dry run", w.query(`MATCH (n {collection: $c}) RETURN count(n) AS n`), []string{`{"n":0}`})
	e := preview.Estimate
	expect.Same(t, "the estimate's documents and calls", []int{preview.Documents.Added, e.Extract, e.Embed}, []int{21, 20, 20})
	if want := float64(2*e.InputTokens+8*e.OutputTokens+e.EmbedTokens) / 1e6; want == 0 || math.Abs(e.Cost-want) > 1e-12 {
		t.Errorf("the estimate costs %v, want %v", e.Cost, want)
	}

	estimated := e.InputTokens + e.OutputTokens + e.EmbedTokens
	limit := estimated / 2
	w.settings["budget"] = fmt.Sprintf("{max_tokens: %d}", limit)
	added, spent, runs := 0, 0, 0
	for ; added < 21; runs++ {
		report := w.refresh()
		if report.Work.TokensSpent > limit || report.Work.TokensSpent == 0 {
			t.Fatalf("run %d spent %d tokens of %d", runs, report.Work.TokensSpent, limit)
		}
		added, spent = added+report.Documents.Added, spent+report.Work.TokensSpent
		expect.Same(t, "waiting documents", report.Documents.Waiting, 21-added)
		if added < 21 {
			expect.Same(t, "outcome", report.Outcome(), OutcomePartial)
			contains(t, "the reason", reasonGiven(t, report, "budget"), "budget.max_tokens")
			contains(t, "the status", w.advice(), fmt.Sprint(21-added, " waiting"), "token budget")
		}
	}
	if runs < 2 || spent != w.model.Tokens() || spent > estimated*3/2 || spent < estimated/2 {
		t.Errorf("%d runs reported %d tokens; the server counted %d, and the estimate was %d", runs, spent, w.model.Tokens(), estimated)
	}
	w.sent(20, 20)
	expect.Same(t, "the status when all is done", w.advice(), "21 processed[Nothing to do.]")
	expect.Same(t, "the estimate when all is done", *w.refresh(RefreshOptions{DryRun: true}).Estimate, Estimate{})

	// The flag replaces the setting.
	w.writeMany("b", 1)
	w.tune = func(e *Engine) { e.settings.Budget.MaxTokens = 10 }
	w.expect(Counts{Unchanged: 21, Waiting: 1})
	w.sent(0, 0)
	w.requireSound()
}

func TestChangedModelWaitsForConsentWhileEditsGoThrough(t *testing.T) {
	w := newModelRig(t)
	w.useChat("old", "max_output_tokens: 200")
	w.writeMany("a", 12)
	w.expect(Counts{Added: 12})
	w.sent(12, 0)

	w.settings["schema"] = "{aliases: {a 3: Third}}"
	w.expect(Counts{Changed: 12})
	w.sent(0, 0)

	w.useChat("new", "max_output_tokens: 200")
	w.write("a/00.md", `Item "edited" IN Folder "a".`)
	w.write("added.md", `Item "added" IN Folder "a".`)
	w.rename("a/01.md", "moved.md")
	w.remove("a/02.md")
	want := Counts{Added: 1, Changed: 1, Moved: 1, Deleted: 1, Waiting: 9}
	preview := w.refresh(RefreshOptions{DryRun: true})
	expect.Same(t, "the preview", preview.Documents, want)
	expect.Same(t, "the preview's calls, with those that wait", preview.Estimate.Extract, 12)
	report := w.expect(want)
	w.sent(2, 0)
	contains(t, "the reason", reasonGiven(t, report, "docs"), "10 of 12", "--accept-recipe")
	expect.Same(t, "the calls that wait", report.Estimate.Extract, 10)
	contains(t, "the export", w.export(), `"edited"`, `"added"`, "docs/moved.md", `"a 11"`)

	// A preview's consent is none.
	expect.Same(t, "the preview with consent", w.refresh(RefreshOptions{DryRun: true, AcceptRecipe: true}).Documents, Counts{Changed: 10, Unchanged: 2})
	w.expect(Counts{Waiting: 10, Unchanged: 2})
	w.refresh(RefreshOptions{Paths: []string{w.path("added.md")}})
	contains(t, "the status after a refresh of another file", w.advice(), "10 waiting", "refresh --accept-recipe")
	w.sent(0, 0)

	// Consent outlasts a run that stops at its budget.
	w.settings["budget"] = fmt.Sprintf("{max_tokens: %d}", report.Estimate.InputTokens*4/10)
	some := w.refresh(RefreshOptions{AcceptRecipe: true}).Documents.Changed
	if some == 0 || some > 4 {
		t.Fatalf("%d documents changed within the budget", some)
	}
	delete(w.settings, "budget")
	w.expect(Counts{Changed: 10 - some, Unchanged: 2 + some})
	w.sent(10, 0)

	// A prompt waits as a model does, and so do the labels in it.
	w.must(os.WriteFile(filepath.Join(w.dir, "prompt.txt"), []byte("List the facts as JSON."), 0o600))
	w.useChat("new", "prompt_file: prompt.txt")
	w.expect(Counts{Waiting: 12})
	w.useChat("new")
	w.settings["schema"] = "{labels: [Item, Folder]}"
	w.expect(Counts{Waiting: 12})
	w.sent(0, 0)

	// Going back to the old model is paid for already, but for the two new texts.
	delete(w.settings, "schema")
	w.useChat("old")
	w.expect(Counts{Changed: 12})
	w.sent(2, 0)
	expect.Same(t, "the status at the end", w.advice(), "12 processed[Nothing to do.]")
	w.requireFresh()
}

func TestRepliesWithNoFactsAreHeld(t *testing.T) {
	w := newModelRig(t)
	w.useChat("good")
	w.writeMany("a", 10)
	w.expect(Counts{Added: 10})
	before := w.export()

	w.script(map[string]modeltest.Response{"Item": {Content: `{"entities": [], "relationships": []}`}})
	w.useChat("mute")
	w.model.Reset()
	report := w.refresh(RefreshOptions{AcceptRecipe: true})
	expect.Same(t, "counts", report.Documents, Counts{Held: 10})
	expect.Same(t, "outcome", report.Outcome(), OutcomeHeld)
	w.expect(Counts{Held: 10})
	w.sent(10, 0)
	expect.Same(t, "the export while held", w.export(), before)

	w.useChat("good")
	expect.Same(t, "outcome with the good model back", w.expect(Counts{Unchanged: 10}).Outcome(), OutcomeDone)

	w.useChat("mute")
	w.expect(Counts{Held: 10})
	confirmed, err := w.engine().Delete(t.Context(), DeleteOptions{Confirm: true})
	w.must(err)
	expect.Same(t, "outcome of the confirmation", confirmed.Outcome(), OutcomeDone)
	expect.Same(t, "passages and entities", w.query(`RETURN COUNT { (:Source {collection: $c}) } AS passages, COUNT { (:__Entity__ {collection: $c}) } AS entities`),
		[]string{`{"entities":0,"passages":10}`})
	expect.Same(t, "holds afterwards", w.expect(Counts{Unchanged: 10}).Holds, nil)
	w.sent(0, 0)
	expect.Same(t, "the first document", w.find(Keyword, "0")[0].Document, "docs/a/00.md")
	w.requireSound()
}
