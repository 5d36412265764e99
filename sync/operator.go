package sync

import (
	"context"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/graph"
)

// intervene runs an operator's command on documents that a refresh has met.
// Its report names each document and counts the net effect.
func (e *Engine) intervene(ctx context.Context, op operation, work func(*run) error) (Report, error) {
	if err := e.requireGraph(); err != nil {
		return Report{Version: jsonVersion}, err
	}
	return e.operate(ctx, op, func(r *run) error {
		if err := r.openSources(); err != nil {
			return err
		}
		if err := r.connect(ctx, false); err != nil {
			return err
		}
		if err := r.begin(ctx, keepSettings); err != nil {
			return err
		}
		r.listSteps, r.effects = true, effects{net: map[string]graph.Delta{}}
		return work(r)
	})
}

// withRelinks adds to steps the documents whose links they make lead elsewhere,
// so that the graph is a fresh build's without waiting for a refresh.
func (r *run) withRelinks(steps []step) ([]*step, error) {
	plans := map[string]*plan{}
	for name := range r.sources {
		plans[name] = &plan{source: name}
	}
	for _, s := range steps {
		name, _ := fact.SplitID(s.row.ID)
		if plans[name] == nil {
			plans[name] = &plan{source: name}
		}
		plans[name].steps = append(plans[name].steps, s)
	}
	var all []*step
	for _, name := range slices.Sorted(maps.Keys(plans)) {
		p := plans[name]
		if _, configured := r.sources[name]; configured {
			if err := r.relink(p); err != nil {
				return nil, err
			}
		}
		for i := range p.steps {
			all = append(all, &p.steps[i])
		}
	}
	return all, nil
}

// carryOut publishes an operator's steps, or in a preview works out their
// effect with the same code and writes nothing.
func (r *run) carryOut(ctx context.Context, stage string, planned []step) error {
	all, err := r.withRelinks(planned)
	if err != nil {
		return err
	}
	steps := slices.DeleteFunc(slices.Clone(all), func(s *step) bool { return s.make == nothing })
	for _, s := range all {
		if s.make == nothing {
			r.account(s)
		}
	}
	if r.id == 0 {
		return r.rehearse(ctx, steps)
	}
	if err := r.saveSteps(all); err != nil {
		return err
	}
	return r.publish(ctx, stage, steps)
}

func (r *run) rehearse(ctx context.Context, steps []*step) error {
	quote := r.newQuote()
	var updates []*update
	var changes []graph.Change
	for _, s := range steps {
		u, err := r.prepare(ctx, s, quote)
		if fatal(ctx, err) {
			return err
		}
		if err == nil {
			updates, changes = append(updates, u), append(changes, u.change)
		}
		r.account(s)
	}
	if len(changes) == 0 {
		return nil
	}
	return r.graph.Read(ctx, func(tx *graph.Tx) error {
		batch, err := tx.Prepare(changes)
		if err == nil {
			err = retireChunks(tx, updates, batch.Dropped) // rolled back, but their edges must not count as others'
		}
		if err != nil {
			return err
		}
		additions, err := batch.Additions()
		if err == nil {
			r.effects.add(batch, additions)
		}
		return err
	})
}
