package plan

import (
	"testing"

	"graphsync/fact"
	"graphsync/manifest"
)

// archived is the archive's copy of an older version of a.
var archived = Restorable{Archived: manifest.Archived{Pointer: a.holding("old").publish().row().Published, Run: 12}, Stored: true}

func restore(d docs, r Restorable) run { return only(today().Restore(d.row(), r, Confirmed())) }

func TestDeletingByName(t *testing.T) {
	remove := func(d docs) run { return ifDue(today().Delete(d.row(), false, Confirmed())) }
	purge := func(d docs) run { return ifDue(today().Delete(d.row(), true, Confirmed())) }
	const deleted, purged = "a: deleted, remove, mark deleted, permit", "a: deleted, remove, mark purged, permit"
	check(t, []example{
		{"a named document is deleted and kept out", remove(a), deleted + " | an operator deleted it"},
		{"a document that was never published can be kept out", remove(file("a").failed(1)), deleted},
		{"a restored document can be deleted", remove(a.gone().restored()), deleted},
		{"a decision is newer than the last, whatever the clocks say", remove(a.byAFastClock()), deleted},
		{"a deleted document is not deleted again", remove(a.deleted()), ""},
		{"a document that went by itself is not deleted again", remove(a.removed()), ""},
		{"a deletion does not weaken a purge", remove(a.purged()), ""},
		{"a named document is purged", purge(a), purged + " | an operator purged it"},
		{"a purge works on a document that was deleted earlier", purge(a.deleted()), purged},
		{"a purge works on a document that went by itself", purge(a.removed()), purged},
		{"a purged document is not purged again", purge(a.purged()), ""},
		{"a deletion makes no permit of its own", ifDue(today().Delete(a.row(), false, Permit{})), "a: deleted, remove, mark deleted"},
	})
}

func TestConfirmingHolds(t *testing.T) {
	confirm := func(d docs) run { return only(today().ConfirmHold(d[0], false, Confirmed())) }
	purge := func(d docs) run { return only(today().ConfirmHold(d[0], true, Confirmed())) }
	missing, walled := a.held(fact.Missing), a.held(fact.Walled)
	emptied, collapsed, factless := a.emptied().held(fact.Emptied), a.edited().held(fact.Collapsed), a.edited().held(fact.Factless)
	elsewhere := a.edited().heldElsewhere(fact.Collapsed)
	check(t, []example{
		{"a confirmed document is deleted, and may return later", confirm(missing.gone()), "a: deleted, remove, missing, permit | no longer upstream"},
		{"a dropped source's document is deleted", confirm(a.gone().held(fact.Dropped)), "a: deleted, remove, dropped, permit"},
		{"a document that has come back is spared", confirm(missing), "a: spared | upstream has it again | saves version a"},
		{"a document that has come back empty is spared", confirm(missing.emptied()), "a: spared | saves version blank"},
		{"a document that cannot be seen stays held", confirm(missing.unseen()), "a: unknown | it stays held | saves nothing"},
		{"a document that cannot be read stays held", confirm(emptied.unreadable()), "a: unknown | saves nothing"},
		{"a page that still asks for a sign-in is deleted", confirm(walled.walled()), "a: deleted, remove, walled, permit"},
		{"a page that is open again is spared", confirm(walled), "a: spared"},
		{"an emptied file is published as it is", confirm(emptied), "a: changed, build blank, emptied, permit"},
		{"other white space is still empty", confirm(emptied.edited()), "a: changed, build blank2, emptied, permit"},
		{"an emptied file that has text again is spared", confirm(emptied.with(func(o *Observation) { o.Version = a[0].Version })), "a: spared | saves version a"},
		{"an emptied file that is gone is deleted", confirm(emptied.gone()), "a: deleted, remove, emptied, permit"},
		{"a collapsed page is published as it is", confirm(collapsed), "a: changed, build a2, collapsed, permit"},
		{"a collapsed page that changed again is spared", confirm(collapsed.edited()), "a: spared | saves version a22"},
		{"the version that another host held is published", confirm(elsewhere), "a: changed, build a2, collapsed, permit"},
		{"a version that only this host has seen is spared", confirm(elsewhere.edited().seen()), "a: spared | saves version a22"},
		{"a document that came back since another host held it is spared", confirm(elsewhere.holding("a")), "a: spared | saves version a"},
		{"a document that the settings leave out is deleted", confirm(a.leftOut().held(fact.LeftOut)), "a: deleted, remove, left out, permit"},
		{"a confirmation takes no more than was held", confirm(collapsed.emptied()), "a: spared"},
		{"a document without facts is published as it is", confirm(factless), "a: changed, build a2, factless, permit"},
		{"publishing upstream's version ends a restoration", confirm(factless.restored()), "a: changed, build a2, mark cleared, factless, permit"},
		{"a restored document loses its facts and stays", confirm(factless.gone().restored()), "a: changed, build a, factless, permit"},
		{"a restored document is not replaced by an empty file", confirm(factless.emptied().restored()), "a: changed, build a, factless, permit"},
		{"nor by the version that the restore undid", confirm(factless.restoredOver()), "a: changed, build a, factless, permit"},
		{"a held document can be purged", purge(missing.gone()), "a: deleted, remove, mark purged, missing, permit | an operator purged it"},
		{"a purge removes an emptied file", purge(emptied), "a: deleted, remove, mark purged, emptied, permit"},
		{"a purge spares what has come back", purge(missing), "a: spared"},
		{"a purge leaves held what it cannot see", purge(missing.unseen()), "a: unknown"},
	})
	checkValues(t, []value{
		{"a confirmed page leaves no version in its row", confirm(walled.walled()).steps[0].Row.Seen.URI, ""},
	})
}

func TestRestoring(t *testing.T) {
	const restored, lifted = "a: restored, republish old at /a, mark restored, permit", "a: restored, remove, mark cleared, permit"
	replaced, sameBytes, swept := archived, archived, archived
	replaced.ReplacedBy, sameBytes.ReplacedBy, swept.Stored = "a2", "old", false
	keptOut := docs{{Row: refresh(file("n"), copiesPurged("n")).steps[0].Row}}
	check(t, []example{
		{"the archived version is published again", restore(a.removed(), archived), restored + " | from run 12"},
		{"a restoration replaces an operator's deletion", restore(a.deleted(), archived), restored},
		{"an emptied document gets its text back", restore(a.emptied().publish(), archived), restored},
		{"a collapsed page gets its text back", restore(a.edited().publish(), replaced), restored},
		{"a document that lost its facts to a model gets them back", restore(a.holding("old").publish().factless(), sameBytes), restored},
		{"a page that was edited again after its collapse is left alone", restore(a.holding("a3").publish(), replaced), "a: unreported"},
		{"a document that has come back is left alone", restore(a, archived), "a: unreported"},
		{"a document that has the archived bytes and facts is left alone", restore(a.holding("old").publish(), sameBytes), "a: unreported"},
		{"without a copy, only the decision is lifted", restore(a.deleted(), Restorable{}), lifted + " | if upstream has it"},
		{"a copy whose generation is lost is no copy", restore(a.deleted(), swept), lifted},
		{"without a copy or a decision there is nothing to do", restore(a.removed(), Restorable{}), "a: unreported"},
		{"a purged document's text never returns, even if a copy is left", restore(a.purged(), archived), lifted},
		{"a copy of a purged document can be let in", restore(keptOut, Restorable{}), "n: restored, remove, mark cleared, permit"},
	})
	letIn := restore(keptOut, Restorable{}).steps[0]
	checkValues(t, []value{
		{"a restore names the version that it undid", restore(a.shrunk().publish(), replaced).steps[0].Decision.SHA256, "a2"},
		{"undoing a deletion keeps no version out", restore(a.deleted(), archived).steps[0].Decision.SHA256, ""},
		{"only that version of a copy is let in", []any{letIn.Decision.SHA256, letIn.Row.KeptOut()}, "[n false]"},
	})
}

func TestResolving(t *testing.T) {
	accept := func(d docs) run { return only(today().AcceptChange(d.inConflict().row(), Confirmed())) }
	keepOld := func(r run) run { return only(r.policy.KeepOld(a.edited().inConflict().row(), file("a@1").row())) }
	check(t, []example{
		{"--replace publishes the new version", accept(a.edited()), "a: changed, build a2, permit | an operator accepted its change"},
		{"--replace ends a restoration", accept(a.restored().edited()), "a: changed, build a2, mark cleared, permit"},
		{"--replace of an emptied file is a loss, to be archived", only(today().Assess(accept(a.emptied()).steps[0], fact.Pointer{})), "a: changed, build blank, emptied, permit"},
		{"--new-document keeps the old version as restored", keepOld(refresh()), "a@1: added, republish a at /a, mark restored | the old version of s/a"},
		{"the rules build the old version under its new id", keepOld(refresh(byRules)), `a@1: added, build a, based on "a", mark restored`},
	})
}

func TestRefillAndRepair(t *testing.T) {
	const republished, removed = "a: refilled, republish a at /a, keep status", "a: refilled, remove, keep status, permit"
	refill := func(d docs) run { return ifDue(Refill(d.row())) }
	repair := func(d docs) run { return only(Repair(d.row())) }
	check(t, []example{
		{"a graph that has the document lacks nothing", refill(a), ""},
		{"a graph that has the deletion lacks nothing", refill(a.deleted()), ""},
		{"a document that was never published is not refilled", refill(file("a").failed(1)), ""},
		{"an emptied graph is refilled", refill(a.graphHas("")), republished + " | the graph had lost it"},
		{"an older backup is brought up to date", refill(a.graphHas("f")), republished},
		{"a held document returns as it was published", refill(a.emptied().held(fact.Emptied).graphHas("")), republished},
		{"a restored document returns as restored", refill(a.gone().restored().graphHas("")), republished},
		{"a restoration that the graph lacks is written", refill(a.decided(fact.Restored)), republished},
		{"a deleted document in a backup is removed again", refill(a.removed().graphHas("f")), removed + " | the graph had lost its deletion"},
		{"a purge is written to an emptied graph", refill(a.purged().graphHas("")), removed},
		{"a deletion that the graph lacks is carried out", refill(a.decided(fact.Deleted)), removed},
		{"a bare tombstone is written without a report", refill(a.removed().graphHas("")), "a: unreported, remove, keep status, permit"},
		{"a damaged document is written anew", repair(a), "a: refilled, republish a at /a, rewrite, keep status | verify found it damaged"},
		{"a repair trusts nothing in a lost document either", repair(a.graphHas("f")), "a: refilled, republish a at /a, rewrite, keep status | the graph had lost it"},
		{"a repair does not bring back a purged document", repair(a.purged().graphHas("f")), removed},
	})
}

func TestPlansOfAnOperator(t *testing.T) {
	split := func(sources ...string) (all []any) {
		steps := []Step{{Row: manifest.Document{ID: "t/a"}}, {Row: a.row()}, {Row: manifest.Document{ID: "u/a"}}}
		for _, p := range today().BySource(steps, sources) {
			all = append(all, []any{p.Source(), len(p.steps)})
		}
		return all
	}
	checkValues(t, []value{
		{"each source has a plan, also with no steps", split("s", "t", "u", "v"), "[[s 1] [t 1] [u 1] [v 0]]"},
		{"steps of other sources share a plan of no source", split("s"), "[[ 2] [s 1]]"},
	})
	bySource := run{policy: today(), plan: today().BySource(nil, []string{"s"})[0]}
	exact := refresh(a.edited())
	check(t, []example{
		{"a few documents may lose their facts to a command's relinking", bySource.relink(a).findsNoFacts(), "a: relinked, build a, keep status, factless, permit"},
		{"more than always_allow are held", bySource.relink(abc).findsNoFacts(), "a b c: held, factless, first report"},
		{"an exact plan lets no document lose its facts", exact.revised(OfSteps(exact.steps)).findsNoFacts(), "a: held, factless, first report"},
		{"an exact plan reviews only its own documents", only(today().Review(OfSteps(nil), exact.assessed(3, 0), nil).steps...), ""},
	})
}
