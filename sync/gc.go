package sync

import (
	"context"
	"time"

	"graphsync/internal/result"
	"graphsync/manifest"
)

// GCOptions are the flags of a garbage collection.
type GCOptions struct {
	DryRun bool
	// Retention, if set, replaces retention.work.
	Retention *time.Duration
}

// Collected counts what was, or would be, removed from the state folder.
type Collected struct {
	Version int  `json:"version"`
	Preview bool `json:"preview,omitempty"`
	manifest.Swept
	// Store counts the objects in the workers' store.
	Store   int      `json:"store,omitempty"`
	Notices []string `json:"notices,omitempty"`
}

// GC removes the generations, checkpoints and snapshots that nothing active or
// archived needs, and the archive and the log, each after its retention period.
// It does not need the graph.
func (e *Engine) GC(ctx context.Context, options GCOptions) (Collected, error) {
	collected := Collected{Version: result.Version, Preview: options.DryRun}
	if err := e.requireState(); err != nil {
		return collected, err
	}
	keep := e.settings.Retention
	if options.Retention != nil {
		keep.Work = *options.Retention
	}
	report, err := e.withState(ctx, "gc", chooseMode(options.DryRun), func(s openState) error {
		now := s.events.Started()
		var err error
		// The store comes first, since the results that it still has are moved into the state folder.
		if collected.Store, err = e.coordinator(s).Sweep(ctx, now.Add(-keep.Work), options.DryRun); err != nil {
			return err
		}
		garbage, err := s.ledger.Mark(ctx, manifest.Retention{
			Work: now.Add(-keep.Work), Archive: now.Add(-keep.Archive), ArchivedBytes: now.Add(-keep.Archive), Runs: now.Add(-keep.Runs),
			Fingerprints: s.recipe.AllStages(), // work under today's recipe is spared even if no generation has it yet
		})
		if err != nil {
			return err
		}
		collected.Swept = garbage.Swept
		return garbage.Sweep(ctx)
	})
	collected.Notices = report.Notices
	return collected, err
}
