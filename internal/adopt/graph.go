// Package adopt decides which of today's passages stand behind the facts of a
// graph that another pipeline built, and which of its nodes are duplicates. It
// does no I/O.
package adopt

import (
	"slices"
	"strings"

	"graphsync/fact"
)

// Graph is what other pipelines wrote, with what a backfill has adopted of it.
type Graph struct {
	Nodes   []Node
	Edges   []Edge
	Records []Record
	// Taken holds the ids of the collection's entities.
	Taken map[string]bool
	// Unique lists the properties that a constraint keeps unique among all entities.
	Unique []string
}

// Node may become an entity.
type Node struct {
	Element string
	Labels  []string
	// Values leaves out credentials, and what no claim can hold exactly.
	Values fact.Values
	// Entity and Key are set once the node is adopted.
	Entity, Key string
	// Settled says that a backfill which ran to its end adopted it.
	Settled bool
}

// Edge is a relationship between two of Graph.Nodes.
type Edge struct {
	Element, Type string
	From, To      int32
	Values        fact.Values
	Ours          bool
}

// Shape names a pipeline by the provenance that it leaves.
type Shape string

// The shapes that are recognised.
const (
	MergePerPage Shape = "MERGE-per-page"
	GraphRAG     Shape = "neo4j-graphrag"
	GraphBuilder Shape = "LLM Graph Builder"
	LangChain    Shape = "LangChain"
)

// Record is another pipeline's node for a document, or for a page or chunk of one.
type Record struct {
	Element string
	Shape   Shape
	// Whole marks a document, whose chunks are records of their own.
	Whole bool
	Text  string
	// Paths are how the pipeline named the document. A chunk that several
	// documents share has a list for each.
	Paths [][]string
	// Nodes are those that it mentions.
	Nodes []int32
	// Tied lists the documents that have adopted it.
	Tied []string
	// Relabelled marks a page that lost its label Source to a dedup.
	Relabelled bool
}

// marker reports whether a label is a pipeline's flag, such as __Entity__, and no type.
func marker(label string) bool {
	return strings.HasPrefix(label, "__") && strings.HasSuffix(label, "__")
}

// Type returns the label that says what a node is, and what the vocabulary makes of it.
func Type(labels []string, vocabulary *fact.Vocabulary) (written, label string) {
	best := -1
	label, _ = vocabulary.Label("")
	for _, each := range slices.Sorted(slices.Values(labels)) {
		mapped, fellBack := vocabulary.Label(each)
		rank := 0
		if !fellBack {
			rank++
		}
		if mapped == each {
			rank++
		}
		if rank > best && !marker(each) {
			best, written, label = rank, each, mapped
		}
	}
	return written, label
}
