package sync

import (
	"cmp"
	"context"
	"slices"

	"graphsync/fact"
	"graphsync/manifest"
)

// apply carries out plans. Holds reach the ledger first, so that no crash can
// forget them; additions go before deletions, so that a document that was
// renamed and edited never loses its entities.
func (r *run) apply(ctx context.Context, plans []*plan) error {
	var additions, deletions []*step
	for _, p := range plans {
		r.report.Documents.Unchanged += p.proven
		var all []*step
		for i := range p.steps {
			switch s := &p.steps[i]; s.make {
			case build, carry:
				additions = append(additions, s)
			case tombstone:
				deletions = append(deletions, s)
			case nothing:
				r.account(s)
			}
			all = append(all, &p.steps[i])
		}
		if err := r.saveSteps(all); err != nil {
			return err
		}
	}
	defer func() {
		for _, p := range plans {
			r.report.Holds = append(r.report.Holds, p.holds(r.settings.Guard)...)
		}
	}()
	if err := r.publish(ctx, "publishing", additions); err != nil {
		return err
	}
	if err := r.guardFactless(ctx, plans); err != nil {
		return err
	}
	return r.publish(ctx, "deleting", deletions)
}

// discountRefills keeps a refilled document from also counting as unchanged.
func (r *run) discountRefills(plans []*plan) {
	for id := range r.refilled {
		if name, _ := fact.SplitID(id); slices.ContainsFunc(plans, func(p *plan) bool { return p.source == name }) {
			r.report.Documents.Unchanged = max(0, r.report.Documents.Unchanged-1)
		}
	}
}

// saveSteps writes what the plan learnt, and logs the holds, conflicts and
// failures that are new.
func (r *run) saveSteps(steps []*step) error {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s *step) bool { return !s.dirty })
	for some := range slices.Chunk(steps, 2000) {
		err := r.update("plan", func(l *manifest.Ledger) error {
			for _, s := range some {
				if s.fresh && s.action == Held { // a confirmation that was begun did not cover this one
					if err := l.SetNote(manifest.Confirming, ""); err != nil {
						return err
					}
				}
				if s.fresh {
					if err := l.Log(r.event(s, "")); err != nil {
						return err
					}
				}
				if err := l.Save(s.row); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) event(s *step, after fact.Token) manifest.Event {
	e := manifest.Event{Run: r.id, At: r.now(), Document: s.row.ID, Action: string(cmp.Or(s.action, Changed)), Reason: s.reason, After: after}
	if was := cmp.Or(s.from, &s.row).Published; after != "" && was.Live() {
		e.Before = was.Generation
	}
	return e
}

// account puts a step that is over into the report.
func (r *run) account(s *step) {
	r.tell(func(report *Report) {
		report.Documents.Add(s.action, 1)
		if s.action == Refilled && s.make == carry {
			r.refilled[s.row.ID] = true
		} else if s.action != Unchanged && s.action != "" {
			delete(r.refilled, cmp.Or(s.from, &s.row).ID)
		}
		if r.listSteps && s.action != "" && s.action != Unchanged {
			report.Steps = append(report.Steps, Step{s.action, s.row.ID, s.reason})
		}
	})
	switch s.action { // the others are no problem; gaps and waits are told once, not for each document
	case Failed, Parked:
		r.problem(Problem{s.action, s.row.ID, s.reason, s.row.Failure.Since, s.fresh})
	case Conflict:
		r.problem(Problem{s.action, s.row.ID, s.reason, s.row.Conflict, s.fresh})
	}
}

func (r *run) problem(p Problem) {
	r.log.Debug("problem", "action", p.Action, "subject", p.Subject, "reason", p.Reason, "new", p.New)
	r.tell(func(report *Report) { report.Problems = append(report.Problems, p) })
}

// guardFactless settles the documents that had facts and whose replies have none.
// A few are edits; many mean a broken model or prompt.
func (r *run) guardFactless(ctx context.Context, plans []*plan) error {
	for _, p := range plans {
		var factless []*step
		held := 0
		for i := range p.steps {
			if s := &p.steps[i]; s.threat == manifest.Factless && s.make == build {
				factless = append(factless, s)
			} else if s.action == Held {
				held++
			}
		}
		if len(factless)+held <= plausible(r.settings.Guard, p.published) {
			for _, s := range factless {
				s.approved = true
			}
			if err := r.publish(ctx, "publishing", factless); err != nil {
				return err
			}
			continue
		}
		for _, s := range factless {
			s.row.Hold.Work, s.row.Failure = r.policy(RefreshOptions{}).work(s.row.ID, s.version), manifest.Failure{}
			s.hold(r.now())
			r.account(s)
		}
		if err := r.saveSteps(factless); err != nil {
			return err
		}
	}
	return nil
}
