package plan

import (
	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// The corrections file is the operator's own, so no step here needs the guard.

// PublishCorrections returns the step that gives the document of corrections a generation that is stored already.
func PublishCorrections(row manifest.Document, pointer fact.Pointer) Step {
	s := Step{Action: result.Changed, Reason: "the corrections changed", Op: Republish{Pointer: pointer, New: true}, Row: row}
	if !row.Published.Live() {
		s.Action = result.Added
	}
	return s
}

// WithdrawCorrections returns the step that removes the document of corrections.
func WithdrawCorrections(row manifest.Document) Step {
	return Step{Action: result.Deleted, Reason: "there are no corrections any more", Op: Remove{}, Row: row, Permit: recorded}
}

// Correct returns the step that publishes a document again under today's corrections.
// It needs no upstream and no extraction, so it serves for a held or failing document too.
func Correct(row manifest.Document) Step {
	return Step{
		Action: result.Changed, Reason: "a correction of its facts came or went", Op: Republish{Pointer: row.Published, SkipVectors: true},
		Row: row, Decision: row.Decision, KeepStatus: true,
	}
}
