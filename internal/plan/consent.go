package plan

import (
	"slices"

	"graphsync/fact"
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
		if !built || !b.Base.Live() || b.edits() || b.Reextract && b.Base.Adopted {
			continue
		}
		newModel := p.Recipe.ByModel && b.Base.Extraction != p.Recipe.Extraction
		if change == Upgrade && p.upgraded(b.Base) || change == NewModel && newModel {
			steps = append(steps, s)
		}
	}
	return steps
}

func (p Policy) upgraded(built fact.Pointer) bool {
	return built.Live() && built.Recipe != "" && p.Recipe.Upgraded(built)
}

// Outdated is what some plans show of the releases that built their documents. It is the zero value if today's built them all.
type Outdated struct {
	Any bool
	// unreadable holds the formats that one of those releases could not read.
	unreadable []fact.Format
}

// Outdated returns known with what the plans add to it.
func (p Policy) Outdated(known Outdated, plans ...Plan) Outdated {
	for _, plan := range plans {
		for _, s := range plan.steps {
			if was := s.Previous(); p.upgraded(was) {
				if known.Any = true; known.unreadable == nil {
					known.unreadable = p.Recipe.Unreadable(was)
				}
			}
		}
	}
	return known
}

// NewlyReadable returns the steps that add documents which were there before an upgrade, as far as is known, and
// could not be read. The first plan after the upgrade finds them, and Withhold marks their rows for later ones.
func (p Plan) NewlyReadable(o Outdated) (steps []Step) {
	for _, s := range p.steps {
		b, built := s.Op.(Build)
		if built && !b.Base.Live() && (s.Row.NewlyReadable || slices.Contains(o.unreadable, b.Version.Format) || s.failedBefore && o.unreadable != nil) {
			steps = append(steps, s)
		}
	}
	return steps
}

// KeepingPaid returns the plan with interim generations allowed, so that an edit or a move pays only for new text.
// The documents in interim get the Build that is given for them, and are reported as waiting.
func (p Plan) KeepingPaid(interim map[string]Build) Plan {
	p.steps = slices.Clone(p.steps)
	for i := range p.steps {
		s := &p.steps[i]
		b, built := s.Op.(Build)
		if !built {
			continue
		}
		if given, waits := interim[s.Row.ID]; waits {
			if b = given; s.Action == result.Changed {
				s.Action, s.Reason = result.Waiting, string(Upgrade)
			}
		}
		if b.OldText { // the guard judged the new text
			s.Risk, s.Permit, s.Loss = "", Permit{}, fact.Loss{}
		}
		b.KeepPaid = true
		s.Op = b
	}
	return p
}

// Allows reports whether a new model may extract n documents again without consent. The limit is the guard's.
func (p Plan) Allows(n int) bool { return n <= deletionLimit(p.guard, p.published) }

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
			if !b.Base.Live() && !s.Row.NewlyReadable {
				s.Row.NewlyReadable, s.RowChanged = true, true
			}
			p.steps[i] = s.Stopped(result.Waiting, string(change))
		}
	}
	return p
}
