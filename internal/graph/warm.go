package graph

import (
	"context"

	"graphsync/cypher"
)

// Warm runs the statements that replace a document on no rows, so that a server
// which has not planned them since it started does so outside the lock.
func (s *Store) Warm(ctx context.Context) error {
	none := unsized([]string{})
	return s.Peek(ctx, func(tx *Tx) error {
		s.marker.warm()
		passages := s.passageParams(Claims | Text)
		passages["documents"] = none
		for _, each := range []struct {
			statement cypher.Statement
			params    Params
		}{
			// Neo4j keeps separate plans for transactions that have changed something, as taking the lock does.
			{cypher.Scribble(), nil},
			{cypher.ReadPassages(), passages},
			{cypher.ReadAdditions(), Params{"rows": none, "own": s.ownProperties()}},
			{cypher.ReadProperties(), Params{"rows": none}},
			{cypher.DeleteNodes(), Params{"elements": none}},
			{cypher.UpdateNodes(), Params{"rows": none}},
			{cypher.UpdatePassages(), Params{"rows": none}},
		} {
			if err := tx.Exec(each.statement, each.params); err != nil {
				return err
			}
		}
		return nil
	})
}
