// Package trial works out how the graph's facts would change if some documents had other passages. It does no I/O.
package trial

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/result"
)

// subject is an entity or, if it has a type, a relationship from it.
type subject struct{ entity, kind, to string }

// facts holds the fold of some claims.
type facts struct {
	folding fact.Folding
	tallies map[subject]fact.Tally
	labels  map[string]string
}

func (f facts) add(sourceID string, c fact.Claim) {
	vote := func(s subject, values fact.Values) {
		if _, known := f.tallies[s]; !known {
			f.tallies[s] = f.folding.Tally("")
		}
		f.tallies[s].Add(sourceID, values)
	}
	f.labels[c.Entity] = c.Label
	vote(subject{entity: c.Entity}, f.folding.Properties(c))
	for _, l := range c.Links {
		vote(subject{c.Entity, l.Type, l.To}, l.Values)
	}
}

// Compare takes the new passages of some documents, and the entities that those documents claim before or after.
// The changes are in order of entity, and each one's values and relationships follow it.
func Compare(folding fact.Folding, entities []graph.Entity, documents map[string][]fact.Passage) []result.FactChange {
	labels := map[string]string{}
	before, after := facts{folding, map[subject]fact.Tally{}, labels}, facts{folding, map[subject]fact.Tally{}, labels}
	for _, e := range entities {
		for _, c := range e.Claims {
			c.Entity, c.Label = e.ID, e.Label
			before.add(c.SourceID, c.Claim)
			if _, replaced := documents[fact.DocumentOf(c.SourceID)]; !replaced {
				after.add(c.SourceID, c.Claim)
			}
		}
	}
	for id, passages := range documents {
		for i, sourceID := range fact.SourceIDs(id, passages) {
			for _, c := range passages[i].Claims {
				after.add(sourceID, c)
			}
		}
	}
	all := maps.Clone(before.tallies)
	maps.Copy(all, after.tallies)
	mention := func(entity string) result.Mention {
		return result.Mention{Type: labels[entity], Name: all[subject{entity: entity}].Values()[folding.NameProperty].Text()}
	}
	changes := []result.FactChange{}
	for s := range all {
		change := result.FactChange{Entity: mention(s.entity), Relationship: s.kind}
		if s.kind != "" {
			change.To = new(mention(s.to))
		}
		changes = append(changes, compare(change, before, after, s)...)
	}
	slices.SortFunc(changes, func(a, b result.FactChange) int { return slices.Compare(order(a), order(b)) })
	return changes
}

func order(c result.FactChange) []string {
	to := cmp.Or(c.To, &result.Mention{})
	return []string{c.Entity.Type, strings.ToLower(c.Entity.Name), c.Relationship, to.Type, to.Name, c.Property}
}

// compare returns the changes to one subject, which about names.
func compare(about result.FactChange, before, after facts, s subject) (changes []result.FactChange) {
	was, existed := before.tallies[s]
	is, exists := after.tallies[s]
	if about.Action = result.Between(existed, exists, result.Deleted); existed != exists {
		changes = append(changes, about)
	}
	old, now := was.Values(), is.Values()
	properties := maps.Clone(old)
	maps.Copy(properties, now)
	for property := range properties {
		named := s.kind == "" && property == before.folding.NameProperty && !existed
		if exists && !named && old[property] != now[property] {
			about.Action, about.Property, about.Was, about.Is = result.Between(old[property] != "", now[property] != "", result.Deleted), property, old[property], now[property]
			changes = append(changes, about)
		}
	}
	return changes
}
