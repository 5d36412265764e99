package publish

import (
	"context"
	"maps"
	"slices"

	"graphsync/internal/graph"
)

// A change of embedder is a pass over the graph's own text that can be resumed. All old
// vectors go before the first new one comes, so the two kinds are never compared.

func (c *Collection) clearVectors(ctx context.Context) error {
	defer c.Events.Phase("embed")()
	err := c.writePages(ctx, "clearing vectors", func(tx *graph.Tx, after graph.Cursor) (graph.Cursor, int, error) {
		if tx.State.Vectors != graph.Clearing { // another host has finished, and may be filling
			return after, 0, nil
		}
		passages, next, err := tx.PassagePage(after, 0)
		if err == nil {
			err = tx.ClearVectors(passages)
		}
		return next, len(passages), err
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

// Passages returns the text of the next page of passages, and of their vectors only
// those that this host's embedder made. An empty page is the end.
func (c *Collection) Passages(ctx context.Context, after graph.Cursor) (passages []graph.Passage, next graph.Cursor, err error) {
	err = c.Graph.Locked(ctx, func(tx *graph.Tx) error {
		detail := graph.Text
		if tx.State.Embedder == c.Wanted.Embedder && tx.State.Vectors != graph.Clearing {
			detail |= graph.Vectors
		}
		passages, next, err = tx.PassagePage(after, detail)
		return err
	})
	return passages, next, err
}

// SetVectors gives the passages of some documents the vectors of their texts. It looks the
// passages up again, since they may have changed while the embedder was called.
func (c *Collection) SetVectors(ctx context.Context, ids []string, vectors map[string][]float32) error {
	return c.write(ctx, func(tx *graph.Tx) error {
		_, passages, err := tx.Whole(ids, graph.Text)
		if err != nil {
			return err
		}
		all := slices.Concat(slices.Collect(maps.Values(passages))...)
		for i := range all {
			all[i].Vector = vectors[all[i].Text]
		}
		return tx.SetVectors(all)
	})
}
