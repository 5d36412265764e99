package graph

import (
	"maps"
	"slices"

	"graphsync/cypher"
)

// AdoptedEntity is an entity that has adopted claims.
type AdoptedEntity struct {
	ID string
	// Extracted says that it has other claims as well.
	Extracted bool
	element   string
}

// AdoptedPage looks at the next entities and returns the adopted ones among
// them. The cursor stays as it is at the end.
func (tx *Tx) AdoptedPage(after Cursor) (page []AdoptedEntity, next Cursor, err error) {
	const pageEntities, pageClaims = 2000, 20000
	list, err := tx.List(cypher.PageAdopted(), tx.store.pageOf(after, pageEntities))
	claims := 0
	for _, row := range list.Rows() {
		if after = Cursor(row.Text(0)); row.Int(2) > 0 {
			page = append(page, AdoptedEntity{tx.store.entityID(row.Text(0)), row.Int(3) > row.Int(2), row.Text(1)})
		}
		if claims += row.Int(2); claims >= pageClaims {
			break
		}
	}
	return page, after, err
}

// Disown gives entities back as they were before their adoptions, which are by entity id.
func (tx *Tx) Disown(entities []AdoptedEntity, adoptions map[string]Adoption) error {
	var elements []string
	var rows []Params
	var labels []Relabelling
	for _, e := range entities {
		a, properties := adoptions[e.ID], Params{"_winners": nil}
		for _, property := range []string{"uid", "collection", "key", tx.State.Folding.NameProperty} {
			if !slices.Contains(a.Had, property) || property == "uid" {
				properties[property] = nil
			}
		}
		maps.Copy(properties, a.Displaced)
		elements, rows = append(elements, e.element), append(rows, Params{"element": e.element, "properties": properties})
		labels = append(labels, Relabelling{Element: e.element, Remove: a.Added})
	}
	if _, err := listOver(tx, cypher.Disown(), "elements", elements); err != nil {
		return err
	}
	if err := tx.Relabel(labels); err != nil { // first, since a uid of theirs need not be unique
		return err
	}
	_, err := listOver(tx, cypher.UpdateNodes(), "rows", rows)
	return err
}

// Untie parts documents from the other pipeline's nodes for them.
func (tx *Tx) Untie(documents []Document) error {
	elements := make([]string, len(documents))
	for i, d := range documents {
		elements[i] = d.Element
	}
	_, err := listOver(tx, cypher.Untie(), "elements", elements)
	return err
}

// DeleteNodes removes nodes by the element ids that this transaction read.
func (tx *Tx) DeleteNodes(elements []string) error {
	_, err := listOver(tx, cypher.DeleteNodes(), "elements", elements)
	return err
}
