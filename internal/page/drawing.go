package page

import (
	"slices"
	"strings"

	"graphsync/internal/result"
)

// Drawing is a part of what the listed documents began or ceased to say.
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
	fate
	Passages     []Passage `json:"passages"`
	PassageCount int       `json:"passage_count"`
}

// Link is a relationship between two of Drawing.Entities, by their positions.
type Link struct {
	From int    `json:"from"`
	To   int    `json:"to"`
	Type string `json:"type"`
	fate
}

// fate sums up the facts about one entity or relationship.
type fate struct {
	Change Change `json:"change"`

	came, went, valueChanged bool
}

func (t *fate) note(f Fact) {
	itself := f.Property == ""
	t.came = t.came || itself && f.Change == Added
	t.went = t.went || itself && f.Change == Withdrawn
	t.valueChanged = t.valueChanged || f.Change == Changed
	switch {
	case t.valueChanged, t.came == t.went:
		t.Change = Changed
	case t.came:
		t.Change = Added
	default:
		t.Change = Withdrawn
	}
}

// Passage is the text behind some changed facts.
type Passage struct {
	Document string `json:"document"`
	Page     int    `json:"page,omitempty"`
	// Former says that the text is from before the run.
	Former    bool   `json:"former"`
	Text      string `json:"text"`
	Facts     []Fact `json:"facts"`
	FactCount int    `json:"fact_count"`
}

func newDrawing(documents []Document) Drawing {
	d := Drawing{Entities: []Entity{}, Links: []Link{}, index: map[identity]int{}}
	// A few entities from each document first, so that none fills the drawing alone.
	const fewEach = 4
	for _, share := range []int{fewEach, maxEntities} {
		for _, document := range alternate(documents) {
			room := min(len(d.index)+share, maxEntities)
			for _, f := range document.known {
				d.admit(f, room)
			}
		}
	}
	all := map[identity]bool{}
	for _, document := range documents {
		for _, f := range document.known {
			for _, end := range f.ends() {
				all[end] = true
			}
			d.describe(document, f)
		}
	}
	d.EntityCount = len(all)
	for i := range d.Entities {
		d.Entities[i].trim()
	}
	return d
}

// alternate takes a document of each action in turn.
func alternate(documents []Document) []Document {
	turn, seen := map[string]int{}, map[result.Action]int{}
	for _, document := range documents {
		turn[document.ID] = seen[document.Action]
		seen[document.Action]++
	}
	return slices.SortedStableFunc(slices.Values(documents), func(a, b Document) int { return turn[a.ID] - turn[b.ID] })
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
		d.Entities = append(d.Entities, Entity{Mention: mention, fate: fate{Change: Kept}})
	}
	if f.Relationship != "" && d.link(f) == nil {
		d.Links = append(d.Links, Link{d.index[f.from], d.index[f.to], f.Relationship, fate{Change: Kept}})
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
func (d *Drawing) describe(document Document, f Fact) {
	if link := d.link(f); link != nil {
		link.note(f)
	}
	for _, end := range f.ends() {
		if at, drawn := d.index[end]; drawn {
			d.Entities[at].cite(document.ID, f)
		}
	}
	// To drop a link to something says little of that thing: the arrow tells it all.
	pointedAt := func(other Fact) bool { return other.Relationship != "" && other.to == f.from }
	described := func(other Fact) bool { return other.kind() != entityFact && other.from == f.from }
	if at, drawn := d.index[f.from]; drawn && f.Relationship == "" &&
		(slices.ContainsFunc(document.known, described) || !slices.ContainsFunc(document.known, pointedAt)) {
		d.Entities[at].note(f)
	}
}

func (e *Entity) cite(document string, f Fact) {
	former := f.Change == Withdrawn
	at := slices.IndexFunc(e.Passages, func(p Passage) bool { return p.Document == document && p.Former == former && p.Text == f.passage })
	if at < 0 {
		at, e.Passages = len(e.Passages), append(e.Passages, Passage{Document: document, Page: f.page, Former: former, Text: f.passage})
	}
	e.Passages[at].Facts = append(e.Passages[at].Facts, f)
}

func (e *Entity) trim() {
	e.PassageCount, e.Passages = len(e.Passages), top(e.Passages, maxPassages)
	for i := range e.Passages {
		p := &e.Passages[i]
		p.FactCount, p.Facts = len(p.Facts), top(p.Facts, maxFacts)
		p.Text = clip(strings.ReplaceAll(p.Text, "\t", "    "), maxPassageChars)
	}
}
