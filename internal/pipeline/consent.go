package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"graphsync/internal/graph"
	"graphsync/internal/plan"
	"graphsync/internal/prepare"
	"graphsync/internal/result"
	"graphsync/manifest"
)

const acceptRemedy = "to pay for that, run graph-sync refresh --accept-recipe"

// requireConsent returns the plan without the work that an upgrade or a new model would
// have paid for again. That waits for --accept-recipe. Real edits go through.
func (e *execution) requireConsent(ctx context.Context, p plan.Plan) (plan.Plan, error) {
	// A consent ends with the recipe that it was for, or a context could be turned off and on again unasked.
	accepted, err := e.Ledger.Note(manifest.AcceptedUpgrade)
	if err == nil && accepted != "" && accepted != e.Recipe.Release() {
		err = e.Ledger.SetNote(manifest.AcceptedUpgrade, "")
	}
	if err == nil {
		p, err = e.consentToUpgrade(ctx, p)
	}
	if err != nil {
		return p, err
	}
	return e.consentToModel(ctx, p)
}

// consents reports whether the operator agrees to pay for today's work, now or earlier.
func (e *execution) consents(p plan.Plan, note manifest.Note, today string) (bool, error) {
	accepted, err := e.Ledger.Note(note)
	switch {
	case err != nil || accepted == today:
		return true, err
	case e.Accept && !e.AcceptOnce && !p.Partial():
		// With the note, a run that is interrupted, or stops at the settings' budget, is followed by one that goes on.
		return true, e.Ledger.SetNote(note, today)
	}
	return e.Accept, nil
}

func (e *execution) consentToModel(ctx context.Context, p plan.Plan) (plan.Plan, error) {
	rebuilds := e.Policy.Rebuilds(p, plan.NewModel)
	capped, err := e.wasCapped(p, len(rebuilds))
	allowed := func(documents int) bool { return documents == 0 || !capped && p.Allows(documents) }
	if err != nil || allowed(len(rebuilds)) {
		return p, err
	}
	if given, err := e.consents(p, manifest.Accepted, e.Recipe.Extraction()); given {
		return p, err
	}
	costly := plan.Withheld{}
	var work []result.Unpaid
	for i, s := range rebuilds {
		d, err := e.estimate(ctx, s)
		if err != nil {
			return p, err
		}
		// A new model does not change the text, so a missing vector is due to something else.
		if slices.ContainsFunc(d.Unpaid, extracts) {
			work = append(work, d.Unpaid...)
			if costly[s.Row.ID], err = e.Unmasked(ctx, s.Previous()); err != nil {
				return p, err
			}
		}
		e.Events.Progress("estimating", i+1, len(rebuilds))
	}
	if allowed(len(costly)) {
		return p, nil
	}
	e.Events.Estimate(work)
	e.Events.NewProblem(result.Waiting, p.Source(), fmt.Sprintf("%s, and %d of %d documents would be extracted again; %s", plan.NewModel, len(costly), p.Published(), acceptRemedy))
	return p.Withhold(costly, plan.NewModel), nil
}

// wasCapped reports whether a plan's rebuilds are what is left of a run with consent and --max-tokens. Those wait, however few they are.
func (e *execution) wasCapped(p plan.Plan, rebuilds int) (bool, error) {
	note, today := manifest.Capped+manifest.Note(p.Source()), e.Recipe.Extraction()
	capped, err := e.Ledger.Note(note)
	switch {
	case err != nil:
	case rebuilds > 0 && e.Accept && e.AcceptOnce:
		err = e.Ledger.SetNote(note, today)
	case capped != "" && rebuilds == 0 && p.Complete():
		err = e.Ledger.SetNote(note, "")
	}
	return capped == today, err
}

func (e *execution) consentToUpgrade(ctx context.Context, p plan.Plan) (plan.Plan, error) {
	var additions []plan.Step
	if slices.Contains(e.Publisher.Collection.State().Upgrading, p.Source()) {
		additions = p.NewlyReadable()
	}
	if e.outdated = e.outdated || e.Policy.Outdated(p); !e.outdated && len(additions) == 0 || !e.Recipe.Pays() {
		return p, e.finishUpgrade(ctx, p)
	}
	if given, err := e.consents(p, manifest.AcceptedUpgrade, e.Recipe.Release()); given {
		return p, cmp.Or(err, e.finishUpgrade(ctx, p))
	}
	rebuilds, interim, withheld := e.Policy.Rebuilds(p, plan.Upgrade), map[string]plan.Build{}, plan.Withheld{}
	var again, added int
	for i, s := range slices.Concat(rebuilds, additions) {
		e.Events.Progress("estimating", i, len(rebuilds)+len(additions))
		full, err := e.estimate(ctx, s)
		if err != nil {
			return p, err
		}
		if !e.costs(full) {
			continue
		}
		e.Events.Estimate(full.Unpaid)
		if i < len(rebuilds) {
			again++
		} else {
			added++
		}
		build, found, err := e.interimBuild(ctx, s, full)
		if err != nil {
			return p, err
		}
		if found {
			interim[s.Row.ID] = build
		} else if withheld[s.Row.ID], err = e.Unmasked(ctx, s.Base()); err != nil {
			return p, err
		}
	}
	if again > 0 {
		e.Events.Notice("this release of graph-sync would extract or embed %d of the %d documents of %q again, so they keep their facts and vectors; %s", again, p.Published(), p.Source(), acceptRemedy)
	}
	if p = p.Withhold(withheld, plan.Upgrade).KeepingPaid(interim); added == 0 {
		return p, e.finishUpgrade(ctx, p)
	}
	e.Events.Notice("this release of graph-sync can read %d more documents of %q, which would be extracted or embedded, so they wait; %s", added, p.Source(), acceptRemedy)
	return p, nil
}

// finishUpgrade is called when none of a plan's newly readable documents waits. If the plan
// saw them all, a file of the same format that comes later is an ordinary new document.
func (e *execution) finishUpgrade(ctx context.Context, p plan.Plan) error {
	collection := e.Publisher.Collection
	if !p.Complete() || !slices.Contains(collection.State().Upgrading, p.Source()) {
		return nil
	}
	return collection.Update(ctx, func(state *graph.State) {
		state.Upgrading = slices.DeleteFunc(slices.Clone(state.Upgrading), func(source string) bool { return source == p.Source() })
	})
}

// interimBuild finds a Build that costs nothing and brings a published document nearer to
// the full draft: with today's passages if it can, and else with its old ones.
func (e *execution) interimBuild(ctx context.Context, s plan.Step, full *prepare.Draft) (build plan.Build, found bool, _ error) {
	build, base := s.Op.(plan.Build), s.Base()
	published := func(recipe, resolved string) bool {
		return s.From == nil && base.Recipe == recipe && base.Resolved == resolved && base.URI == build.Version.URI
	}
	if !base.Live() || published(prepare.InterimOf(full.Pointer.Recipe), full.Pointer.Resolved) {
		return build, false, nil
	}
	build.KeepPaid = true
	for _, build.OldText = range []bool{false, true} {
		s.Op = build
		if d, err := e.estimate(ctx, s); err != nil || !e.costs(d) {
			return build, err == nil && d.Interim() && !published(d.Pointer.Recipe, d.Pointer.Resolved), err
		}
	}
	return build, false, nil
}

func extracts(u result.Unpaid) bool { return u.Extract+u.Enrich > 0 }

// costs reports whether a draft needs a call. A new embedder is given every passage, whatever an upgrade does.
func (e *execution) costs(d *prepare.Draft) bool {
	filling := e.Publisher.Collection.State().Vectors == graph.Filling
	return slices.ContainsFunc(d.Unpaid, func(u result.Unpaid) bool { return extracts(u) || u.Embed > 0 && !filling })
}

// estimate returns a step's draft, with the paid work that it would take. Parsing is done, and has its checkpoint
// for later runs. A document that cannot be read gives an empty draft, and fails when its step is carried out.
func (e *execution) estimate(ctx context.Context, s plan.Step) (*prepare.Draft, error) {
	var held prepared
	defer func() { e.memory.Release(held.reserved) }()
	d, err := e.draft(ctx, s, e.Estimator, &held)
	if err == nil {
		var vectors []result.Unpaid
		vectors, err = e.Estimator.Embed(ctx, d.Passages)
		d.Unpaid = append(d.Unpaid, vectors...)
	}
	if err != nil && !Fatal(ctx, err) {
		return &prepare.Draft{}, nil
	}
	return d, err
}
