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
	for _, step := range []func() error{b.checkTypes, b.readChanging, b.remove, b.writeDocuments, b.writePassages, b.writeEntities, b.writeLinks} {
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
		if e.element != "" && e.after == nil && !e.targetOnly {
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
		properties[fieldsProperty] = listOrNull(d.fields)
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
	var vectors []Passage
	text := b.tx.store.textProperty()
	b.listPassages()
	for _, p := range b.passages {
		if p.unchanged() {
			continue
		}
		properties := Params{"source_id": p.sourceID, "page": orNull(p.Page), "_context": orNull(toJSON(p.Context)), "_shares": orNull(toJSON(p.Shares))}
		row := b.tx.store.passageRow(p.listing, properties)
		if p.element == "" {
			properties["collection"], properties[text], row["document"] = b.tx.store.settings.Collection, p.Text, p.document.element
			created, creations = append(created, p), append(creations, row)
			continue
		}
		if p.edited {
			properties[text], properties[b.tx.store.vectorProperty()] = p.Text, nil
			vectors = append(vectors, Passage{Passage: p.Passage, Element: p.element})
		}
		row["element"], updates = p.element, append(updates, row)
	}
	if _, err := listOver(b.tx, cypher.UpdatePassages(), "rows", updates); err != nil {
		return err
	}
	elements, err := listOver(b.tx, cypher.CreatePassages(), "rows", creations)
	if err != nil {
		return err
	}
	for i, p := range created {
		p.element = elements.Text(i)
		vectors = append(vectors, Passage{Passage: p.Passage, Element: p.element})
	}
	return b.tx.SetVectors(vectors)
}

// changedValues returns the values to set, with null for those to remove.
func (s *foldState) changedValues() Params {
	changed := Params{}
	for property := range s.before {
		if s.after[property] == "" {
			changed[property] = nil
		}
	}
	for property, value := range s.after {
		if s.before[property] != value {
			changed[property] = value.Native()
		}
	}
	return changed
}

// changedProperties is changedValues with the bookkeeping, and with no value of others lost.
func (b *Batch) changedProperties(s *foldState) Params {
	changed := s.changedValues()
	b.cover(s, changed)
	if tally := s.tally.Encode(); tally != s.stored {
		changed["_winners"] = orNull(tally)
	}
	return changed
}

func (b *Batch) writeEntities() error {
	var created []*entity
	var creations, updates []Params
	for _, id := range slices.Sorted(maps.Keys(b.entities)) {
		e := b.entities[id]
		if e.after == nil {
			continue
		}
		properties, claims := b.changedProperties(&e.foldState), make([]any, len(e.claims))
		for i, c := range e.claims {
			claims[i] = b.tx.store.claimRow(c.passage.element, c.claim)
		}
		if e.element == "" || e.wrongCollection {
			properties["uid"], properties["collection"], properties["key"] = b.tx.store.uid(id), b.tx.store.settings.Collection, e.key
		}
		switch {
		case e.element == "":
			created, creations = append(created, e), append(creations, Params{"label": e.label, "properties": properties, "claims": claims})
		case len(properties)+len(claims) > 0:
			updates = append(updates, Params{"element": e.element, "properties": properties, "claims": claims})
		}
	}
	statement := cypher.MergeEntities()
	if b.folded {
		statement = cypher.CreateEntities()
	}
	elements, err := listOver(b.tx, statement, "rows", creations)
	if err != nil {
		return err
	}
	for i, e := range created {
		e.element = elements.Text(i)
	}
	_, err = listOver(b.tx, cypher.UpdateEntities(), "rows", updates)
	return err
}

func (b *Batch) writeLinks() error {
	var creations, updates []Params
	for _, l := range b.links {
		if l.after == nil {
			continue
		}
		properties := b.changedProperties(&l.foldState)
		if l.claimsAfter() != l.claims {
			properties["_claims"] = l.claimsAfter()
		}
		switch {
		case l.element == "":
			b.tx.store.created.add(l.linkID)
			creations = append(creations, Params{"from": b.entities[l.from].element, "type": l.kind, "to": b.entities[l.to].element, "properties": properties})
		case len(properties) > 0:
			updates = append(updates, Params{"element": l.element, "properties": properties})
		}
	}
	if _, err := listOver(b.tx, cypher.CreateRelationships(), "rows", creations); err != nil {
		return err
	}
	_, err := listOver(b.tx, cypher.UpdateRelationships(), "rows", updates)
	return err
}

// checkTypes refuses a batch that would exceed maxRelationshipTypes. It runs first,
// because listing the types is slow once the transaction has written.
func (b *Batch) checkTypes() error {
	unseen := map[string]bool{}
	for _, l := range b.links {
		if _, known := b.tx.store.types.Load(l.kind); !known && l.element == "" && l.after != nil {
			unseen[l.kind] = true
		}
	}
	if len(unseen) == 0 {
		return nil
	}
	inUse, err := b.tx.List(cypher.RelationshipTypes(), nil)
	if err != nil {
		return err
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(texts([]any(inUse)), maps.Keys(unseen)))))
	if len(all) > maxRelationshipTypes && len(all) > len(inUse) {
		return fmt.Errorf("the database would have over %d relationship types, and Neo4j never frees one: "+
			"list those you want in schema.relationships, and the rest become %s", maxRelationshipTypes, fact.FallbackType)
	}
	for _, kind := range all {
		b.tx.store.types.Store(kind, true)
	}
	return nil
}
