package sync

import (
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/adopt"
)

// Backfilled says what a backfill did, or for a preview what it would do.
type Backfilled struct {
	Version int   `json:"version"`
	Run     int64 `json:"run,omitempty"`
	Preview bool  `json:"preview,omitempty"`

	// Recognized counts other pipelines' chunks, pages and documents, by pipeline.
	Recognized    fact.Drops    `json:"recognized,omitempty"`
	Nodes         []Attribution `json:"nodes,omitempty"`
	Relationships []Attribution `json:"relationships,omitempty"`
	// Documents counts those that get adopted claims, or in an undoing lose them.
	Documents int `json:"documents"`
	// Unextracted counts the passages that the next refresh has to extract.
	Unextracted int `json:"unextracted"`
	// Unmatched lists the other pipeline's documents that are none of ours.
	Unmatched []string `json:"unmatched,omitempty"`
	// Repaired counts the pages that get back their label Source.
	Repaired int `json:"repaired"`
	// Duplicates counts the nodes that share their type and name with another.
	Duplicates int `json:"duplicates"`
	// Released counts the nodes that an undoing gives back.
	Released int     `json:"released"`
	Pruned   *Pruned `json:"pruned,omitempty"`

	Problems []Problem `json:"problems,omitempty"`
	Notices  []string  `json:"notices,omitempty"`
}

// Attribution counts the nodes or relationships that have one verdict.
type Attribution struct {
	// Verdict is "adopted before", "by record", "by evidence", or why they are left alone.
	Verdict string `json:"verdict"`
	Count   int    `json:"count"`
	// Names lists all that are left alone, and a few of the others.
	Names []string `json:"names"`
}

// Pruned counts what no document gives evidence of.
type Pruned struct {
	Nodes         int `json:"nodes"`
	Relationships int `json:"relationships"`
	// Records are the chunks, pages and document nodes of the unmatched documents.
	Records int `json:"records"`
}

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
