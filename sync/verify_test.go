package sync

import (
	"fmt"
	"os"
	"testing"

	"graphsync/internal/expect"
)

func TestVerifyFindsAndMendsHandEdits(t *testing.T) {
	w := newWorld(t)
	service := w.fullRecipe()
	w.write("a.md", `Company "Norvane" OWNS Company "Tellick" with share "60".`, `Company "Norvane" has code "ZX-41".`)
	w.write("b.md", owns, `Company "Tellick" OWNS Company "Third".`)
	w.refresh()
	want := w.export()
	w.stageCalls(service)
	const (
		norvane = `MATCH (e {collection: $c, key: 'norvane'}) `
		link    = `MATCH (a {collection: $c, key: 'norvane'})-[r:OWNS]->(b) `
		passage = `MATCH (s:Source {collection: $c}) WITH s ORDER BY s.source_id LIMIT 1 `
	)
	for _, c := range [][2]string{
		{norvane + `SET e.code = 'other'`, `has code = "other", not "ZX-41"`},
		{norvane + `REMOVE e.code`, `lacks code`},
		{norvane + `SET e._winners = ''`, `which passage supplies each value`},
		{norvane + `REMOVE e:Company SET e:Person`, `Company "Norvane"`},
		{norvane + `REMOVE e:__Entity__`, `Company "Norvane"`},
		{norvane + `SET e.key = 'other'`, `Company "Norvane"`},
		{`MATCH (e {collection: $c, key: 'tellick'}) DETACH DELETE e`, `Company "Tellick" is missing`},
		{link + `DELETE r`, `OWNS Company "Tellick" is missing`},
		{link + `SET r.share = '1'`, `has share = "1"`},
		{link + `SET r._claims = 7`, `counts 7 claims, not 2`},
		{link + `CREATE (a)-[:OWNS {_claims: 1}]->(b)`, `twice`},
		{link + `CREATE (b)-[:OWNS {_claims: 1}]->(a)`, `claimed by no passage`},
		{norvane + `MATCH (e)-[c:FROM_SOURCE]->() WHERE c.values IS NOT NULL SET c.values = '{"code":"forged"}'`, `lacks what`},
		{passage + `REMOVE s:Source SET s:Topic`, `lost its label`},
		{passage + `SET s.page = 9`, `another text, page or context`},
		{passage + `SET s['embedding_' + $c] = null`, `no vector`},
		{passage + `DETACH DELETE s`, `is missing`},
		{passage + `MATCH (s)-[r:IN_DOCUMENT]->() DELETE r`, `in no document`},
		{`MATCH (d {collection: $c, id: 'docs/a.md'}) SET d.sha256 = 'other'`, `other properties`},
		{`MATCH (d {collection: $c, id: 'docs/a.md'}) DETACH DELETE d`, `the graph had lost it`},
		{`DROP INDEX keyword_` + w.collection, `is missing`},
	} {
		w.query(c[0])
		for _, repair := range []bool{false, true} {
			v, err := w.engine().Verify(t.Context(), repair)
			w.must(err)
			contains(t, "the differences after "+c[0], fmt.Sprint(v.Differences), c[1])
			expect.Same(t, "mended after "+c[0], v.Remaining == 0, repair)
		}
		expect.Same(t, "the export after "+c[0], w.export(), want)
	}
	expect.Same(t, "calls", w.stageCalls(service), map[string]int{})
	w.expect(Counts{Unchanged: 2})

	// With no generations, the checkpoints give the passages; with neither, the stored claims give the values.
	w.damage("manifest.db", `DELETE FROM generations`)
	for _, edit := range []string{passage + `DETACH DELETE s`, norvane + `SET e.code = 'other'`} {
		w.query(edit)
		v, err := w.engine().Verify(t.Context(), true)
		w.must(err)
		expect.Same(t, "found and mended", v.Found > 0 && v.Remaining == 0, true)
		expect.Same(t, "the export after "+edit, w.export(), want)
		w.must(os.RemoveAll(w.state()))
	}
	expect.Same(t, "calls", w.stageCalls(service), map[string]int{})
}
