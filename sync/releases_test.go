package sync

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/localdb"
	"graphsync/internal/model/modeltest"
	"graphsync/internal/neo4jtest"
	"graphsync/manifest"
)

var keepRelease = flag.String("keep-release", "", "write this release's state folder and graph to testdata/releases/`NAME`")

const releases = "../testdata/releases"

// shelf is an upstream with no paths, so that what it leaves is the same on any machine.
type shelf map[string]string

func (s shelf) List(context.Context, fact.ListRequest) (listing fact.Listing, _ error) {
	for path, text := range s {
		listing.Entries = append(listing.Entries, fact.Entry{Path: path, URI: "shelf:" + path, Format: fact.Markdown, Stamp: fact.Fingerprint(text)})
	}
	return listing, nil
}

func (s shelf) Read(_ context.Context, entry fact.Entry) (fact.Content, error) {
	return fact.Content{Data: []byte(s[entry.Path]), Stamp: entry.Stamp}, nil
}

// release is the settings and the last documents of the kept releases. Do not change them.
type release struct {
	*world
	shelf shelf
	// annex is a source with a hold, a purge and an adopted document. The release "1" lacks it.
	annex    shelf
	embedder *modeltest.Server
}

func newRelease(t *testing.T, server neo4jtest.Server, withAnnex bool) release {
	r := release{world: newWorldOn(t, server), embedder: modeltest.New(t), shelf: shelf{
		"a.md":        `Company "Norvane" OWNS Company "Tellick" with share "60". Company "Norvane" has description "Makes pumps".`,
		"żółw/b.md":   `Company "Norvane" has description "Based in Oslo". Person "Ada" WORKS_AT Company "Norvane".`,
		"excluded.md": `Company "Quill" has code "Q-1".`,
	}}
	upstreams := map[string]Upstream{"shelf": r.shelf}
	if withAnnex {
		r.annex = shelf{"adopted.md": `Company "Marrow" has city "Bergen".`, "purged.md": `Company "Xyzzy" has code "X-1".`}
		upstreams["annex"] = r.annex
	}
	r.embedder.SetEmbedding(8, 1)
	delete(r.settings, "sources")
	r.collection, r.settings["embed"] = server.Named(t, "release"), fmt.Sprintf("{base_url: %q, model: m, dimensions: 8}", r.embedder.URL)
	r.tune = func(e *Engine) { e.options.Upstreams, e.options.SwitchServer = upstreams, true }
	return r
}

const heldInRelease = 7

// live makes the history whose state folder and graph are kept.
func (r release) live() {
	adopted := r.annex["adopted.md"]
	delete(r.annex, "adopted.md")
	for i := range heldInRelease {
		r.annex[fmt.Sprintf("held/%d.md", i)] = fmt.Sprintf(`Item "held %d" IN Folder "held".`, i)
	}
	r.shelf["gone.md"] = `Company "Gone" OWNS Company "Norvane".`
	r.refresh()
	r.query(`MATCH (g {collection: $c, key: 'gone'}) SET g.rating = 'good'`)
	delete(r.shelf, "gone.md")
	r.refresh()
	r.delete(DeleteOptions{Names: []string{"shelf/excluded.md"}, Confirm: true})
	r.delete(DeleteOptions{Names: []string{"annex/purged.md"}, Confirm: true, Purge: true})

	// The other pipeline's chunk and document name the collection only so that a dump takes them.
	r.annex["adopted.md"] = adopted
	r.query(fmt.Sprintf(`CREATE (:Company:__Entity__ {name: 'Marrow', city: 'Bergen'})-[:FROM_CHUNK]->
		(:Chunk {collection: $c, text: %q})-[:FROM_DOCUMENT]->(:Document {collection: $c, path: 'annex/adopted.md'})`, adopted))
	expect.Same(r.t, "adopted documents", r.backfill(BackfillOptions{Confirm: true}).Documents, 1)

	maps.DeleteFunc(r.annex, func(path, _ string) bool { return strings.HasPrefix(path, "held/") })
	expect.Same(r.t, "held documents", r.refresh().Documents.Held, heldInRelease)
}

func keepThisRelease(t *testing.T, dir string) {
	server, _ := neo4jtest.Private(t, localdb.Server{}) // a backfill reads the whole database
	w := newRelease(t, server, true)
	w.live()

	ledger, err := sql.Open("sqlite3", filepath.Join(w.state(), "manifest.db"))
	w.must(err)
	_, err = ledger.Exec(`UPDATE runs SET who = 'user@host'; VACUUM`)
	w.must(err)
	w.must(ledger.Close())
	binding, err := json.Marshal(manifest.Binding{Database: "neo4j", Collection: w.collection})
	w.must(errors.Join(err, os.WriteFile(filepath.Join(w.state(), "home.json"), binding, 0o600)))
	dump, err := json.Marshal(w.backUpGraph())
	w.must(err)
	w.must(os.Remove(filepath.Join(w.state(), ".gitignore")))
	w.must(os.CopyFS(filepath.Join(dir, "state"), os.DirFS(w.state()))) // refuses to write over a kept release
	w.must(os.WriteFile(filepath.Join(dir, "graph.json"), dump, 0o600))
	w.must(os.WriteFile(filepath.Join(dir, "export.jsonl"), []byte(w.export()), 0o600))
}

func TestWhatEachReleaseWroteOpensWhole(t *testing.T) {
	t.Parallel()
	if *keepRelease != "" {
		t.Run("keep", func(t *testing.T) { keepThisRelease(t, filepath.Join(releases, *keepRelease)) })
	}
	kept, _ := filepath.Glob(filepath.Join(releases, "*", "graph.json"))
	if len(kept) == 0 {
		t.Fatal("no release is kept in", releases)
	}
	for _, file := range kept {
		for _, sides := range []string{"both", "graph", "state"} {
			dir := filepath.Dir(file)
			t.Run(filepath.Base(dir)+"/"+sides, func(t *testing.T) { openRelease(t, dir, sides) })
		}
	}
}

func openRelease(t *testing.T, dir, sides string) {
	w := newRelease(t, neo4jtest.Shared(t), filepath.Base(dir) != "1")
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(dir, name))
		w.must(err)
		return data
	}
	if sides != "state" {
		w.refresh() // for the indexes, which a dump lacks
		var dump graphDump
		w.must(json.Unmarshal(read("graph.json"), &dump))
		w.restoreGraph(dump)
		w.must(os.RemoveAll(w.state()))
		w.calls()
		w.embedder.Reset()
	}
	if sides != "graph" {
		w.must(os.CopyFS(w.state(), os.DirFS(filepath.Join(dir, "state"))))
	}
	if w.annex != nil && sides != "graph" {
		// With max_share at 1 the guard would let them go, so only the kept hold can hold them.
		w.settings["guard"] = "{max_share: 1}"
	}
	w.refresh()
	expect.Same(t, "the export", w.export(), string(read("export.jsonl")))
	expect.Same(t, "passages with no vector", w.query(`MATCH (s:Source {collection: $c}) WHERE s.embedding_release IS NULL RETURN s.source_id`), nil)
	w.requireSound()
	if w.annex != nil {
		w.checkAnnex(sides)
	}
	if sides != "graph" {
		expect.Same(t, "restored", w.restore(RestoreOptions{Names: []string{"shelf/gone.md", "shelf/excluded.md"}}).Documents.Restored, 2)
		contains(t, "the export", w.export(), `"code":"Q-1"`, `"key":"gone"`)
		expect.Same(t, "what others had added is back", strings.Contains(w.export(), `"rating":"good"`), w.annex != nil)
	}
	expect.Same(t, "calls to the extractor and the embedder", w.calls()+w.embedder.EmbedCalls(), 0)

	w.shelf["a.md"] = `Company "Norvane" has city "Oslo".`
	w.refresh()
	contains(t, "the export after an edit", w.export(), `{"city":"Oslo","description":"Based in Oslo","name":"Norvane"}`)
	lacks(t, "the export after an edit", w.export(), "tellick")
	w.requireSound()
}

func (r release) checkAnnex(sides string) {
	// Release 33b51cf kept a hold only in the state folder, and knew a purged document only by its bytes.
	held := fmt.Sprintf(`{"held":%d}`, heldInRelease)
	expect.Same(r.t, "holds in the graph", r.query(`MATCH (d:SourceDocument {collection: $c}) RETURN count(d.hold) AS held`), []string{held})
	r.annex["copy.md"] = r.annex["purged.md"]
	r.expect(Counts{Held: heldInRelease, Unchanged: 3, Excluded: 3})
	delete(r.annex, "copy.md")
	r.requireNoTrace("xyzzy")
	explanation, err := r.engine().Why(r.t.Context(), WhyOptions{Name: "Marrow"})
	r.must(err)
	expect.Same(r.t, "the adopted entity's document", explanation.Facts[0].Passages[0].Document, "annex/adopted.md")
	if sides == "both" {
		expect.Same(r.t, "nodes that an undoing would give back", r.backfill(BackfillOptions{Undo: true}).Released, 1)
	}
	confirmed := r.delete(DeleteOptions{Confirm: true})
	expect.Same(r.t, "held documents that were deleted", confirmed.Documents.Deleted, heldInRelease)
	expect.Same(r.t, "held documents that were restored", r.restore(RestoreOptions{Run: confirmed.Run}).Documents.Restored, heldInRelease)
}
