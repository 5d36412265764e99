package sync

import (
	"cmp"
	"context"

	"graphsync/internal/backfill"
	"graphsync/internal/graph"
	"graphsync/internal/pipeline"
	"graphsync/internal/prepare"
	"graphsync/internal/result"
	"graphsync/internal/verify"
	"graphsync/manifest"
)

// Verify checks documents and passages against the state folder, or lacking that against
// themselves, and entities and relationships against their claims. Without repair it takes
// no lock, and runs beside a refresh. With repair it mends what it finds, with no
// extraction, and checks again.
func (e *Engine) Verify(ctx context.Context, repair bool) (found Verification, err error) {
	if err = e.requireGraph(); err == nil && repair {
		found, err = e.repair(ctx)
	} else if err == nil {
		found, err = e.check(ctx)
	}
	found.Version = result.Version
	return found, err
}

func (e *Engine) check(ctx context.Context) (Verification, error) {
	var found verify.Findings
	err := e.withResources(func(r *resources) error {
		if r.recipe.ExtractorErr != nil {
			return r.recipe.ExtractorErr
		}
		store, err := e.dial(ctx, r)
		if err != nil {
			return err
		}
		ledger, err := manifest.Inspect(e.settings.State)
		if err != nil {
			return err
		}
		found, err = newChecker(store, ledger, r.recipe, result.NewRecorder(e.log, e.options.Progress, e.options.Now)).Check(ctx)
		return cmp.Or(err, ledger.Close())
	})
	return found.Verification, err
}

func (e *Engine) repair(ctx context.Context) (Verification, error) {
	var found verify.Findings
	report, err := e.withState(ctx, "verify", chooseMode(false), func(s openState) error {
		return e.withPipeline(ctx, s, pipelineOptions{remembered: s.binding.Remembered, thorough: true}, func(p *pipeline.Pipeline) (err error) {
			checker := newChecker(p.Publisher.Collection.Graph, s.ledger, s.recipe, s.events)
			if found, err = checker.Check(ctx); err != nil || found.Found == 0 {
				return err
			}
			if err := backfill.CheckFinished(p.Publisher.Collection.State()); err != nil {
				return err
			}
			if err := checker.Repair(ctx, found, p); err != nil {
				return err
			}
			after, err := checker.Check(ctx)
			found.Remaining = after.Found
			return err
		})
	})
	found.Notices = withOthers(report.Notices, report.Graph.Others)
	for _, p := range report.Problems {
		found.Notices = append(found.Notices, p.Subject+": "+p.Reason)
	}
	return found.Verification, err
}

func newChecker(store *graph.Store, ledger *manifest.Store, recipe *prepare.Recipe, events *result.Recorder) verify.Checker {
	return verify.Checker{Graph: store, Ledger: ledger, Recipe: recipe, Estimator: prepare.NewEstimator(recipe, ledger, events), Events: events}
}
