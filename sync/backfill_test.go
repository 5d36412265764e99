package sync

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"graphsync/cypher"
	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/localdb"
	"graphsync/internal/model/modeltest"
	"graphsync/internal/neo4jtest"
)

// TestOthersGraphs has a server of its own, since backfill and dedup look at a whole database.
// For the last test it is a state folder's local server, which saves starting another.
func TestOthersGraphs(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server, _ := neo4jtest.Private(t, localdb.Server{Home: filepath.Join(dir, ".graph-sync", "neo4j"), AnyPort: true})
	run := func(name string, test func(*world)) {
		t.Run(name, func(t *testing.T) {
			w := newWorldOn(t, server)
			w.erase()
			test(w)
		})
	}
	run("index names and constraints that are taken", adoptsBesideTakenNames)
	for shape, p := range pipelines() {
		run(shape, func(w *world) { adoptsByRecord(w, shape, p) })
	}
	run("by evidence", adoptsByEvidence)
	run("known damage and manifest.json", mendsKnownDamage)
	run("edits since the other pipeline ran", extractsWhatWasEditedSince)
	run("beside extracted claims", adoptsBesideExtraction)
	run("a crash at every step", survivesCrashes)
	run("pruning", prunesOnlyWhatHasNoEvidence)
	run("restoring what was pruned", restoresWhatWasPruned)
	run("chunks that go are archived", archivesChunks)
	run("dedup", dedupKeepsProvenance)
	run("purging what was adopted, pruned and merged", purgesWhatAnotherPipelineDerived)
	run("a unique constraint of theirs", refreshesBesideAConstraint)
	run("purging the local server", func(w *world) {
		w.dir = dir
		purgesTheLocalServer(w)
	})
}

func (w *world) writeCompanies() []string {
	w.write("a.md", owns, `Company "Norvane" has code "ZX-41".`)
	w.write("sub/b.md", `Person "Ada Byron" WORKS_AT Company "Norvane".`, `Person "Ada Byron" has city "Oslo".`)
	w.write("c.md", `Company "Quill" OWNS Company "Tellick".`)
	return []string{"a.md", "sub/b.md", "c.md"}
}

func requireUsageError(t *testing.T, err error, words string) {
	t.Helper()
	if !errors.As(err, new(*UsageError)) || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want a usage error with %q", err, words)
	}
}

func adoptsBesideTakenNames(w *world) {
	w.collection = "default"
	for _, statement := range []string{
		`CREATE FULLTEXT INDEX keyword FOR (c:Chunk) ON EACH [c.text]`, `CREATE FULLTEXT INDEX entities FOR (e:Person) ON EACH [e.id]`,
		`CREATE CONSTRAINT theirs FOR (e:__Entity__) REQUIRE e.id IS UNIQUE`,
	} {
		w.query(statement)
	}
	defer w.query(`DROP CONSTRAINT theirs`)
	w.load(pipelines()["LLM Graph Builder"], w.writeCompanies()...)
	indexes := w.query(`SHOW INDEXES YIELD name`)
	w.backfill(BackfillOptions{Confirm: true})
	w.requireSound()
	found, err := w.engine().Search(w.t.Context(), SearchOptions{Query: "Quill", Mode: Keyword})
	if w.must(err); len(found.Hits) != 1 || found.Hits[0].Document != "docs/c.md" {
		w.t.Fatalf("hits: %+v", found.Hits)
	}
	w.backfill(BackfillOptions{Confirm: true, Undo: true})
	expect.Same(w.t, "the indexes after undoing", w.query(`SHOW INDEXES YIELD name`), indexes)
}

func adoptsByRecord(w *world, shape string, p otherPipeline) {
	t := w.t
	w.load(p, w.writeCompanies()...)
	theirs := w.database()
	_, err := w.engine().Refresh(t.Context(), RefreshOptions{})
	requireUsageError(t, err, "graph-sync backfill")

	preview := w.backfill(BackfillOptions{})
	expect.Same(t, "the graph after a refusal and a preview", w.database(), theirs)
	expect.Same(t, "nodes", verdictCounts(preview.Nodes), map[string]int{"by record": 4})
	expect.Same(t, "relationships", verdictCounts(preview.Relationships), map[string]int{"by record": 3})
	if len(preview.Recognized) != 1 || preview.Recognized[shape] == 0 || preview.Documents != 3 || preview.Unextracted != 0 {
		t.Fatalf("preview: %+v", preview)
	}

	w.backfill(BackfillOptions{Confirm: true})
	w.backfill(BackfillOptions{Confirm: true, Undo: true})
	expect.Same(t, "the graph after undoing", w.database(), theirs)

	w.backfill(BackfillOptions{Confirm: true})
	adopted := w.database()
	expect.Same(t, "documents in a second run", w.backfill(BackfillOptions{Confirm: true}).Documents, 0)
	expect.Same(t, "the graph after a second run", w.database(), adopted)
	w.expect(Counts{Unchanged: 3})
	expect.Same(t, "calls so far", w.calls(), 0)
	expect.Same(t, "the names that their queries use", w.query(`MATCH (e {key: 'quill'}) RETURN e.`+p.naming+` AS n`), []string{`{"n":"Quill"}`})
	w.query(`MATCH (e:__Entity__) REMOVE e.id, e.title`) // they stay theirs, and a first build has none
	w.requireFresh()

	w.write("sub/b.md", `Person "Ada Byron" WORKS_AT Company "Tellick".`, `Person "Ada Byron" has city "Oslo".`)
	w.remove("c.md")
	w.expect(Counts{Changed: 1, Deleted: 1, Unchanged: 1})
	expect.Same(t, "calls for one new passage", w.calls(), 1)
	w.requireFresh()
	left := strings.Join(w.database(), "\n")
	lacks(t, "the database", left, "Quill", `WORKS_AT Company \"Norvane`, "c.md\"}")
	if shape != "MERGE-per-page" {
		expect.Same(t, "their chunks", w.query(`MATCH (c:Chunk|Document) WHERE c.text IS NOT NULL RETURN count(c) AS n`), []string{`{"n":2}`})
	}
	ledger, err := os.ReadFile(filepath.Join(w.state(), "manifest.db"))
	w.must(err)
	lacks(t, "the ledger", string(ledger), "marker-secret")

	_, err = w.engine().Backfill(t.Context(), BackfillOptions{Confirm: true, Undo: true})
	requireUsageError(t, err, "can no longer be undone")
	w.refresh(RefreshOptions{Reextract: true})
	expect.Same(t, "calls to replace the adopted claims", w.calls(), 3)
	expect.Same(t, "adopted claims", w.query(`MATCH ()-[c:FROM_SOURCE]->() WHERE c.origin IS NOT NULL RETURN c`), nil)
	w.requireFresh()
}

func adoptsByEvidence(w *world) {
	service := modeltest.New(w.t)
	service.SetEmbedding(8, 1)
	w.settings["embed"] = fmt.Sprintf("{base_url: %q, model: m, dimensions: 8}", service.URL)
	w.load(otherPipeline{naming: "name"}, w.writeCompanies()...)
	w.query(`MATCH (a {name: 'Ada Byron'}) SET a.api_key = 'marker-secret', a.seen = date('2020-01-02') CREATE (:Topic {name: 'Go'}), (:Topic {name: 'Withdrawn'})`)
	result := w.backfill(BackfillOptions{Confirm: true})
	expect.Same(w.t, "nodes", result.Nodes[1:], []Attribution{{Verdict: "no evidence", Count: 1, Names: []string{`Topic "Withdrawn"`}}, {Verdict: "short name", Count: 1, Names: []string{`Topic "Go"`}}})
	expect.Same(w.t, "embedder calls", service.EmbedCalls(), 0)

	w.must(os.RemoveAll(w.state()))
	w.expect(Counts{Unchanged: 3})
	w.write("a.md", owns, `Company "Norvane" has code "ZX-42".`)
	w.expect(Counts{Changed: 1, Unchanged: 2})
	expect.Same(w.t, "calls, even with the state folder lost", w.calls(), 1)
	expect.Same(w.t, "the export, but for their date", strings.Replace(w.export(), `,"seen":"2020-01-02"`, "", 1), w.firstBuild())
	w.requireSound()

	why, err := w.engine().Why(w.t.Context(), WhyOptions{Name: "ada byron"})
	if w.must(err); !why.Facts[0].Passages[0].Inferred {
		w.t.Fatalf("why does not say that the claim is inferred: %+v", why)
	}
	lacks(w.t, "why", fmt.Sprint(why), "marker-secret")
	w.remove("sub/b.md")
	w.refresh()
	ledger, err := os.ReadFile(filepath.Join(w.state(), "manifest.db"))
	w.must(err)
	contains(w.t, "the archive", string(ledger), "2020-01-02")
	lacks(w.t, "the archive", string(ledger), "marker-secret")
	expect.Same(w.t, "what was left alone", w.query(`MATCH (n:Topic) RETURN n.name AS n, n.uid AS uid`), []string{`{"n":"Go","uid":null}`, `{"n":"Withdrawn","uid":null}`})
}

func mendsKnownDamage(w *world) {
	t, p := w.t, pipelines()["MERGE-per-page"]
	w.settings["schema"] = "{name_property: title}"
	w.write("a.md", owns)
	w.write("twin.md", owns)
	w.write("old.md", `Company "Łódź Mills" OWNS Company "Quill".`)
	w.write("failed.md", `Company "Never" has code "1".`)
	w.write("edited.md", `Company "Edited" has code "1".`)
	w.load(p, "a.md", "edited.md")
	w.write("edited.md", `Company "Edited" has code "2".`)
	w.query(`
		MATCH (s:Source {source_id: 'file://a.md'}) REMOVE s:Source SET s:Topic
		CREATE (:ProcessedDocument {hash: 'h', status: 'processed'})-[:FROM_SOURCE]->(s), (:PipelineRun {title: 'Norvane'}),
		  (:Source {source_id: 'file://twin.md'}), (:Company {title: 'Lodz Mills'})-[:OWNS]->(:Company {title: 'Quill'}), (:Company {title: 'Quill'})`)
	digest := func(path string) string {
		data, err := os.ReadFile(filepath.Join(w.docs, path))
		w.must(err)
		return fact.Digest(data)
	}
	staged := filepath.Join(w.dir, "manifest.json")
	w.must(os.WriteFile(staged, fmt.Appendf(nil, `{
		"file://a.md": {"sha256": %q}, "file://twin.md": {"status": "processed"}, "file://old.md": {}, "file://edited.md": {"sha256": "00"},
		"file://failed.md": {"sha256": %q, "status": "failed", "attempt_count": 3, "last_error": "marker-secret"}}`, digest("a.md"), digest("failed.md")), 0o600))
	theirs := w.database()

	options := BackfillOptions{Confirm: true, Manifest: staged}
	w.backfill(options)
	w.backfill(BackfillOptions{Confirm: true, Undo: true})
	expect.Same(t, "the graph after undoing", w.database(), theirs)
	result := w.backfill(options)
	expect.Same(t, "repaired, duplicates, passages to extract", []int{result.Repaired, result.Duplicates, result.Unextracted}, []int{1, 1, 2})
	expect.Same(t, "the relabelled page", w.query(`MATCH (s {source_id: 'file://a.md'}) RETURN labels(s) AS l`), []string{`{"l":["Source"]}`})
	w.requireSound()
	w.expect(Counts{Changed: 1, Unchanged: 3, Failed: 1, Parked: 1})
	expect.Same(t, "calls for the edited document", w.calls(), 1)

	titles := func() []string { return w.query(`MATCH (n:Company) RETURN n.title AS t, n.code AS code`) }
	w.remove("a.md")
	w.remove("failed.md")
	w.write("new.md", `Company "Łódź Mills" has code "3".`)
	w.refresh()
	expect.Same(t, "with the twin left", len(titles()), 6)
	w.remove("twin.md")
	w.remove("old.md")
	w.refresh()
	expect.Same(t, "at last", titles(), []string{`{"code":"2","t":"Edited"}`, `{"code":"3","t":"Łódź Mills"}`})
	expect.Same(t, "their bookkeeping", w.query(`MATCH (n:ProcessedDocument|PipelineRun) WHERE n.uid IS NULL RETURN count(n) AS n`), []string{`{"n":2}`})
	w.requireFresh()
}

func extractsWhatWasEditedSince(w *world) {
	w.load(pipelines()["neo4j-graphrag"], w.writeCompanies()...)
	w.writeBytes("c.md", []byte(`Company "Quill" SUPPLIES Company "Norvane". It says so in many new words.`))
	w.write("new.md", `Company "Norvane" has city "Bergen".`)
	expect.Same(w.t, "passages to extract", w.backfill(BackfillOptions{Confirm: true}).Unextracted, 2)
	w.expect(Counts{Added: 1, Changed: 1, Unchanged: 2})
	expect.Same(w.t, "calls", w.calls(), 2)
	w.requireFresh()
}

func adoptsBesideExtraction(w *world) {
	w.write("a.md", owns+" Zephyr is named too.")
	w.refresh()
	w.query(`CREATE (:Product {name: 'Zephyr'})`)
	extracted := w.export()
	w.backfill(BackfillOptions{Confirm: true})
	contains(w.t, "the export", w.export(), `"key":"zephyr"`, `"type":"OWNS"`)
	w.requireSound()
	w.backfill(BackfillOptions{Confirm: true, Undo: true})
	expect.Same(w.t, "the export after undoing", w.export(), extracted)
	expect.Same(w.t, "their node", w.query(`MATCH (n:Product) RETURN labels(n) AS l, properties(n) AS p`), []string{`{"l":["Product"],"p":{"name":"Zephyr"}}`})
	w.refresh()
	expect.Same(w.t, "calls", w.calls(), 1)
	w.requireFresh()
}

func survivesCrashes(w *world) {
	paths := w.writeCompanies()[:2]
	w.remove("c.md")
	want := w.firstBuild()
	var theirs []string
	reset := func() {
		w.erase()
		w.must(os.RemoveAll(w.state()))
		w.load(pipelines()["neo4j-graphrag"], paths...)
		theirs = w.database()
	}
	command := func(undo bool) func() error {
		return func() error {
			_, err := w.engine().Backfill(w.context(), BackfillOptions{Confirm: true, Undo: undo})
			return err
		}
	}
	w.crashEverywhere(reset, command(false), func(step string) {
		if slices.Equal(w.query(`MATCH (s:SyncState) RETURN s.backfill AS b`), []string{`{"b":"adopting"}`}) {
			_, err := w.engine().Refresh(w.t.Context(), RefreshOptions{})
			requireUsageError(w.t, err, "not finished")
		}
		w.must(command(false)())
		expect.Same(w.t, "the export after a crash "+step, w.export(), want)
		w.must(command(true)())
		expect.Same(w.t, "the graph, undone, after a crash "+step, w.database(), theirs)
	})
	w.crashEverywhere(func() {
		reset()
		w.must(command(false)())
	}, command(true), func(step string) {
		w.must(command(true)())
		expect.Same(w.t, "the graph after a crash in undoing, "+step, w.database(), theirs)
	})
	expect.Same(w.t, "calls", w.calls(), 0)
}

func prunesOnlyWhatHasNoEvidence(w *world) {
	w.load(pipelines()["neo4j-graphrag"], w.writeCompanies()...)
	w.query(`MATCH (a {name: 'Ada Byron'}), (t {name: 'Tellick'}) CREATE (a)-[:OWNS]->(t), (a)-[:LIKES]->(:Topic {name: 'Go'})`)
	w.remove("c.md")
	theirs, prune := w.database(), BackfillOptions{PruneUnattributed: true}
	preview := w.backfill(prune)
	expect.Same(w.t, "the preview", *preview.Pruned, Pruned{Nodes: 1, Relationships: 2, Records: 2})
	expect.Same(w.t, "unmatched", preview.Unmatched, []string{filepath.Join(w.docs, "c.md")})

	prune.Confirm = true
	w.writeBytes("unreadable.md", []byte{0xff, 0, 1})
	if _, err := w.engine().Backfill(w.t.Context(), prune); err == nil || !strings.Contains(err.Error(), "docs/unreadable.md") {
		w.t.Fatalf("pruning beside an unreadable document: %v", err)
	}
	w.remove("unreadable.md")
	refused := func(words string) {
		_, err := w.engine().Backfill(w.t.Context(), prune)
		requireUsageError(w.t, err, words)
	}
	// Documents are out of sight behind a link, and in a source or a folder that is empty or has only a placeholder.
	sources, away := w.settings["sources"], filepath.Join(w.t.TempDir(), "away")
	w.settings["sources"] = fmt.Sprintf("[{name: docs, path: %q}, {name: nas, path: %q}]", w.docs, w.t.TempDir())
	refused(`the source "nas" lists no document`)
	w.settings["sources"] = sources
	w.rename("sub/b.md", "b.away")
	refused("sub has none of the documents")
	w.write("sub/NOT_MOUNTED.txt", "The share is not mounted.")
	refused("sub has none of the documents")
	w.remove("sub/NOT_MOUNTED.txt")
	w.rename("b.away", "sub/b.md")
	w.must(os.Symlink(w.t.TempDir(), filepath.Join(w.docs, "link")))
	refused("set follow_links")
	w.remove("link")
	w.must(os.Rename(w.docs, away))
	w.write("NOT_MOUNTED.txt", "The share is not mounted.")
	refused("has none of the documents")
	w.must(errors.Join(os.RemoveAll(w.docs), os.Rename(away, w.docs)))
	expect.Same(w.t, "the graph after a preview and the refusals", w.database(), theirs)
	expect.Same(w.t, "what was pruned", w.backfill(prune).Pruned, preview.Pruned)
	left := strings.Join(w.database(), "\n")
	lacks(w.t, "the database", left, "Quill")
	contains(w.t, "the database", left, "LIKES")
	expect.Same(w.t, "a second pruning", *w.backfill(prune).Pruned, Pruned{})
	w.requireFresh()
}

func restoresWhatWasPruned(w *world) {
	w.load(pipelines()["neo4j-graphrag"], w.writeCompanies()...)
	w.query(`MATCH (a {name: 'Ada Byron'}), (t {name: 'Tellick'}), (q {name: 'Quill'})
		CREATE (a)-[:OWNS {since: date('2020-01-02')}]->(t), (a)-[:LIKES]->(q), (a)-[:LIKES]->(q), (q)-[:USES]->(:Topic {name: 'Go'}),
		  (:Topic {name: 'Withdrawn'}), (:Topic {name: 'Withdrawn'})`)
	w.remove("c.md")
	w.backfill(BackfillOptions{Confirm: true})
	// Element ids and our own bookkeeping differ afterwards.
	theirs := func() []string {
		return w.query(`MATCH (n) WHERE NOT (n:SyncState OR n:__SyncMarks__) UNWIND [null] + [(n)-[r]->(m) | [type(r), properties(r), properties(m)]] AS edge
			RETURN COLLECT { UNWIND labels(n) AS l RETURN l ORDER BY l } AS labels, properties(n) AS properties, edge`)
	}
	before := theirs()
	prune := func() RestoreOptions {
		done := w.backfill(BackfillOptions{PruneUnattributed: true, Confirm: true})
		lacks(w.t, "the database", strings.Join(theirs(), "\n"), "Quill", "Withdrawn", "LIKES")
		return RestoreOptions{Run: done.Run}
	}
	run := prune()
	contains(w.t, "the notice", w.restore(run).Notices[0], "nodes: 5, relationships: 8")
	expect.Same(w.t, "the database", theirs(), before)
	contains(w.t, "a second restore", w.restore(run).Notices[0], "nothing to restore")

	run = prune()
	// An entity of ours is known by its uid, and a node of theirs by its name.
	w.query(`MATCH (t) WHERE t.name IN ['Tellick', 'Go'] SET t.name = t.name + ' away'`)
	contains(w.t, "with two ends renamed", fmt.Sprint(w.restore(run).Notices), "1 relationships that others wrote were not put back")
	w.query(`MATCH (t) WHERE t.name ENDS WITH ' away' SET t.name = replace(t.name, ' away', '')`)
	w.restore(run)
	expect.Same(w.t, "the database, once that end is back", theirs(), before)

	for _, step := range []string{"after salvage", "after commit", "before unarchive"} {
		run := prune()
		w.failpoint = func(name string) error {
			if name == step {
				return errors.New("died")
			}
			return nil
		}
		if _, err := w.engine().Restore(w.context(), run); err == nil {
			w.t.Fatalf("no failure %s", step)
		}
		w.failpoint = nil
		w.restore(run)
		expect.Same(w.t, "the database, with a restore that died "+step, theirs(), before)
	}
}

func archivesChunks(w *world) {
	w.load(pipelines()["neo4j-graphrag"], w.writeCompanies()...)
	w.query(`MATCH (c:Chunk) WHERE c.text CONTAINS 'Quill' SET c.note = 'their-note'`)
	w.backfill(BackfillOptions{Confirm: true})
	const chunk = `MATCH (e)-[:FROM_CHUNK]->(c:Chunk {note: 'their-note'})-[:FROM_DOCUMENT]->(d) RETURN e.name, c.text, d.path`
	theirs := w.query(chunk)
	w.remove("c.md")
	deleted := w.refresh()
	expect.Same(w.t, "the chunk", w.query(`MATCH (c:Chunk {note: 'their-note'}) RETURN c.text`), nil)
	w.restore(RestoreOptions{Run: deleted.Run})
	expect.Same(w.t, "the chunk, with its entities and its document, after a restore", w.query(chunk), theirs)
	w.delete(DeleteOptions{Names: []string{"docs/c.md"}, Confirm: true})
	expect.Same(w.t, "the chunk after a second deletion", w.query(`MATCH (c:Chunk {note: 'their-note'}) RETURN c.text`), nil)
	contains(w.t, "where the note is", strings.Join(w.traces("their-note"), " "), "manifest.db")
	w.delete(DeleteOptions{Names: []string{"docs/c.md"}, Purge: true, Confirm: true})
	w.requireNoTrace("their-note")
}

func dedupKeepsProvenance(w *world) {
	t := w.t
	w.fullRecipe()
	w.settings["schema"] = "{labels: [Company, Person, Tag], label_aliases: {Firm: Company}, internal_labels: [Job]}"
	w.write("a.md", owns, `Widget "Thing" has code "1".`)
	w.write("b.md", `Company "Norvane Ltd" has code "1".`)
	w.write("gone.md", `Company "Gone" has code "1".`)
	w.refresh()
	w.remove("gone.md")
	w.refresh()
	allowed := append(cypher.InternalLabels(nil), cypher.EntityLabel, "Company", "Person", "Tag", "Topic")
	for _, row := range w.server.Query(t, `MATCH (n) UNWIND labels(n) AS label RETURN DISTINCT label`, nil) {
		if !slices.Contains(allowed, fmt.Sprint(row["label"])) {
			t.Errorf("the label %s is neither internal nor in the vocabulary", row["label"])
		}
	}

	w.query(`
		CREATE (a:Company {name: 'Quill', context: 'one'})-[:FROM_SOURCE]->(:Source {source_id: 'file://x.md', name: 'Quill'}),
		  (b:Firm {name: ' QUILL', context: 'two', size: 3})-[:FROM_SOURCE]->(:Source {source_id: 'file://y.md'}),
		  (b)-[:OWNS {since: 2020}]->(:kierunek {name: 'Geodezja'}), (b)-[:KNOWS]->(b), (:Job {name: 'Quill'}), (:Job {name: 'Quill'}), (:Odd {size: 1})`)
	ours, before := w.export(), w.database()
	preview, err := w.engine().Dedup(t.Context(), false)
	w.must(err)
	expect.Same(t, "the graph after a preview", w.database(), before)
	expect.Same(t, "changes", []int{preview.Relabelled, preview.Merged}, []int{2, 1})
	expect.Same(t, "aliases", preview.Aliases, []Alias{{
		Type: "Company", Alias: "Norvane Ltd", Name: "Norvane", Reason: "legal suffix",
		AliasStated: Stated{Passages: 1, Document: "docs/b.md"}, NameStated: Stated{Passages: 1, Document: "docs/a.md"},
	}})

	_, err = w.engine().Dedup(t.Context(), true)
	w.must(err)
	expect.Same(t, "their nodes", w.query(`
		MATCH (n) WHERE n.collection IS NULL
		RETURN labels(n) + COLLECT { MATCH (n)-[r]->() RETURN type(r) + coalesce(r.since, '') AS t ORDER BY t } + coalesce(n.context, []) AS n`), []string{
		`{"n":["Company","FROM_SOURCE","FROM_SOURCE","KNOWS","OWNS2020","two\none"]}`,
		`{"n":["Job"]}`, `{"n":["Job"]}`, `{"n":["Odd"]}`, `{"n":["Source"]}`, `{"n":["Source"]}`, `{"n":["Topic"]}`,
	})
	expect.Same(t, "our export", w.export(), ours)
	w.remove("a.md")
	w.refresh()
	lacks(t, "the export", w.export(), "tellick")
	expect.Same(t, "internal labels in the entity index", w.query(`
		MATCH (s:SyncState) CALL db.index.fulltext.queryNodes(s.entity_index, '*:*') YIELD node UNWIND labels(node) AS l RETURN DISTINCT l`),
		[]string{`{"l":"Company"}`, `{"l":"Tag"}`, `{"l":"__Entity__"}`})
	w.requireSound()
}
