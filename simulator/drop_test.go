package simulator

import (
	"maps"
	"slices"
)

// dropAndRebuild drops a collection that has settled, and builds it again. That must lose nothing and cost nothing.
func (w *world) dropAndRebuild(i *interruption) {
	// A restored document returns only with another restore, and adopted nodes are not ours to drop.
	if w.everAdopted || w.otherPipelineRan || slices.Contains(slices.Collect(maps.Values(w.decisions)), restored) {
		return
	}
	// After a drop every document is new, so one that shares the text of a purged version is kept out.
	if slices.ContainsFunc(slices.Collect(maps.Values(w.published)), w.mayBeKeptOut) {
		return
	}
	config := w.writeSettings(false)
	count := func(pattern string) int64 {
		return w.cypher(`MATCH (n) WHERE `+pattern+` RETURN count(n)`, nil)[0].Values[0].(int64)
	}
	const ours, theirs = `n.collection = 'default'`, `coalesce(n.collection, '') <> 'default'`
	export, others := w.unchecked(config, "export").export, count(theirs)
	w.ask(command{"drop"}, newInterruption(""))
	r := w.run(command{"drop", "--confirm"}, i)
	if r.interrupted && len(w.played)%2 == 0 { // otherwise the refresh meets half a drop
		r = w.run(command{"drop", "--confirm"}, newInterruption(""))
	}
	w.check(r.interrupted || r.exit0(), commandFails, "drop: %v, %+v", r.err, r.report.Problems)
	w.check(r.interrupted || count(ours) == 0, dropLeavesNodes, "%d nodes are left", count(ours))
	w.check(count(theirs) == others, othersLost, "others had %d nodes, and have %d", others, count(theirs))

	r = w.unchecked(config, "refresh")
	w.check(r.exit0(), neverSettles, "after a drop, refresh gives %v and %+v", r.err, r.report.Problems)
	calls := w.services.takeCalls()
	w.check(len(calls) == 0 || w.everDamaged, paidTwice, "after a drop, refresh pays for %v", calls)
	w.checkSame(w.unchecked(config, "export").export, export, notAFirstBuild, "the export after a drop and a refresh")
}
