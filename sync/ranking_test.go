package sync

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/expect"
)

func (w *world) search(options SearchOptions) []Hit {
	w.t.Helper()
	result, err := w.engine().Search(w.t.Context(), options)
	w.must(err)
	return result.Hits
}

// newLibrary publishes some files with the default extractor and passage size.
func newLibrary(t *testing.T, files map[string]string) *world {
	w := newWorld(t)
	w.settings["extract"] = "{kind: rules}"
	delete(w.settings, "split")
	for path, text := range files {
		w.writeBytes(path, []byte(text))
	}
	w.refresh()
	return w
}

func TestTheFirstHit(t *testing.T) {
	routine := strings.Repeat("Isolate the supply and wait until the gauge shows no pressure.\n\n", 40)
	w := newLibrary(t, map[string]string{
		"Seal recall.md":         "Stop shipping, and return all stock.",
		"service.md":             "# Service\n\n## Tarn pump\n\n" + routine + "Tighten the bolts to 40 Nm.\n\n## Fell pump\n\n" + routine + "Tighten the bolts to 65 Nm.",
		"fr.md":                  "Le joint de l'équipement vient de Besançon.",
		"kyoto.md":               "このポンプは京都の工場で作られ、毎年春に点検を受けます。",
		"tokyo.md":               "東京は都会です。首都は東京です。",
		"exact.md":               "Batch ZX-41 has retry_limit 3 and is driven from C++. " + strings.Repeat("Nothing else is known. ", 60),
		"zx 41 retry limit c.md": "# ZX 41 retry limit C\n\nZX-14, 41, retry, limit, C.",
		"chatty.md":              "How do I? What do I do when I do? How, how, how? Which is my way?",
		"address.md":             "See [the list](https://example.org/shipping/stock/return.html).",
		"hamlet.md":              "To be, or to be.",
	})
	for query, want := range map[string]string{
		"seal recalls": "Stop shipping", "Fell pump bolts": "65 Nm", "Tarn pump bolts": "40 Nm", "Besancon": "Besançon", "京都": "京都の",
		"ZX-41": "Batch", "retry_limit": "Batch", "C++": "Batch", "zx41": "Batch", "How do I return my stock?": "Stop shipping", "to be": "To be",
	} {
		for _, mode := range []SearchMode{Keyword, Graph} {
			if hits := w.search(SearchOptions{Query: query, Mode: mode, Limit: 1}); len(hits) != 1 || !strings.Contains(hits[0].Text, want) {
				t.Errorf("%s search for %q: %+v", mode, query, hits)
			}
		}
	}
	expect.Same(t, "hits for a word that is also in an address", documentsHit(w.find(Keyword, "shipping")), []string{"docs/Seal recall.md"})
}

func TestAnIdentifierInALongPassageComesBeforeItsPartsInShortOnes(t *testing.T) {
	files := map[string]string{"long.md": "Batch ZX-41. " + strings.Repeat("Oil, wax. ", 190), "zx 41.md": "# ZX 41"}
	for i := range 100 {
		files[fmt.Sprint("n", i, ".md")] = "Short."
	}
	expect.Same(t, "the hits", documentsHit(newLibrary(t, files).find(Keyword, "ZX-41"))[:2], []string{"docs/long.md", "docs/zx 41.md"})
}

func TestTheGraphLeadsToTheSecondDocument(t *testing.T) {
	w := newWorld(t)
	w.settings["extract"] = `{kind: rules, rules: {patterns: [{match: '\bPlant[A-Z]\b', label: Plant}]}}`
	w.writeBytes("tarn.md", []byte("The Tarn impeller is cast by Quill Foundry, painted by [a partner](p1.md), and tested at PlantA and PlantB."))
	w.writeBytes("q1.md", []byte("# Quill Foundry\n\nIt stands in Bergen, and belongs to [a trust](t1.md)."))
	w.writeBytes("t1.md", []byte("It was set up in 1921."))
	w.writeBytes("p1.md", []byte("They stand in Oslo."))
	w.writeBytes("rare.md", []byte("PlantA stands in Tromsø."))
	w.writeBytes("fan.md", []byte("We like [this](tarn.md)."))
	for i := range 40 {
		w.writeBytes(fmt.Sprintf("hub/%d.md", i), fmt.Appendf(nil, "PlantB shipped order %d.", i))
	}
	w.refresh()

	steps := func(options SearchOptions) map[string]string {
		options.Query = "Tarn impeller"
		found := map[string]string{}
		for _, hit := range w.search(options) {
			if found[hit.Document] = ""; hit.Via != nil {
				found[hit.Document] = fmt.Sprintf("%s %s from %s", hit.Via.Kind, hit.Via.Name, fact.DocumentOf(hit.Via.From))
			}
		}
		return found
	}
	want := map[string]string{
		"docs/tarn.md": "",
		"docs/q1.md":   "title Quill Foundry from docs/tarn.md",
		"docs/p1.md":   "link docs/p1.md from docs/tarn.md",
		"docs/fan.md":  "link docs/tarn.md from docs/tarn.md",
		"docs/rare.md": "entity PlantA from docs/tarn.md",
	}
	expect.Same(t, "one hop", steps(SearchOptions{}), want)
	expect.Same(t, "no hop", steps(SearchOptions{Mode: Keyword}), map[string]string{"docs/tarn.md": ""})
	only := []string{"tarn.md", "q1.md", "t1.md"}
	expect.Same(t, "one hop within a filter", steps(SearchOptions{Paths: only}), map[string]string{"docs/tarn.md": "", "docs/q1.md": want["docs/q1.md"]})
	expect.Same(t, "the second hop", steps(SearchOptions{Paths: only, Hops: 2})["docs/t1.md"], "link docs/t1.md from docs/q1.md")

	// Of two entities that are no hubs, the rarer counts for more.
	for i := 8; i < 40; i++ {
		w.writeBytes(fmt.Sprintf("hub/%d.md", i), fmt.Appendf(nil, "Someone shipped order %d.", i))
	}
	w.refresh()
	found := documentsHit(w.find(Graph, "Tarn impeller"))
	if rare, common := slices.Index(found, "docs/rare.md"), slices.Index(found, "docs/hub/0.md"); rare < 0 || common < rare {
		t.Errorf("the hits are %v", found)
	}
}

func TestCopiesAndNeighboursDoNotFillTheHits(t *testing.T) {
	files := map[string]string{
		"policy.md": "Staff may now work from home on any day. The travel allowance is paid monthly, with the salary, to all who ask their lead for it.",
		"rules.md":  "Seals come in boxes. Ask the store for a gasket when yours is worn, and bring the old one along with you on the same day, before the store closes for lunch.",
	}
	for week := range 70 {
		files[fmt.Sprintf("minutes/%d.md", week)] = fmt.Sprintf("The travel allowance was raised again, and the travel allowance stays open. Week %d.", week)
	}
	for i := range 8 {
		files["parts.md"] += fmt.Sprintf("Gasket %d. %s\n\n", i, strings.Repeat(fmt.Sprintf("w%d ", i), 4)+strings.Repeat(".", 1900))
	}
	w := newLibrary(t, files)
	for query, want := range map[string]string{"travel allowance": "docs/policy.md", "gasket": "docs/rules.md"} {
		for mode, found := range map[SearchMode]bool{Keyword: false, Graph: true} {
			hits := documentsHit(w.search(SearchOptions{Query: query, Mode: mode, Limit: 5}))
			expect.Same(t, fmt.Sprintf("%s is among %v", want, hits), slices.Contains(hits, want), found)
		}
	}
}

func TestFiltersAndWeightsApplyBeforeTheLimit(t *testing.T) {
	w := newModelRig(t)
	other := t.TempDir()
	w.settings["sources"] = fmt.Sprintf("[{name: docs, path: %q}, {name: notes, path: %q}]", w.docs, other)
	w.settings["extract"], w.settings["split"] = "{kind: rules}", "{max_chars: 60}"
	w.useEmbedder("e", 16)
	var near []string
	for i := range 2000 {
		near = append(near, fmt.Sprintf("pump pump pump pump pump pump pump pump %04d", i))
	}
	w.writeBytes("archive/near.md", []byte(strings.Join(near, "\n\n")))
	longAgo := time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	w.must(os.Chtimes(w.path("archive/near.md"), longAgo, longAgo))
	var far []string
	for i := range 10 {
		w.must(os.WriteFile(fmt.Sprintf("%s/%d.md", other, i), fmt.Appendf(nil, "---\nstatus: Final\ntags: [a, b]\n---\nA pump, part %d.", i), 0o600))
		far = append(far, fmt.Sprintf("notes/%d.md", i))
	}
	w.refresh()

	require := func(what string, options SearchOptions, want []string) {
		t.Helper()
		for _, options.Mode = range []SearchMode{Keyword, Vector, Hybrid, Graph} {
			options.Query = "pump"
			expect.Same(t, fmt.Sprint(what, " in mode ", options.Mode), slices.Compact(slices.Sorted(slices.Values(documentsHit(w.search(options))))), want)
		}
	}
	expect.Same(t, "the best with no filter", w.search(SearchOptions{Query: "pump", Limit: 1})[0].Date, longAgo)
	require("--source", SearchOptions{Sources: []string{"notes"}}, far)
	require("--path", SearchOptions{Paths: []string{"**/[0-9].md"}}, far)
	require("--path within a source", SearchOptions{Paths: []string{"./3.MD", "4.md"}}, far[3:5])
	require("--where", SearchOptions{Where: []string{"Status=final", "tags=b"}}, far)
	require("--where with one condition unmet", SearchOptions{Where: []string{"status=final", "tags=c"}}, nil)
	require("--since", SearchOptions{Since: longAgo.Add(time.Second)}, far)
	for _, weights := range []string{`[{match: "docs/archive/**", weight: 0.01}]`, `[{match: notes, weight: 100}]`} {
		w.settings["search"] = "{weights: " + weights + "}"
		require(weights, SearchOptions{}, far)
	}
}

func TestADocumentIsDatedByItsLastEdit(t *testing.T) {
	w := newWorld(t)
	save := func(name, text string, year int) {
		w.writeBytes(name, []byte(text))
		at := time.Date(year, 6, 1, 0, 0, 0, 0, time.UTC)
		w.must(os.Chtimes(w.path(name), at, at))
		w.refresh()
	}
	year := func() int { return w.find(Keyword, "pump")[0].Date.Year() }
	save("a.md", "A pump.", 2020)
	expect.Same(t, "when it is new", year(), 2020)
	w.settings["split"] = "{max_chars: 300}"
	w.rename("a.md", "b.md")
	save("b.md", "A pump.", 2021)
	expect.Same(t, "after a move, a touch and a rebuild", year(), 2020)
	save("b.md", "A red pump.", 2022)
	expect.Same(t, "after an edit", year(), 2022)
	save("b.md", "A blue pump.", 2200)
	expect.Same(t, "with a time in the future", year(), time.Now().UTC().Year())
}
