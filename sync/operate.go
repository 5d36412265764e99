package sync

import (
	"context"

	"graphsync/internal/backfill"
	"graphsync/internal/operate"
	"graphsync/internal/pipeline"
	"graphsync/internal/publish"
	"graphsync/internal/result"
)

// DeleteOptions say what to delete. With no Names and no Source, that is what
// the guard holds.
type DeleteOptions struct {
	// Names are ids, paths, URLs, folders or globs.
	Names  []string
	Source string
	// Confirm applies the deletion. Without it, nothing changes.
	Confirm bool
	// Purge keeps no copy, in the graph or the state folder.
	Purge bool
	// Expect, if set, must be the Digest of the preview.
	Expect string
}

// Delete previews or applies a deletion. A document that is named stays out,
// even while upstream has it, until it is restored.
func (e *Engine) Delete(ctx context.Context, options DeleteOptions) (Report, error) {
	return e.operate(ctx, "delete", chooseMode(!options.Confirm), func(o operate.Operator) error {
		return o.Delete(ctx, operate.Deletion{Names: options.Names, Source: options.Source, Purge: options.Purge, Expect: options.Expect})
	})
}

// RestoreOptions say what to restore: documents by name, or all that one run deleted or pruned.
type RestoreOptions struct {
	Names []string
	Run   int64
}

// Restore undoes deletions from the archive, with no extraction. A restored
// document stays until upstream has it again or it is deleted.
func (e *Engine) Restore(ctx context.Context, options RestoreOptions) (Report, error) {
	if (len(options.Names) == 0) == (options.Run == 0) {
		return Report{Version: result.Version}, result.Usagef("give the documents to restore, or --run ID for all that one run deleted; graph-sync log lists the runs")
	}
	return e.operate(ctx, "restore", chooseMode(false), func(o operate.Operator) error {
		if options.Run != 0 {
			return o.RestoreRun(ctx, options.Run)
		}
		return o.RestoreNamed(ctx, options.Names)
	})
}

// ResolveOptions settle conflicts under on_change: hold.
type ResolveOptions struct {
	Names []string
	// NewDocument keeps each old version as a document of its own, under its
	// id followed by @ and the start of its digest. Otherwise it is replaced.
	NewDocument bool
}

// Resolve publishes the changed bytes that the last refresh saw.
func (e *Engine) Resolve(ctx context.Context, options ResolveOptions) (Report, error) {
	if len(options.Names) == 0 {
		return Report{Version: result.Version}, result.Usagef("give the documents to resolve; graph-sync status lists those in conflict")
	}
	return e.operate(ctx, "resolve", chooseMode(false), func(o operate.Operator) error { return o.Resolve(ctx, options.Names, options.NewDocument) })
}

// operate runs an operator's command. Its report names each document, and counts the net effect.
func (e *Engine) operate(ctx context.Context, operation string, m mode, command func(operate.Operator) error) (Report, error) {
	if err := e.requireGraph(); err != nil {
		return Report{Version: result.Version}, err
	}
	return e.withState(ctx, operation, m, func(s openState) error {
		return e.withPipeline(ctx, s, pipelineOptions{remembered: s.binding.Remembered}, func(p *pipeline.Pipeline) error {
			if err := backfill.CheckFinished(p.Publisher.Collection.State()); err != nil {
				return err
			}
			if _, err := p.Begin(ctx, publish.KeepSettings); err != nil {
				return err
			}
			// Nothing may be restored from an archive that still holds text that another host has purged.
			if err := operate.ErasePurged(ctx, p); err != nil {
				return err
			}
			s.events.ListSteps()
			p.Publisher.Collection.Target.CountNet()
			return command(e.operator(p, s))
		})
	})
}

func (e *Engine) operator(p *pipeline.Pipeline, s openState) operate.Operator {
	return operate.Operator{
		Pipeline: p, Policy: p.Policy, Sources: p.Sources, Foreign: p.Publisher.Foreign,
		Ledger: s.ledger, History: e.history(s.ledger, s.binding), Events: s.events,
	}
}
