package reply

import (
	"errors"
	"fmt"
	"maps"

	"graphsync/fact"
)

// Additions returns an enricher's answer in a form that can be appended to
// facts: its ids are new, and its relationships end in one or the other.
func (l Line) Additions(facts fact.Reply) (fact.Reply, error) {
	added, err := l.read()
	if err != nil {
		return fact.Reply{}, err
	}
	taken := idsOf(facts)
	if l.hasMerges() {
		return renumber(added, taken)
	}
	maps.Copy(taken, idsOf(added))
	for _, r := range added.Relationships {
		for _, end := range []string{r.From, r.To} {
			if !taken[end] {
				return fact.Reply{}, fmt.Errorf("a relationship refers to the id %.40q, which no entity has", end)
			}
		}
	}
	originals := make(map[string]fact.Entity, len(facts.Entities))
	for _, e := range facts.Entities {
		originals[e.ID] = e
	}
	for i, e := range added.Entities {
		if original, repeated := originals[e.ID]; repeated {
			if added.Entities[i], err = extend(original, e, &added.Dropped); err != nil {
				return fact.Reply{}, err
			}
			added.Entities[i].ID = freshID(taken)
		}
	}
	return added, nil
}

// extend returns a second mention of original that carries addition's properties.
func extend(original, addition fact.Entity, dropped *fact.Drops) (fact.Entity, error) {
	name, _ := original.NameUnder("")
	if addition.Type != "" && addition.Type != original.Type || addition.Name != "" && addition.Name != name {
		return fact.Entity{}, fmt.Errorf("the id %.40q already belongs to another entity: give a new entity a new id", addition.ID)
	}
	mention := fact.Entity{Type: original.Type, Name: original.Name, Key: original.Key, Properties: addition.Properties}
	if original.Name == "" && len(original.Properties) > 0 {
		// Only the schema knows which property is the name, so all go along.
		mention.Properties = fact.Values{}
		maps.Copy(mention.Properties, addition.Properties)
		for property, value := range original.Properties {
			if second := mention.Properties[property]; second != "" && second != value {
				dropped.Add(fact.SecondValue, 1)
			}
			mention.Properties[property] = value
		}
		if renamed, _ := mention.NameUnder(""); name != "" && renamed != name {
			return fact.Entity{}, fmt.Errorf("a property added to the id %.40q would rename the entity: call it something else", addition.ID)
		}
	}
	return mention, nil
}

// renumber moves a MERGE answer, whose ids are the parser's, clear of taken.
func renumber(added fact.Reply, taken map[string]bool) (fact.Reply, error) {
	if added.Dropped[unknownEnd] > 0 {
		return fact.Reply{}, errors.New("a relationship uses a variable that the answer never declares: MERGE each node by label and name")
	}
	ids := make(map[string]string, len(added.Entities))
	for i, e := range added.Entities {
		ids[e.ID] = freshID(taken)
		added.Entities[i].ID = ids[e.ID]
	}
	for i, r := range added.Relationships {
		added.Relationships[i].From, added.Relationships[i].To = ids[r.From], ids[r.To]
	}
	return added, nil
}
