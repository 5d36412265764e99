package pipeline

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/internal/prepare"
	"graphsync/internal/result"
	"graphsync/internal/trial"
)

// Try extracts the documents that some plans build, and says how the graph's facts would change. It publishes nothing, and asks
// neither the guard nor for consent. Corrections that are not published yet are tried too.
// Scale is the ratio of the tokens that the models took to those that were estimated, or else 1.
func (p *Pipeline) Try(ctx context.Context, plans ...plan.Plan) (t result.Trial, scale float64, err error) {
	e := newExecution(p)
	e.moves, e.inspection = movesBetweenSources(plans), &prepare.Inspection{}
	var steps []plan.Step
	for i := range plans {
		// Screening keeps a copy of a purged document from the extractors.
		if plans[i], err = e.screen(ctx, plans[i]); err != nil {
			return t, 1, err
		}
		steps = append(steps, plans[i].Steps()...)
	}
	if err := p.rememberTried(steps); err != nil {
		return t, 1, err
	}
	if _, err := e.relink(ctx, plans); err != nil {
		return t, 1, err
	}
	asked := slices.Clone(steps)
	corrections, err := p.correctionSteps(ctx)
	if err != nil {
		return t, 1, err
	}
	for _, c := range corrections {
		if !slices.ContainsFunc(steps, func(s plan.Step) bool { return s.Op != nil && cmp.Or(s.From, &s.Row).ID == c.Row.ID }) {
			steps = append(steps, c)
		}
	}
	tried, touched, err := e.tryAll(ctx, steps)
	p.checkTriedMappings()
	if err != nil {
		return t, 1, err
	}
	entities, err := p.entities(ctx, slices.Sorted(maps.Keys(touched)))
	t = result.Trial{Facts: trial.Compare(p.Publisher.Collection.Wanted.Folding, entities, tried), Drops: []result.Drop{}}
	for _, s := range asked {
		if _, done := tried[s.Row.ID]; done {
			t.Tried++
		} else if s.Action == result.Excluded && s.Row.Seen.CopyOf == "" {
			p.Events.Notice("%s is not tried: %s", s.Row.ID, s.Reason)
		}
	}
	t.Drops = append(t.Drops, e.inspection.Drops...)
	slices.SortFunc(t.Drops, func(a, b result.Drop) int {
		return cmp.Or(strings.Compare(a.Document, b.Document), strings.Compare(a.Reason, b.Reason), strings.Compare(a.Item, b.Item))
	})
	if e.inspection.Estimated == 0 {
		return t, 1, err
	}
	return t, float64(e.inspection.Spent) / float64(e.inspection.Estimated), err
}

// tryAll returns the passages that each document would have, and the entities that it claims before or after.
func (e *execution) tryAll(ctx context.Context, steps []plan.Step) (tried map[string][]fact.Passage, touched map[string]bool, _ error) {
	tried, touched = map[string][]fact.Passage{}, map[string]bool{}
	var mu sync.Mutex
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(e.documents)
	for _, s := range steps {
		if s.Op == nil {
			e.report(s)
			continue
		}
		group.Go(func() error {
			old, passages, err := e.tryOne(working, s)
			if Fatal(working, err) {
				return err
			} else if err != nil {
				e.Events.NewProblem(result.Failed, s.Row.ID, err.Error())
				return nil
			}
			mu.Lock()
			defer mu.Unlock()
			if tried[s.Row.ID] = passages; s.From != nil {
				tried[s.From.ID] = nil
			}
			for _, passage := range slices.Concat(old, passages) {
				for _, c := range passage.Claims {
					touched[c.Entity] = true
				}
			}
			return nil
		})
	}
	return tried, touched, cmp.Or(group.Wait(), e.refusal())
}

func (e *execution) tryOne(ctx context.Context, s plan.Step) (before, after []fact.Passage, _ error) {
	old, _, err := e.generation(ctx, s.Previous())
	if err != nil || s.Removes() {
		return old.Passages, nil, err
	}
	var held prepared
	defer func() { e.memory.Release(held.reserved) }()
	d, err := e.draft(ctx, s, e.Preparer, &held)
	if err != nil {
		return nil, nil, err
	}
	if _, built := s.Op.(plan.Build); built {
		e.reportOmitted(s, d)
		e.mapped.note(s.Row.ID, s.Previous(), d.Pointer)
	}
	e.Corrections.Apply(d.Passages)
	return old.Passages, d.Passages, nil
}

// rememberTried lets a purge find a document that was only tried, since the state folder now holds its text.
func (p *Pipeline) rememberTried(steps []plan.Step) error {
	for _, s := range steps {
		if build, built := s.Op.(plan.Build); built && !s.Previous().Live() {
			if err := p.Ledger.SaveTried(s.Row.ID, build.Version, p.Events.Now()); err != nil {
				return err
			}
		}
	}
	return nil
}
