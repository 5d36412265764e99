package adopt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"graphsync/fact"
)

const (
	// minName is the length below which a name turns up by chance.
	minName = 3
	// A name is common if it is in over a third of all passages, and in more than minCommon.
	minCommon = 20
)

// Settle gives each node and relationship its verdict, once all documents are read.
func (p *Plan) Settle() {
	p.shareWithTwins()
	p.findEvidence()
	p.checkConstraints()
	p.identify()
	p.relate()
	for i := range p.Entities {
		if e := &p.Entities[i]; e.Verdict.Attributed() {
			e.mentions = ascending(e.mentions)
			spread(e.values, e.mentions)
			for _, n := range e.mentions {
				p.passages[n].entities = append(p.passages[n].entities, int32(i))
			}
		}
	}
}

func (p *Plan) findEvidence() {
	inferred := map[*Document]bool{}
	for i := range p.Entities {
		e := &p.Entities[i]
		switch {
		case e.Verdict == Nameless:
		case len(e.recorded) > 0:
			e.Verdict, e.mentions = ByRecord, slices.Clone(e.recorded)
		default:
			e.mentions, e.Verdict = p.evidence(e)
			for _, n := range e.mentions {
				inferred[p.passages[n].document] = true
			}
		}
	}
	// A document from before the pipeline kept records will not be extracted
	// either, so it must also keep alive what later documents have a record of.
	for i := range p.Entities {
		if e := &p.Entities[i]; e.Verdict == ByRecord && len(inferred) > 0 {
			found, _ := p.evidence(e)
			found = slices.DeleteFunc(found, func(n int32) bool {
				d := p.passages[n].document
				return !inferred[d] || len(d.Records) > 0
			})
			e.mentions = ascending(append(e.mentions, found...))
		}
	}
}

func (p *Plan) evidence(e *Entity) ([]int32, Verdict) {
	var found []int32
	for _, name := range e.names {
		if name != nil {
			found = append(found, name.passages...)
		}
	}
	length := 0
	for _, r := range fact.Loose(e.Name) {
		if length++; unspaced(r) {
			length++
		}
	}
	switch found = ascending(found); {
	case len(e.own) > 0:
		return ascending(append(found, e.own...)), ByEvidence
	case length < minName:
		return nil, Short
	case len(found) == 0:
		return nil, NoEvidence
	case len(found) > max(minCommon, len(p.passages)/3):
		return nil, Common
	}
	return found, ByEvidence
}

// checkConstraints leaves out the nodes that could not take the entity label.
func (p *Plan) checkConstraints() {
	for _, property := range p.graph.Unique {
		taken := map[fact.Value]bool{}
		labelled := func(e *Entity) bool { return e.Entity != "" || slices.Contains(e.Labels, "__Entity__") }
		for i := range p.Entities {
			if e := &p.Entities[i]; labelled(e) {
				taken[e.Values[property]] = true
			}
		}
		for i := range p.Entities {
			if e := &p.Entities[i]; !labelled(e) && e.Verdict.Attributed() && e.Values[property] != "" {
				if taken[e.Values[property]] {
					e.Verdict, e.mentions = Constrained, nil
				}
				taken[e.Values[property]] = true
			}
		}
	}
}

// identify gives each attributed node a key. Backfill deletes nothing, so of
// several with one type and name, the most cited gets the key that new text will
// meet, and the others a numbered one under which they can still be withdrawn.
func (p *Plan) identify() {
	var waiting []*Entity
	for i := range p.Entities {
		switch e := &p.Entities[i]; {
		case e.Entity != "":
			e.ID, e.OurKey = e.Entity, e.Key
		case e.Verdict.Attributed():
			waiting = append(waiting, e)
		}
	}
	slices.SortFunc(waiting, func(a, b *Entity) int {
		return cmp.Or(len(b.mentions)-len(a.mentions), strings.Compare(a.Element, b.Element))
	})
	given, copies := map[string]bool{}, map[string]int{}
	for _, e := range waiting {
		// Some pipelines strip diacritics, and an extractor will write the name as the text does.
		if name := e.names[0]; name != nil && !name.plain && e.OurKey == fact.Loose(name.spelling) {
			e.OurKey, _ = p.settings.Vocabulary.Name(name.spelling)
		}
		key, first := e.OurKey, fact.EntityID(e.Label, e.OurKey)
		for e.ID = first; given[e.ID] || p.graph.Taken[e.ID]; e.ID = fact.EntityID(e.Label, e.OurKey) {
			copies[first]++
			e.OurKey, e.Duplicate = fmt.Sprintf("%s (copy %d)", key, copies[first]), true
		}
		given[e.ID] = true
	}
}

func (p *Plan) relate() {
	type ends struct {
		from, to int32
		kind     string
	}
	standing := map[ends]*Edge{}
	for _, r := range p.Relationships {
		key := ends{r.From, r.To, r.Type}
		if other := standing[key]; other == nil || !other.Ours && (r.Ours || r.Element < other.Element) {
			standing[key] = r.Edge
		}
	}
	lent := map[*Entity][]int32{}
	for i := range p.Relationships {
		r := &p.Relationships[i]
		from, to := &p.Entities[r.From], &p.Entities[r.To]
		if r.Verdict = p.obstacle(r, from, to); r.Verdict != "" {
			continue
		}
		shared := both(from.mentions, to.mentions)
		if len(shared) == 0 {
			shared = acrossPassages(from, to)
			lent[to] = append(lent[to], shared...)
		}
		switch {
		case len(shared) == 0:
			r.Verdict = NoEvidence
			continue
		case standing[ends{r.From, r.To, r.Type}] != r.Edge:
			r.Verdict = Parallel
			continue
		case slices.ContainsFunc(shared, func(n int32) bool { return has(from.recorded, n) && (has(to.recorded, n) || !has(to.mentions, n)) }):
			r.Verdict = ByRecord
		default:
			r.Verdict = ByEvidence
		}
		spread(r.values, shared)
		for _, n := range shared {
			p.passages[n].relationships = append(p.passages[n].relationships, int32(i))
		}
	}
	for e, passages := range lent { // a passage that claims a relationship claims both ends
		e.mentions = append(e.mentions, passages...)
	}
}

func (p *Plan) obstacle(r *Relationship, from, to *Entity) Verdict {
	switch kind, _ := p.settings.Vocabulary.Type(r.Type); {
	case from.Verdict == NoEvidence || to.Verdict == NoEvidence:
		return NoEvidence
	case !from.Verdict.Attributed() || !to.Verdict.Attributed():
		return OpenEnd
	case kind != r.Type:
		return OtherType
	}
	return ""
}

// acrossPassages finds a relationship whose ends share a page or a chunk that is
// several of our passages.
func acrossPassages(from, to *Entity) []int32 {
	theirs := make(map[*Record]bool, len(to.cites))
	for _, c := range to.cites {
		theirs[c.record] = true
	}
	var found []int32
	for _, c := range from.cites {
		if theirs[c.record] {
			found = append(found, c.passage)
		}
	}
	return ascending(found)
}

func both(a, b []int32) []int32 {
	if len(a) > len(b) {
		a, b = b, a
	}
	return slices.DeleteFunc(slices.Clone(a), func(n int32) bool { return !has(b, n) })
}

func spread(values []value, passages []int32) {
	for i := range values {
		values[i].everywhere = !slices.ContainsFunc(passages, values[i].phrase.in)
	}
}
