package prepare

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"graphsync/fact"
	"graphsync/manifest"
)

// outagesInARow is how many calls may find a service unavailable before the run stops calling.
const outagesInARow = 8

// calls limits a run's paid calls: how many are made at once, and whether any more are made.
type calls struct {
	slots *semaphore.Weighted
	// turn lets one document start all its calls before the next does, so that
	// a run that stops early leaves whole documents and not many halves.
	turn sync.Mutex

	mu       sync.Mutex // guards what follows
	busy     map[manifest.Key]chan struct{}
	halt     error
	outages  map[manifest.Stage]int
	answered map[manifest.Stage]bool
}

func newCalls(workers int) *calls {
	return &calls{
		slots: semaphore.NewWeighted(int64(workers)),
		busy:  map[manifest.Key]chan struct{}{}, outages: map[manifest.Stage]int{}, answered: map[manifest.Stage]bool{},
	}
}

// each runs work for 0 to n-1, within the run's limit on concurrent calls.
func (c *calls) each(ctx context.Context, n int, work func(int)) error {
	if n == 0 {
		return nil
	}
	var working sync.WaitGroup
	defer working.Wait()
	c.turn.Lock()
	defer c.turn.Unlock()
	for i := range n {
		if err := c.slots.Acquire(ctx, 1); err != nil {
			return err
		}
		working.Go(func() {
			defer c.slots.Release(1)
			work(i)
		})
	}
	return nil
}

// exclusive waits until nobody else works on a key, and returns the release.
func (c *calls) exclusive(key manifest.Key) func() {
	for {
		c.mu.Lock()
		other, taken := c.busy[key]
		if !taken {
			mine := make(chan struct{})
			c.busy[key] = mine
			c.mu.Unlock()
			return func() {
				c.mu.Lock()
				defer c.mu.Unlock()
				delete(c.busy, key)
				close(mine)
			}
		}
		c.mu.Unlock()
		<-other
	}
}

// ServiceError is the failure of a paid call.
type ServiceError struct {
	error
	Stage manifest.Stage
}

func (e ServiceError) Unwrap() error { return e.error }

// pay makes a call, unless an earlier one showed that it would be in vain.
func (c *calls) pay(stage manifest.Stage, call func() error) error {
	if err := c.Halted(); err != nil {
		return ServiceError{err, stage}
	}
	err := call()
	c.mu.Lock()
	defer c.mu.Unlock()
	if !errors.Is(err, fact.ErrUnavailable) {
		c.outages[stage] = -1
	}
	c.outages[stage]++
	if err == nil {
		c.answered[stage] = true
		return nil
	}
	if errors.Is(err, fact.ErrRefused) || errors.As(err, new(*manifest.Error)) || c.halt == nil && (errors.Is(err, fact.ErrBudget) || c.outages[stage] >= outagesInARow) {
		c.halt = err
	}
	return ServiceError{err, stage}
}

// stop makes every later call fail with cause.
func (c *calls) stop(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.halt = cause
}

// Halted returns why no more calls are made, or nil.
func (c *calls) Halted() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.halt
}

// Answered returns the stages in which a call has succeeded.
func (c *calls) Answered() map[manifest.Stage]bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.answered)
}

// worst picks the failure that says most about what to do next.
func worst(failures []error) error {
	rank := func(err error) int {
		switch {
		case err == nil:
			return 0
		case errors.As(err, new(*manifest.Error)):
			return 5
		case errors.Is(err, fact.ErrRefused):
			return 4
		case errors.Is(err, fact.ErrBudget):
			return 1
		case errors.Is(err, fact.ErrUnavailable):
			return 2
		}
		return 3
	}
	return slices.MaxFunc(append(failures, nil), func(a, b error) int { return rank(a) - rank(b) })
}
