package sync

import (
	"encoding/json"
	"fmt"
	"testing"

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
	same(t, "tried, facts, and what is left", []int{trial.Tried, len(trial.Facts), trial.Projected.Extract, trial.Projected.Embed}, []int{3, 7, 4, 7})
	same(t, "nodes", w.query(`MATCH (n {collection: $c}) RETURN count(n) AS n`), []string{`{"n":0}`})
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
	same(t, "the facts", changesOf(trial), []string{
		"added Fell", "added Fell RELATED_TO Norvane", `changed Norvane code "old">"new"`, "added Norvane OWNS Fell", "deleted Norvane OWNS Tellick",
		"deleted Tellick", "deleted gone",
	})
	drops, err := json.Marshal(trial.Drops)
	w.must(err)
	contains(t, "the drops", string(drops), `"item":"Company \"Invented\"","count":1,"reason":"entity not in the passage"`,
		`Company \"Fell\" LIKES Company \"Norvane\"","count":1,"reason":"relationship type replaced`)
	same(t, "the export", w.export(), before)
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

func TestATrialSaysThatADocumentWouldBeHeld(t *testing.T) {
	w := newWorld(t)
	w.writeBytes("a.md", []byte("Hello."))
	w.refresh()
	w.remove("a.md")
	trial, err := w.engine().Try(t.Context(), TryOptions{Paths: []string{w.docs}})
	w.must(err)
	same(t, "the number of facts", len(trial.Facts), 0)
	contains(t, "the notices", fmt.Sprint(trial.Notices), "would hold", "docs/a.md")
}
