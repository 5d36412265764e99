package sync

import (
	"graphsync/internal/graph"
)

// graphDump is a collection as a backup holds it, bookkeeping and all.
type graphDump struct {
	Nodes []dumpedNode `json:"nodes"`
	Edges []dumpedEdge `json:"edges"`
}

type dumpedNode struct {
	Labels     []any            `json:"labels"`
	Properties graph.Properties `json:"properties"`
}

type dumpedEdge struct {
	From       int              `json:"from"`
	To         int              `json:"to"`
	Type       string           `json:"type"`
	Properties graph.Properties `json:"properties"`
}

func (w *world) backUpGraph() graphDump {
	var dump graphDump
	params, at := map[string]any{"c": w.collection}, map[any]int{}
	for _, row := range w.server.Query(w.t, `MATCH (n {collection: $c}) RETURN [elementId(n), labels(n), properties(n)] AS n`, params) {
		n := graph.Row{row["n"]}.Row(0)
		at[n[0]], dump.Nodes = len(dump.Nodes), append(dump.Nodes, dumpedNode{n.Row(1), n.Map(2)})
	}
	for _, row := range w.server.Query(w.t, `MATCH (a {collection: $c})-[r]->(b) RETURN [elementId(a), elementId(b), type(r), properties(r)] AS r`, params) {
		r := graph.Row{row["r"]}.Row(0)
		dump.Edges = append(dump.Edges, dumpedEdge{at[r[0]], at[r[1]], r.Text(2), r.Map(3)})
	}
	return dump
}

// restoreGraph replaces the collection's nodes. Its indexes stay.
func (w *world) restoreGraph(dump graphDump) {
	w.query(`MATCH (n {collection: $c}) DETACH DELETE n`)
	nodes, edges := []any{}, []any{}
	for _, n := range dump.Nodes {
		nodes = append(nodes, []any{n.Labels, map[string]any(n.Properties)})
	}
	for _, e := range dump.Edges {
		edges = append(edges, []any{e.From, e.To, e.Type, map[string]any(e.Properties)})
	}
	w.server.Query(w.t, `
		UNWIND $nodes AS node CREATE (n:$(node[0])) SET n = node[1]
		WITH collect(n) AS made UNWIND $edges AS edge
		WITH made[edge[0]] AS a, made[edge[1]] AS b, edge CREATE (a)-[r:$(edge[2])]->(b) SET r = edge[3]`,
		map[string]any{"nodes": nodes, "edges": edges})
}
