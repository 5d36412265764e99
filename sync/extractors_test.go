package sync

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"graphsync/internal/expect"
	"graphsync/internal/model/modeltest"
)

// chat returns the settings of a model, as an item of the list extract.
func (w modelRig) chat(name string, more ...string) string {
	return fmt.Sprintf("{kind: llm, base_url: %q, model: %s, %s}", w.model.URL, name, strings.Join(more, ", "))
}

func (w *world) useExtractors(all ...string) {
	w.settings["extract"] = "[" + strings.Join(all, ", ") + "]"
}

func (w *world) explain(name string, relationship ...string) Explanation {
	w.t.Helper()
	relationship = append(relationship, "", "")
	explanation, err := w.engine().Why(w.t.Context(), WhyOptions{Name: name, Type: relationship[0], Other: relationship[1]})
	w.must(err)
	return explanation
}

const firmRule = `{kind: rules, rules: {patterns: [{match: 'Company "(Norvane)"', label: Company, properties: {code: ruled}}]}}`

func TestEachExtractorDoesOnlyItsOwnWork(t *testing.T) {
	w := newModelRig(t)
	w.useExtractors(firmRule, w.chat("m", "match: [docs/guides]"))
	w.write("guides/a.md", owns, `Company "Norvane" has code "told". See [[later]].`)
	w.write("guides/copy.md", owns)
	w.write("other.md", `Company "Norvane" OWNS Company "Fell".`)
	w.expect(Counts{Added: 3})
	w.sent(2, 0)
	lacks(t, "the export", w.export(), `"key":"fell"`)

	owning := w.explain("Norvane", "OWNS", "Tellick").Facts[0]
	expect.Same(t, "who stated the relationship", owning.Passages[0].By, []string{"llm m"})
	firm, by := w.explain("Norvane").Facts[0], map[string]string{}
	for _, c := range firm.Passages {
		by[c.Document] = strings.Join(c.By, ", ")
	}
	expect.Same(t, "who stated the entity", by, map[string]string{"docs/guides/a.md": "rules, llm m", "docs/guides/copy.md": "rules, llm m", "docs/other.md": "rules"})
	expect.Same(t, "the first extractor's value stands", fmt.Sprint(firm.Values[0].Value, firm.Values[0].From[0].By), `"ruled"[rules]`)

	// The graph alone gives back the model's share, with the value that lost.
	w.must(os.RemoveAll(w.state()))
	w.useExtractors("{kind: rules}", w.chat("m", "match: [docs/guides]"))
	w.write("later.md", "Here.")
	w.expect(Counts{Added: 1, Changed: 3})
	contains(t, "the export", w.export(), `"code":"told"`)
	w.useExtractors(w.chat("m", "match: [docs/guides]"))
	w.settings["guard"] = "{max_share: 1}"
	w.refresh()
	w.sent(0, 0)

	w.useExtractors(w.chat("m", "match: [docs/guides]"), w.chat("second", "match: [docs/guides/copy.md]"))
	w.expect(Counts{Changed: 1, Unchanged: 3})
	w.sent(1, 0)
	w.requireFresh()
}

func TestAFailureOfOneExtractorKeepsTheOldVersionWhole(t *testing.T) {
	w := newModelRig(t)
	w.useExtractors(firmRule, w.chat("m"))
	w.write("a.md", `Item "a" IN Folder "x".`)
	w.refresh()
	before := w.export()
	w.script(map[string]modeltest.Response{"Norvane": {Content: "no JSON"}})
	w.write("a.md", owns)
	contains(t, "the reason", reasonGiven(t, w.expect(Counts{Failed: 1}), "docs/a.md"), "extract with llm m")
	expect.Same(t, "the export", w.export(), before)
}

func TestAModelThatFindsNothingIsDoubtedBesideTheRules(t *testing.T) {
	w := newModelRig(t)
	w.useExtractors("{kind: rules}", w.chat("m"))
	w.write("a.md", owns)
	w.refresh()
	w.model.OnChat(func(modeltest.Request) modeltest.Response {
		return modeltest.Response{Content: `{"entities": [], "relationships": []}`}
	})
	w.write("a.md", owns+" More.")
	w.expect(Counts{Held: 1})
	deleted := w.delete(DeleteOptions{Confirm: true})
	lacks(t, "the export", w.export(), `"key":"tellick"`)
	w.restore(RestoreOptions{Run: deleted.Run})
	contains(t, "the export", w.export(), `"key":"tellick"`)
}

func TestEnrichersSeeTheFactsOfAllExtractors(t *testing.T) {
	w := newWorld(t)
	w.useExtractors("{kind: rules}", "{kind: command, "+w.program("extract")+"}")
	w.settings["enrich"] = "[{" + w.program("tagger") + "}]"
	w.write("a.md", owns)
	w.refresh()
	expect.Same(t, "who stated the tag", w.explain("tagger saw 3").Facts[0].Passages[0].By, []string{"enrichers"})
	contains(t, "who stated the firm", fmt.Sprint(w.explain("Tellick").Facts[0].Passages[0].By), "[command sync.test]")
	w.programCalls()
	w.settings["schema"] = "{aliases: {Tellick: Fell}}"
	w.expect(Counts{Changed: 1})
	expect.Same(t, "calls", w.programCalls(), map[string]int{})
	w.requireFresh()
}

func TestAnExtractorThatIsForNoDocumentIsReportedOnce(t *testing.T) {
	w := newModelRig(t)
	w.useExtractors("{kind: rules}", w.chat("m", "match: [guides/**]"))
	w.write("guides/a.md", owns)
	contains(t, "the warnings", fmt.Sprint(w.refresh().Warnings), `"llm m" is for no document`, "docs/**")
	expect.Same(t, "the next run's", len(w.refresh().Warnings), 0)
}
