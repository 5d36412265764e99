// Package pipeline carries out plans, whichever command made them: it prepares the
// steps in parallel, and has the publisher commit whatever is ready.
package pipeline

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"graphsync/internal/correct"
	"graphsync/internal/plan"
	"graphsync/internal/prepare"
	"graphsync/internal/publish"
	"graphsync/internal/result"
	"graphsync/internal/rules"
	"graphsync/internal/source"
	"graphsync/manifest"
)

// Pipeline carries out the plans of one command, one after another.
type Pipeline struct {
	Policy  plan.Policy
	Recipe  *prepare.Recipe
	Sources *source.Set
	// Corrections are applied to every document that is published.
	Corrections correct.Set
	// Preparer does the steps' work. Estimator finds out what it would cost.
	Preparer, Estimator *prepare.Preparer
	Publisher           publish.Publisher
	Ledger              *manifest.Store
	Events              *result.Recorder
	// EraseStore is called as a purge erases the state folder, for what workers may have left in their store. It is nil in a preview.
	EraseStore func(context.Context) error
	// Settings returns the digest of all that shapes a source's part of the graph.
	Settings func(source string) string
	// Accept is --accept-recipe. AcceptOnce says that it is not remembered for later runs.
	Accept, AcceptOnce bool

	budgetSpent sync.Once
	mapped      mappedFiles
	// moved holds the old ids of the documents that the plans move.
	moved map[string]bool
}

// Run carries out plans. A step that fails is recorded, and stops no other. Stage names
// the work in the progress line and in the report's durations.
func (p *Pipeline) Run(ctx context.Context, stage string, plans ...plan.Plan) (plan.Outcomes, error) {
	if p.moved == nil {
		p.moved = map[string]bool{}
	}
	e := newExecution(p)
	e.moves, e.outdated = movesBetweenSources(plans), p.Policy.Outdated(plans...)
	defer func() {
		if n := e.interimEdits.Load(); n > 0 {
			p.Events.Notice("of the documents that were added or edited, %d keep facts or vectors that this release of graph-sync would make again; %s", n, acceptRemedy)
		}
		for _, each := range plans {
			holds := each.Holds(e.outcomes)
			p.Events.Update(func(r *result.Report) { r.Holds = append(r.Holds, holds...) })
			if len(holds) > 0 && each.Partial() {
				p.Events.Notice("the guard also counted what %q has lost outside the paths that this run covers", each.Source())
			}
		}
	}()
	plans, err := e.finalize(ctx, plans)
	if err != nil {
		return nil, err
	}
	if err := e.carryOut(ctx, stage, plans); err != nil {
		return e.outcomes, err
	}
	return e.outcomes, p.Publisher.Foreign.PutBack(ctx)
}

// execution is the state of one Run.
type execution struct {
	*Pipeline
	links *rules.Index
	// linksSettled says that all published links are right, and that the plans leave their targets as they are.
	linksSettled bool
	moves        map[string]plan.Successor
	// inspection is set in a trial.
	inspection *prepare.Inspection
	// outdated says that some plan has a document of another release.
	outdated bool
	// interimEdits counts the interim generations of documents that the consent's notice did not count.
	interimEdits atomic.Int64
	// documents and parsers are what Preparer.Parallel returns.
	documents, parsers int
	// parsing bounds the documents that are parsed at once, and memory their text until it is committed.
	parsing, memory *semaphore.Weighted
	// unparsable holds, by id, the errors that screening met, so that those documents are not parsed again.
	unparsable sync.Map

	mu       sync.Mutex // guards what follows
	outcomes plan.Outcomes
	failures []plan.Failure
	// waiting holds the steps that lacked budget or a service, until their rows are saved.
	waiting []plan.Step
	// atRisk holds the steps that turned out to need the guard.
	atRisk []plan.Step
}

func newExecution(p *Pipeline) *execution {
	documents, parsers := p.Preparer.Parallel()
	return &execution{Pipeline: p, documents: documents, parsers: parsers, parsing: semaphore.NewWeighted(int64(parsers)), memory: semaphore.NewWeighted(textInFlight)}
}

// finalize returns plans that are screened, have the steps that links call for, and lack those that need consent.
func (e *execution) finalize(ctx context.Context, drafts []plan.Plan) (plans []plan.Plan, err error) {
	defer e.Events.Phase("plan")()
	plans = slices.Clone(drafts)
	for i := range plans {
		if plans[i], err = e.screen(ctx, plans[i]); err != nil {
			return nil, err
		}
	}
	if plans, err = e.relink(ctx, plans); err != nil {
		return nil, err
	}
	for i := range plans {
		if plans[i], err = e.requireConsent(ctx, plans[i]); err != nil {
			return nil, err
		}
	}
	return plans, nil
}

// carryOut first saves the holds, so that no crash can forget them. The losses wait until the
// guard has seen all of them, and it then replaces each plan with its review. Removals come
// last, so that the entities of a document that was renamed and edited are never pruned.
func (e *execution) carryOut(ctx context.Context, stage string, plans []plan.Plan) error {
	additions, removals, err := e.record(ctx, plans)
	if err != nil {
		return err
	}
	if err := e.publish(ctx, stage, slices.DeleteFunc(additions, (*plan.Step).AwaitsReview)); err != nil {
		return err
	}
	for i := range plans {
		plans[i] = e.Policy.Review(plans[i], e.atRisk, e.outcomes)
	}
	collapses, losses, err := e.record(ctx, plans)
	if err != nil {
		return err
	}
	if err := e.publish(ctx, stage, collapses); err != nil {
		return err
	}
	return e.publish(ctx, "deleting", append(slices.DeleteFunc(removals, (*plan.Step).AwaitsReview), losses...))
}

// record saves what the plans learnt, reports their steps that leave the graph alone, and returns the others.
func (e *execution) record(ctx context.Context, plans []plan.Plan) (additions, removals []*plan.Step, err error) {
	for _, each := range plans {
		steps := each.Steps()
		if err := e.Publisher.Documents.Record(ctx, "plan", steps); err != nil {
			return nil, nil, err
		}
		e.Events.Update(func(r *result.Report) { r.Documents.Unchanged += each.Unchanged() })
		for i, s := range steps {
			if from, to, moves := s.Move(); moves {
				e.Publisher.Collection.Target.ExpectMove(from, to)
				e.moved[from] = true
			}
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
	case result.Excluded:
		if s.Row.Seen.CopyOf != "" {
			e.Events.Notice("%s is kept out: %s; to let it in, run graph-sync restore on it", s.Row.ID, s.Reason)
		}
	case result.Conflict:
		problem.Since = s.Row.Conflict
		e.Events.Problem(problem)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.outcomes = append(e.outcomes, outcome)
}
