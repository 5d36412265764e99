package sync

import (
	"context"
	"fmt"
	"slices"

	"graphsync/fact"
	"graphsync/internal/adopt"
	"graphsync/internal/graph"
)

// Dedup relabels and merges nodes that no collection owns, after saving them to
// the archive. Without confirm, the graph stays as it is.
func (e *Engine) Dedup(ctx context.Context, confirm bool) (Deduplicated, error) {
	result := Deduplicated{Version: jsonVersion}
	if err := e.requireGraph(); err != nil {
		return result, err
	}
	report, err := e.operate(ctx, operation{name: "dedup", preview: !confirm}, func(r *run) error {
		result = Deduplicated{Version: jsonVersion, Changes: []string{}, Aliases: []Alias{}}
		if err := r.openGraph(ctx); err != nil {
			return err
		}
		r.options.Progress("reading the graph", 0, 0)
		foreign, err := r.graph.Foreign(ctx, r.internal, false)
		if err != nil {
			return err
		}
		groups := adopt.Untidy(foreign.Nodes, r.vocabulary, r.folding.NameProperty, len(r.settings.Schema.Labels) > 0)
		for _, g := range groups {
			describeGroup(&result, g)
		}
		if err := r.suggestAliases(ctx, &result); err != nil || !confirm {
			return err
		}
		for some := range slices.Chunk(groups, foreignBatch/2) {
			if err := r.writeForeign(ctx, func(tx *graph.Tx) error { return r.tidy(tx, some) }); err != nil {
				return err
			}
		}
		return nil
	})
	result.Run, result.Preview, result.Notices = report.Run, report.Preview, report.Notices
	return result, err
}

func describeGroup(d *Deduplicated, g adopt.Group) {
	subject := fact.Describe(g.Label, adopt.Public(g.Name))
	for _, m := range g.Members {
		if m.Outside != "" {
			d.Relabelled, d.Changes = d.Relabelled+1, append(d.Changes, fmt.Sprintf("%s, from the label %s", subject, m.Outside))
		}
	}
	if n := len(g.Members); n > 1 {
		d.Merged, d.Changes = d.Merged+n-1, append(d.Changes, fmt.Sprintf("%s, from %d nodes", subject, n))
	}
}

func (r *run) tidy(tx *graph.Tx, groups []adopt.Group) error {
	var elements []string
	for _, g := range groups {
		for _, m := range g.Members {
			elements = append(elements, m.Element)
		}
	}
	nodes, err := tx.WholeNodes(elements)
	if err != nil {
		return err
	}
	if len(nodes) != len(elements) {
		return graph.ErrForeignChanged
	}
	var merges [][]graph.WholeNode
	var relabellings []graph.Relabelling
	rest := nodes
	for _, g := range groups {
		relabelling := graph.Relabelling{Element: rest[0].Element}
		for i, m := range g.Members {
			if name := r.folding.NameProperty; !rest[i].Has(name, m.Values[name]) {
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
	if err := salvageNodes(r, dedupKind, nodes); err != nil {
		return err
	}
	if err := tx.Merge(merges, r.folding.Join); err != nil {
		return err
	}
	return tx.Relabel(relabellings)
}

func (r *run) suggestAliases(ctx context.Context, result *Deduplicated) error {
	var named []adopt.Named
	for after, looked := graph.Cursor(""), 1; looked > 0 && r.state.Revision != ""; {
		var page []adopt.Named
		from := after
		err := r.graph.Read(ctx, func(tx *graph.Tx) (err error) {
			page, after, looked, err = tx.NamePage(from)
			return err
		})
		if err != nil {
			return err
		}
		named = append(named, page...)
	}
	for _, a := range adopt.Similar(named) {
		result.Aliases = append(result.Aliases, Alias{a.Label, a.Alias, a.Name, a.Reason})
	}
	return nil
}
