package graph

import (
	"math"
	"slices"
	"strings"

	"graphsync/cypher"
)

// Shape is a kind of entity or relationship, and the properties that some of that kind have.
type Shape struct {
	// Labels are the entity's, or those of the relationship's start. Type and To are empty for an entity.
	Labels []string
	Type   string
	To     []string
	// Properties holds the Cypher type of each, without graph-sync's bookkeeping.
	Properties map[string]string
	Count      int
}

// Shapes counts all entities and the relationships between them, including those that others added.
func (tx *Tx) Shapes() (shapes []Shape, _ error) {
	params := tx.store.pageOf("", 0)
	entities, err := tx.List(cypher.CountEntityShapes(), params)
	if err != nil {
		return nil, err
	}
	for _, row := range entities.Rows() {
		shapes = append(shapes, Shape{Labels: typesOf(row.Texts(0)), Properties: propertyTypes(row.Row(1), bookkeeping), Count: row.Int(2)})
	}
	relationships, err := tx.List(cypher.CountRelationshipShapes(), params)
	for _, row := range relationships.Rows() {
		shapes = append(shapes, Shape{typesOf(row.Texts(0)), row.Text(1), typesOf(row.Texts(2)), propertyTypes(row.Row(3), linkBookkeeping), row.Int(4)})
	}
	return shapes, err
}

func typesOf(labels []string) []string {
	return slices.DeleteFunc(labels, func(label string) bool { return label == cypher.EntityLabel })
}

func propertyTypes(list Row, skip func(string) bool) map[string]string {
	types := map[string]string{}
	for _, property := range list.Rows() {
		if !skip(property.Text(0)) {
			types[property.Text(0)] = strings.ReplaceAll(property.Text(1), " NOT NULL", "")
		}
	}
	return types
}

// CountDocuments counts the collection's documents and their passages.
func (tx *Tx) CountDocuments() (documents, passages int, _ error) {
	row, err := tx.List(cypher.CountDocuments(), tx.store.pageOf("", 0))
	if err != nil {
		return 0, 0, err
	}
	return row.Int(0), row.Int(1), nil
}

// TextProperty names the property that holds a passage's text.
func (tx *Tx) TextProperty() string { return tx.store.textProperty() }

// Related is a relationship, as seen from one of its ends.
type Related struct {
	Outgoing bool
	Type     string
	// Other is the id of the entity at the other end.
	Other string
}

// Related returns some of an entity's relationships, and counts them all.
func (tx *Tx) Related(e Entity, offset, limit int) (some []Related, total int, _ error) {
	params := tx.store.pageOf("", min(limit, math.MaxInt32-offset)) // Neo4j needs their sum to fit 32 bits
	params["element"], params["offset"] = e.element, offset
	list, err := tx.List(cypher.PageRelated(), params)
	if err != nil {
		return nil, 0, err
	}
	for _, row := range list.Row(1).Rows() {
		some = append(some, Related{row.Bool(0), row.Text(1), tx.store.entityID(row.Text(2))})
	}
	return some, list.Int(0), nil
}

// CountFacts counts the entities, relationships and values, but stops at a number of entities.
func (tx *Tx) CountFacts(entities int) (int, error) {
	count, err := tx.List(cypher.CountFacts(), tx.store.pageOf("", entities))
	return count.Int(0), err
}
