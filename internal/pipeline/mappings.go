package pipeline

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// CheckMappings warns of each extractor that is for no document, and of each part of a mapping that finds nothing in any.
// That reads every row, so it is done only after the extractors or a file of records have changed.
func (p *Pipeline) CheckMappings() error {
	today := p.Recipe.Extraction()
	if checked, err := p.Ledger.Note(manifest.Mappings); err != nil || checked == today && !p.mapped.Load() || !p.Recipe.Selective() {
		return err
	}
	documents, missedIn, misses := map[string]int{}, map[string]int{}, map[string]fact.Miss{}
	err := p.Ledger.Documents("", manifest.All(), func(row manifest.Document) error {
		if row.State() == manifest.Gone || row.ID == fact.CorrectionsID {
			return nil
		}
		for _, name := range p.Recipe.NamesOf(row.ID, row.Entry().Format) {
			documents[name]++
		}
		for part, miss := range row.Published.Unmatched {
			miss.Fields = slices.Compact(slices.Sorted(slices.Values(append(misses[part].Fields, miss.Fields...))))
			missedIn[part], misses[part] = missedIn[part]+1, miss
		}
		return nil
	})
	if err != nil {
		return err
	}
	warn := func(format string, args ...any) {
		p.Events.Update(func(r *result.Report) {
			r.Warnings = append(r.Warnings, result.Warning{Document: p.Recipe.SettingsFile(), Reason: fmt.Sprintf(format, args...)})
		})
	}
	for _, name := range p.Recipe.Names() {
		if documents[name] == 0 {
			warn("the extractor %q is for no document: its match must start with a source's name, as in %q", name, p.exampleGlob())
		}
	}
	missedEverywhere := func(part string) bool {
		name, _, _ := strings.Cut(part, ": ")
		return missedIn[part] > 0 && missedIn[part] == documents[name]
	}
	const shown = 30
	for _, part := range slices.Sorted(maps.Keys(misses)) {
		// A mapping that selects nothing explains all that is under it.
		if miss := misses[part]; missedEverywhere(part) && !missedEverywhere(miss.Under) {
			warn("%s finds nothing in any file; the fields there are %q", part, miss.Fields[:min(len(miss.Fields), shown)])
		}
	}
	return p.Ledger.SetNote(manifest.Mappings, today)
}

func (p *Pipeline) exampleGlob() string { return append(p.Sources.Names(), "docs")[0] + "/**" }
