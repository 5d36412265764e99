package publish

import (
	"context"
	"slices"

	"graphsync/fact"
	"graphsync/internal/graph"
)

// migrate brings a graph from format 1 to format 2. It can be interrupted and run again.
func (c *Collection) migrate(ctx context.Context) error {
	defer c.Events.Phase("migrate")()
	// Format 1 cut long single values short.
	if err := c.foldPages(ctx, "migrating", (*graph.Tx).CutEntityPage); err != nil {
		return err
	}
	sources := slices.Clone(c.Sources) // a source may have no file that the first release could read
	err := graph.Walk(c.Graph.LockedPages(ctx), func(tx *graph.Tx, after graph.Cursor) ([]graph.Document, graph.Cursor, error) {
		return tx.DocumentPage(false, after, pointerPage)
	}, func(page []graph.Document) error {
		for _, d := range page {
			if source, _ := fact.SplitID(d.ID); !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return c.Update(ctx, func(state *graph.State) { state.Migrating, state.Upgrading = false, sources })
}
