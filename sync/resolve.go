package sync

import (
	"context"

	"graphsync/fact"
	"graphsync/manifest"
)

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
		return Report{Version: jsonVersion}, usagef("give the documents to resolve; graph-sync status lists those in conflict")
	}
	return e.intervene(ctx, operation{name: "resolve"}, func(r *run) error {
		rows, err := r.history(r.ledger, r.home).Find(options.Names)
		if err != nil {
			return err
		}
		var keep, replace []step
		for _, row := range rows {
			if row.Conflict.IsZero() {
				continue
			}
			replace = append(replace, step{
				action: Changed, reason: "an operator accepted its change", make: build, approved: true,
				row: row, version: row.Seen, base: row.Published, decision: lapsed(row.Decision, r.now()),
			})
			if options.NewDocument {
				s, err := r.planKeeping(row)
				if err != nil {
					return err
				}
				keep = append(keep, s)
			}
		}
		if len(replace) == 0 {
			r.notice("none of those documents is in conflict")
			return nil
		}
		// The old version is safe before the new one takes its place.
		if err := r.carryOut(ctx, "publishing", keep); err != nil || len(r.report.Problems)+r.report.Documents.Superseded > 0 {
			return err
		}
		for i := range replace { // relinking may have moved their pointers
			if replace[i].row, err = r.ledger.Document(replace[i].row.ID); err != nil {
				return err
			}
		}
		return r.carryOut(ctx, "publishing", replace)
	})
}

// planKeeping publishes a row's old version under a new id. It counts as
// restored, since upstream will never list that id.
func (r *run) planKeeping(old manifest.Document) (step, error) {
	row, err := r.ledger.Document(old.ID + "@" + old.Published.SHA256[:min(8, len(old.Published.SHA256))])
	s := step{
		action: Added, reason: "the old version of " + old.ID, make: carry, row: row, base: old.Published,
		decision: fact.Decision{Verdict: fact.Restored, At: row.Decision.At.Next(r.now())},
	}
	if r.recipe.rules != nil { // their claims hold the document's id
		s.make, s.version = build, versionOf(old.Published)
	}
	return s, err
}
