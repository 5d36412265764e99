package pipeline

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"graphsync/fact"
	"graphsync/internal/prepare"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// mappedFiles holds, by id, what the mappings missed in the files of records that a run has built or removed.
// The ledger lacks that for a file that is held or only tried. It is safe for concurrent use.
type mappedFiles struct {
	mu    sync.Mutex
	files map[string]mappedFile
}

type mappedFile struct {
	format    fact.Format
	unmatched map[string]fact.Miss
}

// note takes a document's pointers from before and after a step.
func (m *mappedFiles) note(id string, was, is fact.Pointer) {
	if was.Records+is.Records == 0 && was.Unmatched == nil && is.Unmatched == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.files == nil {
		m.files = map[string]mappedFile{}
	}
	m.files[id] = mappedFile{is.Format, is.Unmatched}
}

// misses adds up what the mappings did not find in some files.
type misses struct {
	// files counts them by extractor, and missedIn by the part of a mapping.
	files, missedIn map[string]int
	parts           map[string]fact.Miss
}

func newMisses() misses { return misses{map[string]int{}, map[string]int{}, map[string]fact.Miss{}} }

func (m misses) add(extractors []string, unmatched map[string]fact.Miss) {
	for _, name := range extractors {
		m.files[name]++
	}
	for part, miss := range unmatched {
		miss.Fields = slices.Compact(slices.Sorted(slices.Values(append(m.parts[part].Fields, miss.Fields...))))
		m.missedIn[part], m.parts[part] = m.missedIn[part]+1, miss
	}
}

func (m misses) everywhere(part string) bool {
	name, _, _ := strings.Cut(part, ": ")
	return m.missedIn[part] > 0 && m.missedIn[part] == m.files[name]
}

// CheckMappings warns of each glob that matches no document, and of each part of a mapping that finds nothing in any.
// That reads every row, so it is done only after the extractors or a file of records have changed.
func (p *Pipeline) CheckMappings() error {
	today := p.Recipe.Extraction()
	if checked, err := p.Ledger.Note(manifest.Mappings); err != nil || checked == today && p.mapped.files == nil || !p.Recipe.Selective() {
		return err
	}
	missed, idle := newMisses(), p.Recipe.Globs()
	err := p.Ledger.Documents("", manifest.All(), func(row manifest.Document) error {
		if row.State() == manifest.Gone || row.ID == fact.CorrectionsID {
			return nil
		}
		file, built := p.mapped.files[row.ID]
		if !built {
			file.unmatched = row.Published.Unmatched
		}
		missed.add(p.Recipe.NamesOf(row.ID, row.Entry().Format), file.unmatched)
		idle = slices.DeleteFunc(idle, func(g prepare.Glob) bool { return g.Matches(row.ID) })
		return nil
	})
	if err != nil {
		return err
	}
	for _, g := range idle {
		remedy := "mend it, or remove it"
		if source, _ := fact.SplitID(g.Text); !p.Sources.Has(source) && !strings.ContainsAny(source, "*?[{") {
			remedy = fmt.Sprintf("start it with a source's name, as in %q", append(p.Sources.Names(), "docs")[0]+"/**")
		}
		p.warnOfSettings("the match %q of the extractor %q is for no document: %s", g.Text, g.Extractor, remedy)
	}
	for _, name := range p.Recipe.Names() {
		if missed.files[name] == 0 && !slices.ContainsFunc(idle, func(g prepare.Glob) bool { return g.Extractor == name }) {
			p.warnOfSettings("the extractor %q is for no document that it can read", name)
		}
	}
	p.warnOfMisses(missed, "any file")
	return p.Ledger.SetNote(manifest.Mappings, today)
}

// checkTriedMappings is CheckMappings for the files of a trial alone.
func (p *Pipeline) checkTriedMappings() {
	missed := newMisses()
	for id, file := range p.mapped.files {
		missed.add(p.Recipe.NamesOf(id, file.format), file.unmatched)
	}
	p.warnOfMisses(missed, "the files that were tried")
}

func (p *Pipeline) warnOfMisses(m misses, where string) {
	const shown = 30
	for _, part := range slices.Sorted(maps.Keys(m.parts)) {
		// A mapping that selects nothing explains all that is under it.
		if miss := m.parts[part]; m.everywhere(part) && !m.everywhere(miss.Under) {
			p.warnOfSettings("%s finds nothing in %s; the fields there are %q", part, where, miss.Fields[:min(len(miss.Fields), shown)])
		}
	}
}

func (p *Pipeline) warnOfSettings(format string, args ...any) {
	p.Events.Update(func(r *result.Report) {
		r.Warnings = append(r.Warnings, result.Warning{Document: p.Recipe.SettingsFile(), Reason: fmt.Sprintf(format, args...)})
	})
}
