package plan

import (
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Failure is a step that could not be carried out. Its document keeps its facts.
type Failure struct {
	Step  Step
	Cause string
	// Temporary says that the cause may well not lie in the document.
	Temporary bool
	// Service is the stage whose call failed, if one did.
	Service manifest.Stage
}

// Fail returns the steps that record failures. Each uses up one of the document's
// attempts, and the last parks it. But if a service failed several documents and
// answered none, that counts as an outage, whatever its error said.
func (p Policy) Fail(failures []Failure, answered map[manifest.Stage]bool) []Step {
	failed := map[manifest.Stage]int{}
	for _, f := range failures {
		if f.countable() {
			failed[f.Service]++
		}
	}
	steps := make([]Step, len(failures))
	for i, f := range failures {
		outage := f.Service != "" && failed[f.Service] > 1 && !answered[f.Service]
		was := f.Step.Row.Failure
		repeated := was.Attempts > 0 && was.Error == f.Cause
		steps[i] = p.failed(f, f.countable() && (!outage || repeated))
	}
	return steps
}

// countable reports whether the failure can use up an attempt at upstream's latest version.
func (f Failure) countable() bool { return !f.Temporary && !f.Step.KeepStatus }

func (p Policy) failed(f Failure, charge bool) Step {
	var version manifest.Version
	switch op := f.Step.Op.(type) {
	case Build:
		version = op.Version
	case Republish:
		version = VersionOf(op.Pointer)
	}
	s := f.Step.Stopped(result.Failed, f.Cause)
	state := &s.Row.Failure
	s.FirstReport, s.RowChanged = state.Error == "", true
	if seen := s.Row.Seen; s.KeepStatus && state.Error != "" && seen.URI != "" && seen.SHA256 != version.SHA256 {
		return s // the row keeps the failure of upstream's newer version
	}
	if state.Error, state.Work = f.Cause, p.Work(s.Row.ID, version); s.FirstReport {
		state.Since = p.Now
	}
	if charge {
		if state.Attempts++; state.Attempts >= p.MaxAttempts {
			state.Parked, s.Action = true, result.Parked
		}
	}
	return s
}
