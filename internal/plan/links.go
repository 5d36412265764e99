package plan

import (
	"slices"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Target returns the address at which links can reach the step's document once the
// step is done, and false if they cannot.
func (s Step) Target() (uri string, ok bool) {
	switch op := s.Op.(type) {
	case Build:
		return op.Version.URI, true
	case Republish:
		return op.Pointer.URI, true
	case Remove:
		return "", false
	}
	// A document that failed is a target, as it would be in a first build.
	return s.Row.Entry().URI, !s.Row.KeptOut() && (s.Row.Published.Live() || s.Row.Seen != manifest.Version{})
}

// LinkNames returns the names that the step's document gives itself once the step is
// done. Known is false if only the document's text can tell.
func (s Step) LinkNames() (names []string, known bool) {
	switch op := s.Op.(type) {
	case Build:
		return nil, op.Version.Format != fact.Markdown
	case Republish:
		return op.Pointer.LinkNames, true
	}
	return s.Row.Published.LinkNames, true
}

// ForLinks returns an empty plan for a source that a command was not asked to cover, to be given to Relink.
func (p Policy) ForLinks(source string) Plan {
	return Plan{source: source, partial: true, guard: p.Guard}
}

// ChangesTargets reports whether a link may lead elsewhere after the plan.
func (p Plan) ChangesTargets() bool {
	return slices.ContainsFunc(p.steps, func(s Step) bool {
		if s.Row.KeptOut() {
			return s.Op != nil || s.FirstReport
		}
		return s.Removes() || !s.Row.Published.Live() || s.Row.Entry().URI != s.Row.Published.URI
	})
}

// Relink takes the rows whose links will lead elsewhere. It returns the plan with a
// Build for each of them, unless the plan publishes or removes that document anyway.
func (p Plan) Relink(stale []manifest.Document) Plan {
	if len(stale) == 0 {
		return p
	}
	at := make(map[string]int, len(p.steps))
	for i, s := range p.steps {
		if at[s.Row.ID] = i; s.From != nil && s.Op != nil {
			at[s.From.ID] = i
		}
	}
	p.steps = slices.Clone(p.steps)
	for _, row := range stale {
		s := Step{Action: result.Relinked, Reason: "one of its links now has another target", Op: rebuild(row), Row: row, Decision: row.Decision, KeepStatus: true}
		switch i, planned := at[row.ID]; {
		case !planned:
			p.steps, p.unchanged = append(p.steps, s), max(0, p.unchanged-1)
		case p.steps[i].Op != nil:
		case p.steps[i].Action == result.Unchanged:
			s.Row, s.RowChanged = p.steps[i].Row, p.steps[i].RowChanged
			p.steps[i] = s
		default: // the document's own step already reports it, as held or failed for example
			s.Action, s.Row = "", p.steps[i].Row
			p.steps = append(p.steps, s)
		}
	}
	return p
}
