package graph

import (
	"cmp"
	"iter"
	"maps"

	"graphsync/fact"
)

// Delta is what a batch does to one entity or relationship.
type Delta struct {
	// From is the entity's id. A relationship also has a Type, and leads To another entity.
	From, Type, To string
	// Subject reads `Person "Ada"` or `Person "Ada" WORKS_AT Company "Norvane"`.
	Subject func() string
	// Before is nil if the batch creates it, and After is nil if the batch deletes it.
	Before, After fact.Values
}

// ID is unique among the entities and relationships of the collection.
func (d Delta) ID() string { return d.From + d.Type + d.To }

// Deltas yields the entities and relationships that are created, deleted or changed in value.
func (b *Batch) Deltas() iter.Seq[Delta] {
	return func(yield func(Delta) bool) {
		for _, e := range b.entities {
			if e.differs() && !yield(Delta{e.id, "", "", func() string { return b.describe(e) }, e.before, e.after}) {
				return
			}
		}
		for _, l := range b.links {
			if l.differs() && !yield(Delta{l.from, l.kind, l.to, func() string { return b.describeLink(l) }, l.before, l.after}) {
				return
			}
		}
	}
}

func (s *foldState) differs() bool {
	return (s.before == nil) != (s.after == nil) || !maps.Equal(s.before, s.after)
}

func (b *Batch) describeLink(l *link) string {
	return b.describe(b.entities[l.from]) + " " + l.kind + " " + b.describe(b.entities[l.to])
}

func (b *Batch) describe(e *entity) string {
	name := b.tx.State.Folding.NameProperty
	return fact.Describe(cmp.Or(e.label, "entity"), cmp.Or(e.before[name].Text(), e.after[name].Text(), e.targetName, e.key))
}
