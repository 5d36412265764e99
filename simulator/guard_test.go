package simulator

import (
	"maps"
	"slices"
)

// Rule 7: one door out.

// lost reports whether a step took a published document, or all of its text.
func (w *world) lost(id string, after view) bool {
	is, exists := after.documents[id]
	if exists {
		return is == "" && w.published[id] != ""
	}
	return !w.moved(id, after)
}

func (w *world) checkGuard(c command, r result, after view) {
	if c[0] == "refresh" {
		for _, source := range sourceNames() {
			w.checkLosses(source, after)
		}
	}
	for id := range w.held {
		if _, exists := after.documents[id]; !exists || after.decisions[id] != "" {
			w.release(id)
		}
	}
	for _, hold := range r.report.Holds {
		for id := range after.documents {
			_, onDisk := w.files[id]
			if c.covers(id) && sourceOf(id) == hold.Source && !onDisk && after.decisions[id] == "" && w.sources[hold.Source] == mounted && !w.mayHaveMoved(id) && r.err == nil {
				w.held[id], w.host.held[id] = true, true
			}
		}
	}
}

// mayHaveMoved reports whether a file has the bytes of a document, whose move may yet have to succeed.
func (w *world) mayHaveMoved(id string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(w.files)), func(c content) bool { return slices.Contains(w.versions[id], c) })
}

func (w *world) checkLosses(source string, after view) {
	published, lost := 0, 0
	for id := range w.published {
		if sourceOf(id) != source {
			continue
		}
		if published++; w.lost(id, after) {
			lost++
			w.check(!w.held[id], either(!w.host.held[id], holdIsPerHost, holdIgnored), "%s was held", id)
		}
	}
	limit := max(guardAllows, published/5)
	w.check(lost <= limit && (lost < published || lost == 0), guardPassed, "%d of %d documents of %s went", lost, published, source)
	if w.settings["extractor"] != blindModel || w.behind != nil {
		return
	}
	hasFacts := func(passages []*publishedPassage) bool { return !recipe{extractor: blindModel}.built(passages) }
	before, now := w.view.byDocument(), after.byDocument()
	for id := range w.published {
		if sourceOf(id) == source && hasFacts(before[id]) && !hasFacts(now[id]) && !w.lost(id, after) {
			lost++
		}
	}
	w.check(lost <= limit, guardPassed, "%d of %d documents of %s lost their facts", lost, published, source)
}

// checkArchive requires that a host can restore what it took out.
func (w *world) checkArchive(c command, r result, after view) {
	h := w.host
	for id, a := range h.archive {
		if c[0] == "restore" && r.exit0() && (c.name() == id || c.has("--run") && a.run == h.lastDeletion) {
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
