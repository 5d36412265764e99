package graph

import (
	"encoding/json"
	"slices"
	"strings"

	"graphsync/cypher"
	"graphsync/fact"
)

// Additions are what others wrote on an entity that is pruned, less credentials.
type Additions struct {
	Entity string `json:"entity"`
	// Subject names the entity, and Document is one whose change pruned it.
	Subject       string     `json:"subject"`
	Document      string     `json:"document"`
	Labels        []string   `json:"labels,omitempty"`
	Properties    Properties `json:"properties,omitempty"`
	Relationships []Foreign  `json:"relationships,omitempty"`
}

// Foreign is a relationship that someone else wrote, seen from our end.
type Foreign struct {
	Element    string     `json:"element"`
	Type       string     `json:"type"`
	Outgoing   bool       `json:"outgoing"`
	Properties Properties `json:"properties,omitempty"`
	// The other end is an entity of ours, or else an element. Element ids are
	// reused, so the node must also still have the same fingerprint.
	OtherEntity      string `json:"other_entity,omitempty"`
	OtherElement     string `json:"other_element,omitempty"`
	OtherFingerprint string `json:"other_fingerprint,omitempty"`
}

// Additions reads what others added to the entities that the batch prunes.
// Call it before Write.
func (b *Batch) Additions() ([]Additions, error) {
	pruned := b.pruned()
	elements := make([]string, len(pruned))
	for i, e := range pruned {
		elements[i] = e.element
	}
	list, err := listOver(b.tx, cypher.ReadAdditions(), "elements", elements)
	var all []Additions
	for i, row := range list.Rows() {
		e := pruned[i]
		a := Additions{Entity: e.id, Subject: b.describe(e), Document: e.document, Properties: Properties(row.Map(1)).public()}
		a.Labels = slices.DeleteFunc(row.Texts(0), func(label string) bool { return label == cypher.EntityLabel || label == e.label })
		for property := range a.Properties {
			if e.before[property] != "" || bookkeeping(property) {
				delete(a.Properties, property)
			}
		}
		for _, r := range row.Row(2).Rows() {
			foreign := Foreign{Element: r.Text(0), Type: r.Text(1), Outgoing: r.Bool(2), Properties: Properties(r.Map(3)).public()}
			if slices.Contains(r.Texts(5), cypher.EntityLabel) {
				foreign.OtherEntity = b.tx.store.entityID(as[string](r.Map(6)["uid"]))
			}
			if foreign.OtherEntity == "" {
				foreign.OtherElement, foreign.OtherFingerprint = r.Text(4), nodeFingerprint(r.Texts(5), r.Map(6))
			}
			a.Relationships = append(a.Relationships, foreign)
		}
		if len(a.Labels)+len(a.Properties)+len(a.Relationships) > 0 {
			all = append(all, a)
		}
	}
	return all, err
}

// bookkeeping reports whether a property of an entity is ours and no claim's.
func bookkeeping(property string) bool {
	return property == "uid" || property == "collection" || property == "key" || property == "_winners"
}

func nodeFingerprint(labels []string, properties Properties) string {
	encoded, _ := json.Marshal(properties) // Properties encodes every type that Neo4j stores
	return fact.Fingerprint(strings.Join(slices.Sorted(slices.Values(labels)), "\x00"), string(encoded))
}

// PutBack gives an entity that exists again what others had added to it. It is
// idempotent, and returns how many relationships found no other end.
func (tx *Tx) PutBack(a Additions) (lost int, err error) {
	element, err := tx.entityElement(a.Entity)
	if err != nil || element == "" {
		return len(a.Relationships), err
	}
	if err := tx.Exec(cypher.AddToNode(), Params{"element": element, "labels": a.Labels, "properties": a.Properties.params()}); err != nil {
		return 0, err
	}
	for _, r := range a.Relationships {
		from := element
		to, err := tx.otherEnd(r)
		if err != nil {
			return 0, err
		}
		if to == "" {
			lost++
			continue
		}
		if !r.Outgoing {
			from, to = to, from
		}
		if err := tx.Exec(cypher.Relink(), Params{"from": from, "to": to, "type": r.Type, "properties": r.Properties.params()}); err != nil {
			return 0, err
		}
	}
	return lost, nil
}

func (tx *Tx) entityElement(id string) (string, error) {
	list, err := listOver(tx, cypher.ReadEntities(), "uids", []string{tx.store.uid(id)})
	if len(list) == 0 {
		return "", err
	}
	return list.Row(0).Text(1), nil
}

func (tx *Tx) otherEnd(r Foreign) (element string, err error) {
	if r.OtherEntity != "" {
		return tx.entityElement(r.OtherEntity)
	}
	err = tx.Each(cypher.ReadNode(), Params{"element": r.OtherElement}, func(node Row) error {
		if nodeFingerprint(node.Texts(0), node.Map(1)) == r.OtherFingerprint {
			element = r.OtherElement
		}
		return nil
	})
	return element, err
}
