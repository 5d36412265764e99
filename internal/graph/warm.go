package graph

import (
	"context"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"graphsync/cypher"
)

// Warm runs the statements that replace a document on no rows, so that a server
// which has not planned them since it started does so outside the lock. Nothing depends on its success.
func (s *Store) Warm(ctx context.Context) {
	s.marker.warm()
	none := unsized([]string{})
	err := s.attempt(ctx, neo4j.AccessModeWrite, nil, func(tx *Tx) error {
		passages := s.passageParams(Claims | Text)
		passages["documents"] = none
		for _, each := range []struct {
			statement cypher.Statement
			params    Params
		}{
			{cypher.CountFacts(), s.pageOf("", 0)},
			// Neo4j keeps separate plans for transactions that have changed something, as taking the lock does.
			{cypher.Scribble(), nil},
			{cypher.ReadPassages(), passages},
			{cypher.ReadAdditions(), Params{"rows": none, "own": s.ownProperties()}},
			{cypher.ReadProperties(), Params{"rows": none}},
			{cypher.DeleteNodes(), Params{"elements": none}},
			{cypher.DeleteRelationships(), Params{"elements": none}},
			{cypher.CreateTombstones(), Params{"rows": none}},
			{cypher.UpdateNodes(), Params{"rows": none}},
			{cypher.UpdatePassages(), Params{"rows": none}},
		} {
			if err := tx.Exec(each.statement, each.params); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil && ctx.Err() == nil {
		s.settings.Log.Debug("the statements were not planned ahead", "cause", err)
	}
}
