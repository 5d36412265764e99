package page

import (
	"cmp"
	"slices"

	"graphsync/internal/result"
)

// Change is what became of something that a document says.
type Change string

// The changes. Kept is for an entity that is only an end of a changed relationship.
const (
	Added     Change = "added"
	Changed   Change = "changed"
	Withdrawn Change = "withdrawn"
	Kept      Change = "kept"
)

// Sign tells the changes apart for those who cannot tell their colours apart.
func (c Change) Sign() string {
	return map[Change]string{Added: "+", Changed: "~", Withdrawn: "−"}[c]
}

// Fact is an entity, a relationship, or a value of either.
type Fact struct {
	Change       Change         `json:"change"`
	Entity       result.Mention `json:"entity"`
	Relationship string         `json:"relationship,omitempty"`
	To           result.Mention `json:"to,omitzero"`
	Property     string         `json:"property,omitempty"`
	Value        string         `json:"value,omitempty"`
	// Was is the value before a change.
	Was string `json:"was,omitempty"`

	from, to identity
	passage  string
	page     int
}

type identity struct{ label, key string }

func newFact(change Change, s result.Statement) Fact {
	f := Fact{
		Change: change, Entity: brief(s.Entity), Relationship: s.Relationship, To: brief(s.To), Property: clip(s.Property, maxLineChars),
		from: identity{s.Entity.Type, s.Key}, to: identity{s.To.Type, s.ToKey}, passage: s.Passage, page: s.Page,
	}
	if s.Property != "" {
		f.Value = clip(s.Value.Text(), maxLineChars)
	}
	return f
}

func brief(m result.Mention) result.Mention {
	return result.Mention{Type: m.Type, Name: clip(m.Name, maxLineChars)}
}

// factsOf lists what changed, then what went, then what came. A value that was
// withdrawn and given anew is one change.
func factsOf(e result.Event) []Fact {
	facts := make([]Fact, 0, len(e.Added)+len(e.Withdrawn))
	for _, s := range e.Added {
		facts = append(facts, newFact(Added, s))
	}
	for _, s := range e.Withdrawn {
		old := newFact(Withdrawn, s)
		at := slices.IndexFunc(facts, func(f Fact) bool {
			return f.Change == Added && f.Property != "" && f.Property == old.Property &&
				f.from == old.from && f.Relationship == old.Relationship && f.to == old.to
		})
		if at < 0 {
			facts = append(facts, old)
		} else {
			facts[at].Change, facts[at].Was = Changed, old.Value
		}
	}
	order := []Change{Changed, Withdrawn, Added}
	slices.SortStableFunc(facts, func(a, b Fact) int {
		return cmp.Or(slices.Index(order, a.Change)-slices.Index(order, b.Change), a.kind()-b.kind())
	})
	return facts
}

// The kinds of fact, the most telling first: a relationship also names its ends.
const (
	linkFact = iota
	valueFact
	entityFact
)

func (f Fact) kind() int {
	switch {
	case f.Property != "":
		return valueFact
	case f.Relationship != "":
		return linkFact
	}
	return entityFact
}

// ends returns the one or two entities that a fact is about.
func (f Fact) ends() []identity {
	if f.Relationship == "" || f.to == f.from {
		return []identity{f.from}
	}
	return []identity{f.from, f.to}
}

// group is facts under the entity that they are about. Bare entities have no heading.
type group struct {
	Heading result.Mention
	Facts   []Fact

	subject identity
}

func bySubject(facts []Fact) (groups []group) {
	var bare []Fact
	for _, f := range facts {
		at := slices.IndexFunc(groups, func(g group) bool { return g.subject == f.from })
		switch {
		case f.kind() == entityFact:
			bare = append(bare, f)
		case at < 0:
			groups = append(groups, group{f.Entity, []Fact{f}, f.from})
		default:
			groups[at].Facts = append(groups[at].Facts, f)
		}
	}
	if bare != nil {
		groups = append(groups, group{Facts: bare})
	}
	return groups
}
