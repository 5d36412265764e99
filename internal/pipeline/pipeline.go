// Package pipeline carries out plans, whichever command made them: it prepares the
// steps in parallel, and has the publisher commit whatever is ready.
package pipeline

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"graphsync/internal/plan"
	"graphsync/internal/prepare"
	"graphsync/internal/publish"
	"graphsync/internal/result"
	"graphsync/internal/source"
	"graphsync/manifest"
)

// Pipeline carries out the plans of one command, one after another.
type Pipeline struct {
	Policy  plan.Policy
	Recipe  *prepare.Recipe
	Sources *source.Set
	// Preparer does the steps' work. Estimator finds out what it would cost.
	Preparer, Estimator *prepare.Preparer
	Publisher           publish.Publisher
	Ledger              *manifest.Store
	Events              *result.Recorder
	Workers             int
	// Accept is --accept-recipe.
	Accept bool

	budgetSpent sync.Once
}

// Run carries out plans. A step that fails is recorded, and stops no other. Stage names
// the work in the progress line and in the report's durations.
func (p *Pipeline) Run(ctx context.Context, stage string, plans ...plan.Plan) (plan.Outcomes, error) {
	plans, e := slices.Clone(plans), newExecution(p)
	defer func() {
		for _, each := range plans {
			holds := each.Holds(e.outcomes)
			p.Events.Update(func(r *result.Report) { r.Holds = append(r.Holds, holds...) })
			if len(holds) > 0 && each.Partial() {
				p.Events.Notice("the guard also counted what %q has lost outside the paths given", each.Source())
			}
		}
	}()
	for i := range plans {
		var err error
		if plans[i], err = e.finalizePlan(ctx, plans[i]); err != nil {
			return nil, err
		}
	}
	err := e.carryOut(ctx, stage, plans)
	return e.outcomes, err
}

// execution is the state of one Run.
type execution struct {
	*Pipeline
	links *linkIndexes
	// parsing bounds the documents that are parsed at once, and memory their text until it is committed.
	parsing, memory *semaphore.Weighted

	mu       sync.Mutex // guards what follows
	outcomes plan.Outcomes
	failures []plan.Failure
	// atRisk holds the steps that turned out to need the guard.
	atRisk []plan.Step
}

func newExecution(p *Pipeline) *execution {
	return &execution{
		Pipeline: p, links: &linkIndexes{ledger: p.Ledger},
		parsing: semaphore.NewWeighted(int64(min(runtime.GOMAXPROCS(0), 4))), memory: semaphore.NewWeighted(textInFlight),
	}
}

// finalizePlan returns a plan with the steps that its links call for, and without those that lack consent.
func (e *execution) finalizePlan(ctx context.Context, draft plan.Plan) (plan.Plan, error) {
	defer e.Events.Phase("plan")()
	relinked, err := e.relink(draft)
	if err != nil {
		return draft, err
	}
	return e.requireConsent(ctx, relinked)
}

// carryOut first saves the holds, so that no crash can forget them. Removals come last,
// so that the entities of a document that was renamed and edited are never pruned.
func (e *execution) carryOut(ctx context.Context, stage string, plans []plan.Plan) error {
	additions, removals, err := e.record(plans)
	if err != nil {
		return err
	}
	if err := e.publish(ctx, stage, additions); err != nil {
		return err
	}
	var reviewed []plan.Plan
	for _, each := range plans {
		reviewed = append(reviewed, e.Policy.Review(each, e.atRisk))
	}
	if additions, _, err = e.record(reviewed); err != nil {
		return err
	}
	if err := e.publish(ctx, stage, additions); err != nil {
		return err
	}
	return e.publish(ctx, "deleting", removals)
}

// record saves what the plans learnt, reports their steps that leave the graph alone, and returns the others.
func (e *execution) record(plans []plan.Plan) (additions, removals []*plan.Step, err error) {
	for _, each := range plans {
		steps := slices.Collect(each.Steps())
		if err := e.Publisher.Documents.Record("plan", steps); err != nil {
			return nil, nil, err
		}
		e.Events.Update(func(r *result.Report) { r.Documents.Unchanged += each.Unchanged() })
		for i, s := range steps {
			switch {
			case s.Op == nil:
				e.report(s)
			case s.Removes():
				removals = append(removals, &steps[i])
			default:
				additions = append(additions, &steps[i])
			}
		}
	}
	return additions, removals, nil
}

// report records the outcome of a step that is over.
func (e *execution) report(s plan.Step) {
	outcome := s.Outcome()
	e.Events.Document(outcome)
	problem := result.Problem{Action: s.Action, Subject: s.Row.ID, Reason: s.Reason, New: s.FirstReport}
	switch s.Action { // a gap or a wait is one problem, and not one for each document
	case result.Unchanged, "":
		return
	case result.Failed, result.Parked:
		problem.Since = s.Row.Failure.Since
		e.Events.Problem(problem)
	case result.Conflict:
		problem.Since = s.Row.Conflict
		e.Events.Problem(problem)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.outcomes = append(e.outcomes, outcome)
}
