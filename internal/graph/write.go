package graph

import (
	"fmt"
	"maps"
	"slices"

	"graphsync/cypher"
	"graphsync/fact"
)

// maxRelationshipTypes keeps a model from using up the 65,536 types that a
// database can ever have.
const maxRelationshipTypes = 5000

// Write makes the batch's changes in its transaction.
func (b *Batch) Write() error {
	for _, step := range []func() error{b.remove, b.writeDocuments, b.writePassages, b.writeEntities, b.writeLinks} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (b *Batch) remove() error {
	edges, nodes := b.oldEdges, b.oldNodes
	for _, l := range b.links {
		if l.element != "" && l.after == nil {
			edges = append(edges, l.element)
		}
	}
	for _, e := range b.pruned() {
		nodes = append(nodes, e.element)
	}
	if _, err := listOver(b.tx, cypher.DeleteRelationships(), "elements", edges); err != nil {
		return err
	}
	_, err := listOver(b.tx, cypher.DeleteNodes(), "elements", nodes)
	return err
}

func (b *Batch) pruned() []*entity {
	var pruned []*entity
	for _, e := range b.entities {
		if e.element != "" && e.after == nil && !e.bystander {
			pruned = append(pruned, e)
		}
	}
	return pruned
}

func (b *Batch) writeDocuments() error {
	var created []*documentWrite
	var creations, updates, tombstones []Params
	for _, d := range b.documents {
		properties := b.tx.store.pointerProperties(d.pointer)
		switch {
		case d.pointer.Deleted:
			tombstones = append(tombstones, properties)
		case d.element != "":
			updates = append(updates, Params{"element": d.element, "properties": properties})
		default:
			created, creations = append(created, d), append(creations, properties)
		}
	}
	if _, err := listOver(b.tx, cypher.UpdateNodes(), "rows", updates); err != nil {
		return err
	}
	if _, err := listOver(b.tx, cypher.CreateTombstones(), "rows", tombstones); err != nil {
		return err
	}
	elements, err := listOver(b.tx, cypher.CreateDocuments(), "rows", creations)
	for i := range elements {
		created[i].element = elements.Text(i)
	}
	return err
}

func (b *Batch) writePassages() error {
	var created []*passageWrite
	var creations, updates []Params
	text := b.tx.store.textProperty()
	for _, p := range b.passages {
		properties := Params{"source_id": p.sourceID, "page": orNull(p.Page)}
		switch {
		case p.element == "":
			properties["collection"], properties[text] = b.tx.store.settings.Collection, p.Text
			created, creations = append(created, p), append(creations, Params{"document": p.document.element, "properties": properties})
		case p.dirty:
			updates = append(updates, Params{"element": p.element, "properties": properties})
		}
	}
	if _, err := listOver(b.tx, cypher.UpdateNodes(), "rows", updates); err != nil {
		return err
	}
	elements, err := listOver(b.tx, cypher.CreatePassages(), "rows", creations)
	if err != nil {
		return err
	}
	vectors := make([]Passage, len(created))
	for i, p := range created {
		p.element = elements.Text(i)
		vectors[i] = Passage{Passage: p.Passage, Element: p.element}
	}
	return b.tx.SetVectors(vectors)
}

// changedProperties holds what differs between before and after, with null for
// what goes. Properties that others wrote are in neither.
func (v *ballot) changedProperties() Params {
	changed := Params{}
	for property := range v.before {
		if v.after[property] == "" {
			changed[property] = nil
		}
	}
	for property, value := range v.after {
		if v.before[property] != value {
			changed[property] = value.Native()
		}
	}
	if tally := v.tally.Encode(); tally != v.stored {
		changed["_winners"] = orNull(tally)
	}
	return changed
}

func (b *Batch) writeEntities() error {
	var updates []Params
	creations, created := map[string][]Params{}, map[string][]*entity{}
	for _, id := range slices.Sorted(maps.Keys(b.entities)) {
		e := b.entities[id]
		if e.after == nil {
			continue
		}
		properties, claims := e.changedProperties(), make([]Params, len(e.claims))
		for i, c := range e.claims {
			claims[i] = b.tx.store.claimProperties(c.claim)
			claims[i]["source"] = c.passage.element
		}
		if e.element == "" || e.mislaid {
			properties["collection"], properties["key"] = b.tx.store.settings.Collection, e.key
		}
		switch {
		case e.element == "":
			created[e.label] = append(created[e.label], e)
			creations[e.label] = append(creations[e.label], Params{"uid": b.tx.store.uid(id), "properties": properties, "claims": claims})
		case len(properties)+len(claims) > 0:
			updates = append(updates, Params{"element": e.element, "properties": properties, "claims": claims})
		}
	}
	for label, rows := range creations {
		statement, err := cypher.MergeEntities(label)
		if err != nil {
			return err
		}
		elements, err := listOver(b.tx, statement, "rows", rows)
		if err != nil {
			return err
		}
		for i, e := range created[label] {
			e.element = elements.Text(i)
		}
	}
	_, err := listOver(b.tx, cypher.UpdateEntities(), "rows", updates)
	return err
}

func (b *Batch) writeLinks() error {
	var updates []Params
	creations := map[string][]Params{}
	for _, l := range b.links {
		if l.after == nil {
			continue
		}
		properties := l.changedProperties()
		if l.claimsAfter() != l.claims {
			properties["_claims"] = l.claimsAfter()
		}
		switch {
		case l.element == "":
			creations[l.kind] = append(creations[l.kind], Params{"from": b.entities[l.from].element, "to": b.entities[l.to].element, "properties": properties})
		case len(properties) > 0:
			updates = append(updates, Params{"element": l.element, "properties": properties})
		}
	}
	if err := b.tx.checkTypes(slices.Collect(maps.Keys(creations))); err != nil {
		return err
	}
	for kind, rows := range creations {
		statement, err := cypher.CreateRelationships(kind)
		if err != nil {
			return err
		}
		if _, err := listOver(b.tx, statement, "rows", rows); err != nil {
			return err
		}
	}
	_, err := listOver(b.tx, cypher.UpdateRelationships(), "rows", updates)
	return err
}

func (tx *Tx) checkTypes(kinds []string) error {
	if len(kinds) == 0 {
		return nil
	}
	inUse, err := tx.List(cypher.RelationshipTypes(), nil)
	if err != nil {
		return err
	}
	all := slices.Compact(slices.Sorted(slices.Values(append(kinds, texts([]any(inUse))...))))
	if len(all) > maxRelationshipTypes && len(all) > len(inUse) {
		return fmt.Errorf("the database would have over %d relationship types, and Neo4j never frees one: "+
			"list those you want in schema.relationships, and the rest become %s", maxRelationshipTypes, fact.FallbackType)
	}
	return nil
}
