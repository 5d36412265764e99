package publish

import (
	"cmp"
	"context"
	"errors"

	"graphsync/internal/graph"
	"graphsync/internal/plan"
	"graphsync/manifest"
)

// Drop removes what is left of a collection that has no documents, and returns the names of the indexes that go with it.
func (c *Collection) Drop(ctx context.Context, permit plan.Permit) ([]string, error) {
	// The ledger keeps the tombstones that the graph loses here, so the next command must compare all pointers.
	c.revision = ""
	err := c.Ledger.SetNote(manifest.Revision, "")
	if err == nil && c.Exists() {
		err = c.empty(ctx, permit)
	}
	if err != nil {
		return nil, err
	}
	indexes, err := c.Graph.UnsharedIndexes(ctx)
	if err != nil {
		return nil, err
	}
	return indexes, c.Target.write("commit", func() error {
		gone, err := c.Graph.Dissolve(ctx, indexes)
		if err == nil && !gone {
			return errors.New("another host has published documents during the drop: stop its runs, and drop the collection again")
		}
		return cmp.Or(err, c.Ledger.SetNote(manifest.Unfinished, ""))
	})
}

// empty removes the tombstones, and the passages and entities that damage has left in no document.
func (c *Collection) empty(ctx context.Context, permit plan.Permit) error {
	if err := c.RemoveStrays(ctx, permit); err != nil {
		return err
	}
	if err := c.FoldEntities(ctx, "deleting"); err != nil {
		return err
	}
	return c.writePages(ctx, "deleting", func(tx *graph.Tx, after graph.Cursor) (int, graph.Cursor, error) {
		tombstones, next, err := tx.DocumentPage(true, after, pointerPage)
		if err == nil {
			err = c.removeTombstones(tx, permit, tombstones)
		}
		return len(tombstones), next, err
	})
}
