package pipeline

import (
	"context"
	"fmt"
	"slices"

	"graphsync/internal/plan"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// requireConsent returns the plan without the unedited documents that an upgrade or a new
// model would have paid for again. They wait for --accept-recipe. Real edits go through.
func (e *execution) requireConsent(ctx context.Context, p plan.Plan) (plan.Plan, error) {
	for _, c := range []struct {
		change plan.RebuildCause
		note   manifest.Note
		today  string
	}{
		{plan.Upgrade, manifest.AcceptedUpgrade, e.Recipe.Release()},
		{plan.NewModel, manifest.Accepted, e.Recipe.Extraction},
	} {
		rebuilds := e.Policy.Rebuilds(p, c.change)
		if p.Allows(c.change, len(rebuilds)) {
			continue
		}
		accepted, err := e.Ledger.Note(c.note)
		switch {
		case err != nil || accepted == c.today:
		case e.Accept && p.Partial(): // the consent is for these paths only
		case e.Accept:
			// With the note, a run that stops at its budget is followed by one that goes on.
			err = e.Ledger.SetNote(c.note, c.today)
		default:
			p, err = e.withhold(ctx, p, c.change, rebuilds)
		}
		if err != nil {
			return p, err
		}
	}
	return p, nil
}

func (e *execution) withhold(ctx context.Context, p plan.Plan, change plan.RebuildCause, rebuilds []plan.Step) (plan.Plan, error) {
	costly := map[string]bool{}
	var work []result.Unpaid
	for i, s := range rebuilds {
		unpaid, err := e.estimate(ctx, s)
		if Fatal(ctx, err) {
			return p, err
		}
		// A new model does not change the text, so a missing vector is due to something else.
		if slices.ContainsFunc(unpaid, func(u result.Unpaid) bool { return u.Extract+u.Enrich > 0 || u.Embed > 0 && change == plan.Upgrade }) {
			costly[s.Row.ID], work = true, append(work, unpaid...)
		}
		e.Events.Progress("estimating", i+1, len(rebuilds))
	}
	if p.Allows(change, len(costly)) {
		return p, nil
	}
	e.Events.Estimate(work)
	const remedy = "to pay for that, run graph-sync refresh --accept-recipe"
	if change == plan.Upgrade {
		e.Events.Notice("this release of graph-sync would extract or embed %d of the %d documents of %q again, so they stay as they are; %s", len(costly), p.Published(), p.Source(), remedy)
	} else {
		e.Events.NewProblem(result.Waiting, p.Source(), fmt.Sprintf("%s, and %d of %d documents would be extracted again; %s", change, len(costly), p.Published(), remedy))
	}
	return p.Withhold(costly, change), nil
}

// estimate returns the paid work that a step would take. Parsing is done, and has its checkpoint for later runs.
func (e *execution) estimate(ctx context.Context, s plan.Step) ([]result.Unpaid, error) {
	var held prepared
	defer func() { e.memory.Release(held.reserved) }()
	d, err := e.draft(ctx, s, e.Estimator, &held)
	if err != nil {
		return nil, err
	}
	vectors, err := e.Estimator.Embed(ctx, d.Passages)
	return append(d.Unpaid, vectors...), err
}
