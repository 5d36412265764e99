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

// document is one that a run has changed since the timeline's start. It stays the same document when it moves.
type document struct {
	// id is the one that it has at the end or, if it is gone by then, the one that it had at the start.
	id string
	// names are all the ids that it has had, also after the end.
	names []string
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
	// documents are in order of id, and moved are those of them that had several ids.
	documents, moved []*document
	// byID holds the document that had each id last.
	byID map[string]*document
	// moments holds the time of each run's first commit.
	moments map[int64]result.Moment
	moves   map[int64]fact.Moves
}

func readTimeline(ledger *manifest.Store, since, until int64) (*timeline, error) {
	t := &timeline{since: since, until: until, byID: map[string]*document{}, moments: map[int64]result.Moment{}, moves: map[int64]fact.Moves{}}
	events, err := ledger.CommitsAfter(since)
	if err != nil {
		return t, err
	}
	unsettled, err := ledger.Rows("", manifest.Unsettled())
	pending := map[fact.Token]bool{}
	for _, row := range unsettled {
		pending[row.Pending] = true
	}
	// A move in one commit logs the old generation under the new id. It is given back to the old id,
	// so that every move is an addition and then a deletion.
	for i, e := range events {
		if i > 0 && strings.HasPrefix(e.Reason, manifest.MovedWhole) && events[i-1].Document == e.MovedTo() {
			events[i].Before, events[i-1].Before = events[i-1].Before, ""
		}
	}
	laterIDs := map[string]*document{}
	for _, e := range events {
		d := t.documentOf(e)
		if e.Run <= until && !pending[e.After] {
			t.apply(d, e)
		} else if to := e.MovedTo(); to != "" {
			laterIDs[to] = cmp.Or(laterIDs[e.Document], d)
			laterIDs[to].names = append(laterIDs[to].names, to)
		}
	}
	t.finish()
	return t, err
}

// documentOf returns the document that an event is about. An id that a document has moved away from is free for a new one.
func (t *timeline) documentOf(e manifest.Event) *document {
	if d := t.byID[e.Document]; d != nil && d.id == e.Document {
		return d
	}
	d := &document{id: e.Document, names: []string{e.Document}}
	if e.Before != "" {
		d.versions = []version{{period{t.since, forever}, e.Document, e.Before}}
	}
	t.byID[e.Document], t.documents = d, append(t.documents, d)
	return d
}

func (t *timeline) apply(d *document, e manifest.Event) {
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
	d.edited = d.edited || result.Action(e.Action) != result.Relinked
	d.runs = append(d.runs, result.Cause{Moment: t.moments[e.Run], Reason: e.Reason})
	// A document that takes the id of one which was there at the start counts as an edit of that one.
	if added := t.byID[e.MovedTo()]; added != nil && added != d && len(added.names) == 1 && added.liveAt(e.Run) && !added.liveAt(t.since) {
		t.follow(d, added)
	}
}

// follow makes one document of one that was deleted and the one that was added in its place.
func (t *timeline) follow(d, added *document) {
	d.id, d.names, t.byID[added.id] = added.id, append(d.names, added.id), d
	d.versions, d.runs = append(d.versions, added.versions...), append(d.runs, added.runs...)
	slices.SortStableFunc(d.versions, func(a, b version) int { return cmp.Or(cmp.Compare(a.to, b.to), cmp.Compare(a.from, b.from)) })
	slices.SortStableFunc(d.runs, func(a, b result.Cause) int { return cmp.Compare(a.Run, b.Run) })
	*added = document{}
}

func (t *timeline) finish() {
	t.documents = slices.DeleteFunc(t.documents, func(d *document) bool { return d.id == "" })
	for _, d := range t.documents {
		if first, existed := d.at(t.since); existed && !d.liveAt(t.until) {
			d.id = first.id
		}
		if slices.ContainsFunc(d.versions, func(v version) bool { return v.id != d.id }) {
			t.moved = append(t.moved, d)
		}
	}
	slices.SortStableFunc(t.documents, func(a, b *document) int { return strings.Compare(a.id, b.id) })
}

// movesAfter leads from the Pages that a run left to those of the same documents' final ids.
func (t *timeline) movesAfter(run int64) fact.Moves {
	if t.moves[run] == nil {
		t.moves[run] = fact.Moves{}
		for _, d := range t.moved {
			for _, v := range d.versions {
				if v.has(run) && v.id != d.id {
					t.moves[run].Add(v.id, d.id)
				}
			}
		}
	}
	return t.moves[run]
}

// withMovedPages returns the ids of some entities, and those that the Pages among them had under other names. Nil stays nil.
func (t *timeline) withMovedPages(entities map[string]bool) map[string]bool {
	all := maps.Clone(entities)
	for _, d := range t.documents {
		if len(d.names) > 1 && d.isAmong(entities) {
			for _, id := range d.names {
				all[fact.EntityID(fact.PageLabel, id)] = true
			}
		}
	}
	return all
}

// isAmong reports whether some entities include the document's Page, under any of its names.
func (d *document) isAmong(entities map[string]bool) bool {
	return slices.ContainsFunc(d.names, func(id string) bool { return entities[fact.EntityID(fact.PageLabel, id)] })
}
