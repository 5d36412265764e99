package operate

import (
	"context"
	"slices"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Resolve publishes the changed bytes that the last refresh saw of documents in conflict.
// With keepOld, each old version first becomes a document of its own.
func (o Operator) Resolve(ctx context.Context, names []string, keepOld bool) error {
	rows, err := o.History.Find(names)
	if err != nil {
		return err
	}
	if rows = slices.DeleteFunc(rows, func(row manifest.Document) bool { return row.Conflict.IsZero() }); len(rows) == 0 {
		o.Events.Notice("none of those documents is in conflict")
		return nil
	}
	if keepOld {
		if rows, err = o.keepOld(ctx, rows); err != nil {
			return err
		}
	}
	steps := make([]plan.Step, len(rows))
	for i, row := range rows {
		steps[i] = o.Policy.AcceptChange(row, plan.Confirmed())
	}
	_, err = o.run(ctx, "publishing", steps)
	return err
}

// keepOld returns the rows whose old version is now safe.
func (o Operator) keepOld(ctx context.Context, rows []manifest.Document) (kept []manifest.Document, _ error) {
	steps := make([]plan.Step, len(rows))
	for i, old := range rows {
		row, err := o.Ledger.Document(fact.KeptVersionID(old.ID, old.Published.SHA256))
		if err != nil {
			return nil, err
		}
		steps[i] = o.Policy.KeepOld(old, row)
	}
	outcomes, err := o.run(ctx, "publishing", steps)
	if err != nil {
		return nil, err
	}
	added := outcomes.With(result.Added)
	for i, old := range rows {
		// The row is read again, since its links may have been rebuilt.
		row, err := o.Ledger.Document(old.ID)
		if err != nil {
			return nil, err
		}
		if added[steps[i].Row.ID] {
			kept = append(kept, row)
		}
	}
	return kept, nil
}
