package graph

import (
	"context"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"graphsync/cypher"
)

// marks is the __SyncMarks__ node as a reader found it. A missing node gives the zero value, which is closed.
type marks struct {
	opened, closed string
	// user is the Neo4j user who opened the mark.
	user string
	// at is when either mark was last set, and age is how long ago, both by the server's clock.
	at  int
	age time.Duration
}

func (tx *Tx) readMarks() (marks, error) {
	row, err := tx.List(cypher.ReadMarks(), Params{"collection": tx.store.settings.Collection})
	if err != nil || row == nil {
		return marks{}, err
	}
	return marks{row.Text(0), row.Text(1), row.Text(2), row.Int(3), time.Duration(row.Int(4)-row.Int(3)) * time.Millisecond}, nil
}

// same compares every property, since the node itself can be read half written:
// a new token beside the old time looks like a stale mark.
func (m marks) same(other marks) bool {
	m.age = other.age
	return m == other
}

// isOpen reports whether a commit may be being applied.
func (s *Store) isOpen(m marks) bool {
	return m.opened != m.closed && m.age <= s.settings.Timeout && s.abandoned.Load() != m.opened
}

// writerIsGone reports whether the transaction that opened a mark is certainly over.
// A server lists only its own transactions, and may hide those of other users.
func (s *Store) writerIsGone(ctx context.Context, m marks) bool {
	found, err := s.autocommit(ctx, neo4j.AccessModeRead, cypher.FindWriter(), Params{"token": m.opened, "user": m.user})
	if err == nil && !found.Bool(0) && found.Bool(1) {
		var servers Row
		servers, err = s.autocommit(ctx, neo4j.AccessModeRead, cypher.CountServers(), Params{"database": s.settings.Database})
		if err == nil {
			return servers.Int(0) == 1
		}
	}
	if err != nil {
		s.settings.Log.Debug("cannot tell whether the writer is gone", "cause", err)
	}
	return false
}
