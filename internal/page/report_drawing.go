package page

import (
	"slices"

	"graphsync/internal/result"
)

// Kept is for a drawn entity that is only an end of a changed relationship.
const Kept result.Action = "kept"

// Drawing is a part of what the run changed in the graph.
type Drawing struct {
	Entities []Entity `json:"entities"`
	Links    []Link   `json:"links"`
	// EntityCount counts the entities that it was chosen from.
	EntityCount int `json:"entity_count"`

	index map[identity]int
}

// Entity is a box of the drawing.
type Entity struct {
	result.Mention
	Change result.Action `json:"change"`
	// Facts are the first that changed of it, or that lead to it, of FactCount in all.
	Facts     []Fact `json:"facts"`
	FactCount int    `json:"fact_count"`

	// Href is the entity's own page, if it has one.
	Href string `json:"-"`

	identity identity
}

// Link is a relationship between two of Drawing.Entities, by their positions.
type Link struct {
	From   int           `json:"from"`
	To     int           `json:"to"`
	Type   string        `json:"type"`
	Change result.Action `json:"change"`
}

// fate returns what became of an entity or a relationship, given one more fact about it.
func fate(known result.Action, f Fact) result.Action {
	switch {
	case f.Property == "":
		return f.Change
	case known == Kept:
		return result.Changed
	}
	return known
}

func newDrawing(documents []Document) Drawing {
	d := Drawing{Entities: []Entity{}, Links: []Link{}, index: map[identity]int{}}
	// A few entities from each document first, so that none fills the drawing alone.
	const fewEach = 4
	for _, share := range []int{fewEach, maxEntities} {
		for _, document := range alternate(documents, func(d Document) result.Action { return d.Action }) {
			room := min(len(d.index)+share, maxEntities)
			for _, f := range document.Facts {
				d.admit(f, room)
			}
		}
	}
	all := map[identity]bool{}
	for _, document := range documents {
		for _, f := range document.Facts {
			for _, end := range f.ends() {
				all[end] = true
			}
			d.describe(f)
		}
	}
	for i := range d.Entities {
		e := &d.Entities[i]
		// An entity's own facts come before the relationships that lead to it.
		slices.SortStableFunc(e.Facts, func(a, b Fact) int { return slices.Index(a.ends(), e.identity) - slices.Index(b.ends(), e.identity) })
		e.FactCount, e.Facts = len(e.Facts), top(e.Facts, maxFacts)
	}
	d.EntityCount = len(all)
	return d
}

// admit draws a fact's ends and its relationship, if that keeps within room entities.
func (d *Drawing) admit(f Fact, room int) {
	missing := slices.DeleteFunc(f.ends(), func(end identity) bool { _, drawn := d.index[end]; return drawn })
	if len(d.index)+len(missing) > room || f.Relationship != "" && len(d.Links) == maxLinks {
		return
	}
	for _, end := range missing {
		mention := f.To
		if end == f.from {
			mention = f.Entity
		}
		d.index[end] = len(d.Entities)
		d.Entities = append(d.Entities, Entity{Mention: mention, Change: Kept, identity: end})
	}
	if f.Relationship != "" && d.link(f) == nil {
		d.Links = append(d.Links, Link{d.index[f.from], d.index[f.to], f.Relationship, Kept})
	}
}

func (d *Drawing) link(f Fact) *Link {
	from, hasFrom := d.index[f.from]
	to, hasTo := d.index[f.to]
	at := slices.IndexFunc(d.Links, func(l Link) bool { return l.From == from && l.To == to && l.Type == f.Relationship })
	if !hasFrom || !hasTo || at < 0 {
		return nil
	}
	return &d.Links[at]
}

// describe adds a fact to whatever is drawn of it.
func (d *Drawing) describe(f Fact) {
	if link := d.link(f); link != nil {
		link.Change = fate(link.Change, f)
	}
	for _, end := range f.ends() {
		if at, drawn := d.index[end]; drawn {
			e := &d.Entities[at]
			if e.Facts = append(e.Facts, f); f.Relationship == "" {
				e.Change = fate(e.Change, f)
			}
		}
	}
}
