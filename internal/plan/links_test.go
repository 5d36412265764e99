package plan

import (
	"testing"

	"graphsync/fact"
	"graphsync/manifest"
)

func (r run) relink(stale docs) run {
	var rows []manifest.Document
	for _, o := range stale {
		rows = append(rows, o.Row)
	}
	return r.revised(r.plan.Relink(rows))
}

func (r run) target() string {
	if uri, ok := r.steps[0].Target(); ok {
		return uri
	}
	return "none"
}

func TestRelink(t *testing.T) {
	const relinked, silently = "a: relinked, build a, keep status", "a: unreported, build a, keep status"
	kept, renamed := a.gone().restored(), file("n").holding("a")
	check(t, []example{
		{"without stale links the plan stays as it is", refresh(a).relink(nil), "a: unchanged"},
		{"a document whose link leads elsewhere is built", refresh().relink(a), relinked + " | now has another target | saves nothing"},
		{"its unchanged step is replaced, and its new stamp is still saved", refresh(a.touched()).relink(a), relinked + " | saves version a"},
		{"a restored document stays restored", refresh(kept).relink(kept), relinked},
		{"an edited document is built once", refresh(a.edited()).relink(a), "a: changed, build a2"},
		{"a deleted document is not built", refresh(a.gone()).relink(a), "a: deleted, remove, missing, permit"},
		{"the old name of a move is not built", refresh(a.gone(), renamed).relink(a), "n: moved, build a, from a"},
		{"the old name of a parked move is built", refresh(a.gone(), renamed.failed(3)).relink(a), "n: parked, from a; " + relinked},
		{"a held document is built and counted once", refresh(a.gone(), alone).relink(a), "a: held, missing, first report; " + silently},
		{"a conflict does not publish the new version", refresh(a.edited(), holdChanges).relink(a), "a: conflict, first report; " + silently},
		{"an unreadable document is built from its published version", refresh(a.unreadable()).relink(a), "a: failed, first report; " + silently},
	})
	checkValues(t, []value{
		{"a relinked document is no longer counted as unchanged", refresh().relink(a).plan.Unchanged(), "4"},
		{"the count does not fall below zero", refresh(partial).relink(a).plan.Unchanged(), "0"},
		{"relinking keeps a hold that the run made", refresh(a.gone(), alone).relink(a).steps[1].Row.State(), "held"},
	})
}

func TestTargets(t *testing.T) {
	changes := func(all ...given) bool { return refresh(all...).plan.ChangesTargets() }
	known := func(op Op) bool {
		_, known := Step{Op: op}.LinkNames()
		return known
	}
	checkValues(t, []value{
		{"a new document is a target", refresh(file("a")).target(), "/a"},
		{"a document is a target at its new address", refresh(a.at("/b")).target(), "/b"},
		{"a republished document is a target at its stored address", only(Repair(a.at("/b").seen().row())).target(), "/a"},
		{"a new document that failed is a target", refresh(file("a").unreadable()).target(), "/a"},
		{"a held document is a target", refresh(a.gone(), alone).target(), "/a"},
		{"a deleted document is no target", refresh(a.gone()).target(), "none"},
		{"an excluded document is no target", refresh(a.deleted()).target(), "none"},
		{"a tombstone is no target", refresh(a.removed().gone()).target(), "none"},

		{"only its text tells the names of an edited Markdown document", known(Build{Version: manifest.Version{Format: fact.Markdown}}), "false"},
		{"other formats give themselves no names", known(Build{Version: manifest.Version{Format: fact.PDF}}), "true"},

		{"an edit changes no target", changes(a.edited()), "false"},
		{"a hold changes no target", changes(abc.gone()), "false"},
		{"an excluded document changes no target", changes(a.deleted()), "false"},
		{"an addition changes the targets", changes(file("a")), "true"},
		{"the end of a document that was never published changes them", changes(file("a").failed(1).gone()), "true"},
		{"a deletion changes them", changes(a.gone()), "true"},
		{"a move changes them", changes(a.gone(), file("n").holding("a")), "true"},
		{"a new address changes them", changes(a.at("/b")), "true"},
		{"a restoration changes them", OfSteps(restore(a.deleted(), archived).steps).ChangesTargets(), "true"},
	})
}
