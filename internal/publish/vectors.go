package publish

import (
	"context"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/graph"
)

// A change of embedder is a pass over the graph's own text that can be resumed. All old
// vectors go before the first new one comes, so the two kinds are never compared.

func (c *Collection) clearVectors(ctx context.Context) error {
	defer c.Events.Phase("embed")()
	err := c.writePages(ctx, "clearing vectors", func(tx *graph.Tx, after graph.Cursor) (int, graph.Cursor, error) {
		if tx.State.Vectors != graph.Clearing { // another host has finished, and may be filling
			return 0, after, nil
		}
		passages, next, err := tx.PassagePage(after, 0)
		if err == nil {
			err = tx.ClearVectors(passages)
		}
		return len(passages), next, err
	})
	next := graph.Filling
	if err == nil && c.state.Dimensions == 0 {
		next, err = "", c.Target.write("indexes", func() error { return c.Graph.DropVectorIndex(ctx) })
	}
	if err == nil {
		err = c.EnsureIndexes(ctx)
	}
	if err != nil {
		return err
	}
	return c.Update(ctx, func(state *graph.State) { state.Vectors = next })
}

// EachPassagePage visits the text of all passages, and of their vectors only those that this host's embedder made.
func (c *Collection) EachPassagePage(ctx context.Context, visit func([]graph.Passage) error) error {
	return graph.Walk(c.Graph.LockedPages(ctx), func(tx *graph.Tx, after graph.Cursor) ([]graph.Passage, graph.Cursor, error) {
		if tx.State.Embedder != c.Wanted.Embedder || tx.State.Vectors == graph.Clearing {
			return tx.PassagePage(after, graph.Text)
		}
		return tx.PassagePage(after, graph.Text|graph.Vectors)
	}, visit)
}

// SetVectors gives the passages of some documents the vectors of their inputs. It looks the
// passages up again, since they may have changed while the embedder was called.
func (c *Collection) SetVectors(ctx context.Context, ids []string, vectors map[fact.Input][]float32) error {
	return c.write(ctx, func(tx *graph.Tx) error {
		_, passages, err := tx.Whole(ids, graph.Text)
		if err != nil {
			return err
		}
		all := slices.Concat(slices.Collect(maps.Values(passages))...)
		for i := range all {
			all[i].Vector = vectors[all[i].InputTo(fact.Embedder)]
		}
		return tx.SetVectors(all)
	})
}
