package sync

import (
	"context"

	"graphsync/internal/backfill"
	"graphsync/internal/pipeline"
	"graphsync/internal/result"
)

// DropOptions are the flags of a drop.
type DropOptions struct {
	// Confirm applies it. Without it, nothing changes.
	Confirm bool
}

// Drop previews or removes the whole collection, with its indexes. Its documents, and what others had added
// to its nodes, go to the archive. The state folder stays, so a later refresh builds what upstream has with the work that was paid for.
func (e *Engine) Drop(ctx context.Context, options DropOptions) (dropped Dropped, err error) {
	dropped = Dropped{Report: Report{Version: result.Version}, Collection: e.settings.Collection, Server: e.settings.Neo4j.URI}
	if err := e.requireGraph(); err != nil {
		return dropped, err
	}
	dropped.Report, err = e.withState(ctx, "drop", chooseMode(!options.Confirm), func(s openState) error {
		return e.openPipeline(ctx, s, pipelineOptions{remembered: s.binding.Remembered, thorough: true}, func(p *pipeline.Pipeline) (err error) {
			if err := backfill.CheckFinished(p.Publisher.Collection.State()); err != nil {
				return err
			}
			p.Publisher.Collection.Target.CountNet()
			dropped.Existed = p.Publisher.Collection.Exists()
			dropped.Indexes, err = e.operator(p, s).Drop(ctx)
			return err
		})
	})
	return dropped, err
}
