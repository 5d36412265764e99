package graph

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"graphsync/cypher"
)

// marker opens and closes a writer's marks on a second connection, while the writer
// goes on. It outlives a cancelled caller, whose mark would otherwise stay open.
type marker struct {
	store   *Store
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	// turn is held from a mark's opening to its closing. So one connection
	// serves all marks, and readers see each closed before the next opens.
	turn   sync.Mutex
	warmed sync.Once
}

func newMarker(s *Store) *marker {
	ctx, cancel := context.WithCancel(context.Background())
	return &marker{store: s, ctx: ctx, cancel: cancel}
}

// warm makes the connection and has the statement planned before the first mark needs them.
func (m *marker) warm() {
	m.warmed.Do(func() {
		m.running.Go(func() {
			m.turn.Lock()
			defer m.turn.Unlock()
			// A new token matches nothing. Neo4j would plan anew for strings of other lengths.
			m.setOrLog(Params{"collection": m.store.settings.Collection, "opened": rand.Text(), "marks": Params{}})
		})
	})
}

// setOrLog is for a statement that no commit depends on. Its time is short, since the next mark waits for it.
func (m *marker) setOrLog(params Params) {
	ctx, cancel := context.WithTimeout(m.ctx, connectTimeout)
	defer cancel()
	if _, err := m.store.autocommit(ctx, neo4j.AccessModeWrite, cypher.SetMarks(), params); err != nil {
		m.store.settings.Log.Debug("the marks were not set", "cause", err)
	}
}

// stop waits briefly for marks to close. Readers cope with one that stays open.
func (m *marker) stop() {
	defer m.cancel()
	defer time.AfterFunc(goodbyeTimeout, m.cancel).Stop()
	m.running.Wait()
}

// mark belongs to one transaction, whose goroutine calls its methods.
type mark struct {
	marker *marker
	token  string
	begun  bool
	// opened gets the outcome of the opening.
	opened  chan error
	inDoubt chan bool
}

func (m *marker) newMark() *mark {
	return &mark{marker: m, token: rand.Text(), opened: make(chan error, 1), inDoubt: make(chan bool, 1)}
}

// open begins to open the mark. It takes the token that the transaction read
// under the lock, so that an opening which arrives after its transaction has lost
// the lock cannot replace the next writer's.
func (k *mark) open(lastOpened string) {
	if !k.begun {
		k.begun = true
		k.marker.running.Go(func() { k.run(lastOpened) })
	}
}

// close begins to close the mark, if it was opened. A commit is in doubt if it was sent and not confirmed.
func (k *mark) close(inDoubt bool) { k.inDoubt <- inDoubt }

func (k *mark) run(lastOpened string) {
	m, s := k.marker, k.marker.store
	m.turn.Lock()
	k.opened <- k.setOpened(lastOpened)
	inDoubt := true
	select {
	case inDoubt = <-k.inDoubt:
	case <-m.ctx.Done():
	}
	closing := Params{"collection": s.settings.Collection, "opened": k.token, "marks": Params{"closed": k.token}}
	if !inDoubt {
		m.setOrLog(closing)
		m.turn.Unlock()
		return
	}
	// Only getting the lock proves that the commit is over. The turn is given
	// up first, since the next writer may hold the lock and wait for it.
	m.turn.Unlock()
	err := s.attempt(m.ctx, neo4j.AccessModeWrite, nil, committing(func(tx *Tx) error {
		if err := tx.lock(); err != nil {
			return err
		}
		return tx.Exec(cypher.SetMarks(), closing)
	}))
	if err != nil {
		s.settings.Log.Debug("the marks were not set", "cause", err)
	}
}

func (k *mark) setOpened(lastOpened string) error {
	s := k.marker.store
	set, err := s.autocommit(k.marker.ctx, neo4j.AccessModeWrite, cypher.SetMarks(), Params{
		"collection": s.settings.Collection, "opened": lastOpened, "marks": Params{"opened": k.token, "user": s.settings.Username},
	})
	if err == nil && !set.Bool(0) {
		return fault{ErrUnavailable, fmt.Sprintf("open the mark: the marks of collection %q changed under the lock", s.settings.Collection)}
	}
	return err
}
