package plan

import (
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Refill returns the step that brings the graph up to date with a row, or false if it is.
// A graph falls behind when it is emptied or restored from an older backup. The step needs
// no upstream and no extraction, so held, unreadable and restored documents return too.
func Refill(row manifest.Document) (Step, bool) {
	s := Step{Action: result.Refilled, Row: row, Decision: row.Decision, KeepStatus: true}
	switch {
	case !row.Behind() && row.Decision == row.Published.Decision:
		return Step{}, false
	case row.Decision.Excludes() || !row.Published.Live():
		s.Reason, s.Op, s.Permit = "the graph had lost its deletion", Remove{}, recorded
		if row.GraphGeneration == "" && !row.Decision.Excludes() {
			s.Action = "" // only the tombstone is missing, which no reader sees
		}
	default:
		s.Reason, s.Op = "the graph had lost it", Republish{Pointer: row.Published}
	}
	return s, true
}

// Repair returns the step that writes a document anew from its stored generation.
func Repair(row manifest.Document) Step {
	s, behind := Refill(row)
	if !behind {
		s = Step{Action: result.Refilled, Reason: "verify found it damaged", Op: Republish{Pointer: row.Published}, Row: row, Decision: row.Decision, KeepStatus: true}
	}
	if op, ok := s.Op.(Republish); ok {
		op.Rewrite = true
		s.Op = op
	}
	return s
}
