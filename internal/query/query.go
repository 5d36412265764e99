// Package query answers questions from the graph: search, show, why, changes, schema and export. It takes
// no lock and never writes.
package query

import (
	"graphsync/internal/cite"
	"graphsync/internal/graph"
	"graphsync/internal/model"
)

// Reader asks one collection. It is safe for concurrent use.
type Reader struct {
	Graph  *graph.Store
	Citing cite.Settings
	// PublicURLs holds the setting public_url, by source.
	PublicURLs map[string]string
	// Several says that the settings have more than one extractor.
	Several bool
	// Embedder is nil if there is none.
	Embedder *model.Embedder
}
