package rules

import (
	"strconv"

	"graphsync/fact"
)

// self is the position of a passage's own Page, which it mentions first.
const self = 0

// passage builds a reply with no entity or relationship twice.
type passage struct {
	fact.Reply
	entities  map[[2]string]int
	relations map[relation]bool
}

type relation struct {
	from, to int
	kind     string
}

func (p *passage) page(id string) int {
	return p.mention(id, fact.Entity{Type: pageLabel, Name: id, Key: id})
}

func (p *passage) entity(label, name string) int {
	return p.mention(fact.Key(name), fact.Entity{Type: label, Name: name})
}

func (p *passage) mention(key string, e fact.Entity) int {
	if p.entities == nil {
		p.entities, p.relations = map[[2]string]int{}, map[relation]bool{}
	}
	at, ok := p.entities[[2]string{e.Type, key}]
	if !ok {
		at = len(p.Entities)
		e.ID = strconv.Itoa(at)
		p.Entities = append(p.Entities, e)
		p.entities[[2]string{e.Type, key}] = at
	}
	return at
}

// describe gives an entity the values that it does not have yet. It keeps the
// map of the first call.
func (p *passage) describe(at int, values fact.Values) {
	e := &p.Entities[at]
	if e.Properties == nil {
		e.Properties = values
		return
	}
	for name, value := range values {
		if e.Properties[name] == "" {
			e.Properties[name] = value
		}
	}
}

// link relates the page to the document with that id, if there is one.
func (p *passage) link(id string) {
	if id != "" {
		p.relate(self, linksTo, p.page(id))
	}
}

// relate ignores a relationship of an entity with itself.
func (p *passage) relate(from int, kind string, to int) {
	if r := (relation{from, to, kind}); from != to && !p.relations[r] {
		p.relations[r] = true
		p.Relationships = append(p.Relationships, fact.Relationship{From: p.Entities[from].ID, To: p.Entities[to].ID, Type: kind})
	}
}
