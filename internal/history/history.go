// Package history answers from the ledger alone, so it works while a refresh runs
// and when Neo4j is down: the status, the log, and which documents a name stands for.
package history

import (
	"graphsync/internal/config"
	"graphsync/internal/redact"
	"graphsync/manifest"
)

// History reads one state folder.
type History struct {
	Dir    string
	Ledger *manifest.Store
	// Sources are the configured and the remembered ones, by name.
	Sources map[string]config.Source
	// Masker applies today's rules to what is told of earlier versions.
	Masker *redact.Masker
}
