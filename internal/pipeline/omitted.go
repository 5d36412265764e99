package pipeline

import (
	"maps"

	"graphsync/internal/plan"
	"graphsync/internal/prepare"
	"graphsync/internal/redact"
	"graphsync/internal/result"
)

// reportOmitted tells what a draft lacks, unless an earlier run has told the same of the same bytes.
func (e *execution) reportOmitted(s plan.Step, d *prepare.Draft) {
	was, is := s.Previous(), d.Pointer
	_, built := s.Op.(plan.Build)
	if !built && is.Omitted[prepare.UnmaskedPassages] == 0 || len(is.Omitted) == 0 || was.SHA256 == is.SHA256 && maps.Equal(was.Omitted, is.Omitted) {
		return
	}
	e.Events.Update(func(r *result.Report) {
		r.Omitted = append(r.Omitted, result.Omission{Document: s.Row.ID, Kinds: is.Omitted})
		if is.Omitted[redact.Credentials] > was.Omitted[redact.Credentials] {
			r.Warnings = append(r.Warnings, result.Warning{Document: s.Row.ID, Reason: "it holds a private key or a token, which was masked: revoke it if it is real"})
		}
	})
}
