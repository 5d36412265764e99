package sync

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"graphsync/internal/graph"
	"graphsync/manifest"
)

// undo gives the nodes back before it removes the passages, since an entity
// whose last claim is retracted would be pruned.
func (b *backfill) undo(ctx context.Context) error {
	adoptions, err := latestSalvage[graph.Adoption](b.run, adoptionKind)
	if err != nil {
		return err
	}
	if b.state.Backfill == "" {
		b.notice("nothing is adopted")
	} else if err := b.checkUndo(ctx, adoptions); err != nil {
		return err
	}
	if b.id == 0 {
		return nil
	}
	if b.state.Backfill != "" {
		if err := b.release(ctx, adoptions); err != nil {
			return err
		}
	}
	if made, err := b.ledger.Note(manifest.Founded); err != nil {
		return err
	} else if made != "" {
		if err := b.durably("commit", func() error { return b.graph.Dissolve(ctx, strings.Fields(made), b.wantedShared().Dimensions) }); err != nil {
			return err
		}
	}
	return b.update("forget", func(l *manifest.Ledger) error {
		return cmp.Or(l.DropAllSalvage(adoptionKind), l.DropAllSalvage(relabelledKind), l.SetNote(manifest.Founded, ""), l.SetNote(manifest.Checked, ""))
	})
}

// checkUndo counts what an undoing would take back, and refuses one that would lose something.
func (b *backfill) checkUndo(ctx context.Context, adoptions map[string]graph.Adoption) error {
	extracted, unrecorded := 0, 0
	for after, looked := graph.Cursor(""), 1; looked > 0; {
		var page []graph.AdoptedEntity
		from := after
		err := b.graph.Read(ctx, func(tx *graph.Tx) (err error) {
			page, after, looked, err = tx.AdoptedPage(from)
			return err
		})
		if err != nil {
			return err
		}
		for _, e := range page {
			if b.result.Released++; e.Extracted {
				extracted++
			}
			if _, ok := adoptions[e.ID]; !ok {
				unrecorded++
			}
		}
	}
	switch {
	case extracted > 0:
		return usagef("%d adopted entities have had new text extracted into them, so the backfill can no longer be undone: restore a backup of the database instead", extracted)
	case unrecorded > 0:
		return usagef("this state folder has no record of how %d adopted nodes were (gc and a purge remove those): "+
			"undo where the backfill ran, or restore a backup of the database", unrecorded)
	}
	return b.ledger.Documents("", manifest.All(), func(row manifest.Document) error {
		if row.Published.Live() && row.Published.Adopted {
			b.result.Documents++
		}
		return nil
	})
}

func (b *backfill) release(ctx context.Context, adoptions map[string]graph.Adoption) error {
	if err := b.setStage(ctx, graph.Undoing); err != nil {
		return err
	}
	err := b.mutatePages(ctx, "giving nodes back", func(tx *graph.Tx, after graph.Cursor) (graph.Cursor, int, error) {
		page, next, looked, err := tx.AdoptedPage(after)
		if err == nil {
			err = tx.Disown(page, adoptions)
		}
		return next, looked, err
	})
	if err != nil {
		return err
	}
	kept := map[string]*step{}
	err = b.mutatePages(ctx, "removing passages", func(tx *graph.Tx, after graph.Cursor) (graph.Cursor, int, error) {
		documents, passages, next, err := tx.DocumentsWithPassages(after, graph.Claims|graph.Text)
		if err == nil {
			err = b.releaseDocuments(tx, documents, passages, kept)
		}
		return next, len(documents), err
	})
	if err != nil {
		return err
	}
	if err := b.publish(ctx, "publishing", slices.Collect(maps.Values(kept))); err != nil {
		return err
	}
	if err := b.unrepairPages(ctx); err != nil {
		return err
	}
	return b.setStage(ctx, "")
}

// releaseDocuments removes the documents that only a backfill published. Those that
// also have extracted claims go into kept, to be published again with just these.
func (b *backfill) releaseDocuments(tx *graph.Tx, documents []graph.Document, passages map[string][]graph.Passage, kept map[string]*step) error {
	var elements []string
	var forgotten []manifest.Document
	for _, d := range documents {
		switch {
		case !d.Adopted:
		case slices.ContainsFunc(passages[d.ID], func(p graph.Passage) bool { return len(p.Claims) > 0 }):
			row, err := b.ledger.Document(d.ID)
			base := d.Pointer
			base.Generation, base.Adopted, base.Recipe = base.Generation.Next(b.now()), false, ""
			if err = cmp.Or(err, b.keepPulled(base, passages[d.ID], tx.State.Shared)); err != nil {
				return err
			}
			kept[d.ID] = &step{action: Changed, reason: "its backfill was undone", make: carry, row: row, base: base, decision: row.Decision, aside: true, vectorless: true}
		default:
			elements, forgotten = append(elements, d.Element), append(forgotten, manifest.Document{ID: d.ID})
			for _, p := range passages[d.ID] {
				elements = append(elements, p.Element)
			}
		}
	}
	// The receipts go first, or the next run would refill the graph from them.
	if err := b.saveRows("plan", forgotten); err != nil {
		return err
	}
	if err := tx.Untie(documents); err != nil {
		return err
	}
	return tx.DeleteNodes(elements)
}

func (b *backfill) unrepairPages(ctx context.Context) error {
	was, err := latestSalvage[graph.WholeNode](b.run, relabelledKind)
	if err != nil {
		return err
	}
	return b.changeForeign(ctx, slices.Sorted(maps.Keys(was)), func(tx *graph.Tx, pages []graph.WholeNode) error {
		var back []graph.Relabelling
		for _, n := range pages {
			if reflect.DeepEqual(n.Public().Properties, was[n.Element].Properties) { // element ids are reused
				back = append(back, graph.Relabelling{Element: n.Element, Add: was[n.Element].Labels, Remove: []string{"Source"}})
			}
		}
		return tx.Relabel(back)
	})
}
