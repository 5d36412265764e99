package plan

import (
	"fmt"
	"slices"
	"testing"

	"graphsync/fact"
	"graphsync/internal/config"
	"graphsync/internal/result"
)

// assessed returns the steps in which a risk shows if every Build gives so many passages and claims.
func (r run) assessed(passages, claims int) (atRisk []Step) {
	for _, s := range r.steps {
		if b, built := s.Op.(Build); built {
			next := fact.Pointer{SHA256: b.Version.SHA256, Extraction: "today", Passages: passages, Claims: claims}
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

// reviewed leaves the run with the losses that are due once its Builds are done, of which some have failed.
func (r run) reviewed(failed ...string) run {
	done := r.outcomes()
	for i, o := range done {
		if slices.Contains(failed, short(o.Document)) {
			done[i].Action = result.Failed
		}
	}
	return r.revised(r.policy.Review(r.plan, nil, done))
}

// losses gives what each step adds to the guard's count.
func (r run) losses() map[string]int {
	counts := map[string]int{}
	for _, s := range r.steps {
		if s.Loss.Count != 0 {
			counts[short(s.Row.ID)] = s.Loss.Count
		}
	}
	return counts
}

// What becomes of a document that is gone.
const deleted, missing = ": deleted, remove, missing, permit", ": held, missing, first report"

func TestTheGuard(t *testing.T) {
	waiting := a.gone().held(fact.Missing)
	check(t, []example{
		{"as many as always_allow may go", refresh(ab.gone(), others(1)), "a b" + deleted},
		{"one more holds them all", refresh(abc.gone(), others(1)), "a b c" + missing + " | no longer upstream | saves no version, missing since now"},
		{"as many as max_share may go", refresh(abc.gone(), others(12)), "a b c" + deleted},
		{"more than max_share are held", refresh(abc.gone(), others(11)), "a b c" + missing},
		{"additions do not raise the limit", refresh(abc.gone(), file("n"), others(11)), "a b c" + missing + "; n: added, build n"},
		{"tombstones do not raise the limit", refresh(abc.gone(), published("d").deleted(), others(11)), "a b c" + missing + "; d: excluded"},
		{"limits of zero hold a single deletion", refresh(a.gone(), limits(0, 0), others(99)), "a" + missing},
		{"max_share: 1 lets all but one go", refresh(abc.gone(), limits(0, 1), others(1)), "a b c" + deleted},
		{"a source's only document is held", refresh(a.gone(), alone), "a" + missing},
		{"all that a source had is held, whatever the limits", refresh(abc.gone(), limits(99, 1), alone), "a b c" + missing},
		{"all that a source had is held, although it has new files", refresh(ab.gone(), file("n"), alone), "a b" + missing + "; n: added, build n"},
		{"one listed document is enough to let another go", refresh(a.gone(), published("b"), alone), "a" + deleted + "; b: unchanged"},
		{"a source that lists only empty files is held", refresh(a.gone(), published("b").emptied().publish(), alone), "a" + missing + "; b: unchanged"},
		{"a source that lists nothing is held, although a restored document stays", refresh(a.gone(), published("b").gone().restored(), alone), "a" + missing + "; b: unchanged"},
		{"a source that left the settings is held", refresh(a.gone(), dropped, others(99)), "a: held, dropped, first report | its source left the settings"},
		{"edits go through while deletions are held", refresh(abc.gone(), published("d").edited()), "a b c" + missing + "; d: changed, build d2"},
		{
			"all kinds of loss are counted together", refresh(a.gone(), published("b").emptied(), published("c").walled()),
			"a" + missing + "; b: held, emptied, first report; c: held, walled, first report",
		},

		{"a hold is reported as new once", refresh(abc.gone()).again(), "a b c: held, missing | saves nothing"},
		{"a held document stays held, however the source grows", refresh(waiting, others(999)), "a: held, missing"},
		{"a held emptied file stays held too", refresh(abc.emptied()).again(others(999)), "a b c: held, emptied | saves nothing"},
		{"a hold does not stop a small deletion", refresh(waiting, published("b").gone()), "a: held, missing; b" + deleted},
		{"held documents count toward the limit", refresh(waiting, published("b c").gone()), "a: held, missing; b c" + missing},
		{"a hold ends when the document returns", refresh(waiting).again(a), "a: unchanged | saves version a"},
		{"a hold ends when the document returns edited", refresh(waiting).again(a.edited()), "a: changed, build a2 | saves version a2"},
		{"a held document that returns empty stays held", refresh(waiting).again(a.emptied()), "a: held, emptied | saves version blank, emptied since earlier"},
		{"a held document that cannot be seen stays held", refresh(waiting.unseen()), "a: held, missing | saves nothing"},
		{"a held document that cannot be read keeps its hold", refresh(waiting).again(a.unreadable()), "a: failed, first report | saves version unread, missing since earlier, denied since now"},
		{"a hold outlasts the return of its source", refresh(a.gone().held(fact.Dropped)), "a: held, missing | saves no version, missing since earlier"},
	})
}

func TestTheWindow(t *testing.T) {
	c, n := published("c"), file("n")
	twoGone := refresh(ab.gone(), c)
	check(t, []example{
		{"a slow deletion is held once it adds up", refresh(a.gone(), published("b c")).after(1, file("b").gone()).after(1, c.gone()), "c" + missing},
		{"a loss counts until the window ends", twoGone.after(6, c.gone()), "c" + missing},
		{"it does not count after that", twoGone.after(7, c.gone()), "c" + deleted},
		{"a hold outlasts the window", twoGone.after(1, c.gone()).after(30), "c: held, missing"},
		{"collapses count as deletions do", refresh(ab.shrunk(), c).after(1, c.gone()), "c" + missing},
		{"earlier losses hold no edit", twoGone.after(1, c.edited()), "c: changed, build c2"},

		{"a new document makes up for an earlier loss", twoGone.after(1, n).after(1, c.gone()), "c" + deleted},
		{"so does one that returns", twoGone.after(1, a).after(1, c.gone()), "c" + deleted},
		{"so does one that recovers", refresh(ab.shrunk(), c).after(1, a).after(1, c.gone()), "c" + deleted},
		{"it does so in the run that adds it", twoGone.after(1, n, c.gone()).reviewed(), "c" + deleted},
		{"one that fails to be published does not", twoGone.after(1, n, c.gone()).reviewed("n"), "c" + missing},
		{"an empty one does not", twoGone.after(1, n.emptied()).after(1, c.gone()), "c" + missing},
		{"growth does not make up for later losses", refresh(abc, file("m n")).after(1, ab.gone()).after(1, c.gone()), "c" + missing},

		{"the share is of the size before the losses", refresh(a.gone(), lost(19, 100), others(80)), "a" + deleted},
		{"more than that share is held", refresh(ab.gone(), lost(19, 100), others(79)), "a b" + missing},
		{"what an operator has deleted since is not part of that size", refresh(a.gone(), lost(19, 100), others(70)), "a" + missing},
		{"max_share: 1 lets a slow deletion go on", refresh(a.gone(), lost(98, 100), limits(0, 1), others(1)), "a" + deleted},
		{"it holds the last document that has text", refresh(ab.emptied(), c, limits(0, 1), alone).after(1, c.shrunk()), "c: held, collapsed, first report"},
	})
}

func TestARollingFolderIsNeverHeld(t *testing.T) {
	for name, together := range map[string]bool{"one run adds and deletes": true, "they are separate runs": false} {
		r := refresh(published("0 1 2 3 4"), alone)
		for i := range 20 {
			oldest, newest := file(fmt.Sprint(i)).gone(), file(fmt.Sprint(i+5))
			if !together {
				r = r.after(1, newest)
			}
			if r = r.after(1, oldest, newest); !r.outcomes().With(result.Deleted)[oldest.row().ID] {
				t.Fatalf("%s: note %d is not deleted: %v", name, i, r.outcomes())
			}
		}
	}
}

func TestWhatCountsInTheWindow(t *testing.T) {
	small := a.sized(999).publish()
	confirmed := today().ConfirmHold(a.gone().held(fact.Missing)[0], false, Confirmed())
	judged := func(s Step) run {
		return run{}.revised(today().Judge(today().BySource([]Step{s}, []string{"s"})[0], Texts{}))
	}
	regained := today().Assess(refresh(a.factless().edited()).steps[0], fact.Pointer{Passages: 3, Claims: 1})
	adopted := func(records int, is fact.Pointer) map[string]int {
		s := refresh(a.factless().adopted().edited()).steps[0]
		s.Row.Published.Records, is.Extraction = records, s.Row.Published.Extraction
		return only(today().Assess(s, is)).losses()
	}
	checkValues(t, []value{
		{"a loss is dated, and has the source's size", refresh(a.gone()).steps[0].Loss, fmt.Sprint(fact.Loss{At: now, Count: 1, Of: 6})},
		{"a new document is a gain, and an edit is neither", refresh(a.gone(), published("b").edited(), file("n")).losses(), "map[a:1 n:-1]"},
		{"a move is neither", refresh(a.gone(), file("n").holding("a")).losses(), "map[]"},
		{"a held document is not lost", refresh(abc.gone()).losses(), "map[]"},
		{"nor is one that is held late", refresh(a.edited(), published("b c").gone()).findsNoFacts().losses(), "map[]"},
		{"what an operator confirmed does not count", judged(confirmed).losses(), "map[]"},
		{"it is not held or reviewed again", []any{judged(confirmed).steps[0].Action, judged(confirmed).steps[0].AwaitsReview()}, "[deleted false]"},
		{"a restore is a gain", judged(restore(a.removed(), archived).steps[0]).losses(), "map[a:-1]"},
		{"an empty document that gets text recovers", refresh(a.emptied().publish().holding("x").sized(10).with(func(o *Observation) { o.Version.Blank = false })).losses(), "map[a:-1]"},
		{"so does one that grows over fivefold", refresh(small.edited().sized(4996)).losses(), "map[a:-1]"},
		{"less growth is an edit", refresh(small.edited().sized(4995)).losses(), "map[]"},
		{"documents that were the same and now differ recover", refresh(abc.holding("x").publish()).again(abc).losses(), "map[a:-1 b:-1 c:-1]"},
		{"so does one in which a model finds facts again", only(regained).losses(), "map[a:-1]"},
		{"an adopted document's first facts are no recovery", adopted(0, fact.Pointer{Passages: 3, Claims: 1}), "map[]"},
		{"records that return to it are one", adopted(1, fact.Pointer{Passages: 3, Claims: 1, Records: 3}), "map[a:-1]"},
	})
}

func TestAFolderThatIsEmpty(t *testing.T) {
	const all = "m/a m/b m/x/c"
	mounted, large, empty := published(all), others(99), emptyFolder("m/")
	four := published(all + " m/y").gone()
	check(t, []example{
		{"all of a folder that is still there is held", refresh(mounted.gone(), large, empty), all + missing},
		{"other losses are held with it", refresh(a.gone(), mounted.gone(), large, empty), "a " + all + missing},
		{"a folder that was removed is deleted", refresh(mounted.gone(), large), all + deleted},
		{"a folder with a longer name is another", refresh(published("mm/a mm/b mm/c").gone(), large, empty), "mm/a mm/b mm/c" + deleted},
		{"always_allow documents may go", refresh(mounted.gone(), large, empty, limits(3, 0.2)), all + deleted},
		{"max_share: 1 turns the rule off", refresh(mounted.gone(), large, empty, limits(2, 1)), all + deleted},
		{"those outside the paths count", refresh(partial, mounted[:1].gone(), mounted[1:].gone().outside(), large, empty), "m/a" + missing},
		{"a move out of it shows that it was emptied on purpose", refresh(four, file("n").holding("m/y"), large, empty).reviewed(), all + deleted},
		{"so does a move with an edit", refresh(four, file("n"), succeeds("n", "m/y"), large, empty).reviewed(), all + " m/y" + deleted},
	})
}

func TestAMoveWithAnEdit(t *testing.T) {
	moved := refresh(abc.gone(), file("n"), succeeds("n", "a"))
	check(t, []example{
		{"it is an addition and a deletion, and is not at risk", moved, "a b c" + deleted + "; n: added, build n"},
		{"the deletion stands once the successor is published", moved.reviewed(), "a b c" + deleted},
		{"it is at risk if the successor fails", moved.reviewed("n"), "a b c" + missing},
		{"it is at risk if the successor is parked", refresh(abc.gone(), file("n").failed(3), succeeds("n", "a")), "a b c" + missing + "; n: parked"},
		{"a source's only document may move", refresh(a.gone(), file("n"), succeeds("n", "a"), alone).reviewed(), "a" + deleted},
		{"it goes through while others are held", moved.again(published("d").gone()), "a" + deleted + "; b c d" + missing + "; n: added, build n"},
		{"it ends a hold", refresh(a.gone().held(fact.Missing), file("n"), succeeds("n", "a")).reviewed(), "a" + deleted},
		{
			"the successor does not make up for an earlier loss as well",
			refresh(ab.gone(), file("n"), succeeds("n", "a"), lost(2, 9)), "a" + deleted + "; b" + missing + "; n: added, build n",
		},
	})
	checkValues(t, []value{
		{"it adds nothing to the count", refresh(a.gone(), file("n"), succeeds("n", "a")).losses(), "map[]"},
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
		{"many such edits are held", refresh(abc.edited()).findsNoFacts(), "a b c" + held + " | finds no facts in it"},
		{"a source's only document is held", refresh(a.edited(), alone).findsNoFacts(), "a" + held},
		{"a new model that finds no facts is held", refresh(stale).findsNoFacts(), "a b c" + held},
		{"the rules are trusted with edits", refresh(stale.edited(), byRules).findsNoFacts(), ""},
		{"the same rules are trusted with the same bytes", refresh(abc.oldRecipe(), byRules).findsNoFacts(), ""},
		{"new rules that find no facts are held", refresh(stale, byRules).findsNoFacts(), "a b c" + held},
		{"a version with no passages is emptied, under any extractor", refresh(a.edited(), byRules).finds(0, 0), "a: changed, build a2, emptied, permit"},
		{"many versions with no passages are held", refresh(abc.edited()).finds(0, 0), "a b c: held, emptied, first report"},
		{"a document that passed the guard is not counted again", refresh(ab.emptied()).finds(0, 0), "a b: changed, build blank, emptied, permit"},
		{"a hold ends the document's failure", refresh(a.edited().failed(2), alone).findsNoFacts(), "a" + held + " | saves version a2, factless since now"},

		{"it passes beside a deletion within the limit", refresh(a.edited(), published("b").gone()).findsNoFacts(), "a: changed, build a2" + passes + "; b" + deleted},
		{"it holds the deletions that had passed without it", refresh(a.edited(), published("b c").gone()).findsNoFacts(), "a" + held + "; b c" + missing},
		{"it holds the collapses too", refresh(a.edited(), published("b c").shrunk()).findsNoFacts(), "a" + held + "; b c: held, collapsed, first report"},
		{"it is counted together with earlier losses", refresh(a.edited(), lost(2, 8)).findsNoFacts(), "a" + held},
		{"it is counted together with holds", refresh(a.edited(), published("b c").gone().held(fact.Missing)).findsNoFacts(), "a" + held},
		{"it is held if it and a deletion are all that the source had", refresh(a.edited(), published("b").gone(), alone).findsNoFacts(), "a" + held + "; b" + missing},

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
		{"a hold says how many, of how many, the limit and why", mixed.holds(), "[{s 3 8 2 0 [] map[emptied:1 no longer upstream:2]}]"},
		{"it says how many earlier losses still count", refresh(ab.gone(), file("n"), lost(2, 9)).holds(), "[{s 2 7 2 1 [] map[no longer upstream:2]}]"},
		{"it names a folder that is empty", refresh(published("m/a m/b m/c").gone(), emptyFolder("m/"), others(97)).holds(), "[{s 3 100 20 0 [s/m] map[no longer upstream:3]}]"},
		{"deletions that pass are no hold", refresh(ab.gone()).holds(), "[]"},
		{"another source's holds are not counted", mixed.plan.Holds(foreign), "[]"},
		{"another source's steps are not reviewed", len(today().Review(today().Refresh(Survey{Source: "t"}), atRisk, nil).steps), "0"},
		{"a review counts no document as unchanged again", today().Review(mixed.plan, nil, nil).Unchanged(), "0"},
		{"a stored generation is published at no risk", today().Assess(Repair(a.row()), fact.Pointer{}).Risk, ""},
		{"a step keeps the risk that it has", today().Assess(refresh(a.shrunk()).steps[0], fact.Pointer{}).Risk, string(fact.Collapsed)},
		{"0.29 of 100 is 29", deletionLimit(config.Guard{MaxShare: 0.29}, 100), "29"},
		{"a share is rounded down", deletionLimit(config.Guard{MaxShare: 0.5}, 7), "3"},
		{"outcomes are selected by their action", refresh(a.gone(), published("b"), file("n")).outcomes().With(result.Added, result.Deleted), "map[s/a:true s/n:true]"},
	})
}
