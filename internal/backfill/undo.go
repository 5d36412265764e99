package backfill

import (
	"context"

	"graphsync/internal/graph"
	"graphsync/internal/plan"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Undo gives adopted nodes back as they were, and removes what the backfill made.
func (b Backfill) Undo(ctx context.Context) (report result.Backfilled, err error) {
	foreign := b.Publisher.Foreign
	if b.Publisher.Collection.State().Backfill == "" {
		b.Events.Notice("nothing is adopted")
		return report, foreign.ForgetBackfill(ctx)
	}
	adoptions, err := foreign.Adoptions()
	if err != nil {
		return report, err
	}
	if report, err = b.checkUndo(ctx, adoptions); err != nil {
		return report, err
	}
	if err := b.setStage(ctx, graph.Undoing); err != nil {
		return report, err
	}
	extracted, err := foreign.Release(ctx, plan.Confirmed(), adoptions)
	if err != nil {
		return report, err
	}
	var steps []plan.Step
	for id, pointer := range extracted {
		row, err := b.Ledger.Document(id)
		if err != nil {
			return report, err
		}
		steps = append(steps, plan.Step{
			Action: result.Changed, Reason: "its backfill was undone", Op: plan.Republish{Pointer: pointer, SkipVectors: true},
			Row: row, Decision: row.Decision, KeepStatus: true,
		})
	}
	if _, err := b.Pipeline.Run(ctx, "publishing", plan.OfSteps(steps)); err != nil {
		return report, err
	}
	if err := foreign.UndoRelabelPages(ctx); err != nil {
		return report, err
	}
	if err := b.setStage(ctx, ""); err != nil {
		return report, err
	}
	return report, foreign.ForgetBackfill(ctx)
}

// checkUndo counts what an undoing would take back, and refuses one that would lose something.
func (b Backfill) checkUndo(ctx context.Context, adoptions map[string]graph.Adoption) (report result.Backfilled, _ error) {
	extracted, unrecorded := 0, 0
	err := graph.Walk(b.Graph.Pages(ctx), (*graph.Tx).AdoptedPage, func(page []graph.AdoptedEntity) error {
		for _, e := range page {
			if report.Released++; e.Extracted {
				extracted++
			}
			if _, ok := adoptions[e.ID]; !ok {
				unrecorded++
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return report, err
	case extracted > 0:
		return report, result.Usagef("%d adopted entities have had new text extracted into them, so the backfill can no longer be undone: restore a backup of the database instead", extracted)
	case unrecorded > 0:
		return report, result.Usagef("this state folder has no record of how %d adopted nodes were (gc removes those): "+
			"undo where the backfill ran, or restore a backup of the database", unrecorded)
	}
	err = b.Ledger.Documents("", manifest.All(), func(row manifest.Document) error {
		if row.Published.Live() && row.Published.Adopted {
			report.Documents++
		}
		return nil
	})
	return report, err
}
