package sync

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"

	"graphsync/fact"
	"graphsync/manifest"
)

const (
	// textInFlight bounds the text of the documents between parsing and commit.
	// Their claims and vectors take several times as much.
	textInFlight = 8 << 20
	minShare     = 8 << 10
	// outagesInARow is how many calls may find a service away before the run stops asking.
	outagesInARow = 8
)

// calls rations a run's preparation: how much goes on at once, and whether
// paid calls may go on at all.
type calls struct {
	memory, parsing, slots *semaphore.Weighted
	// turn lets one document start all its calls before the next does, so that
	// a run that stops early leaves whole documents and not many halves.
	turn sync.Mutex

	mu        sync.Mutex // guards what follows
	busy      map[manifest.Key]chan struct{}
	halt      error
	outages   map[manifest.Stage]int
	succeeded map[manifest.Stage]bool
	embedding embedQueue
}

func newCalls(workers int) *calls {
	return &calls{
		memory: semaphore.NewWeighted(textInFlight), slots: semaphore.NewWeighted(int64(workers)),
		parsing: semaphore.NewWeighted(int64(min(runtime.GOMAXPROCS(0), 4))),
		busy:    map[manifest.Key]chan struct{}{}, outages: map[manifest.Stage]int{}, succeeded: map[manifest.Stage]bool{},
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

// serviceError is the failure of a paid call.
type serviceError struct {
	error
	stage manifest.Stage
}

func (e serviceError) Unwrap() error { return e.error }

// pay makes a call, unless an earlier one showed that it would be in vain.
func (c *calls) pay(stage manifest.Stage, call func() error) error {
	if err := c.halted(); err != nil {
		return serviceError{err, stage}
	}
	err := call()
	c.mu.Lock()
	defer c.mu.Unlock()
	if !errors.Is(err, fact.ErrUnavailable) {
		c.outages[stage] = -1
	}
	c.outages[stage]++
	if err == nil {
		c.succeeded[stage] = true
		return nil
	}
	if errors.Is(err, fact.ErrRefused) || c.halt == nil && (errors.Is(err, fact.ErrBudget) || c.outages[stage] >= outagesInARow) {
		c.halt = err
	}
	return serviceError{err, stage}
}

// stop makes every later call fail with cause.
func (c *calls) stop(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.halt = cause
}

// halted returns why no more calls are made, or nil.
func (c *calls) halted() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.halt
}

func (c *calls) worked(stage manifest.Stage) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.succeeded[stage]
}
