package records

import (
	"fmt"
	"strings"

	"graphsync/fact"
	"graphsync/internal/frontmatter"
)

// The reasons in Reply.Dropped.
const (
	dropNameless  = "record without a name"
	dropNotSingle = "list or map in the place of a single value"
)

// mention is an entity as one record gives it.
type mention struct {
	*mapping
	name string
	// line is the first line of its record in the file, and at is the offset of its name in the record's text.
	line, at int32
	values   []statement
	// outer is the index of the mention that it is related to, or -1.
	outer int
}

// statement is the value of a property, with the offset of its field in the record's text.
type statement struct {
	property string
	value    fact.Value
	at       int32
}

// loss is something that a mapping asks for and a record does not give.
type loss struct {
	*mapping
	reason   string
	line, at int32
	// obstacle is the setting or the placeholder that met a list or a map, if any did.
	obstacle string
}

// walk applies the mappings of one extractor to one record.
type walk struct {
	*Reading
	// text starts with the text of the record.
	text     string
	mentions []mention
	losses   []loss
	// seen, if not nil, is told of each value that a mapping is applied to.
	seen func(*mapping, match)
}

func (r *Reading) walk(extractor int, rec record, seen func(*mapping, match)) walk {
	w := walk{Reading: r, text: r.Text.Pages[0].Text[rec.start:], seen: seen}
	var m match
	for _, s := range rec.selectedBy {
		if s.extractor != extractor {
			continue
		}
		if m.value == nil {
			m, w.mentions = rec.open(), make([]mention, 0, 1+len(s.related))
		}
		w.apply(s.mapping, m, -1)
	}
	return w
}

// apply takes a value that a mapping has selected.
func (w *walk) apply(m *mapping, selected match, outer int) {
	switch {
	case m.Split == "" || selected.isBlank():
		w.mention(m, selected, outer)
	case selected.kind == listKind:
		for i := range selected.children {
			w.apply(m, match{value: &selected.children[i]}, outer)
		}
	case selected.kind == mapKind:
		w.losses = append(w.losses, loss{m, dropNotSingle, selected.first, selected.at, "split"})
	default:
		w.split(m, selected, outer)
	}
}

func (w *walk) split(m *mapping, selected match, outer int) {
	at := selected.at
	if strings.HasPrefix(w.text[at:], selected.key+": ") {
		at += int32(len(selected.key))
	}
	for text := range strings.SplitSeq(selected.text, m.Split) {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		// Only the first line of a part is in the record's text as it is, since later ones are indented.
		line, _, _ := strings.Cut(text, "\n")
		at += int32(max(strings.Index(w.text[at:], line), 0))
		w.mention(m, match{&value{kind: frontmatter.KindOf(text), key: selected.key, text: text, first: selected.first, at: at}, selected.keyed}, outer)
		at = min(at+int32(len(line)), int32(len(w.text)))
	}
}

// mention goes on to the related records even if this one has no name.
func (w *walk) mention(m *mapping, record match, outer int) {
	if w.seen != nil {
		w.seen(m, record)
	}
	self := -1
	switch name, obstacle := w.fill(m.name, record); {
	case len(name.children) > 0:
		w.losses = append(w.losses, loss{m, dropNameless, record.first, record.at, placeholder(m.name[0].field)})
	case name.text == "":
		w.losses = append(w.losses, loss{m, dropNameless, record.first, record.at, placeholder(obstacle)})
	default:
		self = len(w.mentions)
		w.mentions = append(w.mentions, mention{m, name.text, record.first, name.at, w.statements(m, record), outer})
	}
	for _, inner := range m.related {
		for _, selected := range inner.path.find(record) {
			w.apply(inner, selected, self)
		}
	}
}

func placeholder(field string) string {
	if field == "" {
		return ""
	}
	return fmt.Sprintf("${%s}", field)
}

func (w *walk) statements(m *mapping, record match) []statement {
	values := make([]statement, 0, len(m.properties))
	for _, p := range m.properties {
		if v, obstacle := w.fill(p.template, record); obstacle != "" {
			w.losses = append(w.losses, loss{m, dropNotSingle, record.first, record.at, placeholder(obstacle)})
		} else if !v.isBlank() {
			stored, _ := v.matter().Property()
			values = append(values, statement{p.name, stored, v.at})
		}
	}
	return values
}

// fill masks what a template joins, since two fields can make a secret that neither is, as a first and a last name do.
func (r *Reading) fill(t template, record match) (v value, obstacle string) {
	if v, obstacle = t.fill(record); len(t) > 1 {
		v.text, _ = r.maskAlone(v.text)
	}
	return v, obstacle
}
