package graph

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
)

const (
	// briefWait is longer than a small commit takes. After it, a reader asks whether the writer still exists.
	briefWait = 100 * time.Millisecond
	// askEvery spaces those questions, which cost the server more than a look at the marks.
	askEvery = 250 * time.Millisecond
	// longWait is when a reader says that it is waiting.
	longWait = 3 * time.Second
)

var (
	errOpen    = errors.New("a commit is being applied")
	errOverlap = errors.New("a commit began during the read")
)

// View runs work with read access and no lock, and returns only an outcome that no
// commit overlapped. Otherwise work runs again, so it must replace its results and
// not add to them. The work has to fit between two commits; View tries for the time-out.
//
// A rejected try is repeated at once. Beside a steady writer each try then starts
// earlier in the gap than the last, until one fits or waits for the gap's start.
func (s *Store) View(ctx context.Context, work func(*Tx) error) error {
	var asked time.Time
	announced := false
	for start := time.Now(); ; {
		// One look comes after the time-out, when a mark that was open at the start is stale.
		last := time.Since(start) > s.settings.Timeout
		var seen marks
		err := s.retry(ctx, func() error { return s.tryView(ctx, &seen, work) })
		switch {
		case errors.Is(err, errOverlap):
			last = time.Since(start) > s.settings.Timeout
		case !errors.Is(err, errOpen):
			return err
		case time.Since(asked) < askEvery:
			if err := pause(ctx, seen); err != nil {
				return err
			}
		default:
			if s.writerIsGone(ctx, seen) {
				s.abandoned.Store(seen.opened)
			}
			asked = time.Now()
		}
		if last {
			return fmt.Errorf("read collection %q: no pause between commits was long enough in %s; "+
				"try again when the command that writes has ended, or raise neo4j.timeout", s.settings.Collection, s.settings.Timeout)
		}
		if !announced && time.Since(start) > longWait {
			announced = true
			s.settings.Log.Info("waiting for a pause between commits", "limit", s.settings.Timeout.String())
		}
	}
}

// tryView runs work once, and leaves in before the marks that it went by.
func (s *Store) tryView(ctx context.Context, before *marks, work func(*Tx) error) (err error) {
	unchecked := false
	// Half a commit can cause any error, or a panic in code that relies on whole
	// data. A failed statement ends its transaction, so the check takes another.
	defer func() {
		if !unchecked || repeatable(err) || !s.marksMoved(ctx, *before) {
			return
		}
		_ = recover()
		err = errOverlap
	}()
	return s.attempt(ctx, neo4j.AccessModeRead, nil, func(tx *Tx) (err error) {
		if *before, err = tx.awaitClosedMarks(); err != nil {
			return err
		}
		unchecked = true
		if err := tx.readState(); err != nil {
			return err
		}
		if err := work(tx); err != nil {
			return err
		}
		after, err := tx.readMarks()
		if err != nil {
			return err
		}
		if unchecked = false; !after.same(*before) {
			return errOverlap
		}
		return nil
	})
}

// marksMoved is false if the marks cannot be read, so that the read's own error stands.
func (s *Store) marksMoved(ctx context.Context, before marks) bool {
	var after marks
	err := s.attempt(ctx, neo4j.AccessModeRead, nil, func(tx *Tx) (err error) {
		after, err = tx.readMarks()
		return err
	})
	return err == nil && !after.same(before)
}

// awaitClosedMarks waits within the transaction, so that the read can start as soon as a commit ends.
func (tx *Tx) awaitClosedMarks() (marks, error) {
	for start := time.Now(); ; {
		m, err := tx.readMarks()
		if err != nil || !tx.store.isOpen(m) {
			return m, err
		}
		if max(m.age, time.Since(start)) > briefWait {
			return m, errOpen
		}
		if err := pause(tx.caller, m); err != nil {
			return m, err
		}
	}
}

// pause waits for a small part of the time that a mark has been open.
func pause(ctx context.Context, m marks) error {
	select {
	case <-time.After(min(max(m.age/16, time.Millisecond), askEvery)):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
