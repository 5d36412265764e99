// Package operate turns an operator's commands into plans: delete, restore, resolve and drop.
// It also erases what was purged from the state folder.
package operate

import (
	"context"

	"graphsync/internal/history"
	"graphsync/internal/pipeline"
	"graphsync/internal/plan"
	"graphsync/internal/publish"
	"graphsync/internal/result"
	"graphsync/internal/source"
	"graphsync/manifest"
)

// Operator runs commands on documents that a refresh has met.
type Operator struct {
	Pipeline *pipeline.Pipeline
	Policy   plan.Policy
	Ledger   *manifest.Store
	History  history.History
	Sources  *source.Set
	Foreign  *publish.Foreign
	Events   *result.Recorder
}

// run also rebuilds the documents whose links the steps make lead elsewhere, so that the
// graph is a fresh build's without waiting for a refresh.
func (o Operator) run(ctx context.Context, stage string, steps []plan.Step) (plan.Outcomes, error) {
	return o.Pipeline.Run(ctx, stage, o.Policy.BySource(steps, o.Sources.Names())...)
}
