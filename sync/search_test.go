package sync

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/failpoint"
	"graphsync/internal/graph"
	"graphsync/internal/model/modeltest"
	"graphsync/internal/query"
)

func (w *world) find(mode SearchMode, query string) []Hit {
	w.t.Helper()
	result, err := w.engine().Search(w.t.Context(), SearchOptions{Query: query, Mode: mode, Limit: 100})
	w.must(err)
	return result.Hits
}

func (w *world) modified(name string) time.Time {
	info, err := os.Stat(w.path(name))
	w.must(err)
	return info.ModTime().Truncate(time.Second).UTC()
}

func documentsHit(hits []Hit) (documents []string) {
	for _, hit := range hits {
		documents = append(documents, hit.Document)
	}
	return documents
}

func TestSearchCitesItsOwnCollection(t *testing.T) {
	w, blue := newModelRig(t), newModelRig(t)
	for _, each := range []modelRig{w, blue} {
		each.model.SetEmbedding(256, 0) // enough that unrelated words are far apart
		each.useEmbedder("e", 256)
	}
	w.writeBytes("owner.md", []byte(`An old story. Company "Norvane" OWNS Company "Tellick".`))
	w.writeBytes("ports.md", []byte("The in/out ports are driven from C++."))
	w.writeBytes("polish.md", []byte("Wydział Fizyki"))
	// More passages than a search looks at, all of which fit the query better.
	for i := range 50 {
		blue.writeBytes(fmt.Sprint(i, ".md"), []byte("Norvane"))
	}
	w.expect(Counts{Added: 3})
	blue.expect(Counts{Added: 50})

	for _, mode := range []SearchMode{Keyword, Vector, Hybrid, ""} {
		result, err := w.engine().Search(t.Context(), SearchOptions{Query: "Norvane", Mode: mode, Limit: 1})
		if w.must(err); len(result.Hits) != 1 || result.Hits[0].Score <= 0 || !strings.HasPrefix(result.Hits[0].SourceID, "docs/owner.md#") {
			t.Fatalf("mode %q: %+v", mode, result)
		}
		hit := result.Hits[0]
		expect.Same(t, "the hit", hit, Hit{
			Document: "docs/owner.md", SourceID: hit.SourceID, Score: hit.Score,
			Location: Location{Title: "owner.md", Headings: []string{}, URI: "file://" + w.path("owner.md"), Lines: fact.Lines{1, 1}, Date: w.modified("owner.md")},
			Text:     `An old story. Company "Norvane" OWNS Company "Tellick".`,
			Excerpt:  `Company "Norvane" OWNS Company "Tellick".`, Marks: [][2]int{{9, 16}},
			Entities: []Mention{{Type: "Company", Name: "Norvane"}, {Type: "Company", Name: "Tellick"}},
		})
		if mode == "" {
			expect.Same(t, "the default mode", []SearchMode{result.Mode, result.Base}, []SearchMode{Graph, Hybrid})
		}
	}

	ports := []string{"docs/ports.md"}
	for query, want := range map[string][]string{
		"in/out": ports, "C++": ports, "ports AND": ports, "NOT ports": ports, "-ports": ports, `"ports`: ports, "(ports": ports, `ports\`: ports,
		"ports~ x^": ports, "ports\x00": ports, "ports \xff": ports, "x\u3000ports": ports, "ports " + strings.Repeat("a ", 5000): ports,
		"WYDZIAŁ": {"docs/polish.md"}, `"`: nil, "'": nil, "*": nil, "por*": nil, "*:*": nil, "&& ||": nil, "/por.s/": nil, "[a TO z]": nil,
		strings.Repeat("語", 5000): nil,
	} {
		expect.Same(t, fmt.Sprintf("keyword hits for %.20q", query), documentsHit(w.find(Keyword, query)), want)
		expect.Same(t, fmt.Sprintf("graph hits for %.20q", query), len(w.find(Graph, query)), 3)
		expect.Same(t, fmt.Sprintf("hybrid hits for %.20q", query), len(w.find(Hybrid, query)), 3)
	}
	for _, options := range []SearchOptions{
		{Query: " "}, {Query: "x", Limit: -1}, {Query: "x", Limit: MaxHits + 1}, {Query: "x", Mode: "fuzzy"},
		{Query: "x", Hops: 3}, {Query: "x", Mode: Keyword, Hops: 1}, {Query: "x", Where: []string{"status"}}, {Query: "x", Paths: []string{"[a"}}, {Query: "x", Sources: []string{"dogs"}},
	} {
		if _, err := w.engine().Search(t.Context(), options); !errors.As(err, new(*UsageError)) {
			t.Errorf("%+v: %v", options, err)
		}
	}

	w.remove("owner.md")
	w.expect(Counts{Deleted: 1, Unchanged: 2})
	for _, mode := range []SearchMode{Keyword, Vector, Hybrid} {
		lacks(t, "the hits", fmt.Sprint(w.find(mode, "Norvane")), "Norvane")
		expect.Same(t, "the other collection's hits", len(blue.find(mode, "Norvane")), 50)
	}

	// Somebody is waiting, so an embedder that is down gets two tries and not a refresh's six.
	w.model.OnEmbed(func(modeltest.Request) modeltest.Response { return modeltest.Response{Status: http.StatusBadGateway} })
	w.model.Reset()
	result, err := w.engine().Search(t.Context(), SearchOptions{Query: "ports"})
	w.must(err)
	w.sent(0, 2)
	expect.Same(t, "hits with the embedder down", documentsHit(result.Hits), ports)
	contains(t, "the notices", fmt.Sprint(result.Notices), "keyword only", "502")
}

func TestSearchGivesUpOnAnEmbedderThatKeepsItWaiting(t *testing.T) {
	t.Parallel()
	w := newModelRig(t)
	w.useEmbedder("e", 16)
	w.write("a.md", "The pump hangs, and the valve waits.")
	w.expect(Counts{Added: 1})
	w.model.OnEmbed(func(r modeltest.Request) modeltest.Response {
		if r.Inputs[0] == "waits" {
			return modeltest.Response{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"100"}}}
		}
		return modeltest.Response{Hang: true}
	})

	// The searches run together, because each waits for the whole limit.
	const reason = "no answer within 10s"
	var searches errgroup.Group
	for _, query := range []string{"hangs", "waits"} {
		byDefault, byVector := w.engine(), w.engine()
		searches.Go(func() error {
			result, err := byDefault.Search(t.Context(), SearchOptions{Query: query})
			if result.Base != Keyword || len(result.Hits) != 1 || !strings.Contains(fmt.Sprint(result.Notices), reason) {
				t.Errorf("the default search for %q: %+v", query, result)
			}
			return err
		})
		searches.Go(func() error {
			_, err := byVector.Search(t.Context(), SearchOptions{Query: query, Mode: Vector})
			if !errors.Is(err, fact.ErrUnavailable) || !strings.Contains(err.Error(), reason+"; check the server, or use --mode keyword") {
				t.Errorf("the search by vector for %q: %v", query, err)
			}
			return nil
		})
	}
	w.must(searches.Wait())
}

func TestSearchByVectorWithALimitOfOneFindsTheNearest(t *testing.T) {
	const count, dimensions = 400, 64
	w := newModelRig(t)
	w.model.SetEmbedding(dimensions, 0)
	w.useEmbedder("e", dimensions)
	w.settings["split"] = "{max_chars: 30}"
	passages := make([]string, count)
	for i := range passages {
		passages[i] = fmt.Sprintf("topic%02d topic%02[1]d note%03d", i%20, i)
	}
	w.writeBytes("a.txt", []byte(strings.Join(passages, "\n\n")))
	expect.Same(t, "passages", w.expect(Counts{Added: 1}).Work.Embedded, count)

	// The passages lie in twenty clusters, and a narrow search of the index ends in the wrong one.
	for i := 0; i < count; i += 7 {
		result, err := w.engine().Search(t.Context(), SearchOptions{Query: passages[i], Mode: Vector, Limit: 1})
		if w.must(err); len(result.Hits) != 1 || result.Hits[0].Text != passages[i] {
			t.Errorf("the nearest to %s: %+v", passages[i], result.Hits)
		}
	}
}

func TestSearchSeesOneWholeGeneration(t *testing.T) {
	w := newModelRig(t)
	w.useEmbedder("e", 16)
	const parts = 40
	// Odd editions are split into 20 passages of two parts, and even ones into 40.
	write := func(edition int) {
		passages := make([]string, parts)
		for i := range passages {
			passages[i] = fmt.Sprintf(`Pump part%d of Edition "e%d" IN Book "manual".`, i, edition)
		}
		w.write("manual.md", passages...)
		w.settings["split"] = fmt.Sprintf("{max_chars: %d}", 200+200*(edition%2))
	}
	write(0)
	w.expect(Counts{Added: 1})

	part := regexp.MustCompile(`part(\d+) of Edition "(e\d+)"`)
	whole := func(hits []Hit) (edition string, err error) {
		var editions, found []string
		for _, hit := range hits {
			for _, m := range part.FindAllStringSubmatch(hit.Text, -1) {
				found, editions = append(found, m[1]), append(editions, m[2])
				if !slices.Equal(hit.Entities, []Mention{{Type: "Book", Name: "manual"}, {Type: "Edition", Name: m[2]}}) {
					return "", fmt.Errorf("a passage of %s states %v", m[2], hit.Entities)
				}
			}
		}
		slices.Sort(found)
		if editions = slices.Compact(editions); len(editions) != 1 || len(found) != parts || len(slices.Compact(found)) != parts {
			return "", fmt.Errorf("%d parts of the editions %v", len(found), editions)
		}
		return editions[0], nil
	}

	var done atomic.Bool
	var searchers errgroup.Group
	modes := []SearchMode{Keyword, Vector, Graph}
	for _, mode := range modes {
		engine := w.engine()
		searchers.Go(func() error {
			seen, searches := map[string]bool{}, 0
			for ; !done.Load(); searches++ {
				result, err := engine.Search(t.Context(), SearchOptions{Query: "pump", Mode: mode, Limit: 100})
				edition, broken := whole(result.Hits)
				if err := errors.Join(err, broken); err != nil {
					return fmt.Errorf("%s search %d: %w", mode, searches, err)
				}
				seen[edition] = true
			}
			if t.Logf("%s: %d searches saw %d editions", mode, searches, len(seen)); len(seen) < 10 {
				return fmt.Errorf("%s searches saw only %d editions", mode, len(seen))
			}
			return nil
		})
	}
	func() {
		defer func() {
			done.Store(true)
			if err := searchers.Wait(); err != nil {
				t.Error(err)
			}
		}()
		for edition := 1; edition <= 50; edition++ {
			write(edition)
			w.expect(Counts{Changed: 1})
		}
	}()

	answers := func() (all [][]Hit) {
		for _, mode := range modes {
			all = append(all, w.find(mode, "pump"))
		}
		return all
	}
	before := answers()
	write(51)
	died := errors.New("died")
	engine := w.engine()
	hook := func(step string) error {
		if step == "before commit" {
			return died
		}
		return nil
	}
	if _, err := engine.Refresh(failpoint.With(t.Context(), hook), RefreshOptions{}); !errors.Is(err, died) {
		t.Fatalf("the run that was to die: %v", err)
	}
	expect.Same(t, "the answers after a run died", answers(), before)

	// Nor do passages show that a transaction wrote before it was broken off.
	w.must(w.engine().readGraph(t.Context(), func(r query.Reader) error {
		store := r.Graph
		return brokenOffRewrite(t, store, died)
	}))
	for i, hits := range answers() {
		edition, err := whole(hits)
		w.must(err)
		expect.Same(t, fmt.Sprint("the edition by ", modes[i]), edition, "e50")
	}

	w.expect(Counts{Changed: 1})
	for _, hits := range answers() {
		edition, err := whole(hits)
		w.must(err)
		expect.Same(t, "the edition", edition, "e51")
	}
}

// brokenOffRewrite replaces the passages of docs/manual.md, and fails before the commit.
func brokenOffRewrite(t *testing.T, store *graph.Store, cause error) error {
	const id, text = "docs/manual.md", "pump, never committed"
	err := store.Write(t.Context(), func(tx *graph.Tx) error {
		documents, err := tx.Documents([]string{id})
		if err != nil {
			return err
		}
		change := graph.Change{Pointer: documents[id].Pointer, Expect: documents[id].Generation}
		change.Passages = []fact.Passage{{Text: text, Vector: modeltest.Vector(text, 16, 0)}}
		batch, err := tx.Prepare([]graph.Change{change})
		if err == nil {
			err = batch.Write()
		}
		if err != nil {
			return err
		}
		if hits, err := tx.SearchText("committed", graph.Scope{}, 1); err != nil || len(hits) != 1 {
			return errors.Join(err, errors.New("the transaction does not see its own passage"))
		}
		return cause
	})
	if errors.Is(err, cause) {
		return nil
	}
	return err
}

func TestQueriesNeedNoWorkingExtractor(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", owns)
	w.refresh()
	w.settings["extract"] = "{kind: llm, base_url: 'http://127.0.0.1:1', model: m, prompt_file: missing.txt}"
	expect.Same(t, "hits", len(w.find(Keyword, "Norvane")), 1)
	w.requireRefusal(RefreshOptions{}, "prompt_file")
}
