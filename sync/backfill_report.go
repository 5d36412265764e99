package sync

import (
	"maps"
	"slices"

	"graphsync/internal/adopt"
)

// verdicts gathers attributions.
type verdicts map[adopt.Verdict]*Attribution

func (all verdicts) add(v adopt.Verdict, describe func() string) {
	if all[v] == nil {
		all[v] = &Attribution{Verdict: string(v)}
	}
	if all[v].Count++; all[v].Count <= maxExamples || !v.Attributed() && v != adopt.Before {
		all[v].Names = append(all[v].Names, describe())
	}
}

func (all verdicts) list() (list []Attribution) {
	for _, v := range adopt.Verdicts() {
		if a := all[v]; a != nil {
			slices.Sort(a.Names)
			list = append(list, *a)
		}
	}
	return list
}

func (b *backfill) summarize() {
	result, entities := b.result, b.plan.Entities
	for _, r := range b.foreign.Records {
		result.Recognized.Add(string(r.Shape), 1)
	}
	nodes, relationships := verdicts{}, verdicts{}
	for i := range entities {
		nodes.add(entities[i].Outcome(), entities[i].Describe)
		if entities[i].Duplicate {
			result.Duplicates++
		}
	}
	for _, r := range b.plan.Relationships {
		relationships.add(r.Outcome(), func() string {
			return entities[r.From].Describe() + " " + r.Type + " " + entities[r.To].Describe()
		})
	}
	unmatched := map[string]bool{}
	for _, r := range b.plan.Strays {
		unmatched[r.Path()] = true
	}
	delete(unmatched, "")
	result.Nodes, result.Relationships = nodes.list(), relationships.list()
	result.Unmatched, result.Repaired = slices.Sorted(maps.Keys(unmatched)), len(b.relabelled())
	if len(unmatched) > 0 && len(b.plan.Strays) == len(b.foreign.Records) {
		b.notice("no path in the graph matches a document: if they have moved, map the old paths with backfill.prefixes")
	}
	if b.recipe.embedder != nil && result.Documents > 0 {
		b.notice("the next refresh embeds the adopted passages, since the old vectors belong to other chunks")
	}
}
