package watch

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const ms = time.Millisecond

// events holds the paths that change at each time.
type events map[time.Duration][]string

func (e events) every(step, from, to time.Duration, path func(n int) string) events {
	for at := from; at < to; at += step {
		e[at] = append(e[at], path(int((at-from)/step)))
	}
	return e
}

func always(path string) func(int) string { return func(int) string { return path } }

func numbered(n int) string { return fmt.Sprint(n, ".md") }

// play returns the passes of a watch that has just listed everything, with the default settling time.
func play(e events, poll, until time.Duration) (passes []string) {
	start := time.Unix(1e9, 0)
	q := newQueue(500*ms, poll)
	q.listAt = start.Add(poll)
	for at := time.Duration(0); at <= until; at += 5 * ms {
		now := start.Add(at)
		for _, path := range e[at] {
			q.note(place{"docs", path}, now)
		}
		if q.due().After(now) {
			continue
		}
		b := q.take(now)
		what := fmt.Sprint(b.Paths["docs"])
		switch {
		case b.Everything:
			what = "everything"
		case b.Paths["docs"] == nil:
			what = "the source"
		}
		passes = append(passes, fmt.Sprint(at, " ", what, " but ", len(q.changed)))
	}
	return passes
}

func TestWhenPassesAreDue(t *testing.T) {
	for name, c := range map[string]struct {
		events events
		poll   time.Duration
		want   []string
	}{
		"nothing happens":                        {events{}, time.Hour, nil},
		"everything is listed from time to time": {events{}, 3 * time.Second, []string{"3s everything but 0", "6s everything but 0"}},
		"a file is moved aside and written anew": {events{0: {"a.md"}, 200 * ms: {"a.md"}}, time.Hour, []string{"725ms [a.md] but 0"}},
		"the two ends of a rename come together": {events{0: {"a.md"}, 5 * ms: {"b.md"}}, time.Hour, []string{"525ms [a.md b.md] but 0"}},
		"a few saves do not wait for each other": {
			events{}.every(300*ms, 0, 900*ms, numbered), time.Hour, []string{"525ms [0.md] but 1", "825ms [1.md] but 1", "1.125s [2.md] but 0"},
		},
		"a busy file puts off no other": {
			events{time.Second: {"a.md"}}.every(100*ms, 0, time.Hour/60, always("busy.md")), time.Hour, []string{"1.525s [a.md] but 1"},
		},
		"a busy file is read once in a while": {
			events{}.every(100*ms, 0, time.Hour/60, always("busy.md")), 5 * time.Second, []string{"5s everything but 0"},
		},
		"a burst is one pass, beside a busy file too": {
			events{}.every(5*ms, 0, 3*time.Second, numbered).every(100*ms, 0, time.Hour/60, always("busy.md")), time.Hour, []string{"3.52s the source but 1"},
		},
		"a burst with no end has a ceiling": {events{}.every(5*ms, 0, time.Hour/60, numbered), time.Hour, []string{"5s the source but 100"}},
	} {
		if diff := cmp.Diff(c.want, play(c.events, c.poll, 8*time.Second)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestAFailedPassIsTriedAgainApartFromLaterChanges(t *testing.T) {
	start, q := time.Unix(1e9, 0), newQueue(time.Second, time.Hour)
	q.putBack(q.take(start), start.Add(time.Minute))
	q.note(place{"docs", "a.md"}, start)
	if b := q.take(q.due()); b.Everything || !slices.Equal(b.Paths["docs"], []string{"a.md"}) || b.start.After(start.Add(2*time.Second)) {
		t.Errorf("the pass after a change has %+v", b)
	}
	if b := q.take(q.due()); !b.Everything || !b.start.Equal(start.Add(time.Minute)) || len(q.failed) > 0 {
		t.Errorf("the second try has %+v", b)
	}
}

func TestAPlaceIsPostponedOnlyForAWhile(t *testing.T) {
	start, q, gone := time.Unix(1e9, 0), newQueue(time.Second, time.Hour), place{"docs", "gone.md"}
	b := q.take(start)
	for q.postpone(b, gone, b.start) && b.start.Before(start.Add(time.Minute)) {
		b = q.take(q.due())
	}
	if waited := b.start.Sub(start).Round(time.Second); waited != burstLimit*time.Second {
		t.Errorf("it waited for %s", waited)
	}
}
