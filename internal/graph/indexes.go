package graph

import (
	"context"
	"fmt"
	"slices"

	"graphsync/cypher"
)

type shownIndex struct {
	cypher.Index
	online bool
}

func (s *Store) showIndexes(ctx context.Context) ([]shownIndex, error) {
	var shown []shownIndex
	err := s.Peek(ctx, func(tx *Tx) error {
		shown = nil
		return tx.Each(cypher.ShowIndexes(), nil, func(r Row) error {
			index := cypher.Index{Name: r.Text(0), Kind: cypher.IndexKind(r.Text(1)), Properties: r.Texts(3), Dimensions: r.Int(5)}
			if labels := r.Texts(2); len(labels) == 1 {
				index.Label = labels[0]
			}
			shown = append(shown, shownIndex{index, r.Text(4) == "ONLINE"})
			return nil
		})
	})
	return shown, err
}

func covering(shown []shownIndex, want cypher.Index) (shownIndex, bool) {
	at := slices.IndexFunc(shown, func(have shownIndex) bool {
		return have.Kind == want.Kind && have.Label == want.Label && slices.Equal(have.Properties, want.Properties)
	})
	if at < 0 {
		return shownIndex{}, false
	}
	return shown[at], true
}

func (s *Store) wantedIndexes(dimensions int) []cypher.Index {
	wanted := append([]cypher.Index{cypher.TermIndex(s.settings.Collection), cypher.KeywordIndex(s.settings.Collection), cypher.EntityIndex()}, cypher.Constraints()...)
	if dimensions > 0 {
		wanted = append(wanted, cypher.VectorIndex(s.settings.Collection, dimensions))
	}
	return wanted
}

// MissingIndexes names the indexes and constraints that the collection needs and lacks.
func (s *Store) MissingIndexes(ctx context.Context, dimensions int) ([]string, error) {
	shown, err := s.showIndexes(ctx)
	var missing []string
	for _, want := range s.wantedIndexes(dimensions) {
		if have, ok := covering(shown, want); !ok || have.Dimensions != want.Dimensions {
			missing = append(missing, want.Name)
		}
	}
	return missing, err
}

// EnsureIndexes makes what is missing and waits for it. Where someone else's
// index has the usual name, ours gets the prefix graph_sync_.
func (s *Store) EnsureIndexes(ctx context.Context, dimensions int) (IndexNames, error) {
	wanted := s.wantedIndexes(dimensions)
	shown, err := s.showIndexes(ctx)
	if err != nil {
		return IndexNames{}, err
	}
	var create []cypher.Index
	for _, want := range wanted {
		have, ok := covering(shown, want)
		if ok && have.Dimensions == want.Dimensions {
			continue
		}
		if ok { // left by an embedder of another size
			if err := s.DropVectorIndex(ctx); err != nil {
				return IndexNames{}, err
			}
		}
		for slices.ContainsFunc(shown, func(other shownIndex) bool { return other.Name == want.Name && other.Name != have.Name }) {
			want.Name = "graph_sync_" + want.Name
		}
		create = append(create, want)
	}
	if len(create) > 0 {
		if err := s.changeSchema(ctx, cypher.Index.Create, create...); err != nil {
			return IndexNames{}, err
		}
		if shown, err = s.showIndexes(ctx); err != nil {
			return IndexNames{}, err
		}
	}
	return s.awaitIndexes(ctx, shown, wanted)
}

func (s *Store) awaitIndexes(ctx context.Context, shown []shownIndex, wanted []cypher.Index) (IndexNames, error) {
	var names IndexNames
	for _, want := range wanted {
		have, ok := covering(shown, want)
		if !ok {
			return names, fmt.Errorf("create index %s: Neo4j did not make it: look at SHOW INDEXES for one in its way", want.Name)
		}
		if !have.online {
			err := s.Peek(ctx, func(tx *Tx) error {
				return tx.Exec(cypher.AwaitIndex(), Params{"name": have.Name, "seconds": int(s.settings.Timeout.Seconds())})
			})
			if err != nil {
				return names, err
			}
		}
		switch {
		case want.OfTerms:
			names.Terms = have.Name
		case want.Kind == cypher.Vector:
			names.Vector = have.Name
		case want.Kind == cypher.FullText && want.Label == cypher.EntityLabel:
			names.Entities = have.Name
		case want.Kind == cypher.FullText:
			names.Keyword = have.Name
		}
	}
	return names, nil
}

// DropVectorIndex removes the collection's vector index, if it has one.
func (s *Store) DropVectorIndex(ctx context.Context) error {
	shown, err := s.showIndexes(ctx)
	if have, ok := covering(shown, cypher.VectorIndex(s.settings.Collection, 0)); ok {
		return s.changeSchema(ctx, cypher.Index.Drop, have.Index)
	}
	return err
}

// changeSchema repeats a commit of unknown outcome: its statements are
// idempotent, and two hosts that start at once collide there.
func (s *Store) changeSchema(ctx context.Context, change func(cypher.Index) (cypher.Statement, error), indexes ...cypher.Index) (err error) {
	for range 2 {
		err = s.commitUnmarked(ctx, func(tx *Tx) error {
			for _, index := range indexes {
				statement, err := change(index)
				if err != nil {
					return err
				}
				if err := tx.Exec(statement, nil); err != nil {
					return err
				}
			}
			return nil
		})
		if err == nil || ctx.Err() != nil {
			break
		}
	}
	return err
}
