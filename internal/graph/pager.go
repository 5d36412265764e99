package graph

import (
	"context"
	"errors"

	"graphsync/fact"
)

// Pager runs one step of a long read as View does, so a step may run more than once.
type Pager func(step func(*Tx) error) error

// Walk reads page after page until the cursor stops moving. Read may run more than once
// for a page, and visit runs once, with its last result.
func Walk[T any](page Pager, read func(*Tx, Cursor) (T, Cursor, error), visit func(T) error) error {
	for after := Cursor(""); ; {
		var items T
		next := after
		err := page(func(tx *Tx) (err error) {
			items, next, err = read(tx, after)
			return err
		})
		if err != nil || next == after {
			return err
		}
		if err := visit(items); err != nil {
			return err
		}
		after = next
	}
}

// LockedPages returns a Pager whose steps each run as Locked does.
func (s *Store) LockedPages(ctx context.Context) Pager {
	return func(step func(*Tx) error) error { return s.Locked(ctx, step) }
}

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
	return false, read(s.Pages(ctx))
}

// Pages returns a Pager whose steps may see different revisions. A page must be read between
// two commits, so each commit that overlaps one halves the size of the pages, which then slowly grow again.
func (s *Store) Pages(ctx context.Context) Pager {
	// Four pages in a row that fit make up for one that did not.
	const penalty, mostHalvings = 4, 12
	misses := 0
	return func(step func(*Tx) error) error {
		misses = max(0, misses-1)
		tried := false
		return s.View(ctx, func(tx *Tx) error {
			if tried {
				misses = min(misses+penalty, mostHalvings*penalty)
			}
			tried, tx.halvings = true, misses/penalty
			return step(tx)
		})
	}
}

// pageSize returns how much of a whole page the transaction should read.
func (tx *Tx) pageSize(whole int) int { return max(1, whole>>tx.halvings) }

func (s *Store) oneRevisionPager(ctx context.Context) Pager {
	var first *fact.Token
	page := s.Pages(ctx)
	return func(step func(*Tx) error) error {
		var seen fact.Token
		err := page(func(tx *Tx) error {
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
