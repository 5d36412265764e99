package simulator

import (
	"maps"
	"slices"
)

// Rule 2: nothing paid twice.

func (w *world) checkPayments(c command, r result) {
	h := w.host
	if c[0] == "gc" || c.has("--purge") || w.everPurged {
		// A purge is also carried out by the next refresh of each host that hears of it.
		defer maps.DeleteFunc(h.paid, func(paid call, _ bool) bool {
			return !h.live[paid.input] || paid.service != w.settings["extractor"] && paid.service != w.settings["embedder"]
		})
	}
	for _, paid := range w.services.takeCalls() {
		extraction := paid.service == w.settings["extractor"]
		if stored, repeated := h.paid[paid]; repeated && !h.damaged && (stored || extraction) {
			h.inFlight--
			w.check(!stored && h.inFlight >= 0, paidTwice, "%s was asked again about passage %d", paid.service, paid.passage)
		}
		w.check(!extraction || !w.settled[paid.input] || w.onlyAnotherHostHas(paid.input), paidTwice, "%s was asked about passage %d, which is published", paid.service, paid.passage)
		h.paid[paid] = !r.interrupted
	}
	if r.interrupted {
		h.inFlight = max(h.inFlight, 0) + workers
	}
}

// onlyAnotherHostHas reports whether an input is published in no source that this host has, or ever had.
func (w *world) onlyAnotherHostHas(in input) bool {
	return !slices.ContainsFunc(w.view.passages, func(p *publishedPassage) bool {
		return p.sentTo(toModel) == in && !w.anotherHosts(sourceOf(p.document))
	})
}

// anotherHosts reports whether a source may be one that only the other host refreshes.
func (w *world) anotherHosts(source string) bool {
	return w.sources[source] == unlisted && !w.host.sources[source] && w.hosts["2"] != nil
}

func (w *world) advancePayments(c command, r result) {
	live, extracted := map[input]bool{}, map[input]bool{}
	for _, p := range w.view.passages {
		in := p.sentTo(toModel)
		ordinary := !p.adopted && w.sources[sourceOf(p.document)] == mounted && w.decisions[p.document] == ""
		earlier, seen := extracted[in]
		live[in], live[p.sentTo(toEmbedder)], extracted[in] = true, true, ordinary && (earlier || !seen)
	}
	if w.clean {
		w.settled = maps.Clone(extracted)
	}
	maps.DeleteFunc(w.settled, func(in input, _ bool) bool { return !extracted[in] })
	h := w.host
	maps.DeleteFunc(h.live, func(in input, _ bool) bool { return !live[in] })
	if r.err == nil && c.readsPointers() && !h.incomplete {
		h.live = live
	}
	if c.has("--purge") || w.everPurged {
		maps.DeleteFunc(h.paid, func(paid call, _ bool) bool { return !h.live[paid.input] })
	}
}
