package publish

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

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
	if some, err := c.Ledger.HasForeign(); err != nil || !some {
		return err
	}
	stored, additions, err := archived[graph.Additions](c.Ledger, additionsKind, c.mayHavePlace())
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
	if err := f.putBackChunks(ctx); err != nil {
		return err
	}
	if err := c.Ledger.SetNote(manifest.PutBackAt, string(c.revision)); err != nil {
		return err
	}
	return c.watchArrivals()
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
		return f.keepRests(keys, records, true)
	case err != nil:
		return err
	}
	c.others.PutBack += back.Count
	if back.Stranded > 0 {
		c.Events.Notice("relationships that others wrote (%d) stay archived, since the node at their other end is gone", back.Stranded)
	}
	var changed []manifest.ForeignRecord
	var rests []graph.Additions
	for i, rest := range back.Rest {
		if rest.Empty() || rest.Reported != records[i].Reported || len(rest.Relationships) != len(records[i].Relationships) {
			changed, rests = append(changed, keys[i]), append(rests, rest)
		}
	}
	return f.keepRests(changed, rests, false)
}

// keepRests replaces records with what is left of them. Refused says that the database would not take them.
func (f *Foreign) keepRests(keys []manifest.ForeignRecord, rests []graph.Additions, refused bool) error {
	var kept, dropped []manifest.ForeignRecord
	var records []graph.Additions
	for i, rest := range rests {
		key := keys[i]
		if (refused || rest.AwaitsOtherNode()) && !strings.HasPrefix(key.Subject, alwaysTried) {
			key.Subject = alwaysTried + ":" + key.Subject
		}
		if !rest.Empty() {
			kept, records = append(kept, key), append(records, rest)
		}
		if rest.Empty() || key.Subject != keys[i].Subject {
			dropped = append(dropped, keys[i])
		}
	}
	if err := store(f.c.Ledger, kept, records); err != nil {
		return err
	}
	return unarchive(f.c.Ledger, dropped)
}

// putBackChunks makes again the chunks of other pipelines whose documents are back in
// the version that adopted them.
func (f *Foreign) putBackChunks(ctx context.Context) error {
	c := f.c
	wanted := c.mayHavePlace()
	stored, records, err := archived[wholeRecord](c.Ledger, chunkKind, func(s manifest.ForeignRecord) bool { return s.Document != "" && wanted(s) })
	if err != nil {
		return err
	}
	var keys []manifest.ForeignRecord
	var chunks []wholeRecord
	for i, r := range records {
		names, err := c.Ledger.Names(r.Adopter.Document)
		if err != nil {
			return err
		}
		row, err := c.Ledger.Document(names[len(names)-1])
		if err != nil {
			return err
		}
		if r.Adopter.Document = row.ID; row.Published.Live() && !row.Behind() && row.Published.SHA256 == r.Adopter.SHA256 {
			keys, chunks = append(keys, stored[i]), append(chunks, r)
		}
	}
	// Without a backfill nothing would take the chunks out again.
	if len(chunks) == 0 || c.state.Backfill != graph.Adopted {
		return nil
	}
	back, elements, err := f.recreate(ctx, keys, chunks)
	if err != nil {
		return err
	}
	ties := map[string][]*adopt.Record{}
	for i, r := range chunks {
		ties[r.Adopter.Document] = append(ties[r.Adopter.Document], &adopt.Record{Element: elements[keys[i].Subject], Whole: r.Adopter.Whole})
	}
	if err := c.write(ctx, func(tx *graph.Tx) error { return tx.Tie(ties) }); err != nil {
		return err
	}
	c.others.PutBack += back.Nodes
	if back.Lost > 0 {
		c.Events.Notice("relationships of another pipeline's chunks (%d) were not put back, since the node at their other end is gone", back.Lost)
	}
	return unarchive(c.Ledger, keys)
}
