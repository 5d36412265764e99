package backfill

import (
	"context"
	"fmt"

	"graphsync/fact"
	"graphsync/internal/adopt"
	"graphsync/internal/plan"
	"graphsync/internal/publish"
	"graphsync/internal/result"
)

// Dedup relabels and merges the nodes that no collection owns, and suggests aliases for the
// collection's own entities. Closed says that the settings list the labels that are allowed.
func Dedup(ctx context.Context, p publish.Publisher, schema Schema, closed bool) (result.Deduplicated, error) {
	report := result.Deduplicated{Changes: []string{}, Aliases: []result.Alias{}}
	p.Collection.Events.Progress("reading the graph", 0, 0)
	foreign, err := p.Collection.Graph.Foreign(ctx, schema.Internal, false)
	if err != nil {
		return report, err
	}
	groups := adopt.Untidy(foreign.Nodes, schema.Vocabulary, schema.Folding.NameProperty, closed)
	for _, g := range groups {
		describe(&report, g)
	}
	if p.Collection.Exists() {
		if err := suggest(&report, p.Collection.Graph.Pages(ctx), schema.Vocabulary); err != nil {
			return report, err
		}
	}
	return report, p.Foreign.Deduplicate(ctx, plan.Confirmed(), groups)
}

func describe(report *result.Deduplicated, g adopt.Group) {
	subject := fact.Describe(g.Label, adopt.Public(g.Name))
	for _, m := range g.Members {
		if m.Outside != "" {
			report.Relabelled++
			report.Changes = append(report.Changes, fmt.Sprintf("%s, from the label %s", subject, m.Outside))
		}
	}
	if n := len(g.Members); n > 1 {
		report.Merged += n - 1
		report.Changes = append(report.Changes, fmt.Sprintf("%s, from %d nodes", subject, n))
	}
}
