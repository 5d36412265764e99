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
	NewModel RebuildCause = "the model or the prompt changed, or the list of extractors did"
)

// Rebuilds returns the steps of a plan that build published bytes again because of a change.
func (p Policy) Rebuilds(plan Plan, change RebuildCause) []Step {
	var steps []Step
	for _, s := range plan.steps {
		b, built := s.Op.(Build)
		base := s.Base()
		if !built || !base.Live() || b.edits(base) || b.Reextract && base.Adopted {
			continue
		}
		extraction, kinds := p.Recipe.Extractors(s.Row.ID, b.Version.Format)
		newModel := slices.Contains(kinds, fact.ByModel) && base.Extraction != extraction
		if change == Upgrade && p.upgraded(base) || change == NewModel && newModel {
			steps = append(steps, s)
		}
	}
	return steps
}

func (p Policy) upgraded(built fact.Pointer) bool {
	return built.Live() && built.Recipe != "" && p.Recipe.Upgraded(built)
}

// Outdated reports whether the plans have a document that another release built in another way.
func (p Policy) Outdated(plans ...Plan) bool {
	return slices.ContainsFunc(plans, func(plan Plan) bool {
		return slices.ContainsFunc(plan.steps, func(s Step) bool { return p.upgraded(s.Previous()) })
	})
}

// newFormats are those that the first release skipped.
var newFormats = []fact.Format{fact.Notebook, fact.AsciiDoc, fact.ODT, fact.EPUB, fact.RTF}

// NewlyReadable returns the steps that add documents which the first release skipped or failed on.
// Withhold marks their rows, because the old failure is forgotten once a step has been planned.
func (p Plan) NewlyReadable() (steps []Step) {
	for _, s := range p.steps {
		b, built := s.Op.(Build)
		if built && !s.Base().Live() && (s.Row.NewlyReadable || s.failedBefore || slices.Contains(newFormats, b.Version.Format)) {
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
			*s, b = s.waitingWith(given, Upgrade), given
		}
		b.KeepPaid = true
		s.Op = b
	}
	return p
}

// waitingWith returns the step with an Op that costs nothing in place of its Build.
func (s Step) waitingWith(op Op, change RebuildCause) Step {
	s = s.Waits(result.ForConsent)
	if s.Op = op; s.Action == result.Changed || s.Action == result.Relinked {
		s.Action, s.Reason = result.Waiting, string(change)
	}
	if b, built := op.(Build); !built || b.OldText { // the guard judged the new text
		s.Risk, s.Permit, s.Loss = "", Permit{}, fact.Loss{}
	}
	return s
}

// Allows reports whether a new model may extract n documents again without consent. The limit is the guard's.
func (p Plan) Allows(n int) bool { return n <= deletionLimit(p.guard, p.published) }

// Withheld holds the documents whose Builds wait. The value says that the published one holds something to mask.
type Withheld map[string]bool

// Withhold returns the plan without some Builds. A move goes through, with the facts that the document
// has. A document with something to mask is published again too, which leaves that out.
func (p Plan) Withhold(documents Withheld, change RebuildCause) Plan {
	p.steps = slices.Clone(p.steps)
	for i, s := range p.steps {
		b, built := s.Op.(Build)
		unmasked, waits := documents[s.Row.ID]
		switch {
		case !built || !waits:
		case s.From != nil:
			moved := s.Base()
			moved.URI = b.Version.URI
			p.steps[i].Op = Republish{Pointer: moved}
		case unmasked:
			p.steps[i] = s.waitingWith(Republish{Pointer: s.Base()}, change)
		case s.Action == "":
			p.steps[i].Op = nil
		default:
			if !s.Base().Live() && !s.Row.NewlyReadable {
				s.Row.NewlyReadable, s.RowChanged = true, true
			}
			p.steps[i] = s.Waits(result.ForConsent).Stopped(result.Waiting, string(change))
		}
	}
	return p
}
