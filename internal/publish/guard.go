package publish

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/plan"
	"graphsync/manifest"
)

// The guard's memory is in the graph, where every host sees it and where it outlasts the state folder.

// shareHolds writes to the graph the holds that begin, change or end with steps that commit nothing.
// The ledger has them already, so after a crash the next run finds them unshared.
func (d *Documents) shareHolds(ctx context.Context, steps []plan.Step) error {
	var rows []manifest.Document
	for _, s := range steps {
		if s.Op == nil && s.Row.HoldUnshared() && !s.Row.Behind() {
			rows = append(rows, s.Row)
		}
	}
	for some := range slices.Chunk(rows, pointerPage) {
		t, err := d.c.transact(ctx, func(tx *graph.Tx) error {
			pointers := make([]fact.Pointer, len(some))
			for i := range some {
				p := &some[i].Published
				p.Hold, p.HoldRevision = some[i].Hold, max(p.HoldRevision, tx.State.Revision).Next(d.c.Events.Now())
				pointers[i] = *p
			}
			return tx.SetHolds(pointers)
		})
		if err != nil {
			return err
		}
		err = d.c.Ledger.Update("confirm", func(l *manifest.Ledger) (err error) {
			for _, row := range some {
				err = cmp.Or(err, l.Save(row))
			}
			return cmp.Or(err, d.c.advance(l, t))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// countLosses adds a batch to the guard's count, in the transaction that commits it.
func (d *Documents) countLosses(tx *graph.Tx, updates []Update, superseded []string) {
	for _, u := range updates {
		loss := u.Step.Loss
		if loss.Count == 0 || slices.Contains(superseded, u.Step.Row.ID) {
			continue
		}
		source, _ := fact.SplitID(u.Step.Row.ID)
		loss.Run = d.c.runToken
		tx.State.Losses[source] = tx.State.Losses[source].After(loss.At.Add(-d.c.Window)).Add(loss)
	}
}

// rememberedLosses returns the guard's count as the ledger last saw it in the graph.
func (c *Collection) rememberedLosses() (losses map[string]fact.Losses, err error) {
	note, err := c.Ledger.Note(manifest.Losses)
	_ = json.Unmarshal([]byte(note), &losses) // the note is empty if there were none
	return losses, err
}
