package verify

import (
	"context"
	"maps"
	"slices"

	"graphsync/internal/pipeline"
	"graphsync/internal/plan"
	"graphsync/internal/publish"
	"graphsync/internal/rules"
	"graphsync/manifest"
)

// Repair mends what a check found, with no extraction. It writes the damaged documents
// anew, and then folds every entity again. The ledger must be reconciled with the graph.
func (c Checker) Repair(ctx context.Context, f Findings, p *pipeline.Pipeline) error {
	collection := p.Publisher.Collection
	if err := p.ApplySettings(ctx, publish.KeepSettings); err != nil {
		return err
	}
	if f.missingIndexes {
		if err := collection.EnsureIndexes(ctx); err != nil {
			return err
		}
	}
	if err := collection.RemoveStrays(ctx, plan.Confirmed()); err != nil {
		return err
	}
	var steps []plan.Step
	links := pipeline.LinkIndex(c.Ledger, c.Recipe)
	for _, id := range slices.Sorted(maps.Keys(f.documents)) {
		row, err := c.Ledger.Document(id)
		if err != nil {
			return err
		}
		if _, lacking := plan.Refill(row); !lacking {
			if stored, err := c.storeExpected(ctx, row, links); err != nil {
				return err
			} else if !stored {
				continue
			}
		}
		steps = append(steps, plan.Repair(row))
	}
	if _, err := p.Run(ctx, "repairing", plan.OfSteps(steps)); err != nil {
		return err
	}
	return collection.FoldEntities(ctx, "repairing entities")
}

// storeExpected sees to it that the state folder has a damaged document's generation. If it
// cannot, it leaves the document to the next refresh and returns false.
func (c Checker) storeExpected(ctx context.Context, row manifest.Document, links *rules.Index) (bool, error) {
	g, known, err := c.expected(ctx, row.Published, links)
	if err != nil {
		return false, err
	}
	if known {
		return true, c.Ledger.SaveGeneration(g, c.Events.Now())
	}
	c.Events.Notice("%s is damaged, and this state folder has no copy: the next refresh of its source builds it again", row.ID)
	row.Published.Recipe = ""
	return false, c.Ledger.SaveRows("plan", []manifest.Document{row})
}
