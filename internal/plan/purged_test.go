package plan

import "testing"

func TestCopiesOfPurgedDocuments(t *testing.T) {
	keptOut, overwritten := refresh(file("n"), copiesPurged("n")), refresh(a.edited(), copiesPurged("a"))
	var lifted setting = func(r *run) { r.copyOf = nil }
	check(t, []example{
		{"a new copy is kept out", keptOut, "n: excluded, first report | it is a copy of the purged s/p | saves version n, copy of p"},
		{"it is reported as new once", keptOut.again(), "n: excluded | saves nothing"},
		{"it comes in once the purge is lifted", keptOut.again(lifted), "n: added, build n | saves version n"},
		{"other documents go through", keptOut.again(a.edited(), published("b").gone()), "a: changed, build a2; b" + deleted + "; n: excluded"},
		{"it makes up for no loss", refresh(a.gone(), file("n"), copiesPurged("n"), lost(2, 8)), "a" + missing + "; n: excluded, first report"},

		{"a published document that becomes a copy keeps its old version", overwritten, "a: failed, first report | take that text out of it, or restore s/p"},
		{"its failure is reported as new once", overwritten.again(), "a: failed | saves nothing"},
		{"its next version goes through", overwritten.again(a.holding("x"), lifted), "a: changed, build x | saves version x"},
		{"renaming the file does not publish the copy", overwritten.again(a.gone(), file("n").holding("a2"), copiesPurged("n")), "a" + deleted + "; n: excluded, first report"},
		{"a restored document still follows the recipe", refresh(a.gone().restored(), newRecipe, copiesPurged("a")), "a: changed, build a, keep status"},
	})
	checkValues(t, []value{
		{"a new copy is excluded", keptOut.steps[0].Row.State(), "excluded"},
		{"it is no target of links", keptOut.target(), "none"},
		{"that changes the targets once", []bool{keptOut.plan.ChangesTargets(), keptOut.again().plan.ChangesTargets()}, "[true false]"},
		{"an overwritten document has failed", overwritten.steps[0].Row.State(), "failed"},
		{"a change of recipe does not hide that", overwritten.again(newRecipe).steps[0].Row.State(), "failed"},
	})
}
