package backfill

import (
	"maps"
	"slices"

	"graphsync/internal/adopt"
	"graphsync/internal/result"
)

// verdicts gathers attributions.
type verdicts map[adopt.Verdict]*result.Attribution

func (all verdicts) add(v adopt.Verdict, describe func() string) {
	if all[v] == nil {
		all[v] = &result.Attribution{Verdict: string(v)}
	}
	if all[v].Count++; all[v].Count <= result.MaxExamples || !v.Attributed() && v != adopt.Before {
		all[v].Names = append(all[v].Names, describe())
	}
}

func (all verdicts) list() (list []result.Attribution) {
	for _, v := range adopt.Verdicts() {
		if a := all[v]; a != nil {
			slices.Sort(a.Names)
			list = append(list, *a)
		}
	}
	return list
}

func (a *attribution) summary() (report result.Backfilled) {
	entities := a.plan.Entities
	for _, r := range a.foreign.Records {
		report.Recognized.Add(string(r.Shape), 1)
	}
	nodes, relationships := verdicts{}, verdicts{}
	for i := range entities {
		nodes.add(entities[i].Outcome(), entities[i].Describe)
		if entities[i].Duplicate {
			report.Duplicates++
		}
	}
	for _, r := range a.plan.Relationships {
		relationships.add(r.Outcome(), func() string {
			return entities[r.From].Describe() + " " + r.Type + " " + entities[r.To].Describe()
		})
	}
	unmatched := map[string]bool{}
	for _, r := range a.plan.Strays {
		unmatched[r.Path()] = true
	}
	delete(unmatched, "")
	report.Nodes, report.Relationships = nodes.list(), relationships.list()
	report.Unmatched, report.Repaired = slices.Sorted(maps.Keys(unmatched)), len(a.relabelled())
	return report
}
