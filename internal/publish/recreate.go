package publish

import (
	"context"
	"maps"
	"slices"

	"graphsync/internal/graph"
	"graphsync/manifest"
)

// Records leave the archive only once they are in the graph, and putting one back twice
// changes nothing. So a restore that is killed can be run again.

// Recreated counts the nodes and relationships of others that were made again. Lost are the relationships that found no other end.
type Recreated struct{ Nodes, Relationships, Lost int }

// PutBackPruned makes again the nodes and relationships that a run pruned.
func (f *Foreign) PutBackPruned(ctx context.Context, run int64) (Recreated, error) {
	stored, records, err := archived[wholeRecord](f.c.Ledger, prunedKind, func(s manifest.ForeignRecord) bool { return s.Run == run })
	if err != nil {
		return Recreated{}, err
	}
	back, _, err := f.recreate(ctx, stored, records)
	// If a relationship found no end, the records stay for another try, after that end is restored.
	if err == nil && back.Lost == 0 {
		err = unarchive(f.c.Ledger, stored)
	}
	return back, err
}

// recreate makes archived nodes and relationships again. It returns the nodes' element ids by their records' subjects.
func (f *Foreign) recreate(ctx context.Context, stored []manifest.ForeignRecord, records []wholeRecord) (Recreated, map[string]string, error) {
	var nodes []int
	relationships := map[string]graph.WholeRelationship{}
	for i, r := range records {
		if r.Type != "" {
			relationships[r.Element] = graph.WholeRelationship{Element: r.Element, Type: r.Type, Properties: r.Properties, From: r.From, To: r.To}
			continue
		}
		nodes = append(nodes, i)
		for _, each := range r.Relationships {
			relationships[each.Element] = each
		}
	}
	recreated, taken := map[string]string{}, map[string]bool{}
	for some := range slices.Chunk(nodes, foreignBatch) {
		keys, batch, updated := make([]manifest.ForeignRecord, len(some)), make([]graph.WholeNode, len(some)), make([]wholeRecord, len(some))
		var elements []string
		err := f.write(ctx, func(tx *graph.Tx) (err error) {
			for n, i := range some {
				keys[n], batch[n] = stored[i], records[i].WholeNode
			}
			if elements, err = tx.RecreateNodes(batch, taken); err != nil {
				return err
			}
			// The subject keeps the old element id. With the new one, a second try finds the node.
			for n, i := range some {
				updated[n] = records[i]
				updated[n].Element = elements[n]
			}
			return store(f.c.Ledger, keys, updated)
		})
		if err != nil {
			return Recreated{}, nil, err
		}
		for n, element := range elements {
			recreated[keys[n].Subject], taken[element] = element, true
		}
	}
	lost, err := f.putBackRelationships(ctx, slices.Collect(maps.Values(relationships)), recreated)
	return Recreated{len(nodes), len(relationships) - lost, lost}, recreated, err
}

func (f *Foreign) putBackRelationships(ctx context.Context, all []graph.WholeRelationship, recreated map[string]string) (lost int, err error) {
	// Equal relationships have the same start, and must be in the same batch.
	byStart := map[string][]graph.WholeRelationship{}
	for _, r := range all {
		byStart[r.From.Element] = append(byStart[r.From.Element], r)
	}
	for some := range slices.Chunk(slices.Collect(maps.Values(byStart)), foreignBatch) {
		lostHere := 0
		err := f.write(ctx, func(tx *graph.Tx) (err error) {
			lostHere, err = tx.RecreateRelationships(slices.Concat(some...), recreated)
			return err
		})
		if lost += lostHere; err != nil {
			return lost, err
		}
	}
	return lost, nil
}
