package simulator

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"graphsync/sync"
)

// Rule 8: purged stays purged.

type purges struct {
	everPurged bool
	// said holds the passages that were ever published under each id.
	said map[string][]passage
	// purged holds the passages whose words must be nowhere, with their document.
	purged map[passage]string
	// last holds the version that each purged document had in the graph. Every host must know that one again.
	last map[string]content
	// suspect are the passages that any purge may have known, and admitted the ids that a restore may have let in.
	suspect  map[passage]bool
	admitted map[string]bool
}

func newPurges() purges {
	return purges{said: map[string][]passage{}, purged: map[passage]string{}, last: map[string]content{}, suspect: map[passage]bool{}, admitted: map[string]bool{}}
}

// mustBeKeptOut reports whether a version has a purged document's bytes, or is mostly its text.
// It asks for well over half, since the engine measures words and this measures bytes.
func (w *world) mustBeKeptOut(id string, c content) bool {
	known := c.size(func(p passage) bool { return w.purged[p] != "" && w.last[w.purged[p]].has(p) })
	return !w.admitted[id] && (5*known > 3*c.size(anyPassage) || w.hasPurgedBytes(c))
}

func (w *world) hasPurgedBytes(c content) bool {
	return c != "" && slices.Contains(slices.Collect(maps.Values(w.last)), c)
}

// mayBeKeptOut is mustBeKeptOut for all that the purging host may have known. Half is enough, since passages differ in their words' length.
func (w *world) mayBeKeptOut(c content) bool {
	return slices.Contains(slices.Collect(maps.Values(w.decisions)), purged) && c != "" && 2*c.size(func(p passage) bool { return w.suspect[p] }) >= c.size(anyPassage)
}

// related returns the ids that a purge may take with a document: those that share text with it, directly or through others.
func (w *world) related(id string) map[string]bool {
	found := map[string]bool{id: true}
	for queue := []string{id}; len(queue) > 0; queue = queue[1:] {
		for other, versions := range w.versions {
			if !found[other] && slices.ContainsFunc(versions, func(c content) bool { return slices.ContainsFunc(w.versions[queue[0]], c.shares) }) {
				found[other], queue = true, append(queue, other)
			}
		}
	}
	return found
}

// noteCopies stops looking for purged words that an author has used in something new, or in a file that does not parse.
// A copy that differs in its bytes must be read to be known, and only a whole refresh erases it again.
func (w *world) noteCopies(c command, i *interruption) {
	for released := true; released; {
		released = false
		for id, file := range w.files {
			for _, p := range file.passages() {
				if w.purged[p] != "" && w.decisions[id] != purged && (!w.mustBeKeptOut(id, file) || file.is(broken)) {
					delete(w.purged, p)
					released = true
				}
			}
		}
	}
	reads := c[0] == "refresh" || c[0] == "try" || c[0] == "backfill" || c[0] == "delete" && c.name() == ""
	erases := c.refreshesAll() && c.writes() && i.how == "" && w.settings["on_change"] == "replace"
	for id, file := range w.files {
		for _, p := range file.passages() {
			if reads && !erases && w.purged[p] != "" && w.decisions[id] != purged && !w.hasPurgedBytes(file) {
				w.host.erased[p] = false
			}
		}
	}
}

func (w *world) followPurge(from, to string) {
	w.said[to] = slices.Concat(w.said[to], w.said[from])
	if last, known := w.last[from]; known {
		w.last[to] = last
	}
	for p, owner := range w.purged {
		if owner == from {
			w.purged[p] = to
		}
	}
}

func (w *world) checkPurges(c command, r result, after view) {
	for id, version := range after.documents {
		if was, existed := w.published[id]; (!existed || was != version) && !slices.Contains(slices.Collect(maps.Values(w.published)), version) {
			w.check(!w.mustBeKeptOut(id, version), purgedReturns, "%s is %q", id, version)
		}
	}
	if c[0] == "restore" {
		w.admitted[c.name()] = true
	}
	if c.has("--purge") && after.decisions[c.name()] == purged {
		w.notePurge(c.name(), r, after)
	}
	h := w.host
	if r.err == nil && (c[0] == "refresh" || c.has("--purge")) {
		for p, owner := range w.purged {
			if _, heard := h.erased[p]; !heard {
				h.erased[p] = !anotherHas(h.listed, map[string]bool{owner: true}, p)
			}
		}
	}
	w.searchForPurged(after)
	maps.DeleteFunc(w.last, func(id string, _ content) bool { return after.decisions[id] != purged })
	maps.DeleteFunc(w.purged, func(_ passage, id string) bool { return after.decisions[id] != purged })
	for _, each := range w.hosts {
		maps.DeleteFunc(each.erased, func(p passage, _ bool) bool { return w.purged[p] == "" })
	}
	for id, version := range after.documents {
		w.said[id] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(w.said[id], version.passages()))))
	}
	if c.refreshesAll() && r.err == nil {
		maps.DeleteFunc(h.listed, func(id string, _ []content) bool { return w.sources[sourceOf(id)] == mounted })
		w.noteListing(c)
	}
}

func (w *world) notePurge(named string, r result, after view) {
	w.everPurged = true
	for id := range w.related(named) {
		for _, version := range w.versions[id] {
			for _, p := range version.passages() {
				w.suspect[p] = true
			}
		}
	}
	taken, others := map[string]bool{}, map[string][]content{}
	for id, decision := range after.decisions {
		taken[id] = decision == purged && w.decisions[id] != purged
	}
	for other, c := range w.files {
		others[other] = append(others[other], c)
	}
	for other, c := range after.documents {
		others[other] = append(others[other], c)
		w.check(!strings.HasPrefix(other, named+"@") && (c == "" || c != w.tellingVersion(named)), purgedReturns, "%s is a copy of the purged document", other)
	}
	for id := range taken {
		if !taken[id] {
			continue
		}
		w.last[id] = w.tellingVersion(id)
		for _, p := range w.said[id] {
			// An old version that this host no longer has cannot be looked for in other documents' old versions or adopted values.
			if !anotherHas(others, taken, p) && (w.last[id].has(p) || !anotherHas(w.versions, taken, p) && !w.otherPipelineRan && w.purged[p] == "") {
				w.purged[p] = id
			}
		}
		for _, p := range w.last[id].passages() {
			told := slices.ContainsFunc(r.report.Problems, func(p sync.Problem) bool { return p.Action == sync.Remains })
			w.check(told || r.err != nil || w.purged[p] == "" || !strings.Contains(after.theirs, p.text()), purgedWordsStay, "others have passage %d, and the purge does not say so", p)
		}
	}
}

// tellingVersion returns a document's published version, unless that is a stub which it may have collapsed to.
func (w *world) tellingVersion(id string) content {
	version := w.published[id]
	if version.has(notice) || slices.ContainsFunc(w.versions[id], func(c content) bool { return 4*version.size(anyPassage) < c.size(anyPassage) }) {
		return ""
	}
	return version
}

// anotherHas reports whether a version of any document but some has a passage.
func anotherHas(versions map[string][]content, some map[string]bool, p passage) bool {
	for other, all := range versions {
		if !some[other] && slices.ContainsFunc(all, func(c content) bool { return c.has(p) }) {
			return true
		}
	}
	return false
}

// searchForPurged looks in every property of the graph, and in every byte of the state folder.
func (w *world) searchForPurged(v view) {
	if w.behind != nil && v.text == w.view.text {
		v = view{}
	}
	files := w.stateFiles(w.host)
	if len(w.purged) > 0 {
		files["the history"], files["the clone"] = w.unpackedHistory(w.host), w.unpackedClones(w.host)
	}
	// Only this host's own mailbox must be empty: another host may have left work there since it last heard of a purge.
	var record struct{ Mailbox string }
	if json.Unmarshal([]byte(files["mailbox.json"]), &record) == nil {
		objects, _ := filepath.Glob(filepath.Join(w.dir, "store", record.Mailbox, "*", "*"))
		for _, path := range objects {
			data, err := os.ReadFile(path)
			w.must(err)
			files[path] = string(data)
		}
	}
	for p, id := range w.purged {
		if strings.Contains(v.theirs, p.word()) { // a purge leaves the nodes of others alone
			delete(w.purged, p)
			continue
		}
		for line := range strings.Lines(v.text) {
			w.check(!strings.Contains(line, p.word()), purgedWordsStay, "passage %d of %s is in the graph: %s", p, id, line)
		}
		for path, data := range files {
			if at := strings.Index(data, p.word()); at >= 0 {
				w.check(!w.host.erased[p], purgedWordsStay, "passage %d of %s is in %s: %q", p, id, path, data[max(0, at-60):min(len(data), at+60)])
			}
		}
	}
}
