package sync

import (
	"context"

	"graphsync/internal/graph"
	"graphsync/manifest"
)

// arrears lists what the graph lacks of the ledger's receipts and decisions,
// as after it was emptied or an older backup was restored.
func (r *run) arrears() ([]*step, error) {
	var steps []*step
	err := r.ledger.Documents("", manifest.Unproven(), func(row manifest.Document) error {
		s := &step{row: row, decision: row.Decision, aside: true, reason: "the graph had lost it"}
		switch {
		case !row.Behind() && row.Decision == row.Published.Decision:
			return nil
		case row.Decision.Excludes() || !row.Published.Live():
			s.make, s.reason = tombstone, "the graph had lost its deletion"
			if row.Tip != "" || row.Decision.Excludes() { // a bare tombstone is nothing to count
				s.action = Refilled
			}
		default:
			s.action, s.make, s.base = Refilled, carry, row.Published
		}
		steps = append(steps, s)
		return nil
	})
	return steps, err
}

// catchUp refills the graph from the state folder, with no upstream and no
// extraction. So documents that are held, unreadable or restored return too.
func (r *run) catchUp(ctx context.Context) error {
	steps, err := r.arrears()
	if err != nil || len(steps) == 0 {
		return err
	}
	defer r.timed("refill")()
	return r.publish(ctx, "refilling", steps)
}

// giveUpReceipt lets a row whose generation is damaged start again from what the graph has.
func (r *run) giveUpReceipt(ctx context.Context, row manifest.Document) error {
	err := r.graph.Read(ctx, func(tx *graph.Tx) error {
		stored, err := tx.Documents([]string{row.ID})
		// Tip stays as the run first saw it, so a pointer that has moved since is still noticed.
		row.Published = stored[row.ID].Pointer
		return err
	})
	if err != nil {
		return err
	}
	return r.saveRows("plan", []manifest.Document{row})
}
