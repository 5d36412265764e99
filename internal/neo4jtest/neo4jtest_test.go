package neo4jtest_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"graphsync/internal/neo4jtest"
)

func TestCollectionIsRemovedAndOthersAreKept(t *testing.T) {
	server := neo4jtest.Shared(t)
	fill := func(t *testing.T) string {
		name := server.Collection(t)
		if !regexp.MustCompile(`^[a-z][a-z0-9_]*$`).MatchString(name) {
			t.Fatalf("collection name %q", name)
		}
		server.Query(t, `UNWIND range(1, 1500) AS i CREATE (:Probe {collection: $name})-[:NEXT]->(:Probe {collection: $name})`, map[string]any{"name": name})
		server.Query(t, "CREATE INDEX probe_"+name+" FOR (n:Probe) ON n.text_"+name, nil)
		return name
	}
	kept := fill(t)
	var removed string
	t.Run("user", func(t *testing.T) { removed = fill(t) })

	for name, want := range map[string]struct{ nodes, indexes int }{kept: {3000, 1}, removed: {0, 0}} {
		params := map[string]any{"name": name}
		nodes := server.Query(t, `MATCH (n:Probe {collection: $name}) RETURN 1`, params)
		indexes := server.Query(t, `SHOW INDEXES YIELD name WHERE name = 'probe_' + $name RETURN name`, params)
		if len(nodes) != want.nodes || len(indexes) != want.indexes {
			t.Errorf("%s has %d nodes and %d indexes, want %+v", name, len(nodes), len(indexes), want)
		}
	}
}

func TestFindReadsOnlyTheTestVariables(t *testing.T) {
	want := neo4jtest.Server{URI: "neo4j+s://test.invalid", Username: "u", Password: "p", Database: "d", CAFile: "ca.pem"}
	for _, variable := range slices.Concat(want.Env(), []string{"NEO4J_URI=bolt://real.invalid", "NEO4J_PASSWORD=real"}) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	if got := neo4jtest.Shared(t); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
