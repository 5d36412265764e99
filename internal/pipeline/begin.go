package pipeline

import (
	"context"
	"maps"
	"slices"

	"graphsync/internal/graph"
	"graphsync/internal/plan"
	"graphsync/internal/publish"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Begin readies the graph for a command that changes documents: the collection exists,
// has this host's settings, and holds all that the ledger says was published.
// It returns the documents that were published again for that.
func (p *Pipeline) Begin(ctx context.Context, authority publish.Authority) (refilled map[string]bool, err error) {
	if err := p.ApplySettings(ctx, authority); err != nil {
		return nil, err
	}
	if err := p.takeUpSources(ctx); err != nil {
		return nil, err
	}
	p.Policy.Losses = p.Publisher.Collection.State().Losses
	var steps []plan.Step
	err = p.Ledger.Documents("", manifest.WithoutKey(), func(row manifest.Document) error {
		if s, lacking := plan.Refill(row); lacking {
			steps = append(steps, s)
		}
		return nil
	})
	if err != nil || len(steps) == 0 {
		return nil, err
	}
	defer p.Events.Phase("refill")()
	outcomes, err := p.Run(ctx, "refilling", plan.OfSteps(steps))
	return outcomes.With(result.Refilled), err
}

// ApplySettings is Begin without publishing any document.
func (p *Pipeline) ApplySettings(ctx context.Context, authority publish.Authority) error {
	collection := p.Publisher.Collection
	if err := p.forgetOtherSettings(); err != nil {
		return err
	}
	if err := collection.Create(ctx, p.newOwners()); err != nil {
		return err
	}
	differences, err := collection.Differences(authority)
	if err != nil {
		return err
	}
	if differences.Folding {
		p.Events.Notice("the fold settings changed: a refresh folds every entity again from its claims")
	}
	if differences.Language {
		p.Events.Notice("the language changed: a refresh indexes every passage again, and calls no model for that")
	}
	if differences.Embedder {
		p.Events.Notice("the embedder changed: a refresh clears the old vectors, and gives every passage to the new embedder if there is one")
		if err := p.tryEmbedder(ctx); err != nil {
			return err
		}
	}
	return collection.ApplySettings(ctx, differences)
}

// takeUpSources copies what is published of each source that is new to the state folder, and records its owner.
func (p *Pipeline) takeUpSources(ctx context.Context) error {
	for _, name := range slices.DeleteFunc(p.Sources.Known(), p.Sources.Had) {
		if err := p.Publisher.Mirror.PullSource(ctx, name); err != nil {
			return err
		}
	}
	if owners := p.newOwners(); len(owners) > 0 {
		return p.Publisher.Collection.Update(ctx, func(state *graph.State) { maps.Copy(state.Owners, owners) })
	}
	return nil
}

// newOwners makes the state folder the owner of the sources that are new to it, or that have none.
// If the folder is lost and such a source leaves the settings, its documents are then still held.
func (p *Pipeline) newOwners() map[string]string {
	collection, changed := p.Publisher.Collection, map[string]string{}
	for _, name := range p.Sources.Known() {
		if collection.State().Owners[name] == "" || !collection.Owns(name) && !p.Sources.Had(name) {
			changed[name] = collection.Owner
		}
	}
	return changed
}
