package pipeline

import (
	"context"
	"errors"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/internal/prepare"
	"graphsync/internal/publish"
	"graphsync/internal/result"
	"graphsync/internal/source"
	"graphsync/manifest"
)

// graphError is a failure to read the graph, which is no document's fault.
type graphError struct{ error }

func (g graphError) Unwrap() error { return g.error }

// Fatal reports whether an error must end the command, as opposed to failing one document.
func Fatal(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.As(err, new(graphError)) || errors.As(err, new(*manifest.Error)))
}

// handleUnpublished deals with a step that was not published. Its document keeps its facts.
func (e *execution) handleUnpublished(ctx context.Context, s plan.Step, cause error) error {
	switch {
	case Fatal(ctx, cause):
		return cause
	case errors.Is(cause, errNoGeneration) && s.Action == result.Refilled:
		return e.Publisher.Mirror.ResetToGraph(ctx, s.Row)
	case errors.Is(cause, publish.ErrSuperseded):
		e.report(s.Stopped(result.Superseded, cause.Error()))
		return nil
	case errors.Is(cause, fact.ErrBudget), errors.Is(cause, fact.ErrRefused):
		wait := result.ForService
		if errors.Is(cause, fact.ErrBudget) {
			wait = result.ForBudget
		}
		s = s.Waits(wait).Stopped(result.Waiting, cause.Error())
		e.report(s)
		if halt := e.Preparer.Halted(); errors.Is(halt, fact.ErrBudget) {
			e.budgetSpent.Do(func() { e.Events.NewProblem(result.Waiting, "budget", halt.Error()) })
		}
		e.mu.Lock()
		defer e.mu.Unlock()
		e.waiting = append(e.waiting, s)
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if errors.Is(cause, errAtRisk) {
		e.atRisk = append(e.atRisk, s)
		return nil
	}
	service, _ := errors.AsType[prepare.ServiceError](cause)
	temporary := errors.Is(cause, fact.ErrUnavailable) || errors.Is(cause, source.ErrChanged)
	e.failures = append(e.failures, plan.Failure{Step: s, Cause: cause.Error(), Temporary: temporary, Service: service.Stage})
	return nil
}

// recordFailures comes after the other steps, since only those show whether a service was down.
// So a run that was cut short names its failures, and uses up no attempt.
func (e *execution) recordFailures(ctx context.Context, cutShort bool) error {
	for i := range e.failures {
		e.failures[i].Temporary = e.failures[i].Temporary || cutShort
	}
	steps := e.Policy.Fail(e.failures, e.Preparer.Answered())
	e.failures = nil
	for _, s := range steps {
		e.report(s)
	}
	steps, e.waiting = append(steps, e.waiting...), nil
	return e.Publisher.Documents.Record(ctx, "failure", steps)
}
