package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"graphsync/cypher"
	"graphsync/fact"
)

const (
	floorRows = 5000 // in a transaction
	// floorTimeFile, in the state folder, gets the time of the writes alone.
	floorTimeFile = "writes"
)

// bareGraph is the graph that graph-sync builds, less its claims and bookkeeping. A node's id is for use in edges.
type bareGraph struct {
	nodes map[string][]bareNode  // by labels
	edges map[string][][2]string // by type
}

type bareNode struct {
	id         string
	properties map[string]any
}

// floor is the least that Neo4j must do for a first load: nothing is looked up, merged or locked.
func floor(ctx context.Context, uri string, c corpus, state string) error {
	graph, err := readBareGraph(c)
	if err != nil {
		return err
	}
	db, err := connect(uri)
	if err != nil {
		return err
	}
	defer db.driver.Close(ctx)
	for _, index := range append(cypher.Constraints(), cypher.EntityIndex(), cypher.KeywordIndex("default")) {
		create, err := index.Create()
		if err != nil {
			return err
		}
		if err := db.query(ctx, create.Text, nil, nil); err != nil {
			return err
		}
	}
	if err := db.query(ctx, "CALL db.awaitIndexes()", nil, nil); err != nil {
		return err
	}
	start := time.Now()
	if err := graph.write(ctx, db); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(state, floorTimeFile), []byte(time.Since(start).String()), 0o600)
}

func readBareGraph(c corpus) (bareGraph, error) {
	g := bareGraph{map[string][]bareNode{}, map[string][][2]string{}}
	node := func(labels, id string, properties map[string]any) {
		properties["collection"] = "default"
		g.nodes[labels] = append(g.nodes[labels], bareNode{id, properties})
	}
	edge := func(from, kind, to string) { g.edges[kind] = append(g.edges[kind], [2]string{from, to}) }
	entities, links := map[entity]map[string]any{}, map[link]bool{}

	err := c.each(func(path string, paragraphs []string) {
		document := sourceName + "/" + path
		digest := fact.Digest([]byte(strings.Join(paragraphs, "\n\n")))
		node("SourceDocument", document, map[string]any{"uid": fact.Fingerprint(document), "id": document, "sha256": digest})
		for _, paragraph := range paragraphs {
			source := document + "#" + fact.Digest([]byte(paragraph))[:16]
			node("Source", source, map[string]any{"source_id": source, "text": paragraph})
			edge(source, "IN_DOCUMENT", document)
			f := stated(paragraph)
			for _, e := range f.entities {
				if entities[e] == nil {
					entities[e] = map[string]any{"uid": fact.Fingerprint(e.kind, e.name), "key": fact.Key(e.name), "name": e.name}
					node("__Entity__:"+e.kind, e.String(), entities[e])
				}
				edge(e.String(), "FROM_SOURCE", source)
			}
			for _, v := range f.values {
				entities[v.of]["code"] = v.code
			}
			for _, l := range f.links {
				if !links[l] {
					links[l] = true
					edge(l.from.String(), l.kind, l.to.String())
				}
			}
		}
	})
	return g, err
}

func (g bareGraph) write(ctx context.Context, db database) error {
	elements := map[string]any{}
	for labels, nodes := range g.nodes {
		create := fmt.Sprintf("UNWIND $rows AS row CREATE (n:%s) SET n = row RETURN collect(elementId(n))", labels)
		for batch := range slices.Chunk(nodes, floorRows) {
			rows := make([]any, len(batch))
			for i, n := range batch {
				rows[i] = n.properties
			}
			err := db.query(ctx, create, map[string]any{"rows": rows}, func(row []any) {
				for i, element := range row[0].([]any) {
					elements[batch[i].id] = element
				}
			})
			if err != nil {
				return err
			}
		}
	}
	for kind, edges := range g.edges {
		create := fmt.Sprintf(`
			UNWIND $rows AS row
			MATCH (a) WHERE elementId(a) = row[0]
			MATCH (b) WHERE elementId(b) = row[1]
			CREATE (a)-[:%s]->(b)`, kind)
		for batch := range slices.Chunk(edges, floorRows) {
			rows := make([]any, len(batch))
			for i, ends := range batch {
				rows[i] = []any{elements[ends[0]], elements[ends[1]]}
			}
			if err := db.query(ctx, create, map[string]any{"rows": rows}, nil); err != nil {
				return err
			}
		}
	}
	return nil
}
