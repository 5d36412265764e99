package sync

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/expect"
)

// listings returns the title and the address that stock retrievers get with the passages.
func (w *world) listings() []string {
	return w.query(`MATCH (s:Source {collection: $c}) RETURN DISTINCT s.title + ' ' + s.uri AS is`)
}

func TestEveryPassageFollowsItsDocumentsTitleAndAddress(t *testing.T) {
	// The larger document is written in parts, and an edit skips the passages that stay.
	for _, passages := range []int{2, fact.ManyPassages + 1} {
		w := newWorld(t)
		w.settings["extract"], w.settings["split"] = "{kind: rules}", "{max_chars: 20}"
		w.settings["sources"] = fmt.Sprintf("[{name: docs, path: %q, public_url: 'https://example.org/'}]", w.docs)
		var text strings.Builder
		for i := range passages {
			fmt.Fprintf(&text, "Passage %06d.\n\n", i)
		}
		w.writeBytes("a b.md", []byte(text.String()))
		w.refresh()
		expect.Same(t, "at first", w.listings(), []string{`{"is":"a b.md https://example.org/a%20b.md"}`})

		w.writeBytes("a b.md", []byte(text.String()+"# Pumps"))
		w.refresh()
		expect.Same(t, "with a title at the end", w.listings(), []string{`{"is":"Pumps https://example.org/a%20b.md"}`})
		expect.Same(t, "hits for the title", len(w.find(Keyword, "pump")), min(100, w.passageCount()))
		if passages > fact.ManyPassages {
			continue
		}
		w.rename("a b.md", "valves.md")
		w.settings["sources"] = fmt.Sprintf("[{name: docs, path: %q}]", w.docs)
		w.refresh()
		expect.Same(t, "after a move, with no public_url", w.listings(), []string{`{"is":"Pumps file://` + w.path("valves.md") + `"}`})
		expect.Same(t, "hits for the new path", len(w.find(Keyword, "valve")), w.passageCount())
		w.requireSound()
	}
}

func (w *world) passageCount() int {
	return len(w.query(`MATCH (s:Source {collection: $c}) RETURN s.source_id`))
}

func TestAGraphWithNoTermsIsIndexedForFreeAndResumes(t *testing.T) {
	const documents = 450 // three pages
	w := newModelRig(t)
	w.useEmbedder("e", 16)
	for i := range documents {
		w.writeBytes(fmt.Sprint(i, ".md"), fmt.Appendf(nil, "---\nnumber: %d\n---\nPumps hum.", i))
	}
	w.refresh()
	w.query(`MATCH (state:SyncState {collection: $c}) REMOVE state.analysis, state.language, state.term_index
		WITH 1 AS once MATCH (s:Source {collection: $c})-[r:IN_DOCUMENT]->(d) SET r = {} REMOVE s.title, s.uri, d._fields`)
	w.query(`MATCH (s:Source {collection: $c}) WHERE s.source_id STARTS WITH 'docs/7.md' SET s.title = 'Theirs'`)
	w.calls()
	w.model.Reset()

	indexed := func() int {
		return len(w.query(`MATCH (s:Source {collection: $c}) WHERE s.uri IS NOT NULL RETURN s.source_id`))
	}
	died := errors.New("died")
	w.failpoint = func(step string) error {
		if step == "before commit" && indexed() > 0 {
			return died
		}
		return nil
	}
	if _, err := w.engine().Refresh(w.context(), RefreshOptions{}); !errors.Is(err, died) || indexed() >= documents {
		t.Fatalf("the run that was to die indexed %d passages: %v", indexed(), err)
	}
	found, err := w.engine().Search(t.Context(), SearchOptions{Query: "pumps", Mode: Keyword, Limit: MaxHits})
	w.must(err)
	expect.Same(t, "hits meanwhile", len(found.Hits), documents)
	contains(t, "the notice", fmt.Sprint(found.Notices), "not complete", "refresh")
	if _, err := w.engine().Search(t.Context(), SearchOptions{Query: "pumps", Mode: Keyword, Where: []string{"number=7"}}); !errors.As(err, new(*UsageError)) {
		t.Errorf("a filter by fields that some documents lack: %v", err)
	}

	// A run that started again would mend this.
	w.query(`MATCH (s:Source {collection: $c}) WHERE s.uri IS NOT NULL WITH s LIMIT 1 SET s.uri = 'elsewhere'`)
	w.failpoint = nil
	w.expect(Counts{Unchanged: documents})
	expect.Same(t, "calls", w.calls()+w.model.EmbedCalls(), 0)
	expect.Same(t, "hits by a stem and a field", documentsHit(w.search(SearchOptions{Query: "humming", Mode: Keyword, Where: []string{"number=7"}})), []string{"docs/7.md"})
	expect.Same(t, "what others had written", w.query(`MATCH (s:Source {collection: $c}) WHERE s.former_title IS NOT NULL RETURN s.former_title + s.title AS is`), []string{`{"is":"Theirs7.md"}`})
	verification, err := w.engine().Verify(t.Context(), true)
	w.must(err)
	expect.Same(t, "differences found and left", []int{verification.Found, verification.Remaining}, []int{1, 0})
}

func TestTheLanguageBelongsToTheCollection(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", "Die Häuser stehen.")
	w.refresh()
	other := w.host()
	expect.Same(t, "hits in English", len(w.find(Keyword, "Haus")), 0)
	w.calls()

	w.settings["language"] = "german"
	w.refresh(RefreshOptions{DryRun: true})
	expect.Same(t, "hits after a preview", len(w.find(Keyword, "Haus")), 0)
	w.expect(Counts{Unchanged: 1})
	expect.Same(t, "calls", w.calls(), 0)
	expect.Same(t, "hits on a host that has the old setting", len(other.find(Keyword, "Haus")), 1)
	other.requireRefusal(RefreshOptions{}, "the language german")
}
