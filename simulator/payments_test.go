package simulator

import (
	"maps"
	"slices"
	"strings"
)

// Rule 2: nothing paid twice.

func (w *world) checkPayments(c command, r result, calls []call) {
	h := w.host
	if c[0] == "gc" || c.has("--purge") || w.everPurged {
		// A purge is also carried out by the next refresh of each host that hears of it.
		defer maps.DeleteFunc(h.paid, func(paid call, _ bool) bool {
			return !h.live[paid.input] || !w.extractors().has(paid.service) && paid.service != w.settings["embedder"]
		})
	}
	for _, paid := range calls {
		extraction := isModel(paid.service)
		if stored, repeated := h.paid[paid]; repeated && !h.damaged && (stored || extraction) {
			h.inFlight--
			w.check(!stored && h.inFlight >= 0, paidTwice, "%s was asked again about passage %d", paid.service, paid.passage)
		}
		w.check(!extraction || w.isFor(c, paid), paidInVain, "%s was asked about passage %d", paid.service, paid.passage)
		w.check(!w.settled[paid] || w.onlyAnotherHostHas(paid), paidTwice, "%s was asked about passage %d, which is published", paid.service, paid.passage)
		h.paid[paid] = !r.interrupted
	}
	if r.interrupted {
		h.inFlight = max(h.inFlight, 0) + workers
	}
}

// isFor reports whether a model is for some document that ever had the passage.
// For a trial, the passage must also have been within its path, from which the document may have moved.
func (w *world) isFor(c command, paid call) bool {
	wanted, tried := false, c[0] != "try"
	for id, versions := range w.versions {
		if slices.ContainsFunc(versions, func(version content) bool { return version.has(paid.passage) }) {
			wanted, tried = wanted || slices.Contains(w.extractors().of(id), paid.service), tried || c.covers(id)
		}
	}
	return wanted && tried
}

// calls returns those that a passage's claims come from.
func (p *publishedPassage) calls() (all []call) {
	for name := range p.extractors {
		if model, is := strings.CutPrefix(name, "llm "); is {
			all = append(all, call{model, p.sentTo(toModel)})
		}
	}
	return all
}

// onlyAnotherHostHas reports whether a reply is published in no source that this host has, or ever had.
func (w *world) onlyAnotherHostHas(paid call) bool {
	return !slices.ContainsFunc(w.view.passages, func(p *publishedPassage) bool {
		return slices.Contains(p.calls(), paid) && !w.anotherHosts(sourceOf(p.document))
	})
}

// anotherHosts reports whether a source may be one that only the other host refreshes.
func (w *world) anotherHosts(source string) bool {
	return w.sources[source] == unlisted && !w.host.sources[source] && w.hosts["2"] != nil
}

func (w *world) advancePayments(c command, r result) {
	live, extracted := map[input]bool{}, map[call]bool{}
	for _, p := range w.view.passages {
		live[p.sentTo(toModel)], live[p.sentTo(toEmbedder)] = true, true
		ordinary := !p.adopted && w.sources[sourceOf(p.document)] == mounted && w.decisions[p.document] == ""
		for _, paid := range p.calls() {
			earlier, seen := extracted[paid]
			extracted[paid] = ordinary && (earlier || !seen)
		}
	}
	if w.clean {
		w.settled = maps.Clone(extracted)
	}
	maps.DeleteFunc(w.settled, func(paid call, _ bool) bool { return !extracted[paid] })
	h := w.host
	maps.DeleteFunc(h.live, func(in input, _ bool) bool { return !live[in] })
	if r.err == nil && c.readsPointers() && !h.incomplete {
		h.live = live
	}
	if c.has("--purge") || w.everPurged {
		maps.DeleteFunc(h.paid, func(paid call, _ bool) bool { return !h.live[paid.input] })
	}
}
