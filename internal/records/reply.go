package records

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"graphsync/fact"
)

type cutReplies struct {
	record  int
	replies []fact.Reply
}

// Reply returns what an extractor says of a passage. Both are given by index. The caller must not change the reply.
func (r *Reading) Reply(extractor, span int) fact.Reply {
	record := r.recordOf(span)
	if len(r.spansOf(record)) == 1 {
		return r.replies(extractor, record)[0]
	}
	// Without this, a long record would be walked once for each of its passages.
	r.mu.Lock()
	defer r.mu.Unlock()
	last := r.lastCut[extractor]
	if last.replies == nil || last.record != record {
		last = cutReplies{record, r.replies(extractor, record)}
		r.lastCut[extractor] = last
	}
	return last.replies[span-int(r.records[record].firstSpan)]
}

// replies returns a reply for each passage of a record.
func (r *Reading) replies(extractor, record int) []fact.Reply {
	rec, spans := r.records[record], r.spansOf(record)
	w := r.walk(extractor, rec, nil)
	passageAt := func(at int32) int {
		return sort.Search(len(spans)-1, func(i int) bool { return spans[i].End > int(rec.start+at) })
	}
	replies := make([]fact.Reply, len(spans))
	for _, l := range w.losses {
		replies[passageAt(l.at)].Dropped.Add(l.reason, 1)
	}
	// Of two values in one reply the first stands, so the entities are put in an order that the file does not decide.
	sorted := make([]int, len(w.mentions))
	for i := range sorted {
		sorted[i] = i
	}
	slices.SortStableFunc(sorted, func(a, b int) int { return compareMentions(&w.mentions[a], &w.mentions[b]) })

	places := map[[2]int]int{}
	entity := func(passage, index int) *fact.Entity {
		entities := &replies[passage].Entities
		place, listed := places[[2]int{passage, index}]
		if m := &w.mentions[index]; !listed {
			place, places[[2]int{passage, index}] = len(*entities), len(*entities)
			*entities = append(*entities, fact.Entity{ID: strconv.Itoa(place + 1), Type: m.Label, Name: m.name})
		}
		return &(*entities)[place]
	}
	for _, index := range sorted {
		m := &w.mentions[index]
		home := passageAt(m.at)
		id := entity(home, index).ID
		for _, s := range m.values {
			e := entity(passageAt(s.at), index)
			if e.Properties == nil {
				e.Properties = make(fact.Values, len(m.values))
			}
			e.Properties[s.property] = s.value
		}
		if m.outer >= 0 {
			link := fact.Relationship{From: entity(home, m.outer).ID, To: id, Type: m.Relationship}
			if m.Reverse {
				link.From, link.To = link.To, link.From
			}
			replies[home].Relationships = append(replies[home].Relationships, link)
		}
	}
	return replies
}

func compareMentions(a, b *mention) int {
	if order := cmp.Or(a.index-b.index, strings.Compare(a.name, b.name)); order != 0 {
		return order
	}
	return slices.CompareFunc(a.values, b.values, func(a, b statement) int {
		return cmp.Or(strings.Compare(a.property, b.property), cmp.Compare(a.value, b.value))
	})
}
