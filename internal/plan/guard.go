package plan

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/config"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Permit allows a document, its facts, or nodes that others wrote to leave the graph.
// Only the guard and Confirmed give one, and Refill repeats a removal that had one.
// The zero value allows nothing.
type Permit struct{ granted, byGuard bool }

// Granted reports whether p is a permit and not the zero value.
func (p Permit) Granted() bool { return p.granted }

// Confirmed returns the permit of an operator's command that explicitly asks for a
// removal. The linter allows it only in the code of such commands.
func Confirmed() Permit { return Permit{granted: true} }

var (
	passedGuard = Permit{granted: true, byGuard: true}
	// recorded is for a removal that the ledger has on record, and that had a permit when it was first made.
	recorded = Permit{granted: true}
)

// deletionLimit is how many of a source's documents may lose their facts within the window.
func deletionLimit(guard config.Guard, published int) int {
	// The margin keeps 0.29 of 100 from rounding down to 28.
	return max(guard.AlwaysAllow, int(guard.MaxShare*float64(published)+1e-9))
}

// AllowsReplay reports whether deletions that were made in one collection may be repeated
// in another, where they would take so many of its published documents.
func AllowsReplay(guard config.Guard, deleted, published int) bool {
	return deleted == 0 || deleted <= deletionLimit(guard, published) && deleted < published
}

// Judge returns a draft with each loss held or permitted, given what parsing has shown. The result takes over the draft's steps.
func (p Policy) Judge(plan Plan, texts Texts) Plan {
	plan.assessTexts(texts, p.Now)
	arriving := map[string]bool{}
	for _, successor := range texts.Successors {
		arriving[successor.ID] = true
	}
	for _, s := range plan.steps {
		arriving[s.Row.ID] = s.Op != nil
	}
	return p.guard(plan, nil, arriving)
}

// Review judges a plan's losses again once its other steps are done. Assessed are the steps
// in which Assess found a risk. It returns those and the permitted losses as a plan of their own.
func (p Policy) Review(plan Plan, assessed []Step, done Outcomes) Plan {
	due := slices.DeleteFunc(slices.Clone(assessed), func(s Step) bool { return !plan.covers(s.Row.ID) })
	judged := plan.steps
	for _, s := range judged {
		if s.AwaitsReview() {
			due = append(due, s)
		}
	}
	plan.steps, plan.unchanged = due, 0
	return p.guard(plan, judged, done.With(result.Added, result.Changed))
}

// AwaitsReview reports whether the step is a loss that must not be carried out before Review has permitted it too.
func (s Step) AwaitsReview() bool { return s.Op != nil && s.Permit.byGuard }

// counted yields the steps that count toward the guard: the plan's, and those of the judged steps that are not due for a review.
func (p Plan) counted(judged []Step) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		for _, steps := range [][]Step{p.steps, p.outside} {
			for _, s := range steps {
				if !yield(s) {
					return
				}
			}
		}
		for _, s := range judged {
			if !s.AwaitsReview() && !yield(s) {
				return
			}
		}
	}
}

// guard holds or permits each step of a plan that is at risk, in place. In a review, judged holds the steps of the
// plan that is reviewed. Arrived holds the documents that are, or are about to be, published as the plan has them.
func (p Policy) guard(plan Plan, judged []Step, arrived map[string]bool) Plan {
	if p.Trial {
		return plan
	}
	atRisk, gained := 0, 0
	for s := range plan.counted(judged) {
		if s.atRisk(arrived) {
			atRisk++
		} else if s.Loss.Count < 0 && arrived[s.Row.ID] {
			gained++
		}
	}
	lost, sizeBefore := p.Losses[plan.source].After(p.Now.Add(-p.Guard.Window)).Sum()
	// Documents that an operator has deleted since those losses no longer count toward the size.
	plan.size = max(plan.published, min(sizeBefore, plan.published+lost))
	plan.earlier, plan.limit = max(0, lost-gained), deletionLimit(plan.guard, plan.size)
	plan.unmounted = plan.findUnmounted(judged, arrived)
	count := atRisk + plan.earlier
	wholeSource := plan.published > 0 && (atRisk == plan.published || count >= plan.size)
	holdAll := count > plan.limit || wholeSource || plan.listsNothing || len(plan.unmounted) > 0
	for i, s := range plan.steps {
		switch {
		case s.atRisk(arrived) && (holdAll || cmp.Or(s.From, &s.Row).Hold.Kind != "" || s.Risk == fact.Dropped || s.losesTooManyRecords(plan.guard)):
			plan.steps[i] = p.held(s)
		case s.Risk != "" && s.Op != nil && !s.confirmed():
			plan.steps[i] = s.permitted(arrived[s.Successor.ID], fact.Loss{At: p.Now, Count: 1, Of: plan.published})
		}
	}
	return plan
}

// permitted returns a step that has passed the guard. It is a loss unless its successor has arrived.
func (s Step) permitted(succeeded bool, loss fact.Loss) Step {
	if s.Permit = passedGuard; s.Removes() {
		s.Reason = string(s.Risk)
	}
	switch {
	case !succeeded:
		s.Loss, s.Successor = loss, Successor{}
	case s.Successor.Same:
		s.Reason = manifest.MovedAnew + s.Successor.ID
	}
	return s
}

// losesTooManyRecords applies the guard's limits to the records of one file, which can be as many as a source's documents.
func (s Step) losesTooManyRecords(guard config.Guard) bool {
	had := s.Previous().Records
	return (s.Risk == fact.Depleted || s.Risk == fact.Emptied) && had-s.recordsLeft > deletionLimit(guard, had)
}

func (s Step) confirmed() bool { return s.Permit.granted && !s.Permit.byGuard }

func (s Step) atRisk(arrived map[string]bool) bool {
	return s.Risk != "" && !s.confirmed() && !arrived[s.Successor.ID]
}

// findUnmounted returns the folders that are still there and empty, and that lost more
// than always_allow documents. A folder that a document has moved out of was emptied on purpose.
func (p Plan) findUnmounted(judged []Step, arrived map[string]bool) []string {
	if len(p.emptyFolders) == 0 || p.guard.MaxShare == 1 {
		return nil
	}
	lost, left := map[string]int{}, map[string]bool{}
	for s := range p.counted(judged) {
		for folder := path.Dir(cmp.Or(s.From, &s.Row).ID); strings.Contains(folder, "/"); folder = path.Dir(folder) {
			switch {
			case !p.emptyFolders[folder]:
			case s.From != nil || arrived[s.Successor.ID]:
				left[folder] = true
			case s.Risk == fact.Missing:
				lost[folder]++
			}
		}
	}
	maps.DeleteFunc(lost, func(folder string, n int) bool { return n <= p.guard.AlwaysAllow || left[folder] })
	return slices.Sorted(maps.Keys(lost))
}

// held returns the step as a hold. A move is held under its old id, which keeps the facts.
func (p Policy) held(s Step) Step {
	var hold fact.Hold
	build, built := s.Op.(Build)
	if built {
		// With this, later runs hold the document without building it again.
		hold.SHA256, hold.Work = build.Version.SHA256, p.Work(s.Row.ID, build.Version)
	}
	if s.From != nil {
		s.Row, s.From, s.RowChanged = *s.From, nil, true
		s.Row.Seen = manifest.Version{}
	}
	was := s.Row.Hold
	if hold.Kind, hold.Since = s.Risk, was.Since; was.Kind == "" {
		hold.Since, s.FirstReport = p.Now, true
	}
	if was.Kind != s.Risk || built && !was.Equal(hold) {
		s.Row.Hold, s.Row.Failure, s.RowChanged = hold, manifest.Failure{}, true
	}
	s.Permit, s.Loss, s.Successor = Permit{}, fact.Loss{}, Successor{}
	return s.Stopped(result.Held, string(s.Risk))
}

// Holds sums up the documents of the plan's source that were held, if any were.
func (p Plan) Holds(outcomes Outcomes) []result.Hold {
	hold := result.Hold{Source: p.source, Of: p.published, Limit: p.limit, Earlier: p.earlier, EmptyFolders: p.unmounted}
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
