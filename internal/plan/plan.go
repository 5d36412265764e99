// Package plan decides what is to happen to each document, and why. It does no
// I/O. A Plan is a draft until the guard has judged it. After that it never changes: each method that revises one returns another.
package plan

import (
	"maps"
	"slices"
	"time"

	"graphsync/fact"
	"graphsync/internal/config"
	"graphsync/internal/result"
)

// Plan is the steps for one source.
type Plan struct {
	source string
	steps  []Step
	// unchanged counts the documents that need no step.
	unchanged int
	// published counts the source's documents before the plan. It is zero in the plans of an operator's commands.
	published int
	// partial says that the plan covers only some of the source's paths. The steps for the
	// other paths are in outside, and only count toward the guard.
	partial bool
	outside []Step
	// complete says that the plan is a refresh's, which saw every document that the source had.
	complete bool

	// What the guard goes by.
	guard config.Guard
	// listsNothing says that upstream lists no document that is not empty.
	listsNothing, rendered bool
	emptyFolders           map[string]bool

	// What the guard found. Earlier counts the losses within the window that nothing has made up
	// for, size the source's documents before those, and limit how many of them may be lost.
	earlier, size, limit int
	unmounted            []string
}

// Policy is all that planning takes from the settings and the flags.
type Policy struct {
	Recipe Recipe
	Guard  config.Guard
	// Losses holds what has passed the guard before this command, by source.
	Losses map[string]fact.Losses
	// HoldChanges is on_change: hold.
	HoldChanges bool
	MaxAttempts int
	RetryFailed bool
	Reextract   bool
	// Trial plans a Build for an unchanged document too, and neither holds nor permits a loss.
	Trial bool
	Now   time.Time
}

// Recipe identifies today's way of making documents.
type Recipe struct {
	// Of returns what fact.Pointer stores as Recipe.
	Of func(id string, format fact.Format) string
	// Upgraded reports whether another release built a generation in another way.
	Upgraded func(fact.Pointer) bool
	// Extractors returns what fact.Pointer stores as Extraction, and the kinds of the document's extractors.
	Extractors func(id string, format fact.Format) (extraction string, kinds []string)
}

// BySource makes a plan for each of the sources. A source with no steps gets one too, since
// its links may need work. The steps of all other sources share one plan of no source.
func (p Policy) BySource(steps []Step, sources []string) []Plan {
	grouped := map[string][]Step{}
	for _, name := range sources {
		grouped[name] = nil
	}
	for _, s := range steps {
		name, _ := fact.SplitID(s.Row.ID)
		if !slices.Contains(sources, name) {
			name = ""
		}
		grouped[name] = append(grouped[name], s)
	}
	var plans []Plan
	for _, name := range slices.Sorted(maps.Keys(grouped)) {
		plans = append(plans, Plan{source: name, steps: grouped[name], guard: p.Guard})
	}
	return plans
}

// OfSteps returns a plan of no source. No steps are added to it for links, and its guard lets nothing pass.
func OfSteps(steps []Step) Plan { return Plan{steps: slices.Clone(steps)} }

// Source returns the name of the plan's source, or the empty string if it has none.
func (p Plan) Source() string { return p.source }

func (p Plan) covers(id string) bool {
	source, _ := fact.SplitID(id)
	return source == p.source || p.source == "" && slices.ContainsFunc(p.steps, func(s Step) bool { return s.Row.ID == id })
}

// Partial reports whether the plan covers only some paths of its source.
func (p Plan) Partial() bool { return p.partial }

// Complete reports whether the plan comes from a listing of its whole source, with no sign that files are out of sight.
func (p Plan) Complete() bool { return p.complete && !p.listsNothing }

// Steps returns the plan's own steps, which the caller must not change. A copy would take a kilobyte for each document.
func (p Plan) Steps() []Step { return slices.Clip(p.steps) }

// Unchanged counts the documents that need no step.
func (p Plan) Unchanged() int { return p.unchanged }

// Published counts the source's documents before the plan.
func (p Plan) Published() int { return p.published }

// Outcomes say what became of the steps of some plans.
type Outcomes []result.Step

// With returns the ids of the documents that had one of the actions.
func (o Outcomes) With(actions ...result.Action) map[string]bool {
	ids := map[string]bool{}
	for _, each := range o {
		if slices.Contains(actions, each.Action) {
			ids[each.Document] = true
		}
	}
	return ids
}
