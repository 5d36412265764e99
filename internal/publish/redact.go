package publish

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"graphsync/internal/graph"
	"graphsync/internal/purged"
	"graphsync/manifest"
)

// Redaction is one archived record of others' data that a purge changes.
type Redaction struct {
	Run int64
	// What says which kind of record it is, and holds none of its words.
	What string
	// Whole says that nothing of it is left.
	Whole bool
}

// RedactArchive takes out of the archive what went with the purged documents, and their words out of all other records.
func (f *Foreign) RedactArchive(text *purged.Text, ids map[string]bool) (all []Redaction, err error) {
	r := redactor{text, ids}
	add := func(some []Redaction, failure error) { all, err = append(all, some...), cmp.Or(err, failure) }
	add(redactKind(f.c.Ledger, additionsKind, "what others had added to our nodes", r.additions))
	add(redactKind(f.c.Ledger, mendedKind, "the values that verify --repair replaced", r.additions))
	add(redactKind(f.c.Ledger, adoptionKind, "the nodes as they were before backfill", r.adoption))
	for _, each := range [][2]string{
		{chunkKind, "another pipeline's chunks"}, {prunedKind, "what backfill pruned"}, {relabelledKind, "the pages that backfill relabelled"},
		{dedupKind, "what dedup merged"}, {strayKind, "the passages that verify --repair removed"},
	} {
		add(redactKind(f.c.Ledger, each[0], each[1], r.whole))
	}
	return all, err
}

// redactKind applies redact to each record of a kind. That reports whether it changed the record, and whether anything is left.
func redactKind[T archivable](ledger *manifest.Store, kind, what string, redact func(*T) (changed, left bool)) (all []Redaction, _ error) {
	stored, records, err := archived[T](ledger, kind, func(manifest.ForeignRecord) bool { return true })
	var dropped, rewritten []manifest.ForeignRecord
	var rests []T
	for i, s := range stored {
		changed, left := redact(&records[i])
		switch {
		case changed && !left:
			dropped, all = append(dropped, s), append(all, Redaction{s.Run, what, true})
		case changed:
			rewritten, rests, all = append(rewritten, s), append(rests, records[i]), append(all, Redaction{s.Run, what, false})
		}
	}
	if err != nil {
		return nil, err
	}
	return all, cmp.Or(store(ledger, rewritten, rests), unarchive(ledger, dropped))
}

// redactor takes purged text out of archived records. A record that is about something in
// that text loses every word that only the text had. Any other loses only what quotes it.
type redactor struct {
	text *purged.Text
	// ids holds the purged documents.
	ids map[string]bool
}

func (r redactor) properties(p graph.Properties, about bool) (changed bool) {
	for _, value := range p {
		text, _ := value.(string)
		about = about || r.text.Quotes(text)
	}
	for name, value := range p {
		rest, redacted := purged.Redact(value, func(line string) bool { return r.text.Quotes(line) || about && r.text.Reveals(line) })
		if text, _ := rest.(string); r.text.Quotes(text) { // no single line shows it
			rest, redacted = nil, true
		}
		if p[name], changed = rest, changed || redacted; rest == nil {
			delete(p, name)
		}
	}
	if changed { // a vector may have been made of the text
		maps.DeleteFunc(p, func(_ string, value any) bool {
			list, _ := value.([]any)
			return slices.ContainsFunc(list, func(item any) bool { _, number := item.(float64); return number })
		})
	}
	return changed
}

// onlyPurged reports whether only the purged text has a name.
func (r redactor) onlyPurged(name string) bool { return r.text.Mentions(name) && r.text.Reveals(name) }

func (r redactor) additions(a *graph.Additions) (changed, left bool) {
	if r.ids[a.Document] && !r.text.Surviving.Has(a.Fact()) {
		return true, false
	}
	_, name, _ := strings.Cut(a.Subject, " ")
	about := r.text.Mentions(name)
	if r.onlyPurged(name) { // the identity is a hash, and is all that putting back needs
		a.Subject, changed = "", true
	}
	changed = r.properties(a.Properties, about) || changed
	for _, attached := range a.Relationships {
		changed = r.properties(attached.Properties, about) || changed
	}
	return changed, !a.Empty()
}

func (r redactor) adoption(a *graph.Adoption) (changed, left bool) {
	return r.properties(a.Displaced, r.names(a.Displaced)), true
}

// names reports whether the purged text mentions a node with these properties.
func (r redactor) names(p graph.Properties) bool {
	return slices.ContainsFunc([]string{"name", "title", "id", "key"}, func(property string) bool {
		name, _ := p[property].(string)
		return r.text.Mentions(name)
	})
}

func (r redactor) whole(w *wholeRecord) (changed, left bool) {
	if r.ids[w.Adopter.Document] {
		return true, false
	}
	if w.Type != "" {
		return r.relationship(graph.WholeRelationship{Properties: w.Properties, From: w.From, To: w.To})
	}
	changed = r.properties(w.Properties, r.names(w.Properties))
	w.Relationships = slices.DeleteFunc(w.Relationships, func(each graph.WholeRelationship) bool {
		redacted, left := r.relationship(each)
		changed = changed || redacted
		return !left
	})
	return changed, len(w.Properties) > 0
}

func (r redactor) relationship(each graph.WholeRelationship) (changed, left bool) {
	if r.onlyPurged(each.From.Name) || r.onlyPurged(each.To.Name) {
		return true, false
	}
	return r.properties(each.Properties, r.text.Mentions(each.From.Name) && r.text.Mentions(each.To.Name)), true
}

// Quoting returns the nodes and relationships in the graph on which others have written text that quotes the purged documents.
func (f *Foreign) Quoting(ctx context.Context, text *purged.Text, ids []string) ([]graph.Written, error) {
	return f.c.Graph.OthersTexts(ctx, ids, text.Quotes)
}
