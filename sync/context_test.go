package sync

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/model/modeltest"
)

// manual has a passage under each of two headings, and the two have the same text.
func manual(first, second string) []byte {
	section := func(name string) string {
		return fmt.Sprintf("# %s\n\n%s\n\n%s\n\n", name, paragraph("About "+fact.Fingerprint(name)[:4]+"."), paragraph("Tighten to 65 Nm."))
	}
	return []byte("---\ntitle: Service\n---\n\n" + section(first) + section(second))
}

// told returns the requests to the model and the texts given to the embedder that hold some words.
func (w modelRig) told(words string) (chats, embedded []string) {
	for _, r := range w.model.Chats() {
		if body := string(r.Fields["messages"]); strings.Contains(body, words) {
			chats = append(chats, body)
		}
	}
	for _, r := range w.model.Embeddings() {
		embedded = append(embedded, slices.DeleteFunc(slices.Clone(r.Inputs), func(text string) bool { return !strings.Contains(text, words) })...)
	}
	return chats, embedded
}

func TestModelsAndEmbeddersAreToldWhereAPassageStands(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m")
	w.useEmbedder("e", 16)
	w.model.OnChat(func(r modeltest.Request) modeltest.Response {
		if !strings.Contains(r.Text, "Tighten") {
			return faithfulChat(r)
		}
		return modeltest.Response{Content: `{"entities": [{"id": "1", "type": "Pump", "name": "Fell"}], "relationships": []}`}
	})
	w.writeBytes("secret-folder/a.md", manual("Fell", "Tarn"))
	w.refresh()
	chats, embedded := w.told("Tighten")
	expect.Same(t, "equal texts under two headings", []int{len(chats), len(embedded)}, []int{2, 2})
	contains(t, "the requests", strings.Join(chats, ""), "Service › Fell", "Service › Tarn")
	contains(t, "the embedded texts", strings.Join(embedded, ""), "Service › Fell\n\nTighten", "Service › Tarn\n\nTighten")
	chats, embedded = w.told("secret-folder")
	expect.Same(t, "requests with the path", len(chats)+len(embedded), 0)
	expect.Same(t, "the passages whose context grounds the name", len(w.query(`MATCH (:Pump {collection: $c})-[:FROM_SOURCE]->(s) RETURN s.source_id`)), 1)
	w.model.Reset()

	w.rename("secret-folder/a.md", "b.md")
	w.expect(Counts{Moved: 1})
	w.sent(0, 0)

	w.writeBytes("b.md", manual("Fell", "Mere"))
	w.expect(Counts{Changed: 1})
	w.sent(2, 2) // the passage with the heading, and the one under it
	w.requireFresh()
	w.model.Reset()

	// Another host has the contexts from the graph alone.
	w.must(os.RemoveAll(w.state()))
	w.rename("b.md", "c.md")
	w.expect(Counts{Moved: 1})
	w.sent(0, 0)
	w.useEmbedder("other", 16)
	w.refresh(RefreshOptions{AcceptRecipe: true})
	_, embedded = w.told("Service › Mere\n\nTighten")
	expect.Same(t, "passages that a new embedder got with their context", len(embedded), 1)
	w.requireSound()
}

func TestAProgramGetsTheContextOnlyWhenAsked(t *testing.T) {
	w := newWorld(t)
	var texts []string
	w.settings["workers"] = "1"
	w.extract = func(_ context.Context, text string) (fact.Reply, error) {
		texts = append(texts, text)
		return fact.Reply{}, nil
	}
	w.writeBytes("a.md", manual("Fell", "Tarn"))
	w.refresh()
	lacks(t, "the texts", strings.Join(texts, ""), "›")

	w.settings["extract"] = "{context: true}"
	w.tune = func(e *Engine) { e.options.Extractor = w }
	w.calls()
	w.expect(Counts{Waiting: 1})
	expect.Same(t, "calls without consent", w.calls(), 0)
	w.refresh(RefreshOptions{AcceptRecipe: true})
	contains(t, "the texts", strings.Join(texts, ""), "Service › Tarn\n\nTighten")
}

func TestAContextForStoredWorkWaitsWhileEditsGoThrough(t *testing.T) {
	w := newModelRig(t)
	setContext := func(on bool) {
		w.useChat("m", fmt.Sprint("context: ", on))
		w.settings["embed"] = fmt.Sprintf("{base_url: %q, model: e, dimensions: 16, context: %t}", w.model.URL, on)
	}
	setContext(false)
	w.writeBytes("a.md", manual("Fell", "Tarn"))
	w.writeBytes("edited.md", manual("Mere", "Beck"))
	w.write("plain.md", owns)
	w.refresh()
	w.model.Reset()

	setContext(true)
	report := w.expect(Counts{Changed: 1, Waiting: 2})
	w.sent(0, 0)
	expect.Same(t, "the price", []int{report.Estimate.Extract, report.Estimate.Embed}, []int{8, 8})
	w.requireSound()
	before := w.query(`MATCH (s:SyncState {collection: $c}) RETURN s.revision`)
	w.expect(Counts{Unchanged: 1, Waiting: 2})
	expect.Same(t, "the revision after a run that only waits", w.query(`MATCH (s:SyncState {collection: $c}) RETURN s.revision`), before)

	w.writeBytes("edited.md", append(manual("Mere", "Beck"), paragraph(`Item "new" IN Folder "a".`)...))
	w.rename("a.md", "moved.md")
	report = w.expect(Counts{Changed: 1, Moved: 1, Unchanged: 1})
	w.sent(1, 1)
	contains(t, "the notices", strings.Join(report.Notices, "\n"), "1 keep facts or vectors", "--accept-recipe")
	contains(t, "the export", w.export(), `"key":"new"`)
	w.requireSound()

	w.refresh(RefreshOptions{AcceptRecipe: true})
	w.sent(8, 8)
	w.expect(Counts{Unchanged: 3})
	w.requireFresh()

	setContext(false)
	w.writeBytes("later.md", manual("Gill", "Syke"))
	w.expect(Counts{Added: 1, Changed: 3})
	w.model.Reset()
	setContext(true)
	expect.Same(t, "documents that wait for a second consent", w.refresh().Documents.Waiting, 1)
	w.sent(0, 0)
}

func TestAnInsertedLineMovesCitationsAndRewritesFewPassages(t *testing.T) {
	w := newWorld(t)
	w.settings["sources"] = fmt.Sprintf("[{name: docs, path: %q, public_url: 'https://example.org/wiki/'}]", w.docs)
	text := "# Parts\r\n\r\n<!-- a comment\r\nof two lines -->\r\n\r\n"
	for i := range 200 {
		text += fmt.Sprintf("## Part %d\r\n\r\n%s\r\n\r\n", i, paragraph(fmt.Sprintf(`Item "p%d" IN Folder "parts".`, i)))
	}
	const passages = `MATCH (s:Source {collection: $c}) RETURN elementId(s), properties(s)`
	w.writeBytes("my parts.md", []byte(text))
	w.refresh()
	before := w.query(passages)
	w.writeBytes("my parts.md", []byte("A new line.\r\n"+text))
	w.refresh()
	if rewritten := slices.DeleteFunc(w.query(passages), func(p string) bool { return slices.Contains(before, p) }); len(rewritten) > 3 {
		t.Errorf("%d passages were rewritten", len(rewritten))
	}

	file, err := os.ReadFile(filepath.Join(w.docs, "my parts.md"))
	w.must(err)
	lines := strings.Split(string(file), "\r\n")
	explanation, err := w.engine().Why(t.Context(), WhyOptions{Name: "parts", Limit: 200})
	w.must(err)
	expect.Same(t, "citations", len(explanation.Facts[0].Passages), 200)
	for _, c := range explanation.Facts[0].Passages {
		contains(t, "the last cited line", lines[c.Lines[1]-1], c.Words)
	}
	found, err := w.engine().Search(t.Context(), SearchOptions{Query: "p7"})
	w.must(err)
	expect.Same(t, "the hit's location", found.Hits[0].Location, Location{
		Title: "Parts", Headings: []string{"Parts", "Part 7"}, URI: "https://example.org/wiki/my%20parts.md", Lines: fact.Lines{35, 37}, Date: w.modified("my parts.md"),
	})
}

func TestAPurgeErasesWhatWasMadeFromItsContext(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m")
	w.model.OnChat(func(r modeltest.Request) modeltest.Response {
		if !strings.Contains(string(r.Fields["messages"]), "Xyzzy") {
			return faithfulChat(r)
		}
		return modeltest.Response{Content: `{"entities": [{"id": "1", "type": "Pump", "name": "Xyzzy"}], "relationships": []}`}
	})
	w.writeBytes("purged.md", manual("Xyzzy", "Plugh"))
	w.write("stays.md", "Tighten to 65 Nm.")
	w.refresh()
	w.delete(DeleteOptions{Names: []string{"docs/purged.md"}, Confirm: true, Purge: true})
	w.requireNoTrace("xyzzy")
}
