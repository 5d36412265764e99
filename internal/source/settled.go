package source

import (
	"context"
	"slices"

	"graphsync/fact"
	"graphsync/internal/plan"
)

// readSettled snapshots a survey's documents, and leaves out those that a watch keeps for a later pass.
func (s *Set) readSettled(ctx context.Context, request Request, survey plan.Survey) (_ plan.Survey, err error) {
	var arriving, departing bool
	leaveOut := func(waits func(plan.Observation) bool) {
		survey.Observations = slices.DeleteFunc(survey.Observations, func(o plan.Observation) bool {
			if request.Watch == nil || !waits(o) {
				return false
			}
			arriving, departing = arriving || arrives(o), departing || departs(o)
			if survey.Unsettled = true; o.Row.Published.Live() {
				survey.Unobserved++
			}
			return true
		})
	}
	unsettled := func(o plan.Observation) bool { return request.Watch.Unsettled(fact.SplitID(o.Row.ID)) }
	leaveOut(unsettled)
	survey, err = s.snapshot(ctx, survey)
	// A change can begin while a document is read.
	leaveOut(unsettled)
	// One end of a move may settle before the other. All that come and go then wait, to be matched in one pass.
	if slices.ContainsFunc(survey.Observations, func(o plan.Observation) bool {
		return !o.Outside && (arriving && departs(o) || departing && arrives(o))
	}) {
		leaveOut(func(o plan.Observation) bool {
			return (arrives(o) || departs(o)) && request.Watch.Postpone(fact.SplitID(o.Row.ID))
		})
	}
	return survey, err
}

func arrives(o plan.Observation) bool {
	return o.Presence == plan.Present && !o.Row.Published.Live() && o.Row.Seen.URI == ""
}

func departs(o plan.Observation) bool {
	return o.Presence == plan.Absent && o.Row.Published.Live() && o.Row.Hold.Kind == ""
}
