package simulator

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"graphsync/sync"
)

// correctionsID is the document whose passages are the corrections.
const correctionsID = "~corrections/all"

// correction is an entry of the file. Other is the property for set and unset, and else a relationship's end, if there is one.
type correction struct{ verb, name, other string }

// fixed is the value that a correction sets.
const fixed = "fixed"

func (c correction) String() string {
	thing := func(name string) string { return "{type: Thing, name: " + name + "}" }
	switch {
	case c.verb == "set":
		return fmt.Sprintf("- {entity: %s, set: {%s: %s}}\n", thing(c.name), c.other, fixed)
	case c.verb == "unset":
		return fmt.Sprintf("- {entity: %s, unset: [%s]}\n", thing(c.name), c.other)
	case c.other == "":
		return fmt.Sprintf("- {%s: %s}\n", c.verb, thing(c.name))
	}
	return fmt.Sprintf("- {%s: {from: %s, type: NEAR, to: %s}}\n", c.verb, thing(c.name), thing(c.other))
}

// claims returns what the correction itself states.
func (c correction) claims() statements {
	key, end := strings.ToLower(c.name), strings.ToLower(c.other)
	switch {
	case c.verb == "set":
		return statements{key: {"name": c.name, c.other: fixed}}
	case c.verb != "add":
		return statements{}
	case c.other == "":
		return statements{key: {"name": c.name}}
	}
	return statements{key: {"name": c.name}, end: {"name": c.other}, key + ">" + end: {}}
}

type corrections []correction

// applied returns some claims less what the corrections overrule.
func (all corrections) applied(claims statements) statements {
	kept := statements{}
	for subject, claimed := range claims {
		kept[subject] = maps.Clone(claimed)
	}
	for _, c := range all {
		switch key := strings.ToLower(c.name); {
		case c.verb == "unset", c.verb == "set" && kept[key][c.other] != fixed:
			delete(kept[key], c.other)
		case c.verb == "deny" && c.other != "":
			delete(kept, key+">"+strings.ToLower(c.other))
		case c.verb == "deny":
			maps.DeleteFunc(kept, func(subject string, _ values) bool { return slices.Contains(strings.Split(subject, ">"), key) })
		}
	}
	return kept
}

func (all corrections) overrule(claims statements) bool { return !all.applied(claims).equal(claims) }

// areStatedBy reports whether some passages claim what the corrections state, one each.
func (all corrections) areStatedBy(passages []*publishedPassage) bool {
	left := slices.Clone(all)
	for _, p := range passages {
		at := slices.IndexFunc(left, func(c correction) bool { return c.claims().equal(p.claims) })
		if at < 0 {
			return false
		}
		left = slices.Delete(left, at, at+1)
	}
	return len(left) == 0
}

// correct adds an entry to the file or takes it out. The first entry also names the file in the settings.
func (w *world) correct(words []string) {
	words = append(words, "")
	c := correction{words[1], words[2], words[3]}
	kind := c.verb
	if c.other != "" && !strings.HasSuffix(kind, "set") {
		kind += " a relationship"
	}
	w.coverage.shaping[words[0]+" "+kind]++
	w.entries, w.steady = slices.DeleteFunc(w.entries, func(other correction) bool { return other == c }), false
	if words[0] == "correct" {
		if w.entries = append(w.entries, c); w.settings["corrections"] == "" {
			w.settings["corrections"] = "on"
		}
	}
}

// correctionsSetting writes the file, which both hosts share.
func (w *world) correctionsSetting() string {
	var text strings.Builder
	for _, c := range w.entries {
		text.WriteString(c.String())
	}
	file := filepath.Join(w.dir, "corrections.yaml")
	switch w.settings["corrections"] {
	case "", "off":
		return ""
	case string(missing):
		w.must(os.RemoveAll(file))
		return file
	case broken:
		text.WriteString("- {deny: [\n")
	}
	w.must(os.WriteFile(file, []byte(text.String()), 0o600))
	return file
}

// todaysCorrections returns the entries that are in force, with their names after aliases.
func (w *world) todaysCorrections() (all corrections) {
	if w.settings["corrections"] == "on" {
		for _, c := range w.entries {
			all = append(all, correction{c.verb, w.todaysRecipe().name(c.name), c.other})
		}
	}
	return all
}

// correctionsAreRefused reports whether the file is missing or broken, or contradicts itself.
func (w *world) correctionsAreRefused() bool {
	today := w.todaysCorrections()
	return w.settings["corrections"] == broken || w.settings["corrections"] == string(missing) ||
		slices.ContainsFunc(today, func(c correction) bool { return today.overrule(c.claims()) })
}

// checkRefusal runs a command that would publish while the corrections are refused.
func (w *world) checkRefusal(c command) result {
	w.coverage.shaping["a command meets faulty corrections"]++
	r := w.run(c, newInterruption(""))
	w.check(errors.As(r.err, new(*sync.UsageError)), badCorrectionsPass, "it ends with %v", r.err)
	w.checkSame(w.look().text, w.view.text, badCorrectionsPass, "the graph")
	calls := w.services.takeCalls()
	w.check(len(calls) == 0, badCorrectionsPass, "it paid for %v", calls)
	return r
}

// checkCorrections requires that a refresh brings today's corrections to every document, also
// to one that is held, fails or lies outside its paths. Any command brings them to a version that it publishes.
func (w *world) checkCorrections(c command, r result, after view) {
	today, refreshed := w.todaysCorrections(), c[0] == "refresh" && r.err == nil
	for id, passages := range after.byDocument() {
		if refreshed && !w.anotherHosts(sourceOf(id)) || after.documents[id] != w.published[id] && c[0] != "backfill" {
			w.check(!slices.ContainsFunc(passages, func(p *publishedPassage) bool { return today.overrule(p.claims) }) && (w.awaited(id, passages) || w.someRecipeBuilt(id, w.claiming(passages), today)),
				notCorrected, "%s under %q: %s", id, today, describeClaims(passages))
		}
	}
	if c[0] == "refresh" && len(today) > 0 {
		if refreshed {
			clear(w.correctedBy)
		}
		w.correctedBy[w.host] = true
	}
	if refreshed && !w.mayLeaveCorrections() {
		w.check(today.areStatedBy(after.corrections), notCorrected, "the graph's corrections are not %q: %s", today, describeClaims(after.corrections))
	}
}

// mayLeaveCorrections reports whether the settings name no file, and the graph's corrections may be another host's.
func (w *world) mayLeaveCorrections() bool {
	return w.settings["corrections"] == "off" && slices.ContainsFunc(slices.Collect(maps.Keys(w.correctedBy)), func(h *host) bool { return h != w.host })
}

// mendCorrections leaves a file that is accepted, and that this host may publish.
func (w *world) mendCorrections() {
	if state := w.settings["corrections"]; state == broken || state == string(missing) || w.mayLeaveCorrections() {
		w.settings["corrections"] = "on"
	}
	for w.correctionsAreRefused() {
		w.entries = w.entries[1:]
	}
}
