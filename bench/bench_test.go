package main

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"graphsync/internal/neo4jtest"
)

// The figures in the manual are for a corpus of this shape.
func TestCorpusShape(t *testing.T) {
	c := corpus(t.TempDir())
	if err := c.generate(1000, false); err != nil {
		t.Fatal(err)
	}
	g, err := readBareGraph(c)
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range g.nodes["Source"] {
		if size := len(text(source.properties["text"])); size < 700 || size > 900 {
			t.Fatalf("a paragraph has %d characters", size)
		}
	}
	got := map[string]int{"passages": len(g.nodes["Source"]), "mentions": len(g.edges["FROM_SOURCE"])}
	for labels, nodes := range g.nodes {
		if strings.HasPrefix(labels, "__Entity__") {
			got["entities"] += len(nodes)
		}
	}
	for _, kind := range []string{"WORKS_AT", "MAKES", "BASED_IN", "KNOWS", "ABOUT"} {
		got["links"] += len(g.edges[kind])
	}
	t.Log(got)
	for name, want := range map[string]float64{"passages": 10_000, "mentions": 59_700, "entities": 11_100, "links": 25_900} {
		if math.Abs(float64(got[name])/want-1) > 0.02 {
			t.Errorf("%d %s, want about %.0f", got[name], name, want)
		}
	}
}

func TestAuditFindsEachKindOfFault(t *testing.T) {
	server := neo4jtest.Shared(t)
	name := server.Collection(t)
	c := corpus(t.TempDir())
	if err := c.generate(1, false); err != nil {
		t.Fatal(err)
	}
	kept := `Person "a" KNOWS Person "b". Person "a" has code "z1". filler.`
	lost := `Person "b" KNOWS Person "c". Person "b" has code "z2". filler.`
	if err := writeParagraphs(string(c)+"/00/doc000000.md", []string{kept, lost}); err != nil {
		t.Fatal(err)
	}
	server.Query(t, fmt.Sprintf(`
		FOREACH (text IN [$kept, 'old'] | CREATE (:passage_%[1]s {collection: $name, text: text}))
		CREATE (a:entity_%[1]s {collection: $name, type: 'Person', name: 'a', code: 'old'})
		CREATE (b:entity_%[1]s {collection: $name, type: 'Person', name: 'b'})
		CREATE (:entity_%[1]s {collection: $name, type: 'Person', name: 'b'})
		CREATE (a)-[:KNOWS]->(b), (b)-[:KNOWS]->(a)`, name), map[string]any{"name": name, "kept": kept})

	driver, err := server.Driver()
	if err != nil {
		t.Fatal(err)
	}
	defer driver.Close(t.Context())
	got, err := audit(t.Context(), database{driver}, layout{"entity_" + name, "passage_" + name, "%[1]s.type"}, c)
	want := findings{Passages: tally{2, 1, 1}, Entities: tally{3, 1, 1}, Relationships: tally{2, 1, 1}, Values: tally{1, 1, 1}}
	if err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}
