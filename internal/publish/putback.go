package publish

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"graphsync/internal/adopt"
	"graphsync/internal/graph"
	"graphsync/manifest"
)

// putBackBatch is how many archived records one transaction puts back.
const putBackBatch = 500

// PutBack gives every node that is in the graph again what others had added to it, whichever
// command or host brought it back. It does nothing while the graph stays at the revision that it last saw.
func (f *Foreign) PutBack(ctx context.Context) error {
	c := f.c
	seen, err := c.Ledger.Note(manifest.PutBackAt)
	if err != nil || !c.Exists() || seen != "" && seen == string(c.revision) {
		return err
	}
	// The archive may hold purged text until that has been erased.
	if due, err := c.Ledger.Note(manifest.EraseDue); err != nil || due != "" {
		return err
	}
	stored, additions, err := archived[graph.Additions](c.Ledger, additionsKind, func(manifest.ForeignRecord) bool { return true })
	if err != nil {
		return err
	}
	// The newest come first, so that their values count.
	order := make([]int, len(stored))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(stored[b].Run, stored[a].Run), stored[b].At.Compare(stored[a].At))
	})
	for some := range slices.Chunk(order, putBackBatch) {
		keys, records := make([]manifest.ForeignRecord, len(some)), make([]graph.Additions, len(some))
		for n, i := range some {
			keys[n], records[n] = stored[i], additions[i]
		}
		if err := f.putBackAdditions(ctx, keys, records); err != nil {
			return err
		}
	}
	chunks, err := f.putBackChunks(ctx)
	if err != nil || len(stored)+chunks == 0 {
		return err
	}
	return c.Ledger.SetNote(manifest.PutBackAt, string(c.revision))
}

func (f *Foreign) putBackAdditions(ctx context.Context, keys []manifest.ForeignRecord, records []graph.Additions) error {
	c := f.c
	var back *graph.Return
	plan := func(tx *graph.Tx) (err error) {
		back, err = tx.PlanReturn(records, c.Ledger.Names)
		return err
	}
	err := c.Graph.Locked(ctx, plan)
	if err == nil && !back.Empty() {
		err = c.write(ctx, func(tx *graph.Tx) error {
			if err := plan(tx); err != nil {
				return err
			}
			return back.Write()
		})
	}
	switch half := len(keys) / 2; {
	case (errors.Is(err, graph.ErrConstraint) || errors.Is(err, graph.ErrTooLarge)) && half > 0:
		if err := f.putBackAdditions(ctx, keys[:half], records[:half]); err != nil {
			return err
		}
		return f.putBackAdditions(ctx, keys[half:], records[half:])
	case errors.Is(err, graph.ErrConstraint), errors.Is(err, graph.ErrTooLarge):
		c.Events.Notice("what others added to %s stays archived: %v", cmp.Or(records[0].Subject, records[0].Document+records[0].Passage), err)
		return nil
	case err != nil:
		return err
	}
	c.others.PutBack += back.Count
	if back.Stranded > 0 {
		c.Events.Notice("relationships that others wrote (%d) stay archived, since the node at their other end is gone", back.Stranded)
	}
	var done, changed []manifest.ForeignRecord
	var rests []graph.Additions
	for i, rest := range back.Rest {
		if rest.Empty() {
			done = append(done, keys[i])
		} else if rest.Reported != records[i].Reported || len(rest.Relationships) != len(records[i].Relationships) {
			changed, rests = append(changed, keys[i]), append(rests, rest)
		}
	}
	return cmp.Or(store(c.Ledger, changed, rests), unarchive(c.Ledger, done))
}

// putBackChunks makes again the chunks of other pipelines whose documents are back in
// the version that adopted them. It returns how many chunks the archive had.
func (f *Foreign) putBackChunks(ctx context.Context) (int, error) {
	c := f.c
	stored, records, err := archived[wholeRecord](c.Ledger, chunkKind, func(s manifest.ForeignRecord) bool { return s.Document != "" })
	if err != nil {
		return 0, err
	}
	var keys []manifest.ForeignRecord
	var chunks []wholeRecord
	for i, r := range records {
		names, err := c.Ledger.Names(r.Adopter.Document)
		if err != nil {
			return 0, err
		}
		row, err := c.Ledger.Document(names[len(names)-1])
		if err != nil {
			return 0, err
		}
		if r.Adopter.Document = row.ID; row.Published.Live() && !row.Behind() && row.Published.SHA256 == r.Adopter.SHA256 {
			keys, chunks = append(keys, stored[i]), append(chunks, r)
		}
	}
	// Without a backfill nothing would take the chunks out again.
	if len(chunks) == 0 || c.state.Backfill != graph.Adopted {
		return len(stored), nil
	}
	back, elements, err := f.recreate(ctx, keys, chunks)
	if err != nil {
		return 0, err
	}
	ties := map[string][]*adopt.Record{}
	for i, r := range chunks {
		ties[r.Adopter.Document] = append(ties[r.Adopter.Document], &adopt.Record{Element: elements[keys[i].Subject], Whole: r.Adopter.Whole})
	}
	if err := c.write(ctx, func(tx *graph.Tx) error { return tx.Tie(ties) }); err != nil {
		return 0, err
	}
	c.others.PutBack += back.Nodes
	if back.Lost > 0 {
		c.Events.Notice("relationships of another pipeline's chunks (%d) were not put back, since the node at their other end is gone", back.Lost)
	}
	return len(stored), unarchive(c.Ledger, keys)
}
