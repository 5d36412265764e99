package terms

import (
	"path"
	"strings"

	"graphsync/fact"
)

// Text returns the terms of a text, with repeats.
func (a *Analyzer) Text(text string) []string { return a.appendTerms(nil, text) }

func (a *Analyzer) appendTerms(all []string, text string) []string {
	words := a.Words(text)
	all = append(all, identifiers(text, words)...)
	for _, w := range words {
		if !w.Stop {
			all = append(append(all, w.Term), w.variants...)
		}
	}
	return all
}

// Passage returns the terms under which a passage is indexed. The title is its document's, and may be empty.
// All go into one field, because Lucene sums the scores of fields, and a title alone would then outweigh any text.
func (a *Analyzer) Passage(sourceID, title string, p fact.Passage) []string {
	document, text := fact.DocumentOf(sourceID), Visible(p.Text)
	_, file := fact.SplitID(document)
	above := []string{title, strings.TrimSuffix(file, path.Ext(file))}
	for _, heading := range p.Context.Headings {
		if heading != title {
			above = append(above, heading)
		}
	}
	// The title, the path and the headings count twice. The text has its own headings once already.
	all := a.appendTerms(make([]string, 0, len(text)/5+32), strings.Join(above, "\n"))
	all = append(all, all...)
	for line := range strings.Lines(text) {
		if heading, marked := strings.CutPrefix(strings.TrimLeft(line, "#"), " "); marked && line[0] == '#' && strings.TrimSpace(heading) != title {
			all = a.appendTerms(all, heading)
		}
	}
	all = a.appendTerms(a.appendTerms(all, p.Context.Columns), text)
	for _, name := range a.Names(document, title) {
		all = append(all, name.Term())
	}
	return append(all, OfDocument(document), OfPassage(sourceID))
}

// OfDocument returns the term that all passages of a document have. No word starts as it does.
func OfDocument(id string) string { return "@" + fact.Fingerprint(id)[:12] }

// OfPassage returns the term that only a passage and its exact copies have.
func OfPassage(sourceID string) string { return sourceID[len(fact.DocumentOf(sourceID)):] }
