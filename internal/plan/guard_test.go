package plan

import (
	"testing"

	"graphsync/fact"
	"graphsync/internal/config"
	"graphsync/internal/result"
)

// assessed returns the steps in which a risk shows if every Build gives so many passages and claims.
func (r run) assessed(passages, claims int) (atRisk []Step) {
	for _, s := range r.steps {
		if b, built := s.Op.(Build); built {
			next := fact.Pointer{SHA256: b.Version.SHA256, Extraction: r.policy.Recipe.Extraction, Passages: passages, Claims: claims}
			if s = r.policy.Assess(s, next); s.Risk != "" && !s.Permit.Granted() {
				atRisk = append(atRisk, s)
			}
		}
	}
	return atRisk
}

// finds leaves the run with the steps that the guard reviews after the Builds.
func (r run) finds(passages, claims int) run {
	r.steps = r.policy.Review(r.plan, r.assessed(passages, claims), r.outcomes()).steps
	return r
}

func (r run) findsNoFacts() run { return r.finds(3, 0) }

func TestTheGuard(t *testing.T) {
	const deleted, held = ": deleted, remove, missing, permit", ": held, missing, first report"
	missing := a.gone().held(fact.Missing)
	check(t, []example{
		{"as many as always_allow may go", refresh(ab.gone(), others(1)), "a b" + deleted},
		{"one more holds them all", refresh(abc.gone(), others(1)), "a b c" + held + " | no longer upstream | saves no version, missing since now"},
		{"as many as max_share may go", refresh(abc.gone(), others(12)), "a b c" + deleted},
		{"more than max_share are held", refresh(abc.gone(), others(11)), "a b c" + held},
		{"additions do not raise the limit", refresh(abc.gone(), file("n"), others(11)), "a b c" + held + "; n: added, build n"},
		{"tombstones do not raise the limit", refresh(abc.gone(), published("d").deleted(), others(11)), "a b c" + held + "; d: excluded"},
		{"limits of zero hold a single deletion", refresh(a.gone(), limits(0, 0), others(99)), "a" + held},
		{"max_share: 1 lets all but one go", refresh(abc.gone(), limits(0, 1), others(1)), "a b c" + deleted},
		{"a source's only document is held", refresh(a.gone(), alone), "a" + held},
		{"all that a source had is held, whatever the limits", refresh(abc.gone(), limits(99, 1), alone), "a b c" + held},
		{"all that a source had is held, although it has new files", refresh(ab.gone(), file("n"), alone), "a b" + held + "; n: added, build n"},
		{"one listed document is enough to let another go", refresh(a.gone(), published("b"), alone), "a" + deleted + "; b: unchanged"},
		{"a source that lists only empty files is held", refresh(a.gone(), published("b").emptied().publish(), alone), "a" + held + "; b: unchanged"},
		{"a source that lists nothing is held, although a restored document stays", refresh(a.gone(), published("b").gone().restored(), alone), "a" + held + "; b: unchanged"},
		{"a source that left the settings is held", refresh(a.gone(), dropped, others(99)), "a: held, dropped, first report | its source left the settings"},
		{"edits go through while deletions are held", refresh(abc.gone(), published("d").edited()), "a b c" + held + "; d: changed, build d2"},
		{
			"all kinds of loss are counted together", refresh(a.gone(), published("b").emptied(), published("c").walled()),
			"a" + held + "; b: held, emptied, first report; c: held, walled, first report",
		},

		{"a hold is reported as new once", refresh(abc.gone()).again(), "a b c: held, missing | saves nothing"},
		{"a held document stays held, however the source grows", refresh(missing, others(999)), "a: held, missing"},
		{"a held emptied file stays held too", refresh(abc.emptied()).again(others(999)), "a b c: held, emptied | saves nothing"},
		{"a hold does not stop a small deletion", refresh(missing, published("b").gone()), "a: held, missing; b" + deleted},
		{"held documents count toward the limit", refresh(missing, published("b c").gone()), "a: held, missing; b c" + held},
		{"a hold ends when the document returns", refresh(missing).again(a), "a: unchanged | saves version a"},
		{"a hold ends when the document returns edited", refresh(missing).again(a.edited()), "a: changed, build a2 | saves version a2"},
		{"a held document that returns empty stays held", refresh(missing).again(a.emptied()), "a: held, emptied | saves version blank, emptied since earlier"},
		{"a held document that cannot be seen stays held", refresh(missing.unseen()), "a: held, missing | saves nothing"},
		{"a held document that cannot be read keeps its hold", refresh(missing).again(a.unreadable()), "a: failed, first report | saves version unread, missing since earlier, denied since now"},
		{"a hold outlasts the return of its source", refresh(a.gone().held(fact.Dropped)), "a: held, missing | saves no version, missing since earlier"},
	})
}

func TestLosingFactsToAnExtractor(t *testing.T) {
	const passes, held = ", factless, permit", ": held, factless, first report"
	stale, renamed := abc.oldExtractor(), file("n").holding("a")
	move := refresh(a.oldExtractor().gone(), renamed, limits(0, 0))
	kept := refresh(stale.gone().restored())
	var noFlag setting = func(r *run) { r.policy.Reextract = false }
	check(t, []example{
		{"a document that keeps one fact is not at risk", refresh(a.edited()).finds(1, 1), ""},
		{"a new document has no facts to lose", refresh(file("a")).finds(0, 0), ""},
		{"a document without facts has none to lose", refresh(a.factless().edited()).findsNoFacts(), ""},
		{"a document without passages has none to lose", refresh(a.emptied().publish().edited()).finds(0, 0), ""},
		{"an edit in which a model finds no facts passes the guard", refresh(a.edited()).findsNoFacts(), "a: changed, build a2" + passes},
		{"many such edits are held", refresh(abc.holding("x")).findsNoFacts(), "a b c" + held + " | finds no facts in it | saves version x, factless since now"},
		{"a source's only document is held", refresh(a.edited(), alone).findsNoFacts(), "a" + held},
		{"a new model that finds no facts is held", refresh(stale).findsNoFacts(), "a b c" + held},
		{"the rules are trusted with edits", refresh(stale.edited(), byRules).findsNoFacts(), ""},
		{"the same rules are trusted with the same bytes", refresh(abc.oldRecipe(), byRules).findsNoFacts(), ""},
		{"new rules that find no facts are held", refresh(stale, byRules).findsNoFacts(), "a b c" + held},
		{"a version with no passages is emptied, under any extractor", refresh(a.edited(), byRules).finds(0, 0), "a: changed, build a2, emptied, permit"},
		{"many versions with no passages are held", refresh(abc.edited()).finds(0, 0), "a b c: held, emptied, first report"},
		{"a document that passed the guard is not counted again", refresh(ab.emptied()).finds(0, 0), ""},
		{"a hold ends the document's failure", refresh(a.edited().failed(2), alone).findsNoFacts(), "a" + held + " | saves version a2, factless since now"},

		{"it passes beside a deletion within the limit", refresh(a.edited(), published("b").gone()).findsNoFacts(), "a: changed, build a2" + passes},
		{"it is counted together with deletions", refresh(a.edited(), published("b c").gone()).findsNoFacts(), "a" + held},
		{"it is counted together with holds", refresh(a.edited(), published("b c").gone().held(fact.Missing)).findsNoFacts(), "a" + held},
		{"it is held if it and a deletion are all that the source had", refresh(a.edited(), published("b").gone(), alone).findsNoFacts(), "a" + held},

		{"the next run holds it without building it", refresh(stale).findsNoFacts().again(others(999)), "a b c: held, factless | saves nothing"},
		{"the next run holds a version with no passages too", refresh(abc.edited()).finds(0, 0).again(others(999)), "a b c: held, emptied | saves nothing"},
		{"a new recipe builds it again", refresh(a.oldExtractor(), alone).findsNoFacts().again(newRecipe), "a: changed, build a | saves version a"},
		{"it stays held if the new recipe finds no facts either", refresh(stale).findsNoFacts().again(newRecipe, others(999)).findsNoFacts(), "a b c: held, factless"},
		{"it stays held if its next version has no facts either", refresh(a.held(fact.Factless).edited()).findsNoFacts(), "a: held, factless | saves version a2, factless since earlier"},
		{"undoing the edit ends the hold", refresh(abc.edited()).findsNoFacts().again(abc), "a b c: unchanged"},
		{"it is missing once its file is gone", refresh(stale).findsNoFacts().again(abc.gone()), "a b c: held, missing"},
		{"it is built again if its file then returns", refresh(a.oldExtractor(), alone).findsNoFacts().again(a.gone()).again(a), "a: changed, build a"},

		{"a move that loses its facts passes the guard", refresh(a.oldExtractor().gone(), renamed).findsNoFacts(), "n: moved, build a, from a" + passes},
		{"a move is held under the old name, which keeps the facts", move.findsNoFacts(), "a" + held + " | saves no version, factless since now"},
		{"the next run holds the move without building it", move.findsNoFacts().again(limits(9, 1)), "a: held, factless"},
		{"a new recipe builds the move again", move.findsNoFacts().again(newRecipe), "n: moved, build a, from a"},
		{"renaming a held document does not take it past the guard", refresh(a.oldExtractor().gone().held(fact.Missing), renamed).findsNoFacts(), "a: held, factless"},

		{"a restored document that loses its facts passes the guard", refresh(a.oldExtractor().gone().restored()).findsNoFacts(), "a: changed, build a, keep status" + passes},
		{"many restored documents are held", kept.findsNoFacts(), "a b c" + held},
		{"the next run holds them without building them", kept.findsNoFacts().again(others(999)), "a b c: held, factless | saves nothing"},
		{"they stay held if a new recipe finds no facts either", kept.findsNoFacts().again(newRecipe, others(999)).findsNoFacts(), "a b c: held, factless"},
		{"their hold ends when the old recipe is back", refresh(a.gone().restored(), newRecipe, alone).findsNoFacts().again(recipe("today")), "a: unchanged | saves no version"},
		{"a hold that --reextract caused ends without the flag", refresh(a.adopted().gone().restored(), reextract, alone).findsNoFacts().again(noFlag), "a: unchanged | saves no version"},
		{
			"a restored document is held if its source lists nothing",
			refresh(a.oldExtractor().gone().restored(), published("b").gone().restored(), alone).findsNoFacts(), "a" + held,
		},
	})
}

func TestWhatTheGuardReports(t *testing.T) {
	mixed := refresh(ab.gone(), published("c").emptied())
	foreign := Outcomes{{Action: result.Held, Document: "t/a"}}
	atRisk := refresh(a.edited()).assessed(3, 0)
	checkValues(t, []value{
		{"a hold says how many, of how many, the limit and why", mixed.holds(), "[{s 3 8 2 map[emptied:1 no longer upstream:2]}]"},
		{"deletions that pass are no hold", refresh(ab.gone()).holds(), "[]"},
		{"another source's holds are not counted", mixed.plan.Holds(foreign), "[]"},
		{"another source's steps are not reviewed", len(today().Review(today().Refresh(Survey{Source: "t"}), atRisk, nil).steps), "0"},
		{"a review counts no document as unchanged again", today().Review(mixed.plan, nil, nil).Unchanged(), "0"},
		{"a stored generation is published at no risk", today().Assess(Repair(a.row()), fact.Pointer{}).Risk, ""},
		{"a step keeps the risk that it has", today().Assess(refresh(a.edited().sized(20), website).steps[0], fact.Pointer{}).Risk, string(fact.Collapsed)},
		{"0.29 of 100 is 29", deletionLimit(config.Guard{MaxShare: 0.29}, 100), "29"},
		{"a share is rounded down", deletionLimit(config.Guard{MaxShare: 0.5}, 7), "3"},
		{"outcomes are selected by their action", refresh(a.gone(), published("b"), file("n")).outcomes().With(result.Added, result.Deleted), "map[s/a:true s/n:true]"},
	})
}
