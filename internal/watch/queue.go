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
	// retry says that an earlier pass failed on it.
	retry bool
	// since holds the time of each place's first event.
	since map[place]time.Time
	// overdue holds the places that have not been still for a whole polling time, and are read as they are.
	overdue map[place]bool
}

// queue decides when a pass is due, and what it covers. It does no I/O and reads no clock.
type queue struct {
	settle, poll time.Duration
	changed      map[place]span
	// postponed holds the time of the first event of each place that has settled, and that joins the next batch.
	postponed map[place]time.Time
	// arrivals are the times at which the last few places turned up.
	arrivals []time.Time
	burst    span
	// listAt is when everything is listed next, and no pass starts before notBefore.
	listAt, notBefore time.Time
	// failed holds the places whose passes are due again at retryAt. They are kept apart
	// from later changes, so that a document which makes every pass fail holds up no other.
	failed  map[place]bool
	retryAt time.Time
}

func newQueue(settle, poll time.Duration) queue {
	return queue{settle: settle, poll: poll, changed: map[place]span{}, postponed: map[place]time.Time{}, failed: map[place]bool{}}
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

// due returns the time of the next pass. A later event can only put it off, unless no other place had changed.
func (q *queue) due() time.Time {
	next := q.listAt
	if len(q.failed) > 0 {
		next = earlier(next, q.retryAt)
	}
	for _, s := range q.changed {
		next = earlier(next, s.last.Add(q.settle+slack))
	}
	for _, first := range q.postponed {
		next = earlier(next, first.Add(burstLimit*q.settle))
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

// take removes the places that have settled or, if there are none, those that failed.
func (q *queue) take(now time.Time) Batch {
	b := Batch{Paths: map[string][]string{}, start: now, since: q.postponed, overdue: map[place]bool{}}
	q.burst, q.postponed = span{}, map[place]time.Time{}
	for p, s := range q.changed {
		if still := now.Sub(s.last) >= q.settle; still || now.Sub(s.first) >= q.poll {
			b.since[p], b.overdue[p] = s.first, !still
			delete(q.changed, p)
		}
	}
	places := slices.Collect(maps.Keys(b.since))
	if !now.Before(q.listAt) {
		places = append(places, place{})
	} else if b.retry = len(places) == 0; b.retry {
		places = slices.Collect(maps.Keys(q.failed))
	}
	for _, p := range places {
		b.Paths[p.source], b.Everything = append(b.Paths[p.source], p.path), b.Everything || p == place{}
	}
	if b.Everything {
		q.listAt = now.Add(q.poll)
	}
	if b.Everything || b.retry {
		clear(q.failed)
	}
	for source, paths := range b.Paths {
		if slices.Sort(paths); paths[0] == "" || len(paths) > maxPaths {
			b.Paths[source] = nil
		}
	}
	return b
}

// putBack makes the batch of a pass that failed due again.
func (q *queue) putBack(b Batch, at time.Time) {
	q.retryAt = at
	for source, paths := range b.Paths {
		if paths == nil {
			paths = []string{""}
		}
		for _, each := range paths {
			q.failed[place{source, each}] = true
		}
	}
}

// postpone gives a place of a batch to the next one, unless it has waited as long as a burst may last.
func (q *queue) postpone(b Batch, p place, now time.Time) bool {
	first, known := b.since[p]
	if !known {
		first = now
	}
	if now.Sub(first) >= burstLimit*q.settle {
		return false
	}
	q.postponed[p] = first
	return true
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
