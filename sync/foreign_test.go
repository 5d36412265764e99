package sync

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"graphsync/internal/saytest"
)

// otherPipeline is how another tool stores a passage and ties an entity e to it as p.
type otherPipeline struct {
	passage, labels, naming, mention string
}

func pipelines() map[string]otherPipeline {
	return map[string]otherPipeline{
		"neo4j-graphrag": {
			`MERGE (d:Document {path: $file}) CREATE (p:Chunk {text: $text})-[:FROM_DOCUMENT]->(d)`,
			":__Entity__:__KGBuilder__", "name", `(%s)-[:FROM_CHUNK]->(p)`,
		},
		"LLM Graph Builder": {
			`MERGE (d:Document {fileName: $name, access_token: 'marker-secret'}) CREATE (p:Chunk {text: $text})-[:PART_OF]->(d)`,
			":__Entity__", "id", `(p)-[:HAS_ENTITY]->(%s)`,
		},
		"LangChain": {
			`CREATE (p:Document {id: randomUUID(), text: $text, source: $file})`,
			"", "id", `(p)-[:MENTIONS]->(%s)`,
		},
		"MERGE-per-page": {
			`MERGE (p:Source {source_id: 'file://' + $path})`,
			"", "title", `(%s)-[:FROM_SOURCE]->(p)`,
		},
	}
}

// load writes documents' facts as another pipeline would. One with no passage keeps no provenance.
func (w *world) load(with otherPipeline, paths ...string) {
	for _, path := range paths {
		file := filepath.Join(w.docs, path)
		data, err := os.ReadFile(file)
		w.must(err)
		for text := range strings.SplitSeq(strings.TrimSpace(string(data)), "\n\n") {
			reply, err := saytest.Extract(text)
			w.must(err)
			statement, variables := with.passage, map[string]string{}
			for i, e := range reply.Entities {
				v := fmt.Sprint("e", i)
				variables[e.ID] = v
				statement += fmt.Sprintf(" MERGE (%s%s:%s {%s: %q})", v, with.labels, e.Type, with.naming, e.Name)
				for property, value := range e.Properties {
					statement += fmt.Sprintf(" SET %s.%s = %s", v, property, value)
				}
				if with.mention != "" {
					statement += " MERGE " + fmt.Sprintf(with.mention, v)
				}
			}
			for _, r := range reply.Relationships {
				statement += fmt.Sprintf(" MERGE (%s)-[:%s]->(%s)", variables[r.From], r.Type, variables[r.To])
			}
			w.server.Query(w.t, statement, map[string]any{"file": file, "path": path, "name": filepath.Base(path), "text": text})
		}
	}
}

// database describes all nodes and relationships, whoever wrote them.
func (w *world) database() []string {
	return w.query(`
		MATCH (n) UNWIND [null] + [(n)-[r]->(m) | [type(r), properties(r), elementId(m)]] AS edge
		RETURN elementId(n) AS element, COLLECT { UNWIND labels(n) AS l RETURN l ORDER BY l } AS labels, properties(n) AS properties, edge`)
}

// erase empties a private server.
func (w *world) erase() { w.query(`MATCH (n) DETACH DELETE n`) }

func (w *world) backfill(options BackfillOptions) Backfilled {
	w.t.Helper()
	result, err := w.engine().Backfill(w.t.Context(), options)
	w.must(err)
	return result
}

func verdictCounts(all []Attribution) map[string]int {
	counts := map[string]int{}
	for _, a := range all {
		counts[a.Verdict] = a.Count
	}
	return counts
}
