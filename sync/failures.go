package sync

import (
	"context"
	"errors"
	"slices"

	"graphsync/fact"
	"graphsync/manifest"
)

// failure is a step that failed, whose attempt is not charged yet.
type failure struct {
	*step
	// service is the stage whose call failed, if one did.
	service manifest.Stage
	// repeated says that the same error was charged to the document before.
	repeated bool
}

// setBack records why a step was not published. The document keeps its facts.
func (r *run) setBack(ctx context.Context, s *step, cause error) error {
	switch {
	case fatal(ctx, cause):
		return cause
	case errors.Is(cause, errFactless):
		s.threat = manifest.Factless
		return nil
	case errors.Is(cause, errNoGeneration) && s.action == Refilled:
		return r.giveUpReceipt(ctx, s.row)
	case errors.Is(cause, fact.ErrBudget), errors.Is(cause, fact.ErrRefused):
		s.action, s.reason = Waiting, cause.Error()
		r.account(s)
		r.tell(func(report *Report) {
			if errors.Is(cause, fact.ErrBudget) && !slices.ContainsFunc(report.Problems, func(p Problem) bool { return p.Subject == "budget" }) {
				report.Problems = append(report.Problems, Problem{Waiting, "budget", r.calls.halted().Error(), r.started, true})
			}
		})
		return nil
	}
	was := s.row.Failure
	work := r.policy(RefreshOptions{}).work(s.row.ID, s.version)
	s.action, s.reason, s.fresh, s.dirty = Failed, cause.Error(), was.Error == "", true
	if s.aside && was.Error != "" && was.Work != work { // its newer version has a failure of its own
		return nil
	}
	s.row.Failure.Error, s.row.Failure.Work = s.reason, work
	if s.fresh {
		s.row.Failure.Since = r.now()
	}
	if s.aside || errors.Is(cause, fact.ErrUnavailable) || errors.Is(cause, errChangedMidRun) {
		r.account(s)
	} else {
		var service serviceError
		errors.As(cause, &service)
		r.tell(func(*Report) {
			r.failures = append(r.failures, failure{s, service.stage, was.Attempts > 0 && was.Error == s.reason})
		})
	}
	return r.saveSteps([]*step{s})
}

// chargeAttempts parks the documents that have failed too often. If a service
// failed several documents and answered none, that was an outage, whatever it
// called itself, and nobody is charged.
func (r *run) chargeAttempts() error {
	failed := map[manifest.Stage]int{}
	for _, f := range r.failures {
		failed[f.service]++
	}
	rows := make([]manifest.Document, 0, len(r.failures))
	for _, f := range r.failures {
		if outage := f.service != "" && failed[f.service] > 1 && !r.calls.worked(f.service); !outage || f.repeated {
			state := &f.row.Failure
			if state.Attempts++; state.Attempts >= r.settings.MaxAttempts {
				state.Parked, f.action = true, Parked
			}
			rows = append(rows, f.row)
		}
		r.account(f.step)
	}
	r.failures = nil
	return r.saveRows("failure", rows)
}
