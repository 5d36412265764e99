package simulator

import (
	"maps"
	"slices"
	"strings"
)

// Rule 8: purged stays purged.

type purges struct {
	everPurged bool
	// said holds the passages that were ever published under each id.
	said map[string][]passage
	// purged holds the passages whose words must be nowhere, with their document.
	purged map[passage]string
	// copied are those of them that a file of another name has had since, and
	// loaded the passages that the other pipeline wrote into the database.
	copied, loaded map[passage]bool
}

func newPurges() purges {
	return purges{said: map[string][]passage{}, purged: map[passage]string{}, copied: map[passage]bool{}, loaded: map[passage]bool{}}
}

// mostlyPurged reports whether a new document must be kept out.
func (w *world) mostlyPurged(c content) bool {
	all := c.passages()
	return 2*len(slices.DeleteFunc(c.passages(), func(p passage) bool { return w.purged[p] == "" })) > len(all) || slices.ContainsFunc(
		slices.Collect(maps.Keys(w.decisions)), func(id string) bool { return w.decisions[id] == purged && slices.Contains(w.versions[id], c) })
}

// noteCopies stops looking for purged words that an author has used in something new.
func (w *world) noteCopies(id string, c content) {
	keptOut := w.mostlyPurged(c)
	for _, p := range c.passages() {
		if owner := w.purged[p]; owner != "" && owner != id {
			if w.copied[p] = true; !keptOut {
				delete(w.purged, p)
			}
		}
	}
}

func (w *world) followPurge(from, to string) {
	w.said[to] = slices.Concat(w.said[to], w.said[from])
	for p, owner := range w.purged {
		if owner == from {
			w.purged[p] = to
		}
	}
}

func (w *world) checkPurges(c command, r result, after view) {
	if id := c.name(); c.has("--purge") && after.decisions[id] == purged {
		w.notePurge(id, after)
	}
	h := w.host
	if r.err == nil && (c[0] == "refresh" || c.has("--purge")) {
		for p, owner := range w.purged {
			if _, heard := h.erased[p]; !heard {
				h.erased[p] = !anotherHas(h.listed, owner, p)
			}
		}
	}
	w.searchForPurged(after)
	maps.DeleteFunc(w.purged, func(p passage, id string) bool {
		lifted := after.decisions[id] != purged
		for _, each := range w.hosts {
			if lifted {
				delete(each.erased, p)
			}
		}
		return lifted
	})
	for id, version := range after.documents {
		w.said[id] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(w.said[id], version.passages()))))
	}
	if c.refreshesAll() && r.err == nil {
		maps.DeleteFunc(h.listed, func(id string, _ []content) bool { return w.sources[sourceOf(id)] == mounted })
		w.noteListing(c)
	}
}

func (w *world) notePurge(id string, after view) {
	w.everPurged = true
	others := map[string][]content{}
	for other, c := range w.files {
		others[other] = append(others[other], c)
	}
	for other, c := range after.documents {
		others[other] = append(others[other], c)
		w.check(!strings.HasPrefix(other, id+"@"), purgedReturns, "%s is a copy of the purged document", other)
	}
	for _, p := range w.said[id] {
		if !anotherHas(others, id, p) && w.decisions[id] != purged {
			w.purged[p] = id
		}
	}
	// An archived document that shares a passage goes with the purged one.
	for _, h := range w.hosts {
		maps.DeleteFunc(h.archive, func(other string, a archived) bool {
			return other == id || slices.ContainsFunc(w.versions[id], func(c content) bool { return slices.ContainsFunc(c.passages(), a.content.has) })
		})
	}
}

func anotherHas(versions map[string][]content, id string, p passage) bool {
	for other, all := range versions {
		if other != id && slices.ContainsFunc(all, func(c content) bool { return c.has(p) }) {
			return true
		}
	}
	return false
}

// searchForPurged looks in every property of the graph, and in every byte of the state folder.
func (w *world) searchForPurged(v view) {
	files := w.stateFiles(w.host)
	for p, id := range w.purged {
		check := either(w.copied[p], purgedReturns, either(w.loaded[p], purgedStaysAdopted, purgedWordsStay))
		w.check(w.behind != nil && v.text == w.view.text || !strings.Contains(v.text, p.word()), check, "passage %d of %s is in the graph", p, id)
		for path, data := range files {
			w.check(!w.host.erased[p] || !strings.Contains(data, p.word()), check, "passage %d of %s is in %s", p, id, path)
		}
	}
}
