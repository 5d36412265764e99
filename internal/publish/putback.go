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

// PutBackAdditions gives entities that exist again what others had added to them. It
// returns how many relationships found no other end.
func (f *Foreign) PutBackAdditions(ctx context.Context, entities map[string]bool) (lost int, err error) {
	stored, additions, err := archived[graph.Additions](f.c.Ledger, additionsKind, func(s manifest.ForeignRecord) bool { return entities[s.Subject] })
	if err != nil {
		return 0, err
	}
	for some := range slices.Chunk(additions, 200) {
		lostHere := 0
		err := f.c.write(ctx, func(tx *graph.Tx) error {
			lostHere = 0
			for _, a := range some {
				n, err := tx.PutBack(a)
				if lostHere += n; err != nil {
					return err
				}
			}
			return nil
		})
		if lost += lostHere; err != nil {
			return lost, err
		}
	}
	return lost, unarchive(f.c.Ledger, stored)
}

// prunedRecord is a record of prunedKind: a node or, if it has a Type, a relationship.
type prunedRecord struct {
	graph.WholeNode
	Type string    `json:"type,omitempty"`
	From graph.End `json:"from,omitzero"`
	To   graph.End `json:"to,omitzero"`
}

// PutBack counts what PutBackPruned did. Lost are the relationships that found no other end.
type PutBack struct{ Nodes, Relationships, Lost int }

// PutBackPruned makes again the nodes and relationships that a run pruned.
func (f *Foreign) PutBackPruned(ctx context.Context, run int64) (PutBack, error) {
	stored, records, err := archived[prunedRecord](f.c.Ledger, prunedKind, func(s manifest.ForeignRecord) bool { return s.Run == run })
	if err != nil {
		return PutBack{}, err
	}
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
		keys, batch := make([]manifest.ForeignRecord, len(some)), make([]graph.WholeNode, len(some))
		var elements []string
		err := f.write(ctx, func(tx *graph.Tx) (err error) {
			for n, i := range some {
				keys[n], batch[n] = stored[i], records[i].WholeNode
			}
			if elements, err = tx.RecreateNodes(batch, taken); err != nil {
				return err
			}
			// The subject keeps the old element id. With the new one, a second try finds the node.
			for n := range batch {
				batch[n].Element = elements[n]
			}
			return store(f.c.Ledger, keys, batch)
		})
		if err != nil {
			return PutBack{}, err
		}
		for n, element := range elements {
			recreated[keys[n].Subject], taken[element] = element, true
		}
	}
	lost, err := f.putBackRelationships(ctx, slices.Collect(maps.Values(relationships)), recreated)
	// If a relationship found no end, the records stay for another try, after that end is restored.
	if err == nil && lost == 0 {
		err = unarchive(f.c.Ledger, stored)
	}
	return PutBack{len(nodes), len(relationships) - lost, lost}, err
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
