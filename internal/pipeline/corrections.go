package pipeline

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"

	"graphsync/fact"
	"graphsync/internal/correct"
	"graphsync/internal/graph"
	"graphsync/internal/plan"
	"graphsync/internal/prepare"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// A document is corrected as it is published, except by a backfill. This file brings up to date
// those that were published under other corrections, or under none.

// Correct publishes the corrections, and publishes again the documents that they bear on otherwise than before.
// It returns the ids of those documents.
func (p *Pipeline) Correct(ctx context.Context) (map[string]bool, error) {
	steps, err := p.correctionSteps(ctx)
	if err != nil || len(steps) == 0 {
		return map[string]bool{}, err
	}
	outcomes, err := p.Run(ctx, "correcting", plan.OfSteps(steps))
	return outcomes.With(result.Changed), err
}

func (p *Pipeline) correctionSteps(ctx context.Context) ([]plan.Step, error) {
	steps, err := p.planCorrections(ctx)
	if err != nil {
		return nil, err
	}
	stale, err := p.staleCorrections(ctx)
	if err != nil {
		return nil, err
	}
	elsewhere := map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(stale)) {
		row, err := p.Ledger.Document(id)
		if err != nil {
			return nil, err
		}
		if source, _ := fact.SplitID(id); !p.Sources.Has(source) && !p.Sources.Had(source) && !p.Publisher.Collection.Owns(source) {
			elsewhere[source] = true
		} else if row.Published.Live() {
			steps = append(steps, plan.Correct(row))
		}
	}
	if p.Corrections.File != "" && len(elsewhere) > 0 {
		p.Events.Notice("the documents of %q are not corrected as this host would do it: give the hosts that refresh them the same corrections", slices.Sorted(maps.Keys(elsewhere)))
	}
	return steps, nil
}

// planCorrections returns the step for the document of corrections, if it needs one. A host
// whose settings name no file leaves those of another host alone. Those that came with a refill of the graph have no owner.
func (p *Pipeline) planCorrections(ctx context.Context) ([]plan.Step, error) {
	collection := p.Publisher.Collection
	row, err := p.Ledger.Document(fact.CorrectionsID)
	switch was := row.Published; {
	case err != nil:
		return nil, err
	case len(p.Corrections.Rules) > 0:
	case was.Live() && (p.Corrections.File != "" || collection.Owns(fact.CorrectionsSource) || collection.State().Owners[fact.CorrectionsSource] == ""):
		return []plan.Step{plan.WithdrawCorrections(row)}, nil
	default:
		return nil, nil
	}
	if !collection.Owns(fact.CorrectionsSource) && collection.Exists() {
		if err := collection.Update(ctx, func(state *graph.State) { state.Owners[fact.CorrectionsSource] = collection.Owner }); err != nil {
			return nil, err
		}
	}
	var d prepare.Draft
	d.Pointer, d.Passages = p.Corrections.Document((&url.URL{Scheme: "file", Path: p.Corrections.File}).String())
	if was, is := row.Published, d.Pointer; was.Live() && was.SHA256 == is.SHA256 && was.Recipe == is.Recipe && was.Positions == is.Positions && was.URI == is.URI {
		return nil, nil
	}
	generation, pointer := d.Generation(row.NextToken(p.Events.Now()))
	return []plan.Step{plan.PublishCorrections(row, pointer)}, p.Ledger.SaveGeneration(generation, p.Events.Now())
}

// staleCorrections returns the documents that a correction overrules and should not, or should and does not.
func (p *Pipeline) staleCorrections(ctx context.Context) (map[string]bool, error) {
	today, stale := map[string]bool{}, map[string]bool{}
	for _, r := range p.Corrections.Rules {
		today[r.ID] = true
	}
	err := p.Ledger.Documents("", manifest.Corrected(), func(row manifest.Document) error {
		if slices.ContainsFunc(row.Published.Corrections, func(id string) bool { return !today[id] }) {
			stale[row.ID] = true
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	claims, err := p.claimsOn(ctx, p.Corrections.Subjects())
	for entity, all := range claims {
		for _, c := range all {
			if _, found := p.Corrections.Overruling(entity, c.Claim); found {
				stale[fact.DocumentOf(c.SourceID)] = true
			}
		}
	}
	return stale, err
}

// claimsOn returns the documents' claims on entities, by the entities' ids.
func (p *Pipeline) claimsOn(ctx context.Context, ids []string) (map[string][]graph.Cited, error) {
	entities, err := p.entities(ctx, ids)
	claims := map[string][]graph.Cited{}
	for _, e := range entities {
		claims[e.ID] = slices.DeleteFunc(e.Claims, func(c graph.Cited) bool { return fact.DocumentOf(c.SourceID) == fact.CorrectionsID })
	}
	return claims, err
}

// entities reads those of some entities that exist. In a preview, the collection itself may not.
func (p *Pipeline) entities(ctx context.Context, ids []string) (all []graph.Entity, _ error) {
	const perRead = 2000
	for some := range slices.Chunk(ids, perRead) {
		var page []graph.Entity
		err := p.Publisher.Collection.Graph.View(ctx, func(tx *graph.Tx) (err error) {
			page, err = tx.Entities(some)
			return err
		})
		if err != nil && !errors.Is(err, graph.ErrNoCollection) {
			return nil, err
		}
		all = append(all, page...)
	}
	return all, nil
}

// NoteIdleCorrections names the corrections without which the graph would be the same, and those that seem to name the wrong entity.
func (p *Pipeline) NoteIdleCorrections(ctx context.Context) error {
	if len(p.Corrections.Rules) == 0 {
		return nil
	}
	overruling := map[string]bool{}
	err := p.Ledger.Documents("", manifest.Corrected(), func(row manifest.Document) error {
		for _, id := range row.Published.Corrections {
			overruling[id] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	claims, err := p.claimsOn(ctx, p.Corrections.Subjects())
	for _, r := range p.Corrections.Rules {
		stated := claims[r.Subject.Entity]
		switch {
		case err != nil || overruling[r.ID]:
		case len(r.Set) > 0 && len(stated) == 0:
			p.Events.Notice("%s:%d: no document mentions the entity of this correction, so check its type and name (%s)", p.Corrections.File, r.Lines[0], r)
		case r.Claims() == nil || statedAnyway(r, stated):
			p.Events.Notice("%s:%d: this correction changes nothing: check its names and its direction, or remove it (%s)", p.Corrections.File, r.Lines[0], r)
		}
	}
	return err
}

// statedAnyway reports whether some claims on a rule's subject say all that the rule does.
func statedAnyway(r correct.Rule, stated []graph.Cited) bool {
	for property, value := range r.Set {
		if !slices.ContainsFunc(stated, func(c graph.Cited) bool { return c.Values[property] == value }) {
			return false
		}
	}
	return slices.ContainsFunc(stated, func(c graph.Cited) bool {
		if r.Subject.Links == nil {
			return true
		}
		_, linked := c.Link(r.Subject.Links[0])
		return linked
	})
}
