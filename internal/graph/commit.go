package graph

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"graphsync/cypher"
)

var errNoMarks = errors.New("the collection has no marks")

// commitMarked tries once to run work and to commit it between marks.
func (s *Store) commitMarked(ctx context.Context, work func(*Tx) error) error {
	for {
		err := s.attemptMarked(ctx, work)
		if !errors.Is(err, errNoMarks) {
			return err
		}
		// Readers must be able to see the node before the commit that it marks.
		err = s.attempt(ctx, neo4j.AccessModeWrite, nil, committing((*Tx).addMarks))
		if errors.Is(err, ErrUnknownOutcome) { // The caller's work is not in doubt.
			return fault{ErrUnavailable, err.Error()}
		}
		if err != nil {
			return err
		}
	}
}

func (s *Store) attemptMarked(ctx context.Context, work func(*Tx) error) error {
	mark := s.marker.newMark()
	return s.attempt(ctx, neo4j.AccessModeWrite, Params{cypher.MarkKey: mark.token}, func(tx *Tx) (err error) {
		s.marker.warm()
		tx.mark = mark
		inDoubt := false
		defer func() { mark.close(inDoubt) }()
		if err := work(tx); err != nil {
			return err
		}
		if err := tx.awaitOpenMark(); err != nil {
			return err
		}
		err = tx.commit()
		inDoubt = err != nil
		return err
	})
}

// awaitOpenMark returns once readers can see the open mark, or at once if there is no collection.
func (tx *Tx) awaitOpenMark() error {
	if !tx.mark.begun {
		// The work may have found no collection to lock, or may have removed it.
		if err := tx.lock(); err != nil {
			return err
		}
		switch err := tx.readState(); {
		case errors.Is(err, ErrNoCollection):
			return nil
		case err != nil:
			return err
		case !tx.hasMarks:
			return errNoMarks
		}
		tx.mark.open(tx.lastOpened)
	}
	select {
	case err := <-tx.mark.opened:
		return err
	case <-tx.deadline.Done():
		return tx.store.explain(tx.caller, "open the mark", tx.deadline.Err())
	}
}

func (tx *Tx) addMarks() error {
	if err := tx.lock(); err != nil {
		return err
	}
	return tx.Exec(cypher.AddMarks(), Params{"collection": tx.store.settings.Collection, "token": rand.Text()})
}
