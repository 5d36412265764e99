// Package sync keeps a Neo4j knowledge graph in step with a changing set of
// documents. After any history of edits, deletions and crashes, a clean
// [Engine.Refresh] leaves the graph that a first build would give.
//
// A refresh flows one way:
//
//	source -> plan -> pipeline (prepare -> publish) -> Neo4j -> query
//
// The engine returns data and prints nothing. A program can give it its own
// [Upstream] or [Extractor] through [Options], and can keep it up as a [Session].
//
// The types of results are aliases. Their fields are listed by, for example:
//
//	go doc graphsync/internal/result Report
package sync
