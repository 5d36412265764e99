package redact

import (
	"cmp"
	"slices"

	"graphsync/fact"
)

// What was stored before a rule existed is masked whenever it is shown.

// Passages returns a copy of a document's passages with their texts masked.
// They are masked as one text, since a private key can fill several.
func (m *Masker) Passages(passages []fact.Passage) []fact.Passage {
	pages := make([]fact.Page, len(passages))
	for i, p := range passages {
		pages[i].Text = p.Text
	}
	passages = slices.Clone(passages)
	for i, page := range m.Mask(fact.Text{Pages: pages}).Pages {
		passages[i].Text = page.Text
	}
	return passages
}

// Value returns a value masked. One that has something to mask becomes a string.
func (m *Masker) Value(v fact.Value) fact.Value {
	text := cmp.Or(v.Text(), string(v))
	if masked := m.Plain(text); masked != text {
		return fact.String(masked)
	}
	return v
}

// Entity masks an entity's type, name and key in place. A Page's name is its document's id, which is never masked.
func (m *Masker) Entity(label, name, key *string) {
	if masked := m.Plain(*name); masked != *name && (*label != fact.PageLabel || *name != *key) {
		*name, *key = masked, fact.Key(masked)
	}
	*label = m.Plain(*label)
}
