package reply

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"graphsync/fact"
)

// repair reads a model's items, dropping those that make no sense. Entities get
// new ids, so the model's may be missing or collide.
func repair(a answer) (fact.Reply, error) {
	var out fact.Reply
	byID, byName := index{}, index{}
	for _, raw := range a.entities {
		e, ok := readEntity(raw, &out.Dropped)
		if !ok {
			out.Dropped.Add(badEntity, 1)
			continue
		}
		given := e.ID
		e.ID = strconv.Itoa(len(out.Entities) + 1)
		name, _ := e.NameUnder("")
		who := mention{id: e.ID, label: e.Type, key: cmp.Or(fact.Key(name), "\x00"+e.ID)}
		byID.add(given, who)
		byName.add(who.key, who)
		out.Entities = append(out.Entities, e)
	}
	for _, raw := range a.relationships {
		f, _ := readFields(raw)
		from, to := f.takeEnd(fromKeys()), f.takeEnd(toKeys())
		if from == "" || to == "" {
			out.Dropped.Add(badRelationship, 1)
			continue
		}
		start, knownStart := resolve(from, byID, byName)
		end, knownEnd := resolve(to, byID, byName)
		switch {
		case !knownStart || !knownEnd:
			out.Dropped.Add(unknownEnd, 1)
		case start.ambiguous || end.ambiguous:
			out.Dropped.Add(ambiguousEnd, 1)
		default:
			kind := f.takeText("type", "relation", "relationship", "relationtype", "relationshiptype", "predicate", "label", "name")
			f.take("id")
			out.Relationships = append(out.Relationships,
				fact.Relationship{From: start.id, To: end.id, Type: kind, Properties: f.properties(&out.Dropped)})
		}
	}
	// Taken as "no facts", these would replace good ones.
	if len(out.Entities) == 0 && (len(a.entities) > 0 || a.entities == nil && len(a.relationships) > 0) {
		return fact.Reply{}, fmt.Errorf("%w: it has no readable entity", ErrNoAnswer)
	}
	return out, nil
}

func readEntity(raw json.RawMessage, dropped *fact.Drops) (e fact.Entity, ok bool) {
	if raw[0] == '"' {
		name, _ := textOf(raw)
		return fact.Entity{Name: strings.TrimSpace(name)}, strings.TrimSpace(name) != ""
	}
	f, ok := readFields(raw)
	if !ok {
		return e, false
	}
	e.ID = f.takeText("id", "entityid", "nodeid")
	e.Type = f.takeText("type", "entitytype", "label", "labels", "category", "kind")
	e.Name = f.takeText("name", "entityname")
	e.Properties = f.properties(dropped)
	if name, _ := e.NameUnder(""); name != "" {
		return e, true
	}
	for _, other := range []string{"label", "text", "entity", "value"} {
		if e.Name = e.Properties[other].Text(); e.Name != "" {
			delete(e.Properties, other)
			return e, true
		}
	}
	// LangChain's shape has the name as the id. As a property it yields to the
	// schema's name property.
	if !isCounter(e.ID) {
		if e.Properties == nil {
			e.Properties = fact.Values{}
		}
		e.Properties["id"] = fact.String(e.ID)
	}
	return e, len(e.Properties) > 0
}

// isCounter recognises ids such as 3, a, e3 and node_3, which name nothing.
func isCounter(id string) bool {
	stem := strings.ToLower(strings.TrimRight(id, "0123456789_-"))
	return len(stem) <= 1 || stem == "node" || stem == "entity" || stem == "id"
}

type mention struct {
	id, label, key string
	ambiguous      bool
}

// index finds the entity that an id or a name stands for.
type index map[string]mention

func (x index) add(reference string, who mention) {
	if first, taken := x[reference]; taken {
		first.ambiguous = first.ambiguous || first.label != who.label || first.key != who.key
		who = first
	}
	x[reference] = who
}

func resolve(reference string, byID, byName index) (mention, bool) {
	if who, ok := byID[reference]; ok {
		return who, true
	}
	who, ok := byName[fact.Key(reference)]
	return who, ok
}
