package prepare

import (
	"maps"
	"slices"
	"sync"

	"graphsync/fact"
	"graphsync/internal/result"
)

// Inspection gathers the details of some extractions, which a refresh only counts. It is safe for concurrent use.
type Inspection struct {
	mu    sync.Mutex // guards what follows
	Drops []result.Drop
	// Estimated and Spent are the tokens that the models' replies were expected to take, and took.
	Estimated, Spent int
}

// replied notes what a paid extractor's reply cost. The Inspection may be nil, as for the method below.
func (i *Inspection) replied(e *extractor, in fact.Input, reply fact.Reply) {
	if i == nil || e.llm == nil || reply.Tokens == 0 {
		return
	}
	work := e.estimate(in)
	i.mu.Lock()
	defer i.mu.Unlock()
	i.Estimated, i.Spent = i.Estimated+work.InputTokens+work.OutputTokens, i.Spent+reply.Tokens
}

// filtered names the items of a reply that a filter drops, by giving it each one alone. Total is what it drops of the whole.
func (i *Inspection) filtered(id string, reply fact.Reply, total fact.Drops, filter func(fact.Reply) fact.Drops) {
	if i == nil || len(total) == 0 {
		return
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	rest := maps.Clone(total)
	note := func(item string, alone fact.Reply, except fact.Drops) {
		dropped := filter(alone)
		for _, reason := range slices.Sorted(maps.Keys(dropped)) {
			if n := dropped[reason]; except[reason] == 0 {
				i.Drops, rest[reason] = append(i.Drops, result.Drop{Document: id, Item: item, Count: n, Reason: reason}), rest[reason]-n
			}
		}
	}
	entities, names := map[string][]fact.Entity{}, map[string]string{}
	for _, e := range reply.Entities {
		name, _ := e.NameUnder("name")
		entities[e.ID], names[e.ID] = []fact.Entity{e}, fact.Describe(e.Type, name)
		note(names[e.ID], fact.Reply{Entities: entities[e.ID]}, nil)
	}
	for _, r := range reply.Relationships {
		ends := slices.Concat(entities[r.From], entities[r.To])
		note(names[r.From]+" "+r.Type+" "+names[r.To], fact.Reply{Entities: ends, Relationships: []fact.Relationship{r}}, filter(fact.Reply{Entities: ends}))
	}
	for _, reason := range slices.Sorted(maps.Keys(rest)) {
		if rest[reason] > 0 {
			i.Drops = append(i.Drops, result.Drop{Document: id, Count: rest[reason], Reason: reason})
		}
	}
}

// inspectSchema tells what the schema drops of the reply at place m in the pool, and what was dropped before unless grounding has told that.
func (d *Draft) inspectSchema(vocabulary *fact.Vocabulary, m int, reply fact.Reply, dropped fact.Drops) {
	if m >= len(d.pool.members) || !d.pool.members[m].grounded() {
		dropped.Merge(reply.Dropped)
	}
	d.inspection.filtered(d.id, reply, dropped, func(r fact.Reply) fact.Drops {
		_, dropped := vocabulary.Claims(r)
		return dropped
	})
}
