// Package query answers questions from the graph: search, show, why, schema and export. It takes
// no lock and never writes.
package query

import (
	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/model"
	"graphsync/internal/rules"
)

// Reader asks one collection. It is safe for concurrent use.
type Reader struct {
	Graph      *graph.Store
	Vocabulary *fact.Vocabulary
	// Aliases is the setting schema.aliases.
	Aliases map[string]string
	// PublicURLs holds the setting public_url, by source.
	PublicURLs map[string]string
	// Sites are the sources that links can reach by a web address.
	Sites []rules.Site
	// RulesFor returns the rules extractors of a document.
	RulesFor func(id string) []*rules.Extractor
	// Several says that the settings have more than one extractor.
	Several bool
	// Embedder is nil if there is none.
	Embedder *model.Embedder
}
