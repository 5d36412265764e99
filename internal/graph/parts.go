package graph

import (
	"cmp"
	"slices"

	"graphsync/cypher"
	"graphsync/fact"
)

// Superseded lists the documents for which the graph no longer has the generation that a change expects.
func (tx *Tx) Superseded(changes []Change) (ids []string, _ error) {
	for _, c := range changes {
		stored, err := tx.Documents(c.IDs())
		if err != nil {
			return nil, err
		}
		if c.superseded(stored) {
			ids = append(ids, c.Pointer.ID)
		}
	}
	return ids, nil
}

// WriteInParts makes a change to a large document as several batches of one transaction, so that it takes little memory.
// It gives each batch to write. A change that is superseded has none.
func (tx *Tx) WriteInParts(c Change, write func(*Batch) error) error {
	stored, err := tx.Documents(c.IDs())
	if err != nil || c.superseded(stored) {
		return err
	}
	old := stored[cmp.Or(c.From, &c).Pointer.ID]
	ids := c.Pointer.Positions.SourceIDs(c.Pointer.ID)
	if len(ids) != len(c.Passages) { // the first release kept no positions
		ids = fact.SourceIDs(c.Pointer.ID, c.Passages)
	}
	if !listedAlike(old.Pointer, c.Pointer) {
		c.Same = nil
	}
	places, err := tx.placesOf(old, c.Same)
	if err != nil {
		return err
	}
	run := func(b *Batch) error {
		b.folded = true
		if err := b.fold(); err != nil {
			return err
		}
		return write(b)
	}
	// The document's own node is written before its passages, and deleted after them.
	own := tx.newBatch()
	if c.From != nil {
		target, err := tx.Passages([]Document{stored[c.Pointer.ID]}, Claims)
		if err != nil {
			return err
		}
		own.retire(stored[c.Pointer.ID], target[c.Pointer.ID])
		own.documents = append(own.documents, &documentWrite{pointer: c.From.Pointer})
	}
	document, _ := own.replaceDocument(old, nil, c)
	if c.Pointer.Live() {
		if err := run(own); err != nil {
			return err
		}
	}
	for _, p := range divide(places, ids, c.Same) {
		before, err := tx.PassagesAt(p.stored, Claims|Text)
		if err != nil {
			return err
		}
		after, afterIDs := make([]fact.Passage, len(p.added)), make([]string, len(p.added))
		for n, i := range p.added {
			after[n], afterIDs[n] = c.Passages[i], ids[i]
		}
		b := tx.newBatch()
		b.replacePassages(document, before, after, afterIDs)
		if err := run(b); err != nil {
			return err
		}
	}
	if c.Pointer.Live() {
		return nil
	}
	return run(own)
}

// place is where the graph has a passage.
type place struct{ sourceID, element string }

// placesOf lists a document's passages in their order, without those that stay the same.
func (tx *Tx) placesOf(d Document, same map[string]bool) (places []place, _ error) {
	if !d.Live() {
		return nil, nil
	}
	order, wanted := map[string]int{}, []string{}
	for i, id := range d.Positions.SourceIDs(d.ID) {
		if !same[id] {
			order[id], wanted = i, append(wanted, id)
		}
	}
	params := Params{"document": d.Element, "ids": Params{"all": nil}}
	if len(same) > 0 {
		params["ids"] = unsized(wanted)
	}
	list, err := tx.List(cypher.ListPassages(), params)
	for _, row := range list.Rows() {
		places = append(places, place{row.Text(0), row.Text(1)})
	}
	slices.SortStableFunc(places, func(a, b place) int { return order[a.sourceID] - order[b.sourceID] })
	return places, err
}

// part holds the element ids of some stored passages, and the indexes of the new ones that take their place.
type part struct {
	stored []string
	added  []int
}

// divide puts a passage whose text stays in one part with its stored node. It divides the others in their
// order, so an edited passage meets its predecessor unless more than a part's worth came or went.
func divide(places []place, ids []string, same map[string]bool) (parts []part) {
	elements := make(map[string]string, len(places))
	for _, p := range places {
		elements[passageIdentity(p.sourceID).Passage] = p.element
	}
	var kept, others part
	taken := map[string]bool{}
	for i, id := range ids {
		switch element := elements[passageIdentity(id).Passage]; {
		case same[id]:
		case element != "":
			kept.stored, kept.added, taken[element] = append(kept.stored, element), append(kept.added, i), true
		default:
			others.added = append(others.added, i)
		}
	}
	for _, p := range places {
		if !taken[p.element] {
			others.stored = append(others.stored, p.element)
		}
	}
	for _, rest := range []part{kept, others} {
		for len(rest.stored)+len(rest.added) > 0 {
			s, a := min(len(rest.stored), fact.ManyPassages), min(len(rest.added), fact.ManyPassages)
			parts, rest = append(parts, part{rest.stored[:s], rest.added[:a]}), part{rest.stored[s:], rest.added[a:]}
		}
	}
	return parts
}
