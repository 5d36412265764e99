package watch

import (
	"maps"
	"path"
	"slices"
	"time"
)

const (
	// slack lets the two events of one rename settle together.
	slack = 25 * time.Millisecond
	// A burst begins when burstSize places turn up within one settling time. It holds back
	// every pass until it ends, so that moves are seen whole, but for at most burstLimit settling times.
	burstSize, burstLimit = 10, 10
	// maxPaths is the number of changed paths above which listing their whole source is quicker.
	maxPaths = 100
)

// place is a file or a folder, by its path within its source. With no path it is the
// whole source, and the zero place is every source.
type place struct{ source, path string }

// span holds the times of the first and the last event that no pass has dealt with.
type span struct{ first, last time.Time }

// Batch is what one pass is to look at.
type Batch struct {
	// Everything says that all sources are to be listed.
	Everything bool
	// Paths otherwise holds the files and folders of each source that has changed. None means all of that source.
	Paths map[string][]string

	start time.Time
	// overdue holds the places that have not been still for a whole polling time, and are read as they are.
	overdue map[place]bool
}

// queue decides when a pass is due, and what it covers. It does no I/O and reads no clock.
type queue struct {
	settle, poll time.Duration
	changed      map[place]span
	// arrivals are the times at which the last few places turned up.
	arrivals []time.Time
	burst    span
	// listAt is when everything is listed next, and no pass starts before notBefore.
	listAt, notBefore time.Time
}

func (q *queue) note(p place, now time.Time) {
	s, known := q.changed[p]
	if !known {
		s.first = now
		q.arrivals = append(q.arrivals[max(0, len(q.arrivals)-burstSize+1):], now)
		if !q.burst.first.IsZero() {
			q.burst.last = now
		} else if len(q.arrivals) == burstSize && now.Sub(q.arrivals[0]) < q.settle {
			q.burst = span{q.arrivals[0], now}
		}
	}
	q.changed[p] = span{s.first, now}
}

// due returns the time of the next pass. A later event can only put it off, unless nothing had changed.
func (q *queue) due() time.Time {
	next := q.listAt
	for _, s := range q.changed {
		next = earlier(next, s.last.Add(q.settle+slack))
	}
	burstEnd := earlier(q.burst.last.Add(q.settle+slack), q.burst.first.Add(burstLimit*q.settle))
	return slices.MaxFunc([]time.Time{next, burstEnd, q.notBefore}, time.Time.Compare)
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

// take removes the places that have settled.
func (q *queue) take(now time.Time) Batch {
	b := Batch{Everything: !now.Before(q.listAt), Paths: map[string][]string{}, start: now, overdue: map[place]bool{}}
	q.burst = span{}
	maps.DeleteFunc(q.changed, func(p place, s span) bool {
		still := now.Sub(s.last) >= q.settle
		if !still && now.Sub(s.first) >= q.poll {
			b.overdue[p] = true
		} else if !still {
			return false
		}
		b.Paths[p.source], b.Everything = append(b.Paths[p.source], p.path), b.Everything || p == place{}
		return true
	})
	for source, paths := range b.Paths {
		if slices.Sort(paths); paths[0] == "" || len(paths) > maxPaths {
			b.Paths[source] = nil
		}
	}
	return b
}

// putBack makes a batch due again, since its pass failed.
func (q *queue) putBack(b Batch) {
	if b.Everything {
		q.listAt = b.start
		return
	}
	settled := b.start.Add(-q.settle)
	for source, paths := range b.Paths {
		if paths == nil {
			paths = []string{""}
		}
		for _, each := range paths {
			if _, again := q.changed[place{source, each}]; !again {
				q.changed[place{source, each}] = span{settled, settled}
			}
		}
	}
}

// waitsFor reports whether a place, or a folder that holds it, has events that no pass has taken.
func (q *queue) waitsFor(p place) bool {
	for ; p.path != "."; p.path = path.Dir(p.path) {
		if _, waits := q.changed[p]; waits {
			return true
		}
	}
	_, waits := q.changed[place{source: p.source}]
	return waits
}
