package sync

import (
	"encoding/json"
	"fmt"
	"testing"

	"graphsync/internal/expect"
	"graphsync/internal/model/modeltest"
)

func (w *world) try(paths ...string) Trial {
	w.t.Helper()
	for i := range paths {
		paths[i] = w.path(paths[i])
	}
	trial, err := w.engine().Try(w.t.Context(), TryOptions{Paths: paths})
	w.must(err)
	return trial
}

func changesOf(trial Trial) (lines []string) {
	for _, c := range trial.Facts {
		line := fmt.Sprint(c.Action, " ", c.Entity.Name)
		if c.To != nil {
			line += " " + c.Relationship + " " + c.To.Name
		}
		if c.Property != "" {
			line += fmt.Sprintf(" %s %s>%s", c.Property, c.Was, c.Is)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestATrialAndARefreshPayOnce(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m")
	w.useEmbedder("e", 16)
	w.writeMany("a", 3)
	w.writeMany("b", 4)
	trial := w.try("a")
	w.sent(3, 0)
	expect.Same(t, "tried, facts, and what is left", []int{trial.Tried, len(trial.Facts), trial.Projected.Extract, trial.Projected.Embed}, []int{3, 7, 4, 7})
	expect.Same(t, "nodes", w.query(`MATCH (n {collection: $c}) RETURN count(n) AS n`), []string{`{"n":0}`})
	w.expect(Counts{Added: 7})
	w.sent(4, 7)
}

func TestATrialTellsWhatWouldComeChangeAndGo(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m")
	w.write("a.md", owns, `Company "Norvane" has code "old". Item "shared" IN Folder "x".`)
	w.write("b.md", `Item "shared" IN Folder "x".`)
	w.write("gone.md", `Item "gone" has size "1".`)
	w.refresh()
	before := w.export()
	w.write("a.md", `Company "Norvane" has code "new". Company "Norvane" OWNS Company "Fell".`)
	w.remove("gone.md")
	w.settings["schema"] = "{relationships: [IN, OWNS]}"
	w.model.OnChat(func(r modeltest.Request) modeltest.Response {
		r.Text += ` Company "Invented" OWNS Company "Fell". Company "Fell" LIKES Company "Norvane".`
		return faithfulChat(r)
	})
	trial := w.try("a.md", "gone.md")
	expect.Same(t, "the facts", changesOf(trial), []string{
		"added Fell", "added Fell RELATED_TO Norvane", `changed Norvane code "old">"new"`, "added Norvane OWNS Fell", "deleted Norvane OWNS Tellick",
		"deleted Tellick", "deleted gone",
	})
	drops, err := json.Marshal(trial.Drops)
	w.must(err)
	contains(t, "the drops", string(drops), `"item":"Company \"Invented\"","count":1,"reason":"entity not in the passage"`,
		`Company \"Fell\" LIKES Company \"Norvane\"","count":1,"reason":"relationship type replaced`)
	expect.Same(t, "the export", w.export(), before)
}

func TestNeitherATrialNorACappedRunLeavesConsent(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m")
	w.settings["workers"] = "1"
	w.writeMany("a", 20)
	w.refresh()
	w.useChat("another")
	w.try("a/00.md")
	w.model.Reset()
	w.expect(Counts{Changed: 1, Waiting: 19})
	w.sent(0, 0)

	w.tune = func(e *Engine) { e.options.MaxTokens, e.settings.Budget.MaxTokens = 1, 1 }
	w.refresh(RefreshOptions{AcceptRecipe: true})
	w.tune = nil
	w.model.Reset()
	contains(t, "the problem", reasonGiven(t, w.refresh(), "docs"), "--accept-recipe")
	w.sent(0, 0)
}

func TestARemainderWithinTheGuardsLimitWaitsAfterACappedRun(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m")
	w.writeMany("a", 3)
	w.refresh()
	w.useChat("another")
	w.tune = func(e *Engine) { e.options.MaxTokens, e.settings.Budget.MaxTokens = 1, 1 }
	w.refresh(RefreshOptions{AcceptRecipe: true})
	w.tune = nil
	w.model.Reset()
	w.expect(Counts{Waiting: 3})
	w.sent(0, 0)
	expect.Same(t, "what changes with consent", w.refresh(RefreshOptions{AcceptRecipe: true}).Documents.Changed, 3)
}

func TestATrialShowsWhatNewCorrectionsWouldDo(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m")
	w.write("a.md", `Company "Norvane" has code "old".`)
	w.write("b.md", `Company "Norvane" has code "older".`)
	correct := func(code string) {
		w.correct("- {entity: {type: Company, name: Norvane}, set: {code: "+code+"}}", "- {add: {type: Company, name: Fell}}")
	}
	correct("first")
	expect.Same(t, "the facts before any refresh", changesOf(w.try("a.md")), []string{"added Fell", "added Norvane", `added Norvane code >"first"`})
	w.refresh()
	correct("second")
	expect.Same(t, "the facts", changesOf(w.try("a.md")), []string{`changed Norvane code "first">"second"`})
	contains(t, "the export", w.export(), `"code":"first"`)
}

func TestADocumentThatWasOnlyTriedCanBePurged(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m")
	w.write("a.md", owns)
	w.refresh()
	w.write("secret.md", `Company "Xyzzy" has code "X-1".`)
	w.try("secret.md")
	w.delete(DeleteOptions{Names: []string{"docs/secret.md"}, Purge: true, Confirm: true})
	w.requireNoTrace("xyzzy")
	w.expect(Counts{Unchanged: 1, Excluded: 1})
	contains(t, "the notices", fmt.Sprint(w.try("secret.md").Notices), "docs/secret.md is not tried")
	w.requireNoTrace("xyzzy")
}
