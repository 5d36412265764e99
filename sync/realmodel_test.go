//go:build model

package sync

import (
	"fmt"
	"os"
	"testing"

	"graphsync/internal/expect"
)

// The models are tiny: this tests the protocol, not the quality of the facts.
func TestRealModelExtractsEmbedsAndSearches(t *testing.T) {
	service := func(kind string) string {
		url, name := os.Getenv("MODEL_TEST_"+kind+"_URL"), os.Getenv("MODEL_TEST_"+kind+"_MODEL")
		if url == "" || name == "" {
			t.Fatalf("MODEL_TEST_%s_URL or MODEL_TEST_%[1]s_MODEL is not set: run scripts/test-model.sh", kind)
		}
		return fmt.Sprintf("base_url: %q, model: %q", url, name)
	}
	w := newWorld(t)
	w.settings["extract"] = "{kind: llm, max_output_tokens: 400, timeout: 10m, " + service("CHAT") + "}"
	w.settings["embed"] = "{dimensions: 384, " + service("EMBED") + "}"
	w.settings["schema"], w.settings["split"], w.settings["workers"] = "{labels: [Person]}", "{max_chars: 50}", "1"
	refresh := func(want Counts, passages, reused int) {
		t.Helper()
		report := w.expect(want)
		work := report.Work
		t.Logf("%+v in %.0f s; dropped %v", work, report.Seconds["total"], report.Dropped)
		expect.Same(t, "passages extracted, embedded and reused", []int{work.Extracted, work.Embedded, work.Reused}, []int{passages, passages, reused})
		expect.Same(t, "whether tokens were spent and saved", []bool{work.TokensSpent > 0, work.TokensSaved > 0}, []bool{passages > 0, reused > 0})
	}
	const curie = "Marie Curie married Pierre Curie."
	w.writeBytes("science.md", []byte(curie))
	w.writeBytes("music.md", []byte("Clara Schumann married Robert Schumann."))
	refresh(Counts{Added: 2}, 2, 0)
	refresh(Counts{Unchanged: 2}, 0, 0)

	// No word of these queries is in a document.
	expect.Same(t, "keyword hits", w.find(Keyword, "romantic composers"), []Hit{})
	expect.Same(t, "the nearest by vector", w.find(Vector, "romantic composers")[0].Document, "docs/music.md")
	hit := w.find(Hybrid, "wedding of two physicists")[0]
	expect.Same(t, "the best hybrid hit", hit.Text, curie)
	contains(t, "its entities", fmt.Sprint(hit.Entities), "Curie")

	w.writeBytes("science.md", []byte(curie+"\n\nAda Lovelace met Charles Babbage."))
	w.remove("music.md")
	refresh(Counts{Changed: 1, Deleted: 1}, 1, 1)
	expect.Same(t, "documents by vector", documentsHit(w.find(Vector, "romantic composers")), []string{"docs/science.md", "docs/science.md"})
	t.Logf("the graph:\n%s", w.export())
	w.requireSound()
}
