package sync

import (
	"context"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"graphsync/fact"
	"graphsync/internal/model/modeltest"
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

// releaseWorld has the settings and the last documents of every kept release. Do not change them.
func releaseWorld(t *testing.T) (*world, shelf, *modeltest.Server) {
	w, service := newWorld(t), modeltest.New(t)
	documents := shelf{
		"a.md":        `Company "Norvane" OWNS Company "Tellick" with share "60". Company "Norvane" has description "Makes pumps".`,
		"żółw/b.md":   `Company "Norvane" has description "Based in Oslo". Person "Ada" WORKS_AT Company "Norvane".`,
		"excluded.md": `Company "Quill" has code "Q-1".`,
	}
	service.SetEmbedding(8, 1)
	delete(w.settings, "sources")
	w.collection, w.settings["embed"] = w.server.Named(t, "release"), fmt.Sprintf("{base_url: %q, model: m, dimensions: 8}", service.URL)
	w.tune = func(e *Engine) {
		e.options.Upstreams, e.options.SwitchServer = map[string]Upstream{"shelf": documents}, true
	}
	return w, documents, service
}

func keepThisRelease(t *testing.T, dir string) {
	w, documents, _ := releaseWorld(t)
	documents["gone.md"] = `Company "Gone" OWNS Company "Norvane".`
	w.refresh()
	delete(documents, "gone.md")
	w.refresh()
	_, err := w.engine().Delete(t.Context(), DeleteOptions{Names: []string{"shelf/excluded.md"}, Confirm: true})
	w.must(err)

	ledger, err := sql.Open("sqlite3", filepath.Join(w.state(), "manifest.db"))
	w.must(err)
	_, err = ledger.Exec(`UPDATE runs SET who = 'user@host'; VACUUM`)
	w.must(err)
	w.must(ledger.Close())
	w.must(manifest.Home{Database: "neo4j", Collection: w.collection}.Write(w.state()))
	dump, err := json.Marshal(w.backUpGraph())
	w.must(err)
	w.must(os.Remove(filepath.Join(w.state(), ".gitignore")))
	w.must(os.CopyFS(filepath.Join(dir, "state"), os.DirFS(w.state()))) // refuses to write over a kept release
	w.must(os.WriteFile(filepath.Join(dir, "graph.json"), dump, 0o600))
	w.must(os.WriteFile(filepath.Join(dir, "export.jsonl"), []byte(w.export()), 0o600))
}

func TestWhatEachReleaseWroteOpensWhole(t *testing.T) {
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
	w, documents, service := releaseWorld(t)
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
		service.Reset()
	}
	if sides != "graph" {
		w.must(os.CopyFS(w.state(), os.DirFS(filepath.Join(dir, "state"))))
	}
	w.refresh()
	same(t, "the export", w.export(), string(read("export.jsonl")))
	w.requireSound()
	if sides != "graph" {
		report, err := w.engine().Restore(t.Context(), RestoreOptions{Names: []string{"shelf/gone.md", "shelf/excluded.md"}})
		w.must(err)
		same(t, "restored", report.Documents.Restored, 2)
		contains(t, "the export", w.export(), `"code":"Q-1"`, `"key":"gone"`)
	}
	same(t, "calls to the extractor and the embedder", w.calls()+service.EmbedCalls(), 0)

	documents["a.md"] = `Company "Norvane" has city "Oslo".`
	w.refresh()
	contains(t, "the export after an edit", w.export(), `{"city":"Oslo","description":"Based in Oslo","name":"Norvane"}`)
	lacks(t, "the export after an edit", w.export(), "tellick")
	w.requireSound()
}
