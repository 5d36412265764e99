package plan

import (
	"testing"

	"graphsync/fact"
)

func (r run) rebuilds(change RebuildCause) run {
	r.steps = r.policy.Rebuilds(r.plan, change)
	return r
}

func (r run) withhold(change RebuildCause, name string) run {
	return r.revised(r.plan.Withhold(Withheld{"s/" + name: false}, change))
}

func (r run) newlyReadable() run {
	r.steps = r.plan.NewlyReadable()
	return r
}

func TestConsent(t *testing.T) {
	remodelled, upgraded, renamed := a.oldExtractor(), a.oldRelease(), file("n").holding("a")
	notebook := file("n").as(fact.Notebook)
	var secondCSVParser setting = func(r *run) {
		r.policy.Recipe.Upgraded = func(p fact.Pointer) bool { return p.Format == fact.CSV }
	}
	failedUnder := func(recipe string) docs {
		return file("n").seen().with(func(o *Observation) {
			o.Row.Failure.Error, o.Row.Failure.Work = "unreadable", fact.Fingerprint("n", recipe)
		})
	}
	check(t, []example{
		{"a new model rebuilds an unedited document", refresh(remodelled).rebuilds(NewModel), "a: changed, build a"},
		{"a new model is no upgrade", refresh(remodelled).rebuilds(Upgrade), ""},
		{"an upgrade rebuilds an unedited document", refresh(upgraded).rebuilds(Upgrade), "a: changed, build a"},
		{"an upgrade is no new model", refresh(upgraded).rebuilds(NewModel), ""},
		{"an edit needs no consent", refresh(remodelled.edited()).rebuilds(NewModel), ""},
		{"a new document needs no consent", refresh(file("a")).rebuilds(NewModel), ""},
		{"a document whose deletion was lifted needs no consent", refresh(a.deleted().marked("")).rebuilds(NewModel), ""},
		{"new rules need no consent", refresh(remodelled, byRules).rebuilds(NewModel), ""},
		{"--reextract is consent for an adopted document", refresh(remodelled.adopted(), reextract).rebuilds(NewModel), ""},
		{"--reextract is no consent for other documents", refresh(remodelled, reextract).rebuilds(NewModel), "a: changed, build a, reextract"},
		{"an adopted document needs consent like any other", refresh(remodelled.adopted()).rebuilds(NewModel), "a: changed, build a"},
		{"a move needs consent to be extracted again", refresh(remodelled.gone(), renamed).rebuilds(NewModel), "n: moved, build a, from a"},
		{"a restored document needs consent", refresh(upgraded.gone().restored()).rebuilds(Upgrade), "a: changed, build a, keep status"},
		{"a pointer without a recipe shows no upgrade", refresh(upgraded.pointer(func(p *fact.Pointer) { p.Recipe = "" })).rebuilds(Upgrade), ""},
		{"an upgrade of one format leaves the others alone", refresh(a.oldRecipe(), secondCSVParser).rebuilds(Upgrade), ""},
		{"renaming a file to another format is no upgrade", refresh(a.gone(), renamed.as(fact.CSV), secondCSVParser).rebuilds(Upgrade), ""},
		{"a page that is only read in a new way needs consent", refresh(upgraded.edited().with(func(o *Observation) { o.Version.Rereads = "a" })).rebuilds(Upgrade), "a: changed, build a2"},

		{"an upgrade makes a notebook readable", refresh(upgraded, notebook, file("m")).newlyReadable(), "n: added, build n"},
		{"a file that the earlier release failed on counts too", refresh(upgraded, failedUnder("earlier")).newlyReadable(), "n: added, build n"},
		{"and still does once it has waited", refresh(a, file("n").with(func(o *Observation) { o.Row.NewlyReadable = true })).newlyReadable(), "n: added, build n"},
		{"a file that this release failed on does not", refresh(upgraded, failedUnder("today")).newlyReadable(), ""},

		{"a document without consent waits, and others go through", refresh(ab.oldExtractor()).withhold(NewModel, "a"), "a: waiting | the model or the prompt changed, or the list of extractors did; b: changed, build b"},
		{"a document that waits for an upgrade says so", refresh(upgraded).withhold(Upgrade, "a"), "a: waiting | in another way"},
		{"a move goes through with the facts that it has", refresh(remodelled.gone(), renamed).withhold(NewModel, "n"), "n: moved, republish a at /n, from a"},
		{"a deletion does not wait", refresh(a.gone()).withhold(NewModel, "a"), "a: deleted, remove, missing, permit"},
		{"a held document is not counted as waiting too", refresh(upgraded.gone().held(fact.Missing)).relink(upgraded).withhold(Upgrade, "a"), "a: held, missing; a: unreported"},
	})
	small, large := refresh().plan, refresh(others(100)).plan
	checkValues(t, []value{
		{"a new model may pay for always_allow documents", small.Allows(2), "true"},
		{"a new model may pay for max_share of them", large.Allows(20), "true"},
		{"a new model needs consent for more", large.Allows(21), "false"},
	})
}
