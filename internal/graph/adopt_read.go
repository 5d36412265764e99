package graph

import (
	"context"
	"reflect"
	"slices"

	"graphsync/cypher"
	"graphsync/fact"
	"graphsync/internal/adopt"
)

// Unadopted reports whether the database holds another pipeline's graph.
func (s *Store) Unadopted(ctx context.Context, internal []string, nameProperty string) (found bool, err error) {
	const enough = 10 // more than are made by hand to try something out
	err = s.Peek(ctx, func(tx *Tx) error {
		if count, err := tx.List(cypher.CountNodes(), nil); err != nil || count.Int(0) == 0 {
			return err // the next statement is slow to plan
		}
		answer, err := tx.List(cypher.Unadopted(), Params{"internal": internal, "name": nameProperty, "enough": enough})
		found = err == nil && answer.Bool(0)
		return err
	})
	return found, err
}

// foreignReader fills a graph, and knows its nodes and records by element id.
type foreignReader struct {
	*adopt.Graph
	store          *Store
	nodes, records map[string]int32
}

// Foreign reads what other pipelines wrote, and the entities adopted from them.
// Without relationships, it reads the nodes alone.
func (s *Store) Foreign(ctx context.Context, internal []string, relationships bool) (*adopt.Graph, error) {
	var f foreignReader
	err := s.Peek(ctx, func(tx *Tx) error {
		f = foreignReader{&adopt.Graph{Taken: map[string]bool{}}, s, map[string]int32{}, map[string]int32{}}
		unique, err := tx.List(cypher.UniqueOnEntities(), nil)
		if f.Unique = texts([]any(unique)); err != nil {
			return err
		}
		err = tx.Each(cypher.ForeignNodes(), Params{"internal": internal, "prefix": s.prefix, "collection": s.settings.Collection}, f.readNode)
		if err != nil || !relationships {
			return err
		}
		return tx.Each(cypher.ForeignRelationships(), nil, f.readRelationship)
	})
	return f.Graph, err
}

func (f *foreignReader) readNode(row Row) error {
	switch kind, element := row.Text(0), row.Text(1); kind {
	case "ours":
		f.Taken[f.store.entityID(row.Text(3))] = true
	case "node", "adopted":
		properties := row.Map(3)
		n := adopt.Node{Element: element, Labels: row.Texts(2)}
		if kind == "adopted" {
			n.Entity, n.Key = f.store.entityID(as[string](properties["uid"])), as[string](properties["key"])
			f.Taken[n.Entity] = true
			delete(properties, "uid")
			delete(properties, "collection")
		}
		n.Values = claimable(properties)
		f.nodes[element], f.Nodes = int32(len(f.Nodes)), append(f.Nodes, n)
	default:
		detail := row.Row(3)
		r := adopt.Record{Element: element, Shape: adopt.GraphRAG, Whole: kind == "document", Tied: detail.Texts(2), Text: detail.Text(0)}
		if paths := slices.DeleteFunc(detail.Texts(1), func(path string) bool { return path == "" }); len(paths) > 0 {
			r.Paths = [][]string{paths}
		}
		switch {
		case kind == "page":
			r.Shape, r.Relabelled = adopt.MergePerPage, !slices.Contains(row.Texts(2), "Source")
		case kind == "passage":
			r.Shape = adopt.LangChain
		case detail.Bool(3):
			r.Shape = adopt.GraphBuilder
		}
		f.records[element], f.Records = int32(len(f.Records)), append(f.Records, r)
	}
	return nil
}

func (f *foreignReader) readRelationship(row Row) error {
	kind := row.Text(1)
	from, fromNode := f.nodes[row.Text(2)]
	to, toNode := f.nodes[row.Text(3)]
	start, end := f.record(row.Text(2)), f.record(row.Text(3))
	switch {
	case fromNode && toNode:
		properties := row.Map(4)
		ours := properties["_claims"] != nil
		delete(properties, "_claims")
		f.Edges = append(f.Edges, adopt.Edge{Element: row.Text(0), Type: kind, From: from, To: to, Values: claimable(properties), Ours: ours})
	case fromNode && end != nil && (kind == "FROM_SOURCE" || kind == "FROM_CHUNK"):
		end.Nodes = append(end.Nodes, from)
	case start != nil && toNode && (kind == "HAS_ENTITY" || kind == "MENTIONS"):
		start.Nodes = append(start.Nodes, to)
	case start != nil && end != nil && end.Whole && !start.Whole && (kind == "FROM_DOCUMENT" || kind == "PART_OF"):
		start.Shape, start.Paths = end.Shape, append(start.Paths, end.Paths...)
	}
	return nil
}

func (f *foreignReader) record(element string) *adopt.Record {
	if at, ok := f.records[element]; ok {
		return &f.Records[at]
	}
	return nil
}

// claimable returns the properties that a claim would write back exactly as they
// are. Dates, points and bytes stay their writer's, as do credentials and vectors.
func claimable(properties Params) fact.Values {
	var values fact.Values
	for property, native := range properties {
		if native == nil || adopt.Secret(property, as[string](native)) {
			continue
		}
		const minVector = 32
		if list := as[[]any](native); len(list) >= minVector && reflect.TypeOf(list[0]).Kind() == reflect.Float64 {
			continue
		}
		if value := fact.ValueOf(native); reflect.DeepEqual(value.Native(), native) {
			if values == nil {
				values = fact.Values{}
			}
			values[property] = value
		}
	}
	return values
}
