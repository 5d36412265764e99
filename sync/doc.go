// Package sync keeps a Neo4j knowledge graph in step with a changing set of
// documents. After any history of edits, deletions and crashes, a clean
// [Engine.Refresh] leaves the graph that a first build would give.
//
// A refresh flows one way:
//
//	reconcile -> list -> snapshot -> plan -> parse -> extract -> enrich -> embed -> publish
//	                                    \-> guard -> delete -> archive
//
// The engine returns data and prints nothing. A program can give it its own
// [Upstream] or [Extractor] through [Options].
package sync
