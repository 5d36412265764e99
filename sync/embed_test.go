package sync

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/failpoint"
	"graphsync/internal/graph"
	"graphsync/internal/model/modeltest"
	"graphsync/internal/query"
)

func (w modelRig) useEmbedder(name string, dimensions int, more ...string) {
	w.settings["embed"] = fmt.Sprintf("{base_url: %q, model: %s, dimensions: %d, %s}", w.model.URL, name, dimensions, strings.Join(more, ", "))
}

// vectorsBySeed counts the graph's passages by the seed of the model that embedded them; -1 is no vector.
func (w modelRig) vectorsBySeed() map[int]int {
	w.t.Helper()
	counts := map[int]int{}
	w.must(w.engine().readGraph(w.t.Context(), func(r query.Reader) error {
		store := r.Graph
		return store.Locked(w.t.Context(), func(tx *graph.Tx) error {
			for after := graph.Cursor(""); ; {
				passages, next, err := tx.PassagePage(after, graph.Text|graph.Vectors)
				if err != nil || len(passages) == 0 {
					return err
				}
				for _, p := range passages {
					seed := slices.IndexFunc([]uint64{0, 1, 2}, func(seed uint64) bool {
						return p.Vector != nil && slices.Equal(p.Vector, modeltest.Vector(p.Text, len(p.Vector), seed))
					})
					if seed < 0 && p.Vector != nil {
						w.t.Errorf("%s has a vector that no model gave it", p.SourceID)
					}
					counts[seed]++
				}
				after = next
			}
		})
	}))
	return counts
}

func TestDocumentIsPublishedOnlyWithAllItsVectors(t *testing.T) {
	w := newModelRig(t)
	w.useEmbedder("e", 16)
	w.write("a.md", "first", "second")
	w.expect(Counts{Added: 1})
	before := w.export()

	w.settings["max_attempts"] = "9"
	w.write("a.md", "first", "third", "spoilt")
	for reason, answer := range map[string]modeltest.Response{
		"finite":   {Body: `{"data": [{"embedding": [null` + strings.Repeat(", 1", 15) + `]}]}`},
		"zero":     {Vectors: [][]float32{make([]float32, 16)}},
		"too long": modeltest.Error(http.StatusInternalServerError, "", "input (1442 tokens) is too large to process"),
	} {
		w.model.OnEmbed(func(r modeltest.Request) modeltest.Response {
			if strings.Contains(strings.Join(r.Inputs, ""), "spoilt") {
				return answer
			}
			return modeltest.Response{}
		})
		contains(t, "the reason", reasonGiven(t, w.expect(Counts{Failed: 1}), "docs/a.md"), reason)
		expect.Same(t, "the export", w.export(), before)
	}
	w.model.OnEmbed(func(modeltest.Request) modeltest.Response { return modeltest.Response{} })
	w.model.Reset()
	w.expect(Counts{Changed: 1})
	w.sent(0, 1)
	expect.Same(t, "vectors", w.vectorsBySeed(), map[int]int{0: 3})

	passages := make([]string, 100)
	for i := range passages {
		passages[i] = fmt.Sprint("passage ", i)
	}
	w.write("long.md", passages...)
	w.expect(Counts{Added: 1, Unchanged: 1})
	expect.Same(t, "requests for 100 passages", w.model.EmbedCalls(), 4)
}

func TestAPassageThatTheEmbedderFailsOnCostsOnlyItsDocuments(t *testing.T) {
	w := newModelRig(t)
	w.useEmbedder("e", 16)
	// This is what Ollama answers, for the whole batch, when a model gives NaN for one text.
	failOn := func(word string) {
		w.model.OnEmbed(func(r modeltest.Request) modeltest.Response {
			if strings.Contains(strings.Join(r.Inputs, " "), word) {
				return modeltest.Error(http.StatusInternalServerError, "", "failed to encode response: json: unsupported value: NaN")
			}
			return modeltest.Response{}
		})
	}
	failOn("spoilt")
	w.settings["workers"] = "1" // so that the documents share batches
	w.writeMany("a", 18)
	w.write("a/05-bad.md", "sound", "spoilt")
	w.write("copy.md", "spoilt")
	w.writeBytes("short.md", []byte("Brief."))
	report := w.expect(Counts{Added: 19, Failed: 2})
	for _, id := range []string{"docs/a/05-bad.md", "docs/copy.md"} {
		contains(t, "the reason", reasonGiven(t, report, id), "fails on this text", "NaN")
	}
	w.remove("a/05-bad.md")
	w.remove("copy.md")

	// A new model fails on the passage that it is tried with first.
	failOn("Brief")
	w.model.SetEmbedding(16, 1)
	w.useEmbedder("other", 16)
	contains(t, "the reason", reasonGiven(t, w.refresh(), "vectors"), "docs/short.md", "NaN")
	expect.Same(t, "vectors", w.vectorsBySeed(), map[int]int{-1: 1, 1: 18})
	w.writeBytes("short.md", []byte("Reworded."))
	expect.Same(t, "outcome", w.expect(Counts{Changed: 1, Unchanged: 18}).Outcome(), OutcomeDone)
	expect.Same(t, "vectors", w.vectorsBySeed(), map[int]int{1: 19})
}

func TestNewEmbedderReplacesVectorsWithNoExtraction(t *testing.T) {
	w := newModelRig(t)
	w.writeMany("a", 6)
	w.expect(Counts{Added: 6})
	w.calls()
	export := w.export()
	requireVectors := func(seed int) {
		t.Helper()
		w.expect(Counts{Unchanged: 6})
		expect.Same(t, "vectors", w.vectorsBySeed(), map[int]int{seed: 6})
		expect.Same(t, "the nearest passage", w.find(Vector, paragraph(`Item "a 4" IN Folder "a".`))[0].Document, "docs/a/04.md")
		expect.Same(t, "extractor calls", w.calls(), 0)
	}
	w.useEmbedder("first", 16)
	requireVectors(0)
	w.sent(0, 6+1)
	other := modelRig{w.host(), w.model}
	other.expect(Counts{Unchanged: 6})

	// An embedder that does not work is noticed while the old vectors are still there.
	w.model.SetEmbedding(8, 1)
	w.useEmbedder("second", 16)
	_, err := w.engine().Refresh(t.Context(), RefreshOptions{})
	if !errors.Is(err, fact.ErrRefused) {
		t.Fatalf("vectors of the wrong size: %v", err)
	}
	contains(t, "the error", err.Error(), "8 dimensions, not 16", "old vectors are kept")
	w.model.OnEmbed(func(modeltest.Request) modeltest.Response { return modeltest.Response{Body: "<html>Welcome</html>"} })
	_, err = w.engine().Refresh(t.Context(), RefreshOptions{})
	contains(t, "the error", fmt.Sprint(err), "old vectors are kept")
	expect.Same(t, "vectors", w.vectorsBySeed(), map[int]int{0: 6})
	w.model.OnEmbed(func(modeltest.Request) modeltest.Response { return modeltest.Response{} })

	w.useEmbedder("second", 8)
	w.model.Reset()
	expect.Same(t, "the estimate", w.refresh(RefreshOptions{DryRun: true}).Estimate.Embed, 6)
	w.requireKeywordsOnly()
	w.sent(0, 0)
	requireVectors(1)
	w.sent(0, 6+1)

	other.write("a/00.md", "an edit that the other host must not publish")
	if _, err := other.engine().Refresh(t.Context(), RefreshOptions{}); !errors.As(err, new(*UsageError)) {
		t.Fatalf("a host with the old embedder: %v", err)
	}
	other.requireKeywordsOnly()
	w.sent(0, 0)
	expect.Same(t, "the export", w.export(), export)
	w.writeMany("a", 1)

	delete(w.settings, "embed")
	w.expect(Counts{Unchanged: 6})
	expect.Same(t, "vectors", w.vectorsBySeed(), map[int]int{-1: 6})
	expect.Same(t, "vector indexes", w.query(`SHOW VECTOR INDEXES YIELD name WHERE name ENDS WITH $c RETURN name`), nil)
	w.requireKeywordsOnly()

	// The first embedder's vectors are still in the state folder.
	w.model.SetEmbedding(16, 0)
	w.useEmbedder("first", 16)
	requireVectors(0)
	w.sent(0, 1)
	w.requireSound()
}

// requireKeywordsOnly checks that a query's vector is compared with none in the graph.
func (w modelRig) requireKeywordsOnly() {
	w.t.Helper()
	result, err := w.engine().Search(w.t.Context(), SearchOptions{Query: "item"})
	if w.must(err); result.Base != Keyword || len(result.Hits) != 6 {
		w.t.Fatalf("the default search: %+v", result)
	}
	for _, mode := range []SearchMode{Vector, Hybrid} {
		if _, err := w.engine().Search(w.t.Context(), SearchOptions{Query: "item", Mode: mode}); !errors.As(err, new(*UsageError)) {
			w.t.Fatalf("%s search: %v", mode, err)
		}
	}
}

// The two models have one size, so nothing but the engine keeps their vectors apart.
func TestChangeOfEmbedderResumesAfterEachStep(t *testing.T) {
	w := newModelRig(t)
	w.settings["workers"] = "1"
	w.writeMany("a", 6)
	w.useEmbedder("first", 16)
	w.expect(Counts{Added: 6})
	w.calls()
	died := errors.New("died")
	for step := 1; ; step++ {
		seed := step % 2
		w.model.SetEmbedding(16, uint64(seed))
		w.useEmbedder(fmt.Sprint("model", step), 16, "batch_size: 1")
		w.model.Reset()
		engine, left, last := w.engine(), step, ""
		hook := func(name string) error {
			if name != "after commit" && name != "after embed checkpoint" && name != "after note" {
				return nil
			}
			if left--; left == 0 {
				last = name
				return died
			}
			return nil
		}
		_, err := engine.Refresh(failpoint.With(t.Context(), hook), RefreshOptions{})
		if last == "" {
			if w.must(err); step < 10 {
				t.Fatalf("the pass has only %d steps", step-1)
			}
			break
		}
		if !errors.Is(err, died) {
			t.Fatalf("step %d, %s: %v", step, last, err)
		}
		paid, vectors := w.model.EmbeddedTexts(), w.vectorsBySeed()
		if vectors[0] > 0 && vectors[1] > 0 {
			t.Fatalf("step %d, %s: the vectors of two models are in the graph: %v", step, last, vectors)
		}
		expect.Same(t, "keyword hits", len(w.find(Keyword, "item")), 6)
		if vectors[1-seed] > 0 {
			w.requireKeywordsOnly()
		}
		w.model.Reset()
		w.expect(Counts{Unchanged: 6})
		w.sent(0, 6-paid)
		expect.Same(t, "vectors", w.vectorsBySeed(), map[int]int{seed: 6})
	}
	expect.Same(t, "extractor calls", w.calls(), 0)

	// At its budget the pass stops, says so, and the default search does without vectors.
	w.model.SetEmbedding(16, 2)
	w.useEmbedder("dear", 16, "batch_size: 1")
	w.settings["budget"] = "{max_tokens: 150}"
	w.model.Reset()
	contains(t, "the reason", reasonGiven(t, w.expect(Counts{Unchanged: 6}), "vectors"), "budget")
	result, err := w.engine().Search(t.Context(), SearchOptions{Query: "item"})
	if w.must(err); result.Base != Keyword || len(result.Notices) != 1 {
		t.Errorf("the default search while vectors are missing: %+v", result)
	}
	delete(w.settings, "budget")
	expect.Same(t, "outcome", w.expect(Counts{Unchanged: 6}).Outcome(), OutcomeDone)
	w.sent(0, 6)
	expect.Same(t, "vectors", w.vectorsBySeed(), map[int]int{2: 6})
}
