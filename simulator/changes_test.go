package simulator

import (
	"maps"
	"slices"
	"strings"
)

// Rule 3, and operators' decisions: what a command may change.

// checkChanges checks that each document that came, changed or went had cause to.
func (w *world) checkChanges(c command, after view) {
	for _, id := range union(w.published, after.documents) {
		was, existed := w.published[id]
		is, exists := after.documents[id]
		if was == is && existed == exists {
			continue
		}
		file, listed := w.listed(id)
		state := w.sources[sourceOf(id)]
		fromUpstream := exists && listed && is == file && !excludes(w.decisions[id])
		allowed := false
		switch {
		case c[0] == "refresh":
			allowed = fromUpstream || !exists && !listed && state == mounted && (w.decisions[id] != restored || w.moved(id, after))
			// Outside the paths, only the other end of a move may change.
			allowed = allowed && (c.covers(id) || w.moved(id, after) || !existed && w.movedFromWithin(c, id, after))
		case c[0] == "delete" && c.name() != "":
			allowed = !exists && (id == c.name() || c.has("--purge") && w.related(c.name())[id])
		case c[0] == "delete":
			allowed = fromUpstream || !exists && !listed && state != missing && w.decisions[id] != restored
		case c[0] == "restore":
			allowed = exists && (id == c.name() || c.has("--run")) && slices.Contains(w.versions[id], is)
		case c[0] == "resolve" && isKeptCopy(id):
			allowed = exists && strings.HasPrefix(id, c.name()) && is == w.published[c.name()]
			w.versions[id] = []content{is}
		case c[0] == "resolve":
			allowed = exists && id == c.name() && slices.Contains(w.versions[id], is)
		case c.has("--undo"):
			allowed = !exists
		case c[0] == "backfill":
			allowed = fromUpstream && !existed
		}
		w.check(allowed, wrongChange, "%s was %q (there: %v) and is %q (there: %v)", id, was, existed, is, exists)
	}
	if !c.has("--prune-unattributed") {
		return
	}
	for path, chunks := range w.view.chunks {
		id := strings.TrimPrefix(path, w.dir+"/")
		_, onDisk := w.files[id]
		state := w.sources[sourceOf(id)]
		w.check(after.chunks[path] == chunks || !onDisk || state == unlisted, prunedBlind, "the chunks of %s went while its source was %s", id, state)
	}
}

// moved reports whether a document that left has arrived under another id.
func (w *world) moved(id string, after view) bool {
	for other, c := range after.documents {
		if _, existed := w.published[other]; !existed && slices.Contains(w.versions[id], c) {
			return true
		}
	}
	return false
}

// movedFromWithin reports whether a document that came has the bytes of one that left a refresh's paths.
func (w *world) movedFromWithin(c command, id string, after view) bool {
	for other := range w.published {
		if _, stays := after.documents[other]; !stays && c.covers(other) && slices.Contains(w.versions[other], after.documents[id]) {
			return true
		}
	}
	return false
}

// checkDecisions checks that a decision comes only from an operator, and stays
// until its document moves, returns or is decided on again.
func (w *world) checkDecisions(c command, r result, after view) {
	for _, id := range union(w.decisions, after.decisions) {
		was, is := w.decisions[id], after.decisions[id]
		_, listed := w.listed(id)
		_, published := after.documents[id]
		allowed := false
		switch {
		case was == is:
			continue
		case c[0] == "delete" && c.name() == id:
			allowed = is == purged && c.has("--purge") || is == deleted && was != purged
		case c.has("--purge"):
			allowed = is == purged && w.related(c.name())[id]
		case c[0] == "restore":
			allowed = (c.name() == id || c.has("--run")) && !excludes(is)
		case c[0] == "resolve" && isKeptCopy(id):
			allowed = is == restored
		case was == restored && is == "":
			allowed = listed || !published
		case c[0] == "refresh":
			allowed = w.followedAMove(id, after)
		}
		w.check(allowed, wrongDecision, "the decision on %s was %q and is %q", id, was, is)
		delete(w.deletedAs, id)
	}
	id := c.name()
	was, existed := w.published[id]
	if c[0] == "delete" && existed && r.exit0() {
		_, exists := after.documents[id]
		w.check(!exists && excludes(after.decisions[id]), wrongDecision, "%s was not deleted", id)
		if was != "" && w.files[id] == was {
			w.deletedAs[id] = was
		}
	}
	for id, c := range w.deletedAs {
		if _, stays := w.files[id]; stays || slices.Contains(slices.Collect(maps.Values(w.published)), c) {
			continue
		}
		for other, is := range after.documents {
			_, existed := w.published[other]
			w.check(existed || is != c || sourceOf(other) != sourceOf(id) || after.decisions[other] == restored || !w.clean,
				wrongDecision, "the deleted %s is back as %s", id, other)
		}
	}
}

// followedAMove reports whether a deletion went from or to id with the document's bytes.
func (w *world) followedAMove(id string, after view) bool {
	for _, from := range slices.Sorted(maps.Keys(w.decisions)) {
		for _, to := range slices.Sorted(maps.Keys(after.decisions)) {
			_, stays := w.listed(from)
			file, arrived := w.listed(to)
			handedOver := excludes(w.decisions[from]) && after.decisions[from] == "" && after.decisions[to] == w.decisions[from] && !excludes(w.decisions[to])
			if (id == from || id == to) && handedOver && !stays && arrived && slices.Contains(w.versions[from], file) {
				w.versions[to] = slices.Concat(w.versions[to], w.versions[from])
				w.followPurge(from, to)
				for _, h := range w.hosts {
					delete(h.archive, from)
					delete(h.archive, to)
				}
				return true
			}
		}
	}
	return false
}
