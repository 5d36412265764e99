package changes

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// forever ends what is still there after the last run that is looked at.
const forever = math.MaxInt64

// period is the runs from one that published something up to, but not including, the one that took it out.
type period struct{ from, to int64 }

func (p period) has(run int64) bool { return p.from <= run && run < p.to }

// version is a generation, and the id under which it was published.
type version struct {
	period
	id    string
	token fact.Token
}

// document is one that a run has changed since the timeline's start.
type document struct {
	// id is the last that it had, and former are those that it had before.
	id     string
	former []string
	// versions are the oldest first.
	versions []version
	runs     []result.Cause
	// edited says that some run did more to it than follow its links.
	edited bool
	// missing counts the versions that the state folder lacks. It is known once they have been read.
	missing int
}

// at returns the version that the graph had after a run.
func (d *document) at(run int64) (version, bool) {
	for _, v := range slices.Backward(d.versions) {
		if v.has(run) {
			return v, true
		}
	}
	return version{}, false
}

func (d *document) liveAt(run int64) bool {
	_, live := d.at(run)
	return live
}

// timeline holds the versions that the changed documents had, from after the run since to after the run until.
// That includes the documents that changed only later, because the graph no longer has those as they were.
type timeline struct {
	since, until int64
	// byID has each document under all its ids.
	byID map[string]*document
	// moments holds the time of each run's first commit.
	moments map[int64]result.Moment
	// movedTo holds where each id led when it last ended, and moves the Pages of the documents that were followed there.
	movedTo map[string]string
	moves   fact.Moves
}

func readTimeline(ledger *manifest.Store, since, until int64) (timeline, error) {
	t := timeline{since, until, map[string]*document{}, map[int64]result.Moment{}, map[string]string{}, fact.Moves{}}
	events, err := ledger.CommitsAfter(since)
	if err != nil {
		return t, err
	}
	unsettled, err := ledger.Rows("", manifest.Unsettled())
	pending := map[fact.Token]bool{}
	for _, row := range unsettled {
		pending[row.Pending] = true
	}
	for i, e := range events { // a move in one commit is taken for an addition and a deletion
		if i > 0 && strings.HasPrefix(e.Reason, manifest.MovedWhole) && events[i-1].Document == e.MovedTo() {
			events[i].Before, events[i-1].Before = events[i-1].Before, ""
		}
	}
	for _, e := range events {
		if t.byID[e.Document] == nil {
			t.byID[e.Document] = &document{id: e.Document}
			if e.Before != "" {
				t.byID[e.Document].versions = []version{{period{since, forever}, e.Document, e.Before}}
			}
		}
		if e.Run <= until && !pending[e.After] {
			t.apply(e)
		}
	}
	return t, err
}

func (t timeline) apply(e manifest.Event) {
	d := t.byID[e.Document]
	if _, known := t.moments[e.Run]; !known {
		t.moments[e.Run] = result.Moment{Run: e.Run, At: e.At}
	}
	switch last := len(d.versions) - 1; {
	case last < 0 || d.versions[last].to != forever:
	case d.versions[last].from == e.Run: // what one run published and replaced is never seen
		d.versions = d.versions[:last]
	default:
		d.versions[last].to = e.Run
	}
	if e.Live {
		d.versions = append(d.versions, version{period{e.Run, forever}, e.Document, e.After})
	}
	t.movedTo[e.Document] = e.MovedTo()
	d.edited = d.edited || result.Action(e.Action) != result.Relinked
	d.runs = append(d.runs, result.Cause{Moment: t.moments[e.Run], Reason: e.Reason})
}

// followMoves makes one document of each that moved to an id which was free at the start and is in use at the end.
func (t timeline) followMoves() {
	for _, id := range slices.Sorted(maps.Keys(t.movedTo)) {
		last := id
		for steps := 0; t.movedTo[last] != "" && steps < len(t.movedTo); steps++ {
			last = t.movedTo[last]
		}
		old, d := t.byID[id], t.byID[last]
		if d == nil || d == old || !d.liveAt(t.until) {
			continue
		}
		if first, taken := d.at(t.since); taken && (first.id == last || old.liveAt(t.since)) {
			continue
		}
		t.moves.Add(id, last)
		t.byID[id], d.former, d.edited = d, append(d.former, id), true
		d.versions, d.runs = append(old.versions, d.versions...), append(old.runs, d.runs...)
		slices.SortStableFunc(d.versions, func(a, b version) int { return cmp.Compare(a.from, b.from) })
		slices.SortStableFunc(d.runs, func(a, b result.Cause) int { return cmp.Compare(a.Run, b.Run) })
	}
}

// documents returns them in order of id.
func (t timeline) documents() (all []*document) {
	for _, id := range slices.Sorted(maps.Keys(t.byID)) {
		if d := t.byID[id]; d.id == id {
			all = append(all, d)
		}
	}
	return all
}
