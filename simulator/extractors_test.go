package simulator

import (
	"fmt"
	"slices"
	"strings"
)

// The extractors. Each but the rules marks its entities with its own name, so that
// the graph shows which one a document was built with.
const (
	firstModel  = "one"
	secondModel = "two"
	// blindModel answers, and finds nothing.
	blindModel = "blind"
	rules      = "rules"
	records    = "records"
)

func isModel(name string) bool {
	return name == firstModel || name == secondModel || name == blindModel
}

// extractors is the setting extract as a script writes it, such as "rules+one@a/d".
// The mapping of records comes last unless it is named.
type extractors string

func (w *world) extractors() extractors { return extractors(w.settings["extractor"]) }

func (e extractors) entries() []string {
	all := strings.Split(string(e), "+")
	if !slices.Contains(all, records) {
		all = append(all, records)
	}
	return all
}

func (e extractors) has(name string) bool {
	return slices.ContainsFunc(e.entries(), func(entry string) bool { return strings.HasPrefix(entry+"@", name+"@") })
}

// of returns the names of those that are for a document, in order.
func (e extractors) of(id string) (names []string) {
	for _, entry := range e.entries() {
		name, folder, limited := strings.Cut(entry, "@")
		if (!limited || strings.HasPrefix(id, folder+"/")) && (name != records || holdsRecords(id)) {
			names = append(names, name)
		}
	}
	return names
}

func (e extractors) hasModelFor(id string) bool { return slices.ContainsFunc(e.of(id), isModel) }

// extractSetting leaves the mapping out until a file of records is written, so that the short forms are played too.
func (w *world) extractSetting() string {
	var all []string
	for _, entry := range w.extractors().entries() {
		name, folder, limited := strings.Cut(entry, "@")
		match := ""
		if limited {
			match = fmt.Sprintf(`, match: ["%s/**"]`, folder)
		}
		switch {
		case isModel(name):
			all = append(all, fmt.Sprintf("{kind: llm, base_url: %q, model: %s, grounding: false, context: %t%s}", w.services.url, name, w.settings["context"] == "on", match))
		case name == rules:
			all = append(all, "{kind: rules"+match+"}")
		case w.everRecords:
			all = append(all, mapping)
		}
	}
	switch {
	case len(all) > 1:
		return "[" + strings.Join(all, ", ") + "]"
	case w.extractors() == rules:
		return ""
	}
	return strings.Join(all, "")
}
