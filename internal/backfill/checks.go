package backfill

import (
	"context"

	"graphsync/internal/graph"
	"graphsync/internal/pipeline"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// What other commands must check about another pipeline's graph.

// CheckFinished keeps writers away from entities that have only some of their claims.
func CheckFinished(state graph.State) error {
	switch state.Backfill {
	case graph.Undoing:
		return result.Usagef("the undoing of a backfill was begun and not finished: run graph-sync backfill --undo --confirm")
	case graph.Adopting:
		return result.Usagef("a backfill was begun and not finished: run graph-sync backfill --confirm, or take it back with --undo")
	}
	return nil
}

// CheckUnadopted stops a refresh from paying for facts that the graph already holds. One
// that pays nothing only gets a notice. The check reads every node, so it is made once for each extractor.
func CheckUnadopted(ctx context.Context, p *pipeline.Pipeline, schema Schema, ignore bool) error {
	collection, extraction := p.Publisher.Collection, p.Recipe.Extraction()
	checked, err := p.Ledger.Note(manifest.UnadoptedChecked)
	if err != nil || collection.State().Backfill != "" || checked == extraction && collection.Exists() {
		return err
	}
	found := false
	if !ignore {
		if found, err = collection.Graph.Unadopted(ctx, schema.Internal, schema.Folding.NameProperty); err != nil {
			return err
		}
	}
	const finding = "the database holds a graph that another pipeline wrote"
	if found && p.Preparer.PaysToExtract() {
		return result.Usagef("%s, and nothing was extracted: adopt it with graph-sync backfill, or pay for a second graph beside it with --ignore-unadopted", finding)
	}
	if found {
		p.Events.Notice("%s, which refresh leaves alone: graph-sync backfill shows what could be adopted", finding)
	}
	return p.Ledger.SetNote(manifest.UnadoptedChecked, extraction)
}
