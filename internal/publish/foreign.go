package publish

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"graphsync/internal/adopt"
	"graphsync/internal/graph"
	"graphsync/internal/plan"
)

// foreignBatch is how many nodes or relationships of others one transaction changes.
const foreignBatch = 500

// Foreign changes what others wrote. It needs no collection.
type Foreign struct{ c *Collection }

func (f *Foreign) write(ctx context.Context, work func(*graph.Tx) error) error {
	return f.c.Target.write("commit", func() error { return f.c.Graph.WriteForeign(ctx, work) })
}

// changeNodes commits work on nodes a batch at a time, as they are under the lock.
func (f *Foreign) changeNodes(ctx context.Context, elements []string, work func(*graph.Tx, []graph.WholeNode) error) error {
	for some := range slices.Chunk(elements, foreignBatch) {
		err := f.write(ctx, func(tx *graph.Tx) error {
			nodes, err := tx.WholeNodes(some)
			if err != nil {
				return err
			}
			return work(tx, nodes)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Pruning is what no document gives evidence of. Records and Relationships are element ids.
type Pruning struct {
	Entities      []*adopt.Entity
	Records       []string
	Relationships []string
}

// Prune archives and removes nodes and relationships.
func (f *Foreign) Prune(ctx context.Context, permit plan.Permit, p Pruning) error {
	for some := range slices.Chunk(p.Relationships, foreignBatch) {
		err := f.write(ctx, func(tx *graph.Tx) error {
			found, err := tx.WholeRelationships(some)
			if err != nil {
				return err
			}
			return f.c.removeRelationships(tx, permit, prunedKind, found)
		})
		if err != nil {
			return err
		}
	}
	entities := map[string]*adopt.Entity{}
	for _, e := range p.Entities {
		entities[e.Element] = e
	}
	return f.changeNodes(ctx, append(slices.Sorted(maps.Keys(entities)), p.Records...), func(tx *graph.Tx, found []graph.WholeNode) error {
		// Element ids are reused, so each node must still have the name that was looked for.
		for _, n := range found {
			if e := entities[n.Element]; e != nil && !n.Has(e.Naming, e.Values[e.Naming]) {
				return graph.ErrForeignChanged
			}
		}
		return f.c.removeNodes(tx, permit, prunedKind, found)
	})
}

// Deduplicate archives the members of each group, merges them into its first, and gives that the group's label.
func (f *Foreign) Deduplicate(ctx context.Context, permit plan.Permit, groups []adopt.Group) error {
	for some := range slices.Chunk(groups, foreignBatch/2) {
		if err := f.write(ctx, func(tx *graph.Tx) error { return f.deduplicate(tx, permit, some) }); err != nil {
			return err
		}
	}
	return nil
}

func (f *Foreign) deduplicate(tx *graph.Tx, permit plan.Permit, groups []adopt.Group) error {
	var elements []string
	for _, g := range groups {
		for _, m := range g.Members {
			elements = append(elements, m.Element)
		}
	}
	nodes, err := tx.WholeNodes(elements)
	if err != nil || len(nodes) != len(elements) {
		return cmp.Or(err, graph.ErrForeignChanged)
	}
	var merges [][]graph.WholeNode
	var relabellings []graph.Relabelling
	rest, name := nodes, f.c.Wanted.Folding.NameProperty
	for _, g := range groups {
		relabelling := graph.Relabelling{Element: rest[0].Element}
		for i, m := range g.Members {
			if !rest[i].Has(name, m.Values[name]) {
				return graph.ErrForeignChanged
			}
			if m.Outside != "" {
				relabelling.Add, relabelling.Remove = []string{g.Label}, append(relabelling.Remove, m.Outside)
			}
		}
		if len(g.Members) > 1 {
			merges = append(merges, rest[:len(g.Members)])
		}
		relabellings, rest = append(relabellings, relabelling), rest[len(g.Members):]
	}
	if err := f.c.mergeNodes(tx, permit, nodes, merges); err != nil {
		return err
	}
	return tx.Relabel(relabellings)
}

// RelabelPages gives another pipeline's pages back their label Source, in place of the labels that they have.
func (f *Foreign) RelabelPages(ctx context.Context, elements []string) error {
	return f.changeNodes(ctx, elements, func(tx *graph.Tx, pages []graph.WholeNode) error {
		pages = slices.DeleteFunc(pages, func(n graph.WholeNode) bool { return n.Properties["source_id"] == nil })
		relabellings := make([]graph.Relabelling, len(pages))
		for i, n := range pages {
			relabellings[i], pages[i].Relationships = graph.Relabelling{Element: n.Element, Add: []string{"Source"}, Remove: n.Labels}, nil
		}
		if err := f.c.archiveNodes(relabelledKind, pages, nil); err != nil {
			return err
		}
		return tx.Relabel(relabellings)
	})
}

// UndoRelabelPages takes back RelabelPages.
func (f *Foreign) UndoRelabelPages(ctx context.Context) error {
	was, err := latestArchived[wholeRecord](f.c.Ledger, relabelledKind)
	if err != nil {
		return err
	}
	return f.changeNodes(ctx, slices.Sorted(maps.Keys(was)), func(tx *graph.Tx, pages []graph.WholeNode) error {
		var back []graph.Relabelling
		for _, n := range pages {
			if public, _ := n.Public(); reflect.DeepEqual(public.Properties, was[n.Element].Properties) { // element ids are reused
				back = append(back, graph.Relabelling{Element: n.Element, Add: was[n.Element].Labels, Remove: []string{"Source"}})
			}
		}
		return tx.Relabel(back)
	})
}
