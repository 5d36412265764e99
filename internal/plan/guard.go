package plan

import (
	"cmp"
	"slices"
	"time"

	"graphsync/fact"
	"graphsync/internal/config"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Permit allows a document, its facts, or nodes that others wrote to leave the graph.
// Only the guard and Confirmed give one, and Refill repeats a removal that had one.
// The zero value allows nothing.
type Permit struct{ granted bool }

// Granted reports whether p is a permit and not the zero value.
func (p Permit) Granted() bool { return p.granted }

// Confirmed returns the permit of an operator's command that explicitly asks for a
// removal. The linter allows it only in the code of such commands.
func Confirmed() Permit { return Permit{granted: true} }

var (
	passedGuard = Permit{granted: true}
	// recorded is for a removal that the ledger has on record, and that had a permit when it was first made.
	recorded = Permit{granted: true}
)

// deletionLimit is how many of a source's documents may lose their facts in one run.
func deletionLimit(guard config.Guard, published int) int {
	// The margin keeps 0.29 of 100 from rounding down to 28.
	return max(guard.AlwaysAllow, int(guard.MaxShare*float64(published)+1e-9))
}

// AllowsReplay reports whether deletions that were made in one collection may be repeated
// in another, where they would take so many of its published documents.
func AllowsReplay(guard config.Guard, deleted, published int) bool {
	return deleted == 0 || deleted <= deletionLimit(guard, published) && deleted < published
}

// guard holds each step that has a Risk, or gives its Op a permit. It counts those steps
// together with the ones that it saw before, and returns the sum. All are held if they
// exceed the limit, if they are all that the source had, or if the source lists nothing.
// A document that was held stays held, however much the source has grown.
func (p Plan) guard(steps []Step, now time.Time) (atRisk int) {
	atRisk = p.atRisk
	for _, s := range steps {
		if s.Risk != "" {
			atRisk++
		}
	}
	holdAll := p.listsNothing || atRisk > p.limit || atRisk == p.published
	for i, s := range steps {
		switch {
		case s.Risk == "":
		case holdAll || cmp.Or(s.From, &s.Row).Hold.Kind != "" || s.Risk == manifest.Dropped:
			steps[i] = s.held(now)
		case s.Op != nil:
			steps[i].Permit = passedGuard
		}
	}
	return atRisk
}

// held returns the step as a hold. A move is held under its old id, which keeps the facts.
func (s Step) held(now time.Time) Step {
	if s.From != nil {
		s.Row, s.From, s.RowChanged = *s.From, nil, true
		s.Row.Seen = manifest.Version{}
	}
	if s.Row.Hold.Kind == "" {
		s.Row.Hold.Since, s.FirstReport = now, true
	}
	if s.Row.Hold.Kind != s.Risk {
		s.Row.Hold.Kind, s.Row.Hold.Work, s.RowChanged = s.Risk, "", true
	}
	return s.Stopped(result.Held, string(s.Risk))
}

// Assess returns the step with the Risk that shows only once its new pointer is known.
// A model can fail silently, so its finding no facts is always a risk. With any other
// extractor, that is a risk only if the bytes are the same and the extractor has changed.
func (p Policy) Assess(s Step, next fact.Pointer) Step {
	_, built := s.Op.(Build)
	switch was := s.Previous(); {
	case !built || s.Risk != "" || !was.Live():
	case was.Passages > 0 && next.Passages == 0:
		s.Risk = manifest.Emptied
	case was.Claims > 0 && next.Claims == 0 && (p.Recipe.ByModel || was.SHA256 == next.SHA256 && was.Extraction != next.Extraction):
		s.Risk = manifest.Factless
	}
	if s.Risk != "" {
		s.Row.Hold = cmp.Or(s.Row.Hold, s.lifted)
	}
	return s
}

// Review takes the steps in which Assess found a risk. It puts those that belong to the
// plan through the guard, and returns them as a plan of their own.
func (p Policy) Review(plan Plan, assessed []Step) Plan {
	assessed = slices.DeleteFunc(slices.Clone(assessed), func(s Step) bool { return !plan.covers(s.Row.ID) })
	steps := slices.Clone(assessed)
	plan.atRisk = plan.guard(steps, p.Now)
	for i := range steps {
		if s := &steps[i]; s.Action == result.Held {
			// With this, later runs hold the document without building it again.
			s.Row.Hold.Work = p.Work(assessed[i].Row.ID, assessed[i].Op.(Build).Version)
			s.Row.Failure, s.RowChanged = manifest.Failure{}, true
		}
	}
	plan.steps, plan.unchanged = steps, 0
	return plan
}

// Holds sums up the documents of the plan's source that were held, if any were.
func (p Plan) Holds(outcomes Outcomes) []result.Hold {
	hold := result.Hold{Source: p.source, Of: p.published, Limit: p.limit}
	for _, o := range outcomes {
		if o.Action == result.Held && p.covers(o.Document) {
			hold.Count++
			hold.Reasons.Add(o.Reason, 1)
		}
	}
	if hold.Count == 0 {
		return nil
	}
	return []result.Hold{hold}
}

// findCollapsed marks the rendered pages that shrank to little, or changed to the
// same text as another, as when a site serves an error page with status 200.
func findCollapsed(survey Survey) map[string]bool {
	if !survey.Rendered {
		return nil
	}
	const littleBytes = 200
	var edited []Observation
	alike := map[string]int{}
	for _, o := range survey.Observations {
		if was := o.Row.Published; o.Presence == Present && was.Live() && o.Err == nil && o.Version.SHA256 != was.SHA256 {
			edited = append(edited, o)
			alike[o.Version.SHA256]++
		}
	}
	collapsed := map[string]bool{}
	for _, o := range edited {
		was, is := o.Row.Published.Size, o.Version.Size
		collapsed[o.Row.ID] = alike[o.Version.SHA256] > 1 || is < was/10 || is < littleBytes && is < was/2
	}
	return collapsed
}
