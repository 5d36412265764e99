package publish

import (
	"fmt"
	"hash/maphash"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/result"
)

// effects adds up committed batches.
type effects struct {
	sum result.Effect
	// added holds a hash of each entity, and each relationship with values, that this
	// run added. What a later batch does to one counts as part of adding it.
	added map[uint64]bool
	seed  maphash.Seed
	// net, if not nil, keeps each subject's first and last state.
	net map[string]graph.Delta
	// earlier holds the effects of the transactions before this one, until they are merged.
	earlier *effects
}

func (f *effects) begin() *effects {
	if f.net != nil {
		return &effects{net: map[string]graph.Delta{}}
	}
	if f.added == nil {
		f.added, f.seed = map[uint64]bool{}, maphash.MakeSeed()
	}
	next := &effects{sum: f.sum, added: map[uint64]bool{}, seed: f.seed, earlier: f}
	next.sum.Withdrawn = slices.Clone(f.sum.Withdrawn)
	return next
}

// merge takes on what begin returned.
func (f *effects) merge(next *effects) {
	for _, delta := range next.net {
		f.keep(delta)
	}
	f.sum = next.sum
	maps.Copy(f.added, next.added)
}

func (f *effects) keep(delta graph.Delta) {
	if first, ok := f.net[delta.ID]; ok {
		delta.Before = first.Before
	}
	f.net[delta.ID] = delta
}

func (f *effects) add(batch *graph.Batch) {
	for delta := range batch.Deltas() {
		if f.net == nil {
			f.count(delta)
			continue
		}
		subject := delta.Subject() // the function holds on to the whole batch
		delta.Subject = func() string { return subject }
		f.keep(delta)
	}
}

func (f *effects) count(d graph.Delta) {
	hash := maphash.String(f.seed, d.ID)
	if (f.added[hash] || f.earlier.added[hash]) && d.Before != nil && d.After != nil {
		f.sum.Values.Added += len(d.After) - len(d.Before)
		return
	}
	if d.Before == nil && len(d.After) > 0 {
		f.added[hash] = true
	}
	countDelta(&f.sum, d)
}

func (f *effects) total() result.Effect {
	total := f.sum
	for _, id := range slices.Sorted(maps.Keys(f.net)) {
		countDelta(&total, f.net[id])
	}
	slices.Sort(total.Withdrawn)
	return total
}

func countDelta(e *result.Effect, d graph.Delta) {
	subjects := &e.Entities
	if d.Relationship {
		subjects = &e.Relationships
	}
	switch {
	case d.Before == nil && d.After != nil:
		subjects.Added++
	case d.Before != nil && d.After == nil:
		subjects.Removed++
		addExample(e, d, "", "", "")
	case !maps.Equal(d.Before, d.After):
		subjects.Changed++
	}
	for property := range d.After {
		if d.Before[property] == "" {
			e.Values.Added++
		}
	}
	for property, was := range d.Before {
		switch is := d.After[property]; is {
		case was:
			continue
		case "":
			e.Values.Removed++
		default:
			e.Values.Changed++
		}
		if d.After != nil {
			addExample(e, d, property, was, d.After[property])
		}
	}
}

func addExample(e *result.Effect, d graph.Delta, property string, was, is fact.Value) {
	if len(e.Withdrawn) == result.MaxExamples {
		return
	}
	line := d.Subject()
	if property != "" {
		line += fmt.Sprintf(" %s = %s", property, was.Brief())
	}
	if is != "" {
		line += ", now " + is.Brief()
	}
	e.Withdrawn = append(e.Withdrawn, line)
}
