package graph

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"graphsync/fact"
)

// Pager runs one step of a long read as View does, so a step may run more than once. It is safe for concurrent use.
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

// WalkBothHalves is Walk over documents or entities in no fixed order. It reads the two halves of their
// uids side by side, so that the server works on one page while this process works on another. Visits take turns.
func WalkBothHalves[T any](page Pager, read func(*Tx, Cursor) (T, Cursor, error), visit func(T) error) error {
	var turn sync.Mutex
	group, failed := errgroup.WithContext(context.Background())
	for _, half := range []uidRange{{"", "8"}, {"8", "g"}} {
		readHalf := func(tx *Tx, after Cursor) (T, Cursor, error) {
			tx.within = &half
			return read(tx, after)
		}
		group.Go(func() error {
			return Walk(page, readHalf, func(items T) error {
				turn.Lock()
				defer turn.Unlock()
				if failed.Err() != nil {
					return context.Cause(failed)
				}
				return visit(items)
			})
		})
	}
	return group.Wait()
}

// uidRange bounds the part of a uid that follows the collection's prefix.
type uidRange struct{ after, before string }

// pageOf is Store.pageOf within the transaction's range.
func (tx *Tx) pageOf(after Cursor, limit int) Params {
	params := tx.store.pageOf(after, limit)
	if r, prefix := tx.within, tx.store.prefix; r != nil {
		params["after"], params["before"] = max(string(after), prefix+r.after), prefix+r.before
	}
	return params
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
	var mu sync.Mutex
	misses := 0
	count := func(more int) (halvings int) {
		mu.Lock()
		defer mu.Unlock()
		misses = min(max(0, misses+more), mostHalvings*penalty)
		return misses / penalty
	}
	return func(step func(*Tx) error) error {
		more := -1
		return s.View(ctx, func(tx *Tx) error {
			tx.halvings, more = count(more), penalty
			return step(tx)
		})
	}
}

// pageSize returns how much of a whole page the transaction should read.
func (tx *Tx) pageSize(whole int) int { return max(1, whole>>tx.halvings) }

func (s *Store) oneRevisionPager(ctx context.Context) Pager {
	var first atomic.Pointer[fact.Token]
	moved := func(seen fact.Token) bool { return first.Load() != nil && seen != *first.Load() }
	page := s.Pages(ctx)
	return func(step func(*Tx) error) error {
		var seen fact.Token
		err := page(func(tx *Tx) error {
			if seen = tx.State.Revision; moved(seen) {
				return errMoved
			}
			return step(tx)
		})
		// The revision of a try that View rejected does not count.
		if err == nil && !first.CompareAndSwap(nil, &seen) && moved(seen) {
			return errMoved
		}
		return err
	}
}
