package publish

import (
	"fmt"
	"hash/maphash"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/diff"
	"graphsync/internal/graph"
	"graphsync/internal/redact"
	"graphsync/internal/result"
)

// effects adds up committed batches.
type effects struct {
	sum      result.Effect
	examples []example
	// added holds a hash of each entity, and each relationship with values, that this
	// run added. What a later batch does to one counts as part of adding it.
	added map[uint64]bool
	seed  maphash.Seed
	// net keeps the first and the last state of every subject if netAll, and else of those at a Page that moves.
	net    map[string]graph.Delta
	netAll bool
	// moves are the run's, and arriving holds the ids that their Pages get.
	moves    fact.Moves
	arriving map[string]bool
	// earlier holds the effects of the transactions before this one, until they are merged.
	earlier *effects
}

// example is something that went or, if it has a property, a value that went or changed.
type example struct {
	subject, property string
	was, is           fact.Value
}

func newEffects(netAll bool) effects {
	return effects{
		added: map[uint64]bool{}, seed: maphash.MakeSeed(), net: map[string]graph.Delta{}, netAll: netAll,
		moves: fact.Moves{}, arriving: map[string]bool{},
	}
}

func (f *effects) expectMove(from, to string) {
	f.moves.Add(from, to)
	f.arriving[fact.EntityID(fact.PageLabel, to)] = true
}

func (f *effects) begin() *effects {
	next := *f
	next.examples, next.added, next.net, next.earlier = slices.Clone(f.examples), map[uint64]bool{}, map[string]graph.Delta{}, f
	return &next
}

// merge takes on what begin returned.
func (f *effects) merge(next *effects) {
	for _, delta := range next.net {
		f.keep(delta)
	}
	f.sum, f.examples = next.sum, next.examples
	maps.Copy(f.added, next.added)
}

func (f *effects) keep(delta graph.Delta) {
	if first, ok := f.net[delta.ID()]; ok {
		delta.Before = first.Before
	}
	f.net[delta.ID()] = delta
}

func (f *effects) add(batch *graph.Batch) {
	moving := func(entity string) bool { return f.arriving[f.moves.Entity(entity)] }
	for delta := range batch.Deltas() {
		if !f.netAll && !moving(delta.From) && !moving(delta.To) {
			f.countOnce(delta)
			continue
		}
		subject := delta.Subject() // the function holds on to the whole batch
		delta.Subject = func() string { return subject }
		f.keep(delta)
	}
}

func (f *effects) countOnce(d graph.Delta) {
	hash := maphash.String(f.seed, d.ID())
	if (f.added[hash] || f.earlier.added[hash]) && d.Before != nil && d.After != nil {
		f.sum.Values.Added += len(d.After) - len(d.Before)
		return
	}
	if d.Before == nil && len(d.After) > 0 {
		f.added[hash] = true
	}
	f.count(d)
}

// total counts what went at a Page's old id, and came at its new one, as one subject that stayed.
func (f *effects) total(masker *redact.Masker) result.Effect {
	net := maps.Clone(f.net)
	for id, old := range f.net {
		moved := graph.Delta{From: f.moves.Entity(old.From), Type: old.Type, To: f.moves.Entity(old.To)}
		if now, came := net[moved.ID()]; came && moved.ID() != id && now.Before == nil && old.After == nil {
			if now.Before = old.Before; old.Type == "" {
				now.Before = f.moves.Values(old.From, old.Before)
			}
			net[moved.ID()] = now
			delete(net, id)
		}
	}
	all := effects{sum: f.sum, examples: slices.Clone(f.examples)}
	for _, id := range slices.Sorted(maps.Keys(net)) {
		all.count(net[id])
	}
	for _, e := range all.examples {
		all.sum.Withdrawn = append(all.sum.Withdrawn, e.describe(masker))
	}
	slices.Sort(all.sum.Withdrawn)
	return all.sum
}

func (f *effects) count(d graph.Delta) {
	subjects := &f.sum.Entities
	if d.Type != "" {
		subjects = &f.sum.Relationships
	}
	addExample := func(property string, was, is fact.Value) {
		if len(f.examples) < result.MaxExamples {
			f.examples = append(f.examples, example{d.Subject(), property, was, is})
		}
	}
	switch {
	case d.Before == nil && d.After != nil:
		subjects.Added++
	case d.Before != nil && d.After == nil:
		subjects.Removed++
		addExample("", "", "")
	case !maps.Equal(d.Before, d.After):
		subjects.Changed++
	}
	for property := range d.After {
		if d.Before[property] == "" {
			f.sum.Values.Added++
		}
	}
	for property, was := range d.Before {
		switch is := d.After[property]; is {
		case was:
			continue
		case "":
			f.sum.Values.Removed++
		default:
			f.sum.Values.Changed++
		}
		if d.After != nil {
			addExample(property, was, d.After[property])
		}
	}
}

// describe masks the values before it cuts them, because a new rule withdraws the very words that it masks.
func (e example) describe(masker *redact.Masker) string {
	subject, property, was := masker.Plain(e.subject), masker.Plain(e.property), masker.Value(e.was)
	switch {
	case e.property == "":
		return subject
	case e.is == "":
		return fmt.Sprintf("%s %s = %s", subject, property, was.Brief())
	}
	old, now := diff.BriefValues(was, masker.Value(e.is))
	return fmt.Sprintf("%s %s = %s, now %s", subject, property, old, now)
}
