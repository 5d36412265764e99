package ask

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"graphsync/fact"
	"graphsync/sync"
)

const (
	// TimeLimit bounds a question, with its wait for a turn.
	TimeLimit = 30 * time.Second
	// atOnce is small because a read must fit between two commits, and more of them would make each one slower.
	atOnce = 4
	// MaxPending is the number of questions that may run or wait.
	MaxPending = 128
)

var (
	// ErrBusy refuses a question at once.
	ErrBusy = fmt.Errorf("%d questions are already waiting: ask again in a moment", MaxPending)

	errTooLong = fmt.Errorf("%w: the question was stopped after %s: ask for less, or check that Neo4j responds", sync.ErrUnavailable, TimeLimit)
)

// Asker puts the questions of many clients to one engine. It is safe for concurrent use.
type Asker struct {
	service *sync.Service
	turns   *semaphore.Weighted
	// history lets one question at a time compare versions, which can take seconds and much memory.
	history *semaphore.Weighted
	pending atomic.Int64
}

// New returns an Asker that connects when it is first asked.
func New(engine *sync.Engine) *Asker {
	return &Asker{service: engine.Service(), turns: semaphore.NewWeighted(atOnce), history: semaphore.NewWeighted(1)}
}

// Close waits for the questions that are running.
func (a *Asker) Close() { a.service.Close() }

// Search is Engine.Search.
func (a *Asker) Search(ctx context.Context, query string, filters Filters) (sync.SearchResult, error) {
	options, err := filters.Search(query)
	if err != nil {
		return sync.SearchResult{}, err
	}
	return run(ctx, a, a.turns, func(ctx context.Context, e *sync.Engine) (sync.SearchResult, error) { return e.Search(ctx, options) })
}

// Show is Engine.Show.
func (a *Asker) Show(ctx context.Context, options sync.ShowOptions) (sync.Shown, error) {
	return run(ctx, a, a.turns, func(ctx context.Context, e *sync.Engine) (sync.Shown, error) { return e.Show(ctx, options) })
}

// Why is Engine.Why.
func (a *Asker) Why(ctx context.Context, f Fact, part Part) (sync.Explanation, error) {
	options, err := f.Why(part)
	if err != nil {
		return sync.Explanation{}, err
	}
	return run(ctx, a, a.turns, func(ctx context.Context, e *sync.Engine) (sync.Explanation, error) { return e.Why(ctx, options) })
}

// Changes is Engine.Changes.
func (a *Asker) Changes(ctx context.Context, period Period, part Part) (sync.Changes, error) {
	options, err := period.Changes(part)
	if err != nil {
		return sync.Changes{}, err
	}
	return run(ctx, a, a.history, func(ctx context.Context, e *sync.Engine) (sync.Changes, error) { return e.Changes(ctx, options) })
}

// Schema is Engine.Schema.
func (a *Asker) Schema(ctx context.Context) (sync.Schema, error) {
	return run(ctx, a, a.turns, func(ctx context.Context, e *sync.Engine) (sync.Schema, error) { return e.Schema(ctx) })
}

// Status is Engine.Status. It does not wait behind the questions that need Neo4j, and neither do Runs and Ping.
func (a *Asker) Status(ctx context.Context) (sync.Status, error) {
	return run(ctx, a, nil, func(_ context.Context, e *sync.Engine) (sync.Status, error) { return e.Status() })
}

// Runs returns the last runs of the log.
func (a *Asker) Runs(ctx context.Context, limit int) ([]sync.RunRecord, error) {
	log, err := run(ctx, a, nil, func(_ context.Context, e *sync.Engine) (sync.Log, error) { return e.Log(sync.LogOptions{Limit: limit}) })
	return log.Runs, err
}

// Ping is Engine.Ping. It has no limit but that of ctx.
func (a *Asker) Ping(ctx context.Context) error {
	return a.service.Ask(func(e *sync.Engine) error { return e.Ping(ctx) })
}

// run asks a question within the limits, once it has one of the turns if those are not nil.
func run[A any](ctx context.Context, a *Asker, turns *semaphore.Weighted, question func(context.Context, *sync.Engine) (A, error)) (answer A, err error) {
	defer a.pending.Add(-1)
	if a.pending.Add(1) > MaxPending {
		return answer, ErrBusy
	}
	ctx, cancel := context.WithTimeoutCause(ctx, TimeLimit, errTooLong)
	defer cancel()
	if turns != nil {
		if turns.Acquire(ctx, 1) != nil {
			return answer, context.Cause(ctx)
		}
		defer turns.Release(1)
	}
	err = a.service.Ask(func(e *sync.Engine) (err error) {
		// Otherwise a panic in one tool's call would end the server for all.
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("graph-sync has a fault, which is worth reporting: %v\n%s", cause, debug.Stack())
			}
		}()
		answer, err = question(ctx, e)
		return err
	})
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return answer, err
}

// IsUnavailable reports whether the same question may succeed later.
func IsUnavailable(err error) bool {
	return errors.Is(err, sync.ErrUnavailable) || errors.Is(err, sync.ErrNoCollection) || errors.Is(err, fact.ErrUnavailable)
}
