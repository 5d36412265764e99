package graph

import (
	"context"

	"graphsync/cypher"
	"graphsync/fact"
	"graphsync/internal/adopt"
)

// WriteForeign commits work on nodes of others. It takes the collection's lock
// if there is a collection, and leaves tx.State empty.
func (s *Store) WriteForeign(ctx context.Context, work func(*Tx) error) error {
	return s.transact(ctx, true, func(tx *Tx) error {
		if err := tx.Exec(cypher.Lock(), Params{"collection": s.settings.Collection}); err != nil {
			return err
		}
		return work(tx)
	})
}

// WholeNode is someone else's node with all that it has.
type WholeNode struct {
	Element       string              `json:"element"`
	Labels        []string            `json:"labels"`
	Properties    Properties          `json:"properties"`
	Relationships []WholeRelationship `json:"relationships,omitempty"`
}

// Has reports whether a property has a value.
func (n WholeNode) Has(property string, value fact.Value) bool {
	return fact.ValueOf(n.Properties[property]) == value
}

// WholeRelationship is someone else's relationship.
type WholeRelationship struct {
	Element    string     `json:"element"`
	Type       string     `json:"type"`
	Properties Properties `json:"properties,omitempty"`
	From       End        `json:"from"`
	To         End        `json:"to"`
}

// End says enough of a node for a person to find it again.
type End struct {
	Element string   `json:"element"`
	Labels  []string `json:"labels"`
	Name    string   `json:"name,omitempty"`
	// UID finds an entity of ours that was pruned and made again.
	UID string `json:"uid,omitempty"`
}

// WholeNodes reads those of elements that exist and are not ours.
func (tx *Tx) WholeNodes(elements []string) ([]WholeNode, error) {
	list, err := listOver(tx, cypher.WholeNodes(), "elements", elements)
	return readWholeNodes(list), err
}

// WholeStrayPassages reads some of the passages that are in no document.
func (tx *Tx) WholeStrayPassages(limit int) ([]WholeNode, error) {
	list, err := tx.List(cypher.WholeStrayPassages(), Params{"collection": tx.store.settings.Collection, "limit": limit})
	return readWholeNodes(list), err
}

func readWholeNodes(list Row) []WholeNode {
	nodes := make([]WholeNode, len(list))
	for i, row := range list.Rows() {
		nodes[i] = WholeNode{row.Text(0), row.Texts(1), row.Map(2), readWholeRelationships(row.Row(3))}
	}
	return nodes
}

// WholeRelationships reads those of elements that exist and are not ours.
func (tx *Tx) WholeRelationships(elements []string) ([]WholeRelationship, error) {
	list, err := listOver(tx, cypher.WholeRelationships(), "elements", elements)
	return readWholeRelationships(list), err
}

func readEnd(row Row) End {
	return End{row.Text(0), row.Texts(1), adopt.Public(row.Text(2)), row.Text(3)}
}

func readWholeRelationships(list Row) []WholeRelationship {
	all := make([]WholeRelationship, len(list))
	for i, row := range list.Rows() {
		all[i] = WholeRelationship{row.Text(0), row.Text(1), row.Map(2), readEnd(row.Row(3).Row(0)), readEnd(row.Row(3).Row(1))}
	}
	return all
}

// DeleteRelationships removes relationships by the element ids that this transaction read.
func (tx *Tx) DeleteRelationships(elements []string) error {
	_, err := listOver(tx, cypher.DeleteRelationships(), "elements", elements)
	return err
}
