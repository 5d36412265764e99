package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"graphsync/internal/graph"
	"graphsync/internal/result"
)

// Schema counts the types and the properties in use.
func (r Reader) Schema(ctx context.Context) (result.Schema, error) {
	schema := result.Schema{Version: result.Version, Types: []result.EntityType{}, Relationships: []result.RelationshipType{}}
	var shapes []graph.Shape
	err := r.Graph.View(ctx, func(tx *graph.Tx) (err error) {
		schema.TextProperty = tx.TextProperty()
		if schema.Documents, schema.Passages, err = tx.CountDocuments(); err == nil {
			shapes, err = tx.Shapes()
		}
		return err
	})
	for _, kind := range sumByKind(shapes) {
		if kind.Type == "" {
			schema.Types = append(schema.Types, result.EntityType{Type: kind.From, Count: kind.Count, Properties: kind.Properties})
		} else {
			schema.Relationships = append(schema.Relationships, kind)
		}
	}
	return schema, err
}

// sumByKind gives a type of entity as a RelationshipType with only From. An entity to which others added labels counts under each.
func sumByKind(shapes []graph.Shape) (kinds []result.RelationshipType) {
	index := map[[3]string]int{}
	for _, shape := range shapes {
		if shape.Type == "" {
			shape.To = []string{""}
		}
		for _, from := range shape.Labels {
			for _, to := range shape.To {
				at, known := index[[3]string{from, shape.Type, to}]
				if !known {
					at, index[[3]string{from, shape.Type, to}] = len(kinds), len(kinds)
					kinds = append(kinds, result.RelationshipType{From: from, Type: shape.Type, To: to, Properties: []result.Property{}})
				}
				addShape(&kinds[at], shape)
			}
		}
	}
	for _, kind := range kinds {
		slices.SortFunc(kind.Properties, func(a, b result.Property) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Name, b.Name)) })
	}
	slices.SortFunc(kinds, func(a, b result.RelationshipType) int {
		return cmp.Or(b.Count-a.Count, slices.Compare([]string{a.From, a.Type, a.To}, []string{b.From, b.Type, b.To}))
	})
	return kinds
}

func addShape(kind *result.RelationshipType, shape graph.Shape) {
	kind.Count += shape.Count
	for name, valueType := range shape.Properties {
		at := slices.IndexFunc(kind.Properties, func(p result.Property) bool { return p.Name == name })
		if at < 0 {
			at, kind.Properties = len(kind.Properties), append(kind.Properties, result.Property{Name: name})
		}
		p := &kind.Properties[at]
		p.Count, p.Types = p.Count+shape.Count, slices.Compact(slices.Sorted(slices.Values(append(p.Types, valueType))))
	}
}
