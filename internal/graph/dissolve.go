package graph

import (
	"context"
	"slices"
	"strings"

	"graphsync/cypher"
)

// UnsharedIndexes names the indexes and constraints that only this collection needs. One that has a name
// which graph-sync does not give, or that covers a node of another collection or another writer, is not among them.
func (s *Store) UnsharedIndexes(ctx context.Context) (names []string, _ error) {
	shown, err := s.showIndexes(ctx)
	if err != nil {
		return nil, err
	}
	err = s.Peek(ctx, func(tx *Tx) error {
		names = []string{}
		for _, want := range s.wantedIndexes(1) {
			have, exists := covering(shown, want)
			if !exists || strings.ReplaceAll(have.Name, "graph_sync_", "") != strings.TrimPrefix(want.Name, "graph_sync_") {
				continue
			}
			statement, err := want.UsedByOthers()
			if err != nil {
				return err
			}
			used, err := tx.List(statement, Params{"collection": s.settings.Collection, "properties": want.Properties})
			if err != nil {
				return err
			}
			if !used.Bool(0) && (want.OfOneCollection() || !used.Bool(1)) {
				names = append(names, have.Name)
			}
		}
		return nil
	})
	return names, err
}

// Dissolve removes the collection if it is empty, and reports whether it is gone. It then
// removes those of its indexes that have one of the names, unless another collection needs them.
func (s *Store) Dissolve(ctx context.Context, names []string) (gone bool, _ error) {
	var outcome Row
	err := s.WriteForeign(ctx, func(tx *Tx) (err error) {
		outcome, err = tx.List(cypher.DeleteEmptyState(), Params{"collection": s.settings.Collection})
		return err
	})
	if err != nil || !outcome.Bool(0) {
		return false, err
	}
	shown, err := s.showIndexes(ctx)
	if err != nil {
		return true, err
	}
	var drop []cypher.Index
	for _, want := range s.wantedIndexes(1) {
		have, exists := covering(shown, want)
		if exists && (slices.Contains(names, want.Name) || slices.Contains(names, have.Name)) && (want.OfOneCollection() || outcome.Int(1) == 0) {
			drop = append(drop, have.Index)
		}
	}
	return true, s.changeSchema(ctx, cypher.Index.Remove, drop...)
}
