package distribute

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"graphsync/internal/store"
)

// presence is what a worker says of itself in the store, again and again. Temporal's own list
// of pollers would not do: it keeps a dead worker for minutes, and drops one that is busy.
type presence struct {
	Name string
	// Namespace is the id of the one in Temporal that it polls.
	Namespace string
	// Queues are the task queues of its skills, and Slots is how many tasks it takes from each.
	Queues []string
	Slots  int
	// Busy counts its tasks now, and Calls all that it has made.
	Busy, Calls int
	// Stopping says that it takes no more tasks.
	Stopping bool
	// At is when it wrote this, by its own clock.
	At time.Time
}

// announcer keeps a worker's presence in the store.
type announcer struct {
	Settings
	presence
	services
	runner *taskRunner
}

// announce goes on until ctx ends. It is silent while Temporal is out of reach, since no task could come.
func (a announcer) announce(ctx context.Context, fail context.CancelCauseFunc) {
	name := workersOf(a.Queue) + "/" + randomName()
	for lastErr := ""; ctx.Err() == nil; pause(ctx, a.Timeout/beatsPerTimeout) {
		a.Busy, a.Calls, a.Stopping, a.At = int(a.runner.busy.Load()), int(a.runner.calls.Load()), a.runner.isStopping(), time.Now()
		id, err := a.store.ID(ctx)
		if err == nil && id != a.storeID {
			fail(fatal{fmt.Errorf("the store %s was replaced by another: start the worker again", a.Store)})
			continue
		}
		if err == nil {
			a.Namespace, err = a.server.namespaceID(ctx)
		}
		if err == nil {
			err = a.store.Put(ctx, name, store.Encode(a.presence))
		}
		if err != nil && ctx.Err() == nil && err.Error() != lastErr {
			a.Log.Warn("coordinators cannot see this worker", "error", err)
		}
		lastErr = fmt.Sprint(err)
	}
	ctx, cancel := briefly(ctx)
	defer cancel()
	_ = a.store.Delete(ctx, name) // a presence that stays is soon too old to count
}

// roster holds the workers that a process has seen, by the names of their objects.
type roster map[string]sighting

type sighting struct {
	presence
	// written is the object's time in the store. Heard is when the worker was last known to be alive, by our clock.
	written, heard time.Time
}

// reread returns the roster as it is now. A worker that is new to it is judged by its own clock, and later by whether its presence changes.
func (r roster) reread(ctx context.Context, s *store.Store, queue string) (roster, error) {
	objects, err := s.List(ctx, workersOf(queue))
	next := roster{}
	for name, written := range objects {
		last, known := r[name]
		if known && written.Equal(last.written) {
			next[name] = last
			continue
		}
		p, found, err := store.Load[presence](ctx, s, name)
		if err != nil {
			return nil, err
		}
		heard := time.Now()
		if !known && p.At.Before(heard) {
			heard = p.At
		}
		if found && !strings.Contains(name, "/.") {
			next[name] = sighting{p, written, heard}
		}
	}
	return next, err
}

// alive returns the workers that were heard within the timeout, in order of name.
func (r roster) alive(timeout time.Duration) []sighting {
	return slices.DeleteFunc(slices.SortedFunc(maps.Values(r), func(a, b sighting) int { return strings.Compare(a.Name, b.Name) }),
		func(s sighting) bool { return time.Since(s.heard) > timeout })
}

// offer returns how many tasks of a queue can run at once, and when a worker of that queue was last heard.
func (r roster) offer(namespace, queue string, timeout time.Duration) (slots int, heard time.Time) {
	for _, s := range r {
		if s.Namespace != namespace || !slices.Contains(s.Queues, queue) {
			continue
		}
		if s.heard.After(heard) {
			heard = s.heard
		}
		if !s.Stopping && time.Since(s.heard) <= timeout {
			slots += s.Slots
		}
	}
	return slots, heard
}
