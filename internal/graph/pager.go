package graph

import (
	"context"
	"errors"

	"graphsync/fact"
)

// Pager runs one step of a long read as View does, so a step may run more than once.
type Pager func(step func(*Tx) error) error

var errMoved = errors.New("the collection changed during the read")

// Consistently runs read with no lock, and starts it again if the revision changes
// between its steps. On the third pass each step is whole by itself, but the steps
// may see different revisions, and oneRevision is false.
func (s *Store) Consistently(ctx context.Context, read func(Pager) error) (oneRevision bool, err error) {
	for range 2 {
		if err := read(s.oneRevisionPager(ctx)); !errors.Is(err, errMoved) {
			return err == nil, err
		}
	}
	return false, read(func(step func(*Tx) error) error { return s.View(ctx, step) })
}

func (s *Store) oneRevisionPager(ctx context.Context) Pager {
	var first *fact.Token
	return func(step func(*Tx) error) error {
		var seen fact.Token
		err := s.View(ctx, func(tx *Tx) error {
			if seen = tx.State.Revision; first != nil && seen != *first {
				return errMoved
			}
			return step(tx)
		})
		// The revision of a try that View rejected does not count.
		if err == nil {
			first = &seen
		}
		return err
	}
}
