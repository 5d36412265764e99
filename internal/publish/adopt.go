package publish

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/adopt"
	"graphsync/internal/graph"
	"graphsync/internal/plan"
	"graphsync/manifest"
)

func (u Update) adoption() *plan.Adoption {
	op, _ := u.Step.Op.(plan.Republish)
	return op.Adoption
}

// markAdopted makes ours the nodes and relationships that a backfill's batch is about to
// claim, so that the claims meet those and make no new ones.
func (d *Documents) markAdopted(tx *graph.Tx, updates []Update) error {
	if updates[0].adoption() == nil {
		return nil
	}
	attribution := updates[0].adoption().Plan
	var ids []string
	var entities []*adopt.Entity
	edges := map[*adopt.Edge]bool{}
	for _, u := range updates {
		some, relationships := attribution.Contents(u.adoption().Document, u.Step.Row.Published.Live())
		ids, entities = append(ids, u.Step.Row.ID), append(entities, some...)
		for _, r := range relationships {
			edges[r.Edge] = true
		}
	}
	stored, err := tx.Documents(ids)
	if err != nil {
		return err
	}
	// A superseded document would leave marked nodes with no claims.
	if slices.ContainsFunc(updates, func(u Update) bool { return stored[u.Step.Row.ID].Generation != u.Change.Expect }) {
		return graph.ErrForeignChanged
	}
	adoptions, err := tx.Mark(entities, attribution.Shown)
	if err != nil {
		return err
	}
	if err := archive(d.c, adoptionKind, adoptions, func(a graph.Adoption) (string, string) { return a.Entity, "" }); err != nil {
		return err
	}
	return tx.MarkRelationships(slices.Collect(maps.Keys(edges)), attribution.Graph().Nodes)
}

// tieAdopted joins a backfill's documents to the other pipeline's nodes for them.
func tieAdopted(tx *graph.Tx, updates []Update) error {
	records := map[string][]*adopt.Record{}
	for _, u := range updates {
		if a := u.adoption(); a != nil && len(a.Document.Untied()) > 0 {
			records[u.Step.Row.ID] = a.Document.Untied()
		}
	}
	return tx.Tie(records)
}

// Adoptions returns, by entity id, how the adopted nodes were before.
func (f *Foreign) Adoptions() (map[string]graph.Adoption, error) {
	return latestArchived[graph.Adoption](f.c.Ledger, adoptionKind)
}

// Release undoes a backfill. It gives the nodes back first, since an entity whose last
// claim went would be pruned. Then it removes the documents that only a backfill published.
// For each of the others it stores a generation of its extracted claims, and returns the pointers.
func (f *Foreign) Release(ctx context.Context, permit plan.Permit, adoptions map[string]graph.Adoption) (map[string]fact.Pointer, error) {
	err := f.c.writePages(ctx, "giving nodes back", func(tx *graph.Tx, after graph.Cursor) (int, graph.Cursor, error) {
		page, next, err := tx.AdoptedPage(after)
		if err == nil {
			err = tx.Disown(page, adoptions)
		}
		return len(page), next, err
	})
	if err != nil {
		return nil, err
	}
	kept := map[string]fact.Pointer{}
	return kept, f.c.writePages(ctx, "removing passages", func(tx *graph.Tx, after graph.Cursor) (int, graph.Cursor, error) {
		documents, passages, next, err := tx.DocumentsWithPassages(after, graph.Claims|graph.Text)
		if err = cmp.Or(err, tx.Untie(documents)); err != nil {
			return 0, next, err
		}
		var unclaimed []graph.Document
		for _, d := range documents {
			switch p := d.Pointer; {
			case !p.Adopted:
			case slices.ContainsFunc(passages[d.ID], func(p graph.Passage) bool { return len(p.Claims) > 0 }):
				p.Generation, p.Adopted, p.Recipe = p.Generation.Next(f.c.Events.Now()), false, ""
				if kept[d.ID], err = p, (&Mirror{f.c}).keep(p, passages[d.ID], tx.State.Shared); err != nil {
					return 0, next, err
				}
			default:
				unclaimed = append(unclaimed, d)
			}
		}
		return len(documents), next, f.c.removeAdoptedDocuments(tx, permit, unclaimed, passages)
	})
}

// ForgetBackfill ends an undoing. If the backfill made the collection and that is empty
// again, it goes, with the indexes that were made for it.
func (f *Foreign) ForgetBackfill(ctx context.Context) error {
	indexes, err := f.c.Ledger.Note(manifest.CreatedIndexes)
	if err == nil && indexes != "" {
		err = f.c.Target.write("commit", func() error {
			_, err := f.c.Graph.Dissolve(ctx, strings.Fields(indexes))
			return err
		})
	}
	if err != nil {
		return err
	}
	return f.c.Ledger.Update("forget", func(l *manifest.Ledger) error {
		return cmp.Or(l.DropAllForeign(adoptionKind), l.DropAllForeign(relabelledKind), l.SetNote(manifest.CreatedIndexes, ""), l.SetNote(manifest.UnadoptedChecked, ""))
	})
}
