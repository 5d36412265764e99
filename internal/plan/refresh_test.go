package plan

import (
	"testing"

	"graphsync/fact"
	"graphsync/manifest"
)

// The documents that most examples start from.
var (
	a   = published("a")
	ab  = published("a b")
	abc = published("a b c")
)

func TestAdditionsAndEdits(t *testing.T) {
	check(t, []example{
		{"an unchanged source has no steps", refresh(), ""},
		{"a new file is added", refresh(file("a")), "a: added, build a | new upstream | saves version a"},
		{"a new empty file is added at no risk", refresh(file("a").emptied(), alone), "a: added, build blank"},
		{"a deleted document that returns upstream is added", refresh(a.removed()), "a: added, build a"},
		{"an unchanged file needs nothing", refresh(a), "a: unchanged | saves nothing"},
		{"a file that was only touched has its stamp saved", refresh(a.touched()), "a: unchanged | saves version a"},
		{"an edited file is built", refresh(a.edited()), "a: changed, build a2 | its bytes changed | saves version a2"},
		{"an edit that was seen and never published is still built", refresh(a.edited().seen()), "a: changed, build a2 | saves nothing"},
		{"an edit that was undone before it was published needs nothing", refresh(a.edited().seen().holding("a")), "a: unchanged | saves version a"},
		{"ordinary edits need no permit, however many", refresh(abc.edited(), alone), "a: changed, build a2; b: changed, build b2; c: changed, build c2"},
		{"a file at another address is built", refresh(a.at("/elsewhere")), "a: changed, build a | its address changed"},
		{"a change of recipe builds an unedited file", refresh(a, newRecipe), "a: changed, build a | the recipe changed | saves nothing"},
		{"an edit is named before a change of recipe", refresh(a.edited(), newRecipe), "a: changed, build a2 | its bytes changed"},
		{"adopted claims stay unless asked", refresh(a.adopted()), "a: unchanged"},
		{"--reextract replaces adopted claims", refresh(a.adopted(), reextract), "a: changed, build a, reextract | its adopted claims are replaced"},
		{"--reextract leaves extracted claims alone", refresh(a, reextract), "a: unchanged"},
		{"a refilled document is not counted as unchanged too", refresh(a.refilled()), "a: unreported"},
		{"a refilled document that was edited is changed", refresh(a.refilled().edited()), "a: changed, build a2"},
	})
}

func TestFailedDocuments(t *testing.T) {
	failing, parked := a.edited().failed(2), a.edited().failed(3)
	check(t, []example{
		{"an unreadable file keeps its facts", refresh(a.unreadable()), "a: failed, first report | denied | saves version unread, denied since now"},
		{"a new unreadable file fails by name", refresh(file("a").unreadable()), "a: failed, first report"},
		{"an unreadable file is reported as new once", refresh(a.unreadable()).again(), "a: failed | saves nothing"},
		{"an unreadable file is never parked", refresh(a.unreadable(), maxAttempts(1)).again().again(), "a: failed"},
		{"unreadable files are not at risk, however many", refresh(abc.unreadable(), alone), "a b c: failed, first report"},
		{"being unreadable is a new failure", refresh(failing.unreadable()), "a: failed, first report | saves version unread, denied since now"},
		{"a file that can be read again is well", refresh(a.unreadable()).again(a), "a: unchanged | saves version a"},
		{"a failed document is tried again", refresh(failing), "a: changed, build a2 | saves nothing"},
		{"a parked document is not tried", refresh(parked), "a: parked | boom | saves nothing"},
		{"a new document can be parked", refresh(file("a").failed(3)), "a: parked"},
		{"new bytes unpark a document", refresh(parked.edited()), "a: changed, build a22 | saves version a22"},
		{"a new recipe unparks a document", refresh(parked, newRecipe), "a: changed, build a2 | saves version a2"},
		{"a new stamp does not unpark a document", refresh(parked.touched()), "a: parked"},
		{"--retry-failed gives back all attempts", refresh(parked, retryFailed), "a: changed, build a2 | saves version a2, boom since earlier"},
		{"a lower max_attempts parks a document", refresh(failing, maxAttempts(2)), "a: parked | saves version a2, boom since earlier, attempt 2, parked"},
		{"a higher max_attempts unparks a document", refresh(parked, maxAttempts(4)), "a: changed, build a2 | saves version a2, boom since earlier, attempt 3"},
		{"undoing the edit ends the failure", refresh(parked.holding("a")), "a: unchanged | saves version a"},
		{"a failure of the version that is published is forgotten", refresh(a.failed(1)), "a: unchanged | saves version a"},
		{"a parked document that is gone is deleted", refresh(parked.gone()), "a: deleted, remove, missing, permit | saves no version"},
		{"a failed document that was never published goes without a word", refresh(file("a").failed(1).gone()), "a: unreported | saves no version"},
	})
}

func TestConflicts(t *testing.T) {
	waiting := a.edited().inConflict()
	check(t, []example{
		{
			"with on_change: hold an edit waits", refresh(a.edited(), holdChanges),
			"a: conflict, first report | " + manifest.ConflictReason + " | saves version a2, conflict since now",
		},
		{"a conflict is reported as new once", refresh(waiting, holdChanges), "a: conflict | saves nothing"},
		{"a further edit keeps the conflict's age", refresh(waiting.edited(), holdChanges), "a: conflict | saves version a22, conflict since earlier"},
		{"undoing the edit ends the conflict", refresh(waiting.holding("a"), holdChanges), "a: unchanged | saves version a"},
		{"without the setting the edit goes through", refresh(waiting), "a: changed, build a2 | saves version a2"},
		{"a new file is no conflict", refresh(file("a"), holdChanges), "a: added, build a"},
		{"a change of recipe is no conflict", refresh(a, newRecipe, holdChanges), "a: changed, build a"},
		{"a move is no conflict", refresh(a.gone(), file("n").holding("a"), holdChanges), "n: moved, build a, from a"},
		{"an emptied file is a conflict and not at risk", refresh(a.emptied(), holdChanges), "a: conflict, first report"},
		{"a document in conflict that is gone is deleted", refresh(waiting.gone(), holdChanges), "a: deleted, remove, missing, permit | saves no version"},
	})
}

func TestDecisions(t *testing.T) {
	kept, undone := a.gone().restored(), a.shrunk().restoredOver()
	check(t, []example{
		{"a document that an operator deleted stays out", refresh(a.deleted()), "a: excluded | an operator deleted it | saves nothing"},
		{"it stays out when it is edited", refresh(a.deleted().edited()), "a: excluded | saves version a2"},
		{"it does not fail when it is unreadable", refresh(a.deleted().unreadable()), "a: excluded | saves version unread"},
		{"it is not reported once upstream lacks it", refresh(a.deleted().gone()), "a: unreported | saves no version"},
		{"it is not reported when it cannot be seen", refresh(a.deleted().walled()), "a: unreported | saves nothing"},
		{"a purged document stays out, whatever the flags", refresh(a.purged(), retryFailed, reextract, newRecipe), "a: excluded"},
		{"a deletion that the graph lacks is not put before the guard", refresh(a.decided(fact.Deleted).gone(), alone), "a: unreported"},
		{"nor is it at risk behind a sign-in", refresh(a.decided(fact.Deleted).walled(), alone), "a: unreported"},
		{"a document whose deletion was lifted is added", refresh(a.deleted().marked("")), "a: added, build a"},

		{"a restored document stays while upstream lacks it", refresh(kept, alone), "a: unchanged | saves nothing"},
		{"it stays when its source leaves the settings", refresh(kept, dropped, alone), "a: unchanged"},
		{"it stays while its file is empty", refresh(a.emptied().restored()), "a: unchanged | saves nothing"},
		{"it stays over the version that the restore undid", refresh(undone), "a: unchanged | saves nothing"},
		{"it follows the recipe with its own bytes, not that version's", refresh(undone, newRecipe), "a: changed, build a, keep status"},
		{"any other version replaces it", refresh(undone.holding("x").sized(5000)), "a: changed, build x, mark cleared"},
		{"it is not at risk behind a sign-in", refresh(kept.walled(), alone), "a: unknown"},
		{"it follows the recipe", refresh(kept, newRecipe), "a: changed, build a, keep status | the recipe changed"},
		{"it follows the recipe with its own bytes, not the empty file's", refresh(a.emptied().restored(), newRecipe), "a: changed, build a, keep status"},
		{"it follows --reextract", refresh(kept.adopted(), reextract), "a: changed, build a, reextract, keep status | its adopted claims are replaced"},
		{"it keeps its adopted claims otherwise", refresh(kept.adopted()), "a: unchanged"},
		{"its failure ends once it needs no work", refresh(kept.failed(0)), "a: unchanged | saves no version"},
		{"its conflict ends when the file is emptied", refresh(a.restored().edited().inConflict().emptied(), holdChanges), "a: unchanged | saves version blank"},
		{"its restoration ends when upstream has it again", refresh(a.restored()), "a: unchanged, build a, mark cleared | upstream has it again"},
		{"its restoration ends when upstream has a new version", refresh(a.restored().edited()), "a: changed, build a2, mark cleared"},
		{"the restoration of an empty document ends too", refresh(a.emptied().publish().restored()), "a: unchanged, build blank, mark cleared"},
		{"a restoration with nothing published keeps nothing", refresh(a.removed().gone().restored(), newRecipe), "a: unreported"},
	})
}

func TestAbsentAndUnknown(t *testing.T) {
	check(t, []example{
		{"a document that upstream no longer has is deleted", refresh(a.gone()), "a: deleted, remove, missing, permit | no longer upstream | saves no version"},
		{"a document that the settings leave out says so", refresh(a.leftOut()), "a: deleted, remove, left out, permit | left out by your settings"},
		{"many that they leave out are held", refresh(abc.leftOut()), "a b c: held, left out, first report | saves no version, left out since now"},
		{"a document is deleted once", refresh(a.removed().gone()), "a: unreported | saves nothing"},
		{"a document that cannot be seen keeps its facts", refresh(a.unseen()), "a: unknown | timed out | saves nothing"},
		{"an observation that says nothing deletes nothing", refresh(docs{{Row: a.row()}}), "a: unknown"},
		{"a source that cannot be listed is unknown, not held", refresh(abc.unseen(), alone), "a b c: unknown"},
		{"unknown documents do not count against a deletion", refresh(abc.unseen(), published("d").gone()), "a b c: unknown; d: deleted, remove, missing, permit"},
		{"an unknown document keeps its failure", refresh(a.edited().failed(2).unseen()), "a: unknown | saves nothing"},
		{"an unknown document is not built for a new recipe", refresh(a.unseen(), newRecipe), "a: unknown"},
		{"an unknown document that was never published is not reported", refresh(file("a").seen().unseen()), "a: unreported"},
		{"a few pages behind a sign-in are unknown", refresh(ab.walled()), "a b: unknown, walled | saves nothing"},
		{"many pages behind a sign-in are held", refresh(abc.walled()), "a b c: held, walled, first report | behind a sign-in"},
	})
}

func TestMoves(t *testing.T) {
	renamed, copies := file("n").holding("a"), file("old/x old/y").holding("same").publish()
	check(t, []example{
		{"a renamed file is moved", refresh(a.gone(), renamed), "n: moved, build a, from a | from s/a | saves version a"},
		{"a whole source may move", refresh(copies.gone(), file("new/x new/y").holding("same"), alone), "new/x: moved, build same, from old/x; new/y: moved, build same, from old/y"},
		{"moves do not count against deletions", refresh(abc.gone(), renamed), "b c: deleted, remove, missing, permit; n: moved, build a, from a"},
		{"a file that is renamed and edited is deleted and added", refresh(a.gone(), renamed.edited()), "a: deleted, remove, missing, permit; n: added, build a2"},
		{"a copy is added", refresh(a, renamed), "a: unchanged; n: added, build a"},
		{"of two new copies, one is the move", refresh(a.gone(), file("m n").holding("a")), "m: moved, build a, from a; n: added, build a"},
		{"the copy that keeps the file's name is the move", refresh(a.gone(), file("m z/a").holding("a")), "m: added, build a; z/a: moved, build a, from a"},
		{
			"of two copies that vanish, the one with the name moves", refresh(copies.gone(), file("new/y").holding("same")),
			"new/y: moved, build same, from old/y; old/x: deleted, remove, missing, permit",
		},
		{"files that swap names are edited", refresh(a.holding("b"), published("b").holding("a")), "a: changed, build b; b: changed, build a"},
		{"a file that overwrites another is no move", refresh(a.gone(), published("b").holding("a")), "a: deleted, remove, missing, permit; b: changed, build a"},
		{"a file can move back to its old name", refresh(a.gone(), renamed.removed()), "n: moved, build a, from a"},
		{"an unknown document has not moved", refresh(a.unseen(), renamed), "a: unknown; n: added, build a"},
		{"an unreadable file is no end of a move", refresh(a.gone(), renamed.unreadable().holding("a")), "a: deleted, remove, missing, permit; n: failed, first report"},
		{"a document that was never published has not moved", refresh(file("a").failed(1).gone(), renamed), "a: unreported; n: added, build a"},
		{"an empty file can move", refresh(a.emptied().publish().gone(), renamed.emptied()), "n: moved, build blank, from a"},
		{"a held document can move", refresh(a.gone().held(fact.Missing), renamed), "n: moved, build a, from a | saves version a"},
		{"a restored document moves if upstream has it under another name", refresh(a.gone().restored(), renamed), "n: moved, build a, from a"},
		{"a version that failed moves with its document", refresh(a.edited().failed(1).gone(), renamed.edited()), "n: moved, build a2, from a"},
		{"a document with two known versions moves once", refresh(a.edited().failed(1).gone(), renamed, file("o").holding("a2")), "n: moved, build a, from a; o: added, build a2"},
		{"a parked move does not delete the old name", refresh(a.gone(), renamed.failed(3)), "n: parked, from a"},
		{"a version in conflict does not move", refresh(a.edited().inConflict().gone(), renamed.edited(), holdChanges), "a: deleted, remove, missing, permit; n: added, build a2"},
		{"a held version does not move", refresh(a.emptied().held(fact.Emptied).gone(), renamed.emptied()), "a: held, missing; n: added, build blank"},

		{"a deletion follows a renamed file", refresh(a.deleted().gone(), renamed), "n: excluded, remove, from a, mark deleted, permit | an operator deleted it as s/a"},
		{"a purge follows a renamed file", refresh(a.purged().gone(), renamed), "n: excluded, remove, from a, mark purged, permit"},
		{"the decision that follows is the newer, whatever the clocks say", refresh(a.deleted().byAFastClock().gone(), renamed), "n: excluded, remove, from a, mark deleted, permit"},
		{"a deletion follows a file that was edited, seen, and renamed", refresh(a.deleted().edited().seen().gone(), renamed.edited()), "n: excluded, remove, from a, mark deleted, permit"},
		{"a deletion does not pass to a copy", refresh(a.deleted(), renamed), "a: excluded; n: added, build a"},
		{"a deletion does not pass from one empty file to another", refresh(a.emptied().deleted().gone(), renamed.emptied()), "a: unreported; n: added, build blank"},
		{"a file that takes a deleted name stays out", refresh(a.gone(), renamed.deleted()), "a: deleted, remove, missing, permit; n: excluded"},
	})
}

func TestSomePaths(t *testing.T) {
	renamed := file("n").holding("a")
	check(t, []example{
		{"an edit outside the paths is left alone", refresh(partial, a.edited(), published("b").edited().outside()), "a: changed, build a2"},
		{"a deletion outside the paths is left alone", refresh(partial, a.gone(), published("b").gone().outside()), "a: deleted, remove, missing, permit"},
		{"deletions outside the paths count toward the guard", refresh(partial, a.gone(), published("b c").gone().outside()), "a: held, missing, first report"},
		{"a file can move into the paths", refresh(partial, a.gone().outside(), renamed), "n: moved, build a, from a"},
		{"a file can move out of the paths", refresh(partial, a.gone(), renamed.outside()), "n: moved, build a, from a"},
		{"a move outside the paths is left alone", refresh(partial, a.gone().outside(), renamed.outside()), ""},
		{
			"a held move into the paths is reported in every run",
			refresh(partial, a.oldExtractor().gone().outside(), renamed, alone).findsNoFacts().again(), "a: held, factless",
		},
	})
}

func TestCounts(t *testing.T) {
	mixed := refresh(a.edited(), published("b").gone(), published("c").deleted(), file("n")).plan
	checkValues(t, []value{
		{"documents with no observation are unchanged", mixed.Unchanged(), "5"},
		{"documents outside the paths are not counted as unchanged", refresh(partial).plan.Unchanged(), "0"},
		{"a source's size is what it had published", mixed.Published(), "7"},
		{"both ends of a move count as one", refresh(a.gone(), file("n").holding("a")).plan.Published(), "6"},
		{"documents outside the paths count toward the size", refresh(partial, a.outside()).plan.Published(), "6"},
	})
}
