package sync

import (
	"context"

	"graphsync/internal/graph"
)

// checkUnadopted runs after a refresh has connected and before it spends anything.
func (r *run) checkUnadopted(context.Context, RefreshOptions) error { return nil }

// retireChunks runs in a batch's transaction, before the batch is written.
// Dropped lists the ids of the updates that will not be.
func (r *run) retireChunks(*graph.Tx, []*update, []string) error { return nil }
