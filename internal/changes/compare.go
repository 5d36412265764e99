package changes

import (
	"cmp"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/result"
)

// state is a subject as the graph had it after a run.
type state struct {
	run    int64
	exists bool
	tally  fact.Tally
	values fact.Values
}

// says returns a property's value or, for the empty property, any text if the subject exists.
func (s state) says(property string) fact.Value {
	if property == "" && s.exists {
		return "true"
	}
	return s.values[property]
}

// states folds a ballot after the run since, and after each later one in which a vote came or went.
func (c comparison) states(b *ballot, since int64) (all []state) {
	runs := []int64{since}
	for _, v := range b.votes {
		runs = append(runs, max(v.from, since), max(v.to, since))
	}
	constant := b.constant.Encode()
	for _, run := range slices.Compact(slices.Sorted(slices.Values(runs))) {
		if run == forever {
			break
		}
		s := state{run: run, exists: b.stated, tally: c.Folding.Tally(constant)}
		for _, v := range b.votes {
			if v.has(run) {
				s.tally.Add(v.sourceID, v.values)
				s.exists = true
			}
		}
		s.values = s.tally.Values()
		all = append(all, s)
	}
	return all
}

// change is a fact's, before it is quoted.
type change struct {
	result.Change
	// causes are the documents whose changes brought it about, the last and most direct first.
	causes []*document
	// before and after are the passages to cite. One of a document that did not change has only its source id.
	before, after vote
}

// compare returns the net changes to a subject after a run: that it came or went, and those of its values.
func (c comparison) compare(b *ballot, since int64) (changes []change) {
	states := c.states(b, since)
	first, last := states[0], states[len(states)-1]
	properties := maps.Clone(first.values)
	maps.Copy(properties, last.values)
	from := b.from.name
	if b.kind == "" {
		from = cmp.Or(last.values[c.Folding.NameProperty], first.values[c.Folding.NameProperty]).Text()
		if first.exists != last.exists { // the entity's own change gives its name
			delete(properties, c.Folding.NameProperty)
		}
	}
	for _, property := range append(slices.Collect(maps.Keys(properties)), "") {
		was, is := first.says(property), last.says(property)
		if was == is {
			continue
		}
		ch := c.trace(b, states, property)
		c.rankCauses(&ch, b, first, last)
		ch.Entity, ch.Key, ch.Property, ch.Action = result.Mention{Type: b.from.label, Name: from}, b.from.key, property, result.Between(was != "", is != "", result.Withdrawn)
		if b.kind != "" {
			ch.Relationship, ch.To, ch.ToKey = b.kind, &result.Mention{Type: b.to.label, Name: b.to.name}, b.to.key
		}
		if ch.Was, ch.Is = first.values[property], last.values[property]; was != "" {
			ch.before = b.witness(first, last, property, ch.causes[0])
		}
		if is != "" {
			ch.after = b.witness(last, first, property, ch.causes[0])
		}
		changes = append(changes, ch)
	}
	return changes
}

// trace follows one property through the states, and finds when and why it changed.
func (c comparison) trace(b *ballot, states []state, property string) (ch change) {
	for i, after := range states[1:] {
		if before := states[i]; before.says(property) != after.says(property) {
			if ch.Run != 0 && property != "" {
				ch.Through = append(ch.Through, result.DatedValue{Value: before.values[property], Moment: ch.Moment})
			}
			ch.Moment, ch.causes = c.moments[after.run], append(b.causes(before, after, property), ch.causes...)
		}
	}
	return ch
}

// rankCauses puts first the document that a change is listed under: a Page's own for its coming and going, and
// else one that was there at the start or is at the end. If no cause is, a document that states the fact then stands in.
func (c comparison) rankCauses(ch *change, b *ballot, first, last state) {
	own := c.byID[b.from.key]
	if b.kind == "" && b.from.label == fact.PageLabel && first.exists != last.exists && own != nil && len(own.runs) > 0 {
		ch.causes = slices.Insert(ch.causes, 0, own)
		return
	}
	lasting := func(d *document) bool { return d.liveAt(first.run) || d.liveAt(last.run) }
	if at := slices.IndexFunc(ch.causes, lasting); at >= 0 {
		ch.causes[0], ch.causes[at] = ch.causes[at], ch.causes[0]
	} else if at := slices.IndexFunc(b.votes, func(v vote) bool { return len(v.document.runs) > 0 && (v.has(first.run) || v.has(last.run)) }); at >= 0 {
		ch.causes = slices.Insert(ch.causes, 0, b.votes[at].document)
	}
}

// causes returns the documents whose votes changed a property between two states, first those whose votes came.
func (b *ballot) causes(before, after state, property string) []*document {
	var came, went []*document
	for _, v := range b.votes {
		if v.from == after.run && after.agrees(v, property) {
			came = append(came, v.document)
		}
		if v.to == after.run && before.agrees(v, property) {
			went = append(went, v.document)
		}
	}
	return slices.Compact(append(came, went...))
}

// agrees reports whether a vote is for what the state says of a property, or for a part of it.
func (s state) agrees(v vote, property string) bool {
	return property == "" || v.values[property] != "" && (v.values[property] == s.values[property] || slices.Contains(s.tally.Winners(property), v.sourceID))
}

// witness returns the vote to cite for what a state says. Of a joined value's votes it is one that the other state lacks.
func (b *ballot) witness(s, other state, property string, preferred *document) vote {
	if property == "" {
		rank := func(v vote) int {
			switch {
			case !v.has(s.run):
				return -1
			case v.document != preferred:
				return 0
			}
			return 1 + len(v.values)
		}
		return slices.MaxFunc(b.votes, func(a, b vote) int { return rank(a) - rank(b) })
	}
	winners, others := s.tally.Winners(property), other.tally.Winners(property)
	source := winners[max(0, slices.IndexFunc(winners, func(w string) bool { return !slices.Contains(others, w) }))]
	if at := slices.IndexFunc(b.votes, func(v vote) bool { return v.sourceID == source && v.has(s.run) }); at >= 0 {
		return b.votes[at]
	}
	return vote{stay: &stay{sourceID: source}, claimed: b.subject}
}
