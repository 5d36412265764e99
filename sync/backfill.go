package sync

import (
	"cmp"
	"context"

	"graphsync/internal/backfill"
	"graphsync/internal/pipeline"
	"graphsync/internal/prepare"
	"graphsync/internal/result"
	"graphsync/internal/source"
)

// BackfillOptions are the flags of a backfill. Without Confirm, the graph stays as it is.
type BackfillOptions struct {
	// Dir, if set, is a folder of documents. It is remembered for later commands.
	Dir string
	// Manifest is the path of a MERGE-per-page pipeline's manifest.json.
	Manifest string
	Confirm  bool
	// PruneUnattributed also removes what no document gives evidence of.
	PruneUnattributed bool
	// Undo gives adopted nodes back as they were.
	Undo bool
}

// Backfill gives provenance to a graph that another pipeline wrote, in place and
// with no model call. A run that is stopped goes on when it is started again.
func (e *Engine) Backfill(ctx context.Context, options BackfillOptions) (Backfilled, error) {
	done := Backfilled{Version: result.Version}
	if options.Undo && (options.PruneUnattributed || options.Manifest != "" || options.Dir != "") {
		return done, result.Usagef("--undo takes no folder, --manifest or --prune-unattributed")
	}
	staged, err := backfill.ReadStaged(options.Manifest)
	if err != nil {
		return done, err
	}
	report, err := e.withSources(ctx, "backfill", chooseMode(!options.Confirm), withDir(nil, options.Dir), false, func(p *pipeline.Pipeline, _ source.Selection) (err error) {
		b := backfill.Backfill{
			Schema: e.schema, Prefixes: e.settings.Backfill.Prefixes, Staged: staged,
			Graph: p.Publisher.Collection.Graph, Ledger: p.Ledger, Sources: p.Sources, Pipeline: p, Publisher: p.Publisher,
			Parser: prepare.New(p.Recipe, p.Ledger, p.Events), Events: p.Events,
		}
		if options.Undo {
			done, err = b.Undo(ctx)
		} else {
			done, err = b.Adopt(ctx, options.PruneUnattributed)
		}
		return err
	})
	done.Version, done.Run, done.Preview, done.Problems, done.Notices = report.Version, report.Run, report.Preview, report.Problems, withOthers(report.Notices, report.Graph.Others)
	return done, err
}

// Dedup relabels and merges nodes that no collection owns, after saving them to
// the archive. Without confirm, the graph stays as it is.
func (e *Engine) Dedup(ctx context.Context, confirm bool) (Deduplicated, error) {
	done := Deduplicated{Version: result.Version}
	if err := e.requireGraph(); err != nil {
		return done, err
	}
	report, err := e.withState(ctx, "dedup", chooseMode(!confirm), func(s openState) error {
		publisher, err := e.openPublisher(ctx, s, nil)
		if err != nil {
			return err
		}
		done, err = backfill.Dedup(ctx, publisher, e.schema, len(e.settings.Schema.Labels) > 0)
		return cmp.Or(err, e.recordEffect(ctx, publisher, s.events))
	})
	done.Version, done.Run, done.Preview, done.Notices = report.Version, report.Run, report.Preview, withOthers(report.Notices, report.Graph.Others)
	return done, err
}
