package publish

import (
	"errors"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/manifest"
)

func TestNothingLeavesWithoutAPermit(t *testing.T) {
	row := manifest.Document{ID: "s/a", Published: fact.Pointer{ID: "s/a", Generation: "g", Passages: 2}}
	edit := fact.Pointer{Generation: "h", Passages: 1}
	for name, c := range map[string]struct {
		step    plan.Step
		pointer fact.Pointer
	}{
		"a tombstone":                        {plan.Step{Row: row}, fact.Pointer{Generation: "h", Deleted: true}},
		"a version with no passages":         {plan.Step{Row: row}, fact.Pointer{Generation: "h"}},
		"a move that leaves no passages":     {plan.Step{Row: manifest.Document{ID: "s/b"}, From: &row}, fact.Pointer{Generation: "h"}},
		"an edit in which the plan saw risk": {plan.Step{Row: row, Risk: fact.Factless}, edit},
	} {
		// The publisher has no ledger and no graph, so it must refuse before it touches either.
		_, err := (&Documents{}).Commit(t.Context(), []Update{NewUpdate(plan.Step{Row: row}, edit, nil, time.Now()), NewUpdate(c.step, c.pointer, nil, time.Now())})
		if !errors.Is(err, errNoPermit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	var c Collection
	var none plan.Permit
	for name, err := range map[string]error{
		"nodes":             c.removeNodes(nil, none, prunedKind, nil),
		"relationships":     c.removeRelationships(nil, none, prunedKind, nil),
		"merged nodes":      c.mergeNodes(nil, none, nil, nil),
		"adopted documents": c.removeAdoptedDocuments(nil, none, nil, nil),
	} {
		if !errors.Is(err, errNoPermit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
