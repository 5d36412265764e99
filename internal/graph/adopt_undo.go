package graph

import (
	"context"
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

// Dissolve removes the collection if it is empty, and then those of its indexes
// that MissingIndexes once named, unless another collection needs them.
func (s *Store) Dissolve(ctx context.Context, made []string, dimensions int) error {
	var outcome Row
	err := s.WriteForeign(ctx, func(tx *Tx) (err error) {
		outcome, err = tx.List(cypher.DeleteEmptyState(), Params{"collection": s.settings.Collection})
		return err
	})
	if err != nil || !outcome.Bool(0) {
		return err
	}
	shown, err := s.showIndexes(ctx)
	if err != nil {
		return err
	}
	var drop []cypher.Index
	for _, want := range s.wantedIndexes(dimensions) {
		if have, ok := covering(shown, want); ok && slices.Contains(made, want.Name) && (want.Label == "Source" || outcome.Int(1) == 0) {
			drop = append(drop, have.Index)
		}
	}
	return s.changeSchema(ctx, cypher.Index.Remove, drop...)
}
