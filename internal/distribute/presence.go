package distribute

import (
	"context"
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
