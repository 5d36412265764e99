package simulator

import (
	"maps"
	"slices"
	"strings"
	"time"

	"graphsync/sync"
)

// Rule 7: one door out.

// guard is what the guard must remember, on any host and after any loss of a state folder.
type guard struct {
	// held are the documents that are held as gone.
	held map[string]bool
	// losses holds, by source, when each loss passed that nothing can have made up for.
	losses map[string][]time.Duration
	// lastChange holds when a document of each source last went or changed, and peak the most documents that it ever had.
	lastChange map[string]time.Duration
	peak       map[string]int
}

func newGuard() guard {
	return guard{map[string]bool{}, map[string][]time.Duration{}, map[string]time.Duration{}, map[string]int{}}
}

// shrank reports whether an edit keeps well under a fifth of the text, or under half of the records.
func shrank(was, is content) bool {
	return 11*is.size(anyPassage) < 2*was.size(anyPassage) || lostMostRecords(was, is)
}

// hasFacts reports whether an extractor found a Thing in some passages, even if it is overruled.
func hasFacts(passages []*publishedPassage) bool {
	return slices.ContainsFunc(passages, func(p *publishedPassage) bool {
		return !p.adopted && (len(p.claims) > 0 || strings.Contains(p.shares, `"Thing"`))
	})
}

func claimsAny(passages []*publishedPassage) bool {
	return slices.ContainsFunc(passages, func(p *publishedPassage) bool { return p.claimsAny })
}

// sameFindings reports whether each extractor has as many claims in two versions of a document, and together they have the same.
func sameFindings(was, is []*publishedPassage) bool {
	return describeClaims(was) == describeClaims(is) && (len(was) == 0 || maps.Equal(was[0].extractors, is[0].extractors))
}

// lost reports whether a step took a published document, or nearly all of its text, or made it the same as several others.
func (w *world) lost(id string, after view) bool {
	is, exists := after.documents[id]
	if !exists {
		return !w.moved(id, after)
	}
	formerTexts := map[content]bool{}
	for other, was := range w.published {
		if sourceOf(other) == sourceOf(id) && after.documents[other] == is && was.sorted() != is.sorted() {
			formerTexts[was.sorted()] = true
		}
	}
	was := w.published[id]
	return shrank(was, is) || was != "" && was.sorted() != is.sorted() && len(formerTexts) >= 3
}

// mayHaveMoved reports whether another file has some of a document's text.
func (w *world) mayHaveMoved(id string) bool {
	for other, c := range w.files {
		if other != id && slices.ContainsFunc(w.versions[id], c.shares) {
			return true
		}
	}
	return false
}

func (w *world) checkGuard(c command, r result, after view, wasClean bool) {
	for _, source := range sourceNames() {
		held := slices.IndexFunc(r.report.Holds, func(h sync.Hold) bool { return h.Source == source })
		if c.refreshesAll() && r.err == nil && held >= 0 {
			w.checkHold(r.report.Holds[held], after, wasClean)
		}
		w.checkLosses(c, source, after)
	}
	maps.DeleteFunc(w.held, func(id string, _ bool) bool {
		_, exists := after.documents[id]
		return !exists || after.decisions[id] != "" || w.mayHaveMoved(id)
	})
	for id, held := range after.holds {
		if _, onDisk := w.files[id]; held && !onDisk && after.decisions[id] == "" && !w.mayHaveMoved(id) && r.err == nil {
			w.held[id] = true
		}
	}
}

// checkHold requires that a hold is in the graph, and that it is not for a few losses in a quiet week.
func (w *world) checkHold(hold sync.Hold, after view, wasClean bool) {
	shared, changed, unchanged := 0, 0, 0
	for id, was := range w.published {
		if sourceOf(id) != hold.Source {
			continue
		}
		if after.holds[id] {
			shared++
		}
		if file, listed := w.listed(id); listed && lostMostRecords(was, file) {
			changed += len(was.passages()) - len(file.passages())
		} else if !listed || file != was {
			changed++
		} else if file != "" {
			unchanged++
		}
	}
	w.check(shared >= hold.Count, holdUnshared, "%d documents of %s are held, and the graph says %d", hold.Count, hold.Source, shared)
	last, ever := w.lastChange[hold.Source]
	quiet := wasClean && w.steady && (!ever || w.ahead-last > guardWindow)
	w.check(!quiet || changed > guardAllows || unchanged == 0, falseHold, "only %d documents of %s went or changed: %+v", changed, hold.Source, hold)
}

// checkLosses counts too few losses and too many gains where it cannot tell, so it never asks for more than the rule does.
func (w *world) checkLosses(c command, source string, after view) {
	published, lost, gained := 0, 0, 0
	before, now := w.view.byDocument(), after.byDocument()
	for _, id := range union(w.published, after.documents) {
		was, existed := w.published[id]
		is, exists := after.documents[id]
		if sourceOf(id) != source {
			continue
		}
		factless := w.behind == nil && exists && hasFacts(before[id]) && !hasFacts(now[id]) && (w.extractors().hasModelFor(id) || w.extractors().of(id) == nil && was == is)
		found := hasFacts(now[id]) && (!hasFacts(before[id]) || w.behind != nil) || claimsAny(now[id]) && !claimsAny(before[id])
		if existed && (!exists || was != is || factless || !sameFindings(before[id], now[id]) || w.behind != nil) {
			w.lastChange[source] = w.ahead
		}
		switch {
		case existed && c[0] == "refresh" && (factless || w.lost(id, after) && (exists || !w.mayHaveMoved(id))):
			lost++
			w.check(!w.held[id], holdIgnored, "%s was held", id)
		case exists && (!existed || w.recovered(id, is) || found || w.decisions[id] != after.decisions[id]):
			gained++
		}
		if existed {
			published++
		}
	}
	w.peak[source] = max(w.peak[source], published)
	losses := slices.DeleteFunc(w.losses[source], func(at time.Duration) bool { return w.ahead-at >= guardWindow || c.has("--undo") })
	earlier := max(0, len(losses)-gained)
	w.check(lost == 0 || lost+earlier <= max(guardAllows, w.peak[source]/5) && lost < published,
		guardPassed, "%d of %d documents of %s went, after %d within the window", lost, published, source, earlier)
	w.losses[source] = append(losses[:max(0, min(len(losses), len(losses)+lost-gained))], slices.Repeat([]time.Duration{w.ahead}, max(0, lost-gained))...)
}

// recovered reports whether an edit may have undone a collapse.
func (w *world) recovered(id string, is content) bool {
	was := w.published[id]
	for other, c := range w.published {
		if was != is && other != id && c.shares(was) {
			return true
		}
	}
	return was != is && (4*was.size(anyPassage) < is.size(anyPassage) || lostMostRecords(is, was))
}

// checkArchive requires that a host can restore what it took out.
func (w *world) checkArchive(c command, r result, after view) {
	h := w.host
	for id, a := range h.archive {
		if slices.ContainsFunc(a.content.passages(), func(p passage) bool { return w.suspect[p] }) {
			delete(h.archive, id) // an archived document that shares a passage goes with the purged one
		} else if c[0] == "restore" && r.exit0() && (c.name() == id || c.has("--run") && a.run == h.lastDeletion) {
			is, exists := after.documents[id]
			w.check(exists && is == a.content, notRestorable, "%s should be back as %q, and is %q (there: %v)", id, a.content, is, exists)
			delete(h.archive, id)
		}
	}
	for _, id := range union(w.published, after.documents) {
		was, existed := w.published[id]
		is, exists := after.documents[id]
		if was == is && existed == exists && w.decisions[id] == after.decisions[id] {
			continue
		}
		for _, each := range w.hosts {
			delete(each.archive, id)
		}
		if existed && w.lost(id, after) && !c.has("--purge") && !c.has("--undo") && c[0] != "restore" {
			h.archive[id] = archived{was, r.report.Run}
			h.lastDeletion = max(h.lastDeletion, r.report.Run)
		}
	}
}

// checkPruning requires that restore brings back the chunks that a backfill pruned.
func (w *world) checkPruning(c command, r result, after view) {
	h := w.host
	if c.has("--pruned") && r.exit0() {
		for path, chunks := range h.pruned {
			w.check(after.chunks[path] >= chunks, notRestorable, "%s had %d chunks, and has %d", path, chunks, after.chunks[path])
		}
		h.pruned = nil
	}
	if c.has("--prune-unattributed") && r.report.Run != 0 && r.err == nil {
		h.lastPruning, h.pruned = r.report.Run, maps.Clone(w.view.chunks)
		maps.DeleteFunc(h.pruned, func(path string, _ int) bool { return after.chunks[path] > 0 })
	}
}
