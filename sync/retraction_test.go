package sync

import (
	"strings"
	"testing"

	"graphsync/internal/expect"
)

const (
	owns      = `Company "Norvane" OWNS Company "Tellick".`
	ownership = `MATCH (a {collection: $c})-[r:OWNS]->(b), (a)-[c:FROM_SOURCE]->(s)-[:IN_DOCUMENT]->(d)
		WHERE type(r) + ':' + b.uid IN c.links RETURN d.id AS cites`
	entityNames = `MATCH (e:__Entity__ {collection: $c}) RETURN e.name AS name`
)

func TestAValueGoesWithItsLastClaim(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", `Company "Norvane" has code "ZX-41".`)
	w.write("b.md", `Company "Norvane" has city "Oslo".`)
	w.expect(Counts{Added: 2})
	contains(t, "the export", w.export(), `"code":"ZX-41"`)

	w.remove("a.md")
	w.expect(Counts{Deleted: 1, Unchanged: 1})
	expect.Same(t, "entities", w.query(entityNames), []string{`{"name":"Norvane"}`})
	everything := w.query(`MATCH (n {collection: $c}) RETURN properties(n) AS n, [(n)-[r]-() | properties(r)] AS r`)
	lacks(t, "the graph", strings.Join(everything, "\n"), "ZX-41")
	found, err := w.engine().Search(t.Context(), SearchOptions{Query: "ZX-41"})
	w.must(err)
	expect.Same(t, "hits", len(found.Hits), 0)
}

func TestAnEditRetractsInTheSameTransaction(t *testing.T) {
	w := newWorld(t)
	w.write("pump.md", `Pump "P" HAS Mode "Eco". Pump "P" HAS Mode "Boost". Pump "P" HAS Mode "Night".`)
	w.refresh()
	w.write("pump.md", `Pump "P" HAS Mode "Eco". Pump "P" HAS Mode "Boost". Pump "P" HAS Mode "Flush".`)
	commits := 0
	w.failpoint = func(step string) error {
		if step == "after commit" {
			commits++
		}
		return nil
	}
	w.expect(Counts{Changed: 1})
	expect.Same(t, "commits", commits, 1)
	expect.Same(t, "modes", w.query(`MATCH (m:Mode {collection: $c}) RETURN m.name AS name, COUNT { (m)<-[:HAS]-() } AS n`),
		[]string{`{"n":1,"name":"Boost"}`, `{"n":1,"name":"Eco"}`, `{"n":1,"name":"Flush"}`})
}

func TestARelationshipOutlivesAllButItsLastClaim(t *testing.T) {
	for _, order := range [][2]string{{"a.md", "b.md"}, {"b.md", "a.md"}} {
		w := newWorld(t)
		w.write("a.md", owns+" So says a.")
		w.write("b.md", owns+" So says b.")
		w.write("both.md", `Company "Norvane" has city "Oslo". Company "Tellick" has city "Bergen".`)
		w.refresh()
		w.remove(order[0])
		w.refresh()
		expect.Same(t, "citations", w.query(ownership), []string{`{"cites":"docs/` + order[1] + `"}`})
		w.remove(order[1])
		w.refresh()
		expect.Same(t, "relationships", w.query(`MATCH ({collection: $c})-[r:OWNS]->() RETURN r._claims`), nil)
		expect.Same(t, "entities", w.query(entityNames), []string{`{"name":"Norvane"}`, `{"name":"Tellick"}`})
	}
}

func TestCopiesShareAnExtractionAndAreCitedEach(t *testing.T) {
	w := newWorld(t)
	w.write("a.txt", owns)
	w.write("copy.txt", owns)
	w.writeBytes("other.txt", []byte(" "))
	w.refresh()
	expect.Same(t, "calls", w.calls(), 1)
	expect.Same(t, "citations", w.query(ownership), []string{`{"cites":"docs/a.txt"}`, `{"cites":"docs/copy.txt"}`})
	w.write("other.txt", "Nothing to see.")
	w.remove("a.txt")
	w.refresh()
	expect.Same(t, "citations", w.query(ownership), []string{`{"cites":"docs/copy.txt"}`})
	w.remove("copy.txt")
	w.refresh()
	expect.Same(t, "entities", w.query(entityNames), nil)
}

func TestOnlyOurOwnIsTouched(t *testing.T) {
	red := newWorld(t)
	blue := newWorld(t)
	for _, w := range []*world{red, blue} {
		w.write("x.md", owns)
		w.write("y.md", `Company "Norvane" OWNS Company "Kept".`)
		w.refresh()
	}
	red.query(`MATCH (n {collection: $c, key: 'norvane'}), (k {collection: $c, key: 'kept'}), (t {collection: $c, key: 'tellick'})
		SET n.rating = 5, n:Starred CREATE (n)-[:OWNS {by: 'hand'}]->(k), (:Company {collection: $c, name: 'Tellick', by: 'hand'})-[:LIKES]->(t)`)
	before := blue.export()

	red.remove("x.md")
	red.write("y.md", `Company "Norvane" SOLD Company "Kept".`)
	report := red.refresh()
	expect.Same(t, "others' relationships that went", report.Graph.Foreign, 1)
	expect.Same(t, "blue", blue.export(), before)
	expect.Same(t, "the hand-made node", len(red.query(`MATCH (n {collection: $c, by: 'hand'}) RETURN n.name`)), 1)
	expect.Same(t, "what was added by hand", red.query(`MATCH (n:Starred {collection: $c})-[r:OWNS]->() RETURN n.rating AS rating, r.by AS by`),
		[]string{`{"by":"hand","rating":5}`})
	red.requireSound()
}
