package graph

import (
	"maps"
	"slices"

	"graphsync/cypher"
	"graphsync/fact"
)

// Additions are what others wrote on a node of ours that leaves the graph, or on a relationship of ours from it.
type Additions struct {
	Identity
	// Subject names an entity for a person.
	Subject       string     `json:"subject,omitempty"`
	Labels        []string   `json:"labels,omitempty"`
	Properties    Properties `json:"properties,omitempty"`
	Relationships []Attached `json:"relationships,omitempty"`
	// Reported says that a run has told of the relationships that cannot be put back.
	Reported bool `json:"reported,omitempty"`
}

// Empty reports whether nothing is added.
func (a Additions) Empty() bool { return len(a.Labels)+len(a.Properties)+len(a.Relationships) == 0 }

// Fact identifies the entity that the additions are on, or the relationship if they are on one of
// ours alone. It is empty for a document, a passage and a Page, which go with their document.
func (a Additions) Fact() (entity string, link fact.Link) {
	if a.IsPage() {
		return "", link
	}
	if r := a.Relationships; len(a.Labels)+len(a.Properties) == 0 && len(r) == 1 && r[0].Ours && r[0].Entity != "" {
		link = fact.Link{Type: r[0].Type, To: r[0].Entity}
	}
	return a.Entity, link
}

// AwaitsOtherNode reports whether one of the relationships of others leads to another node of ours.
func (a Additions) AwaitsOtherNode() bool {
	return slices.ContainsFunc(a.Relationships, func(r Attached) bool { return !r.Ours && r.identity() != Identity{} })
}

// Attached is a relationship, seen from the node that the additions are of.
type Attached struct {
	Element  string `json:"element"`
	Type     string `json:"type"`
	Outgoing bool   `json:"outgoing"`
	// Ours says that graph-sync wrote the relationship, and others only the Properties.
	Ours       bool       `json:"ours,omitempty"`
	Properties Properties `json:"properties,omitempty"`
	OtherEnd
}

// leavingNode is a node that a batch deletes, or a passage whose claims it replaces.
type leavingNode struct {
	Identity
	element string
	kind    nodeKind
	entity  *entity
	stays   bool
}

// nodeKind is a key of ownProperties.
type nodeKind = string

const (
	entityKind   nodeKind = "entity"
	passageKind  nodeKind = "passage"
	documentKind nodeKind = "document"
	// provenanceKind stands for FROM_SOURCE, and membershipKind for IN_DOCUMENT.
	provenanceKind nodeKind = "provenance"
	membershipKind nodeKind = "membership"
)

// ownProperties names the properties that graph-sync writes, other than claimed values.
func (s *Store) ownProperties() map[nodeKind][]string {
	return map[nodeKind][]string{
		entityKind:     {"uid", "collection", "key", "_winners"},
		passageKind:    {"source_id", "collection", "page", "title", "uri", "_context", "_shares", s.textProperty(), s.vectorProperty()},
		documentKind:   slices.AppendSeq([]string{fieldsProperty}, maps.Keys(s.pointerProperties(fact.Pointer{}))),
		membershipKind: {s.termsProperty()},
		provenanceKind: {"name", "values", "links", "link_values", "origin"},
	}
}

// Additions reads what others added to the nodes and relationships that the batch deletes. Call it before Write.
func (b *Batch) Additions() (all []Additions, _ error) {
	nodes := slices.Clone(b.leavingNodes)
	for _, e := range b.pruned() {
		nodes = append(nodes, leavingNode{Identity: e.identity(e.document), element: e.element, kind: entityKind, entity: e})
	}
	if len(nodes) > 0 {
		rows := make([]Params, len(nodes))
		for i, n := range nodes {
			rows[i] = Params{"element": n.element, "kind": n.kind}
		}
		own := b.tx.store.ownProperties()
		list, err := b.tx.List(cypher.ReadAdditions(), Params{"rows": unsized(rows), "own": own})
		if err != nil {
			return nil, err
		}
		if len(list) != len(nodes) {
			return nil, ErrForeignChanged
		}
		for i, row := range list.Rows() {
			all = append(all, b.readAdditions(nodes[i], row, own))
		}
	}
	if b.ArchiveUncovered {
		if err := b.readChanging(); err != nil {
			return nil, err
		}
	}
	for _, e := range b.entities {
		if theirs := b.uncovered(&e.foldState); len(theirs) > 0 {
			all = append(all, Additions{Identity: e.identity(""), Subject: b.describe(e), Properties: theirs})
		}
	}
	for _, l := range b.links {
		theirs := b.uncovered(&l.foldState)
		if l.element != "" && l.after == nil {
			theirs = b.theirs(&l.foldState, l.properties)
		}
		if len(theirs) > 0 {
			from := b.entities[l.from]
			all = append(all, Additions{Identity: from.identity(l.document), Subject: b.describe(from), Relationships: []Attached{{
				Element: l.element, Type: l.kind, Outgoing: true, Ours: true, Properties: theirs, OtherEnd: endAt(b.entities[l.to].identity("")),
			}}})
		}
	}
	return slices.DeleteFunc(all, Additions.Empty), nil
}

func (b *Batch) readAdditions(n leavingNode, row Row, own map[nodeKind][]string) Additions {
	a := Additions{Identity: n.Identity, Properties: Properties{}}
	for _, r := range row.Row(2).Rows() {
		attached := Attached{Element: r.Text(0), Type: r.Text(1), Outgoing: r.Bool(2), Properties: r.Map(3), Ours: r.Bool(4)}
		if ours := own[provenanceKind]; attached.Ours {
			if attached.Type == "IN_DOCUMENT" {
				ours = own[membershipKind]
			}
			maps.DeleteFunc(attached.Properties, func(name string, _ any) bool { return slices.Contains(ours, name) })
		}
		if !n.stays || slices.Contains(b.oldEdges, attached.Element) {
			attached.OtherEnd = b.tx.store.otherEnd(r.Text(5), r.Texts(6), r.Map(7))
			a.Relationships = append(a.Relationships, attached)
		}
	}
	if n.stays {
		return a
	}
	for _, property := range row.Row(1).Rows() {
		a.Properties[property.Text(0)] = property[1]
	}
	ownLabels := []string{"Source", "SourceDocument", "DeletedDocument"}
	if e := n.entity; e != nil {
		ownLabels, a.Subject, a.Properties = []string{cypher.EntityLabel, e.label}, b.describe(e), b.theirs(&e.foldState, a.Properties)
	}
	a.Labels = slices.DeleteFunc(row.Texts(0), func(label string) bool { return slices.Contains(ownLabels, label) })
	return a
}

// DocumentAdditions reads what others added to documents and to their passages.
func (tx *Tx) DocumentAdditions(documents []Document, passages map[string][]Passage) ([]Additions, error) {
	b := tx.newBatch()
	for _, d := range documents {
		b.retire(d, passages[d.ID])
	}
	return b.Additions()
}

// EntityAdditions reads what others added to entities and to our relationships from them.
func (tx *Tx) EntityAdditions(ids []string) ([]Additions, error) {
	b, _, err := tx.Audit(ids)
	if err != nil {
		return nil, err
	}
	b.audited = false
	for _, e := range b.entities {
		e.after = nil
	}
	for _, l := range b.links {
		l.after = nil
	}
	return b.Additions()
}
