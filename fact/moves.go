package fact

import (
	"maps"
	"path"
)

// Moves tells the Pages of documents that moved. A Page's key is its document's id, so a move
// replaces it with another entity. To a person they are one, and have the same facts.
type Moves map[string]move

type move struct{ from, to string }

// Add records that a document moved from one id to another.
func (m Moves) Add(from, to string) { m[EntityID(PageLabel, from)] = move{from, to} }

// Entity returns the id that an entity has after the moves.
func (m Moves) Entity(id string) string {
	if page, moved := m[id]; moved {
		return EntityID(PageLabel, page.to)
	}
	return id
}

// Values returns an entity's values as they are after the moves. A Page is named by
// its document's id, and its title is the file's name unless the document has one.
func (m Moves) Values(entity string, values Values) Values {
	page, moved := m[entity]
	if !moved {
		return values
	}
	values = maps.Clone(values)
	for property, value := range values {
		if value == String(page.from) {
			values[property] = String(page.to)
		} else if property == "title" && value == String(path.Base(page.from)) {
			values[property] = String(path.Base(page.to))
		}
	}
	return values
}

// Claim returns a claim as it is after the moves. Its links may then be out of order.
func (m Moves) Claim(c Claim) Claim {
	if len(m) == 0 {
		return c
	}
	if page, moved := m[c.Entity]; moved {
		c.Entity, c.Key, c.Name, c.Values = m.Entity(c.Entity), page.to, page.to, m.Values(c.Entity, c.Values)
	}
	links := make([]Link, len(c.Links))
	for i, l := range c.Links {
		links[i] = Link{l.Type, m.Entity(l.To), l.Values}
	}
	c.Links = links
	return c
}
