package plan

import (
	"slices"

	"graphsync/internal/result"
)

// RebuildCause is a reason to build unedited documents again that can need --accept-recipe.
type RebuildCause string

// The text of each RebuildCause is the reason that is reported for a document that waits.
const (
	Upgrade  RebuildCause = "this release of graph-sync reads or extracts it in another way"
	NewModel RebuildCause = "the model or the prompt changed"
)

// Rebuilds returns the steps of a plan that build published bytes again because of a change.
func (p Policy) Rebuilds(plan Plan, change RebuildCause) []Step {
	var steps []Step
	for _, s := range plan.steps {
		b, built := s.Op.(Build)
		if !built || !b.Base.Live() || b.Base.SHA256 != b.Version.SHA256 || b.Reextract && b.Base.Adopted {
			continue
		}
		upgraded := b.Base.Recipe != "" && p.Recipe.Upgraded(b.Base)
		newModel := p.Recipe.ByModel && b.Base.Extraction != p.Recipe.Extraction
		if change == Upgrade && upgraded || change == NewModel && newModel {
			steps = append(steps, s)
		}
	}
	return steps
}

// Allows reports whether n documents may be paid for again without consent. The limit
// is zero after an upgrade, and the guard's limit after the user changed the model.
func (p Plan) Allows(change RebuildCause, n int) bool {
	return n == 0 || change == NewModel && n <= deletionLimit(p.guard, p.published)
}

// Withhold returns the plan without the Builds of some documents, which wait. A move
// goes through, with the facts that the document has.
func (p Plan) Withhold(ids map[string]bool, change RebuildCause) Plan {
	p.steps = slices.Clone(p.steps)
	for i, s := range p.steps {
		b, built := s.Op.(Build)
		switch {
		case !built || !ids[s.Row.ID]:
		case s.From != nil:
			b.Base.URI = b.Version.URI
			p.steps[i].Op = Republish{Pointer: b.Base}
		case s.Action == "":
			p.steps[i].Op = nil
		default:
			p.steps[i] = s.Stopped(result.Waiting, string(change))
		}
	}
	return p
}
