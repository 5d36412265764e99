package plan

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// randomRun takes its bytes from so few words that moves and copies are common.
func randomRun(random *rand.Rand) run {
	same := func(d docs) docs { return d }
	rewritten := func(d docs) docs { return d.holding(pick(random, "x", "y", "z")) }
	failed := func(d docs) docs { return d.failed(random.IntN(4)) }
	held := func(d docs) docs {
		return d.publish().held(pick(random, fact.Missing, fact.Walled, fact.Emptied, fact.Collapsed, fact.Factless))
	}
	all := []given{others(pick(random, 0, 0, 1, 10)), limits(random.IntN(4), pick(random, 0, 0.25, 0.5, 1))}
	for _, s := range []setting{holdChanges, retryFailed, reextract, byRules, newRecipe, website, dropped, partial} {
		if random.IntN(5) == 0 {
			all = append(all, s)
		}
	}
	for i := range random.IntN(10) {
		d := pick(random, same, rewritten, rewritten, docs.emptied)(file(fmt.Sprint(i)))
		d = pick(random, same, docs.publish, docs.publish, docs.publish)(d)
		d = pick(random, same, same, docs.oldExtractor, docs.oldRelease, docs.adopted)(d)
		d = pick(random, same, same, same, same, same, docs.removed, docs.deleted, docs.purged, docs.restored, docs.inConflict, failed, held)(d)
		d = pick(random, same, same, rewritten, docs.edited, docs.shrunk, docs.emptied, docs.gone, docs.gone, docs.unseen, docs.walled, docs.unreadable)(d)
		all = append(all, pick(random, same, same, same, same, docs.outside, docs.refilled)(d))
	}
	return refresh(all...)
}

func forRandomRuns(t *testing.T, property func(t *testing.T, r run, random *rand.Rand)) {
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		if property(t, randomRun(random), random); t.Failed() {
			t.Fatalf("the seed is %d", seed)
		}
	}
}

func (r run) live() docs {
	return slices.DeleteFunc(slices.Clone(r.survey.Observations), func(o Observation) bool { return !o.Row.Published.Live() })
}

// frozen prints a value with all that it points to.
func frozen(t *testing.T, v any) string {
	followed, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("%v %s", v, followed)
}

func TestPlanningChangesNeitherItsInputNorAJudgedPlan(t *testing.T) {
	forRandomRuns(t, func(t *testing.T, r run, random *rand.Rand) {
		// Refresh has seen r.survey already, so it gets one with fresh rows.
		survey := r.survey
		survey.Observations = docs(survey.Observations).touched().seen().with(func(o *Observation) { o.Row.Seen.Stamp = "before" })
		before := frozen(t, survey)
		r = r.revised(r.policy.Refresh(survey))
		r.policy.KeepOut(r.plan, map[string]string{"s/0": "s/p"})
		r = r.revised(r.policy.Judge(r.plan, r.texts(r.plan)))
		assessed, ids := r.assessed(random.IntN(2), 0), r.outcomes().With(result.Changed, result.Moved)
		assessed = slices.Insert(assessed, 0, Step{Row: manifest.Document{ID: "another/source"}})
		state := func() string { return frozen(t, []any{r.plan, r.plan.steps, r.steps, assessed}) }
		want := state()
		for name, revise := range map[string]func(){
			"Review":   func() { r.policy.Review(r.plan, assessed, r.outcomes()) },
			"Relink":   func() { r.relink(r.live()) },
			"Withhold": func() { r.plan.Withhold(ids, NewModel) },
			"Fail":     func() { r.fails(Failure{Cause: "boom"}) },
			"OfSteps":  func() { clear(OfSteps(r.steps).steps) },
		} {
			if revise(); state() != want {
				t.Errorf("%s changed its input", name)
				return
			}
		}
		if frozen(t, survey) != before {
			t.Error("the survey changed")
		}
	})
}

func TestEveryStepKeepsTheRules(t *testing.T) {
	forRandomRuns(t, func(t *testing.T, r run, random *rand.Rand) {
		relinked := r.relink(r.live())
		steps := slices.Concat(r.steps, r.finds(random.IntN(2), 0).steps, r.fails(Failure{Cause: "boom"}).steps)
		for i, s := range slices.Concat(steps, relinked.steps, relinked.withhold(Upgrade, "0").steps) {
			o := r.survey.Observations[r.find(s.Row.ID)]
			// Relinking builds the published version again, which asks nothing of upstream.
			relinking := i >= len(steps) && s.KeepStatus
			for rule, broken := range map[string]bool{
				"a removal or a loss has a permit":     (s.Removes() || s.Risk != "" && s.Op != nil) && !s.Permit.Granted(),
				"a held document has no Op or permit":  s.Action == result.Held && (s.Op != nil || s.Permit.Granted()),
				"a hold is in the row":                 s.Action == result.Held && s.Row.Hold.Kind == "",
				"an unknown document has no Op":        o.Presence == Unknown && s.Op != nil && !relinking,
				"an unreadable document has no Op":     o.Err != nil && s.Op != nil && !relinking,
				"an excluded document has no Op":       o.Row.Decision.Excludes() && s.Op != nil,
				"only an absent document moves":        s.From != nil && r.survey.Observations[r.find(s.From.ID)].Presence != Absent,
				"a reported step has a reason":         s.Action != "" && s.Action != result.Unchanged && s.Reason == "",
				"a held document stays held":           o.Row.Hold.Kind != "" && s.Risk != "" && s.Op != nil && s.From == nil,
				"a row that differs is saved":          !relinking && !s.RowChanged && frozen(t, s.Row) != frozen(t, o.Row),
				"planning leaves the pointer as it is": frozen(t, s.Row.Published) != frozen(t, o.Row.Published),
			} {
				if broken {
					t.Errorf("%q breaks the rule that %s", summary(s), rule)
				}
			}
		}
	})
}

func TestNoMoreDocumentsPassTheGuardThanItsLimit(t *testing.T) {
	forRandomRuns(t, func(t *testing.T, r run, random *rand.Rand) {
		passed := 0
		for _, s := range r.finds(random.IntN(2), 0).steps {
			if s.Permit.Granted() && s.Previous().Live() {
				passed++
			}
		}
		if slices.ContainsFunc(r.steps, func(s Step) bool { return s.Permit.Granted() && s.Previous().Live() && !s.AwaitsReview() }) {
			t.Error("a loss does not wait for the review")
		}
		size, guard := len(r.live())+r.survey.Unobserved, r.policy.Guard
		if passed > guard.AlwaysAllow && float64(passed) > guard.MaxShare*float64(size) || passed > 0 && passed == size {
			t.Errorf("%d of %d documents passed the guard %+v", passed, size, guard)
		}
	})
}

func TestASecondRunReportsNothingAsNew(t *testing.T) {
	forRandomRuns(t, func(t *testing.T, r run, _ *rand.Rand) {
		for _, s := range r.again().steps {
			if s.FirstReport {
				t.Errorf("%q is reported as new again", summary(s))
			}
		}
	})
}
