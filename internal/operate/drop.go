package operate

import (
	"cmp"
	"context"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/internal/purged"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Drop deletes every document as Delete would, so that it is archived with what others added to its
// facts. Then it removes the collection's own nodes and its indexes, whose names it returns.
func (o Operator) Drop(ctx context.Context) (indexes []string, _ error) {
	collection := o.Pipeline.Publisher.Collection
	var steps []plan.Step
	keptOut, notUpstream := 0, 0
	err := o.Ledger.Documents("", manifest.All(), func(row manifest.Document) error {
		if row.Decision.Excludes() {
			keptOut++
		}
		if row.Published.Live() && row.ID != fact.CorrectionsID && (row.Seen.SHA256 != row.Published.SHA256 || row.State() != manifest.Processed) {
			notUpstream++
		}
		if collection.Exists() && (row.Published.Live() || row.Behind() && row.GraphGeneration != "") {
			steps = append(steps, o.Policy.Drop(row, plan.Confirmed()))
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case len(steps) > 0 && collection.State().Backfill != "":
		return nil, result.Usagef("the collection has adopted another pipeline's nodes, which would go with it: " +
			"give them back with graph-sync backfill --undo, or give them up with graph-sync delete --source, and then drop it")
	}
	if notUpstream > 0 && len(steps) > 0 {
		o.Events.Notice("a refresh will not bring back the published versions of some documents (%d), which are held, kept, failing, in conflict or "+
			"another host's: it builds only what upstream has now, and restore --run with the drop's run brings back all", notUpstream)
	}
	copies, err := o.countPurgedCopies(ctx, steps)
	if err != nil {
		return nil, err
	}
	if copies > 0 {
		o.Events.Notice("a refresh will keep out some documents (%d) that have the text of a purged version, since all are new to it: restore lets each in again", copies)
	}
	if keptOut > 0 {
		o.Events.Notice("only this state folder will know that an operator deleted or purged some documents (%d): keep it, so that they stay out", keptOut)
	}
	for source := range collection.State().Owners {
		if !collection.Owns(source) {
			o.Events.Notice("other state folders write to the collection too: stop their runs, or the next one fills it again")
			break
		}
	}
	if len(steps) > 0 {
		if _, err := o.Pipeline.Run(ctx, "deleting", plan.OfSteps(steps)); err != nil {
			return nil, err
		}
	}
	return collection.Drop(ctx, plan.Confirmed())
}

// countPurgedCopies counts the documents that are published only because they were there before a purge of the same text.
func (o Operator) countPurgedCopies(ctx context.Context, steps []plan.Step) (copies int, _ error) {
	nothingPublished := func(func(string, []fact.Passage)) error { return nil }
	index, err := purged.Load(o.Ledger, nothingPublished)
	if err != nil || index.Empty() {
		return 0, err
	}
	for _, s := range steps {
		g, found, err := o.Pipeline.Publisher.Mirror.Generation(ctx, s.Row.Published)
		original, textErr := index.WithText(g.Passages)
		if err = cmp.Or(err, textErr); err != nil {
			return 0, err
		}
		if found && len(g.Passages) > 0 && cmp.Or(original, index.WithBytes(s.Row.Published.SHA256)) != "" {
			copies++
		}
	}
	return copies, nil
}
