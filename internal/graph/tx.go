package graph

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"graphsync/cypher"
)

const (
	// goodbyeTimeout bounds clean-up, so that an interrupted run ends promptly.
	// The server rolls back what a closed connection left open.
	goodbyeTimeout = 400 * time.Millisecond
	// outageLimit outlasts an election. By default a cluster takes 20 to 23
	// seconds to notice that its leader is gone, and only then votes.
	outageLimit = time.Minute
	// briefOutage is enough to replace the connections to a server that has restarted.
	briefOutage  = 2 * time.Second
	firstPause   = 100 * time.Millisecond
	longestPause = 3 * time.Second
)

// language keeps a statement's meaning where the server's default language is newer.
const language = "CYPHER 5 "

// Params are a statement's parameters, in the driver's types.
type Params = map[string]any

// Tx is an open transaction. Its methods use the deadline it began with.
type Tx struct {
	// State is the collection's state, read under the lock or between two commits.
	State State

	store    *Store
	inner    neo4j.ExplicitTransaction
	caller   context.Context // a transaction lives within one call
	deadline context.Context

	// halvings is how much smaller than usual its pages are.
	halvings int
	// within, if set, narrows its pages of documents and entities.
	within *uidRange

	// mark is nil unless the transaction is to commit between marks.
	mark *mark
	// hasMarks and lastOpened are read with State.
	hasMarks   bool
	lastOpened string
}

// Write runs work under the collection's lock and commits. After a temporary
// fault before the commit, work runs again from the start. A fault of the commit
// itself is ErrUnknownOutcome and is never retried here.
func (s *Store) Write(ctx context.Context, work func(*Tx) error) error {
	return s.transact(ctx, true, locked(func(tx *Tx) error {
		if !tx.hasMarks {
			return errNoMarks
		}
		return work(tx)
	}))
}

// Locked runs work under the collection's lock and rolls back. It keeps writers
// waiting and needs the right to write, so a command that only reads uses View.
func (s *Store) Locked(ctx context.Context, work func(*Tx) error) error {
	return s.transact(ctx, false, locked(work))
}

// Peek runs work with no lock and rolls back, and can see half a commit. It is for
// indexes and for nodes that are not ours. On a cluster it asks the leader: writers
// act on what it reads, and no bookmark makes a follower wait for another process's commit.
func (s *Store) Peek(ctx context.Context, work func(*Tx) error) error {
	return s.transact(ctx, false, work)
}

func locked(work func(*Tx) error) func(*Tx) error {
	return func(tx *Tx) error {
		if err := tx.lock(); err != nil {
			return err
		}
		if err := tx.readState(); err != nil {
			return err
		}
		tx.store.created.observe(tx.State.Revision)
		return work(tx)
	}
}

func (tx *Tx) lock() error {
	return tx.Exec(cypher.Lock(), Params{"collection": tx.store.settings.Collection})
}

// transact runs work, and then commits between marks or rolls back.
func (s *Store) transact(ctx context.Context, commit bool, work func(*Tx) error) error {
	return s.retry(ctx, func() error {
		if commit {
			return s.commitMarked(ctx, work)
		}
		return s.attempt(ctx, neo4j.AccessModeWrite, nil, work)
	})
}

// commitUnmarked commits work of which a reader cannot see a harmful half, such as a new index.
func (s *Store) commitUnmarked(ctx context.Context, work func(*Tx) error) error {
	return s.retry(ctx, func() error { return s.attempt(ctx, neo4j.AccessModeWrite, nil, committing(work)) })
}

func committing(work func(*Tx) error) func(*Tx) error {
	return func(tx *Tx) error {
		if err := work(tx); err != nil {
			return err
		}
		return tx.commit()
	}
}

// retry stands in for the driver's retries, which wait too long at first, and
// repeat memory errors that cannot succeed.
func (s *Store) retry(ctx context.Context, attempt func() error) error {
	start := time.Now()
	err := attempt()
	// The wait counts from the first fault, which can come late in a long transaction.
	limit := min(s.outageLimit, s.settings.Timeout-time.Since(start))
	if !repeatable(err) || limit <= 0 {
		return err
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier, pauses.MaxInterval = firstPause, 2, longestPause
	announced := false
	announce := func(cause error, pause time.Duration) {
		if pause >= time.Second && !announced {
			announced = true
			s.settings.Log.Info("waiting for Neo4j", "limit", limit.Round(time.Second).String(), "cause", cause)
		}
	}
	_, err = backoff.Retry(ctx, func() (struct{}, error) {
		err := attempt()
		if !repeatable(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(limit), backoff.WithNotify(announce))
	return err
}

func repeatable(err error) bool {
	return errors.Is(err, ErrUnavailable) && !errors.Is(err, ErrUnknownOutcome)
}

// attempt runs work in one transaction, which is rolled back unless work commits it.
func (s *Store) attempt(ctx context.Context, access neo4j.AccessMode, metadata Params, work func(*Tx) error) error {
	return s.inSession(ctx, access, func(deadline context.Context, session neo4j.SessionWithContext) error {
		inner, err := session.BeginTransaction(deadline, neo4j.WithTxTimeout(s.settings.Timeout), neo4j.WithTxMetadata(metadata))
		if err != nil {
			return s.explain(ctx, "begin a transaction", err)
		}
		return work(&Tx{store: s, inner: inner, caller: ctx, deadline: deadline})
	})
}

// autocommit is List as a transaction of its own, which takes one round trip and not three.
func (s *Store) autocommit(ctx context.Context, access neo4j.AccessMode, statement cypher.Statement, params Params) (list Row, err error) {
	defer s.trace(statement.Name, time.Now())
	err = s.inSession(ctx, access, func(deadline context.Context, session neo4j.SessionWithContext) error {
		result, err := session.Run(deadline, language+statement.Text, params, neo4j.WithTxTimeout(s.settings.Timeout))
		records, err := neo4j.CollectWithContext(deadline, result, err)
		if err != nil {
			return s.explain(ctx, statement.Name, err)
		}
		for _, record := range records {
			list = Row(record.Values).Row(0)
		}
		return nil
	})
	return list, err
}

func (s *Store) inSession(ctx context.Context, access neo4j.AccessMode, use func(context.Context, neo4j.SessionWithContext) error) error {
	// The server's own time-out comes first, since its error is the clearer.
	deadline, cancel := context.WithTimeout(ctx, s.settings.Timeout+connectTimeout)
	defer cancel()
	session := s.driver.NewSession(deadline, neo4j.SessionConfig{AccessMode: access, DatabaseName: s.settings.Database, BookmarkManager: s.bookmarks})
	defer func() {
		goodbye, cancel := context.WithTimeout(context.WithoutCancel(ctx), goodbyeTimeout)
		defer cancel()
		_ = session.Close(goodbye) // rolls back; see goodbyeTimeout
	}()
	return use(deadline, session)
}

func (tx *Tx) commit() error {
	defer tx.store.trace("commit", time.Now())
	if err := tx.inner.Commit(tx.deadline); err != nil {
		explained := tx.store.explain(tx.caller, "commit", err)
		if errors.Is(explained, ErrTooLarge) { // the message need not raise a doubt that the caller will settle
			return fault{errors.Join(ErrUnknownOutcome, explained), explained.Error()}
		}
		return fmt.Errorf("%w: %w", ErrUnknownOutcome, explained)
	}
	return nil
}

func (s *Store) trace(name string, start time.Time) {
	s.settings.Log.Debug("statement", "name", name, "took", time.Since(start))
}

// Each passes the records of a statement to visit as they arrive.
func (tx *Tx) Each(statement cypher.Statement, params Params, visit func(Row) error) error {
	defer tx.store.trace(statement.Name, time.Now())
	// The driver holds on to the map until the transaction ends, which would keep all the rows of a large document.
	params = maps.Clone(params)
	defer clear(params)
	result, err := tx.inner.Run(tx.deadline, language+statement.Text, params)
	for err == nil && result.Next(tx.deadline) {
		if err := visit(result.Record().Values); err != nil {
			return err
		}
	}
	if err == nil {
		err = result.Err()
	}
	if err != nil {
		return tx.store.explain(tx.caller, statement.Name, err)
	}
	return nil
}

// Exec runs a statement for its effect.
func (tx *Tx) Exec(statement cypher.Statement, params Params) error {
	return tx.Each(statement, params, func(Row) error { return nil })
}

// List runs a statement that returns one list.
func (tx *Tx) List(statement cypher.Statement, params Params) (Row, error) {
	var list Row
	err := tx.Each(statement, params, func(record Row) error {
		list = record.Row(0)
		return nil
	})
	return list, err
}

// listOver runs a statement with items as the named parameter, a bounded number
// at a time, and joins the lists that it returns.
func listOver[T string | Params](tx *Tx, statement cypher.Statement, name string, items []T) (Row, error) {
	const statementItems = 10000
	var all Row
	for some := range slices.Chunk(items, statementItems) {
		list, err := tx.List(seeking(statement, len(some)), Params{name: unsized(some)})
		if err != nil {
			return nil, err
		}
		all = append(all, list...)
	}
	return all, nil
}

// unsized hides a list's length from the planner.
func unsized[T string | Params](list []T) Params { return Params{"all": list} }

// seeking plans a statement anew if it has many rows and its plan is not pinned,
// since a plan that was made on a nearly empty database may scan for each row.
func seeking(statement cypher.Statement, rows int) cypher.Statement {
	const many = 1000
	if rows >= many && !strings.HasPrefix(statement.Text, "CYPHER") {
		statement.Text = "CYPHER replan=force " + statement.Text
	}
	return statement
}
