package backfill

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/adopt"
	"graphsync/internal/pipeline"
	"graphsync/internal/plan"
	"graphsync/internal/prepare"
	"graphsync/internal/publish"
	"graphsync/internal/purged"
	"graphsync/internal/result"
	"graphsync/internal/source"
	"graphsync/manifest"
)

// attribution says which documents stand behind which parts of the other pipeline's graph.
type attribution struct {
	foreign    *adopt.Graph
	plan       *adopt.Plan
	candidates map[string]*candidate
	// finished says that an earlier backfill has ended.
	finished bool
}

// candidate is a document that may stand behind some of the graph. It is taken as it is
// published or, if it is not, as upstream has it.
type candidate struct {
	row manifest.Document
	*adopt.Document
	// entry is what the other pipeline's manifest says of it, or nil.
	entry *adopt.Staged
}

func (b Backfill) attribute(ctx context.Context, finished bool) (*attribution, error) {
	a := &attribution{candidates: map[string]*candidate{}, finished: finished}
	locator, err := b.findCandidates(ctx, a.candidates)
	if err == nil {
		err = b.Sources.Remember()
	}
	if err == nil {
		a.foreign, err = b.readForeign(ctx, finished)
	}
	if err != nil {
		return nil, err
	}
	defer b.Events.Phase("attribute")()
	a.plan = adopt.NewPlan(a.foreign, b.Schema.Settings, locator)
	if err := b.dropCopies(ctx, a.candidates); err != nil {
		return nil, err
	}
	ids := slices.Sorted(maps.Keys(a.candidates))
	for i, id := range ids {
		switch d, err := b.text(ctx, a.candidates[id].row); {
		case pipeline.Fatal(ctx, err):
			return nil, err
		case err != nil:
			b.Events.NewProblem(result.Failed, id, err.Error())
			delete(a.candidates, id)
		default:
			a.candidates[id].Document = a.plan.Read(id, d.Passages)
		}
		b.Events.Progress("looking for names", i+1, len(ids))
	}
	a.plan.Settle()
	return a, nil
}

// dropCopies takes the copies of purged documents out of the candidates.
func (b Backfill) dropCopies(ctx context.Context, candidates map[string]*candidate) error {
	purges, err := purged.Load(b.Ledger, b.Publisher.Mirror.Published(ctx))
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(candidates)) {
		row := candidates[id].row
		if row.Published.Live() {
			continue
		}
		original, err := purges.Original(row, row.Seen, func() ([]fact.Passage, error) {
			d, err := b.text(ctx, row)
			if err != nil {
				return nil, err
			}
			return d.Passages, nil
		})
		if pipeline.Fatal(ctx, err) { // any other error is reported when the text is read for its names
			return err
		}
		if original != "" {
			b.Events.Notice("%s is not adopted: it is a copy of the purged %s", id, original)
			delete(candidates, id)
		}
	}
	return nil
}

// findCandidates lists today's documents, and returns what finds them by their old paths.
func (b Backfill) findCandidates(ctx context.Context, candidates map[string]*candidate) (*adopt.Locator, error) {
	locator := &adopt.Locator{Prefixes: b.Prefixes, Origins: map[string]string{}}
	for _, name := range b.Sources.Names() {
		survey, err := b.Sources.Observe(ctx, source.Request{Source: name})
		if err != nil {
			return nil, err
		}
		for _, o := range survey.Observations {
			row := o.Row
			if !row.Published.Live() && o.Presence != plan.Present {
				continue
			}
			locator.Add(row.ID, cmp.Or(o.Version.URI, row.Published.URI))
			switch {
			case row.Published.Live():
				candidates[row.ID] = &candidate{row: row}
			case row.Decision.Excludes():
			case o.Err != nil:
				b.Events.NewProblem(result.Failed, row.ID, o.Err.Error())
			default:
				row.Seen = o.Version
				candidates[row.ID] = &candidate{row: row}
			}
		}
	}
	for theirs, entry := range b.Staged {
		locator.Origins[theirs] = entry.Origin
	}
	for theirs, entry := range b.Staged {
		if id, _ := locator.Find(theirs, false); candidates[id] != nil {
			candidates[id].entry = &entry
		}
	}
	return locator, nil
}

// readForeign shows adopted nodes as they were before, so that a run that resumes
// attributes what the run that was stopped would have.
func (b Backfill) readForeign(ctx context.Context, finished bool) (*adopt.Graph, error) {
	defer b.Events.Phase("read")()
	b.Events.Progress("reading the graph", 0, 0)
	foreign, err := b.Graph.Foreign(ctx, b.Schema.Internal, true)
	if err != nil {
		return nil, err
	}
	adoptions, err := b.Publisher.Foreign.Adoptions()
	for i := range foreign.Nodes {
		n := &foreign.Nodes[i]
		if a, ok := adoptions[n.Entity]; ok {
			a.Revert(n, b.Schema.Folding.NameProperty)
		}
		n.Settled = n.Entity != "" && finished
	}
	return foreign, err
}

// text returns a candidate's passages, with the claims that are published.
func (b Backfill) text(ctx context.Context, row manifest.Document) (*prepare.Draft, error) {
	if row.Published.Live() {
		return b.Pipeline.Stored(ctx, row.Published)
	}
	d, err := b.Parser.Parse(ctx, row.ID, row.Seen)
	if !errors.Is(err, prepare.ErrNoSnapshot) {
		return d, err
	}
	if err := b.Sources.Restage(ctx, row, row.Seen.SHA256); err != nil {
		return nil, err
	}
	return b.Parser.Parse(ctx, row.ID, row.Seen)
}

// relabelled returns the element ids of the pages that lost their label Source.
func (a *attribution) relabelled() (elements []string) {
	for _, r := range a.foreign.Records {
		if r.Relabelled {
			elements = append(elements, r.Element)
		}
	}
	return elements
}

// unattributed returns what was looked for and not found. Names that were too short or
// too common to look for are not among that, and neither is what depends on them alone.
func (a *attribution) unattributed() (p publish.Pruning) {
	for i := range a.plan.Entities {
		if e := &a.plan.Entities[i]; e.Outcome() == adopt.NoEvidence {
			p.Entities = append(p.Entities, e)
		}
	}
	for _, r := range a.plan.Relationships {
		if r.Outcome() == adopt.NoEvidence {
			p.Relationships = append(p.Relationships, r.Element)
		}
	}
	// If no path matches at all, the documents have moved and are not gone.
	for _, r := range a.plan.Strays {
		if r.Path() != "" && len(a.plan.Strays) < len(a.foreign.Records) {
			p.Records = append(p.Records, r.Element)
		}
	}
	return p
}
