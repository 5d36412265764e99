package records

import (
	"errors"
	"strings"
)

// The two placeholders that name no field.
const (
	wholeRecord = "."
	recordKey   = "@"
)

// template is a series of literal texts and placeholders.
type template []part

// part has either a literal or a field.
type part struct{ literal, field string }

func parseTemplate(text string) (t template, err error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New(`is empty: name a field, such as "${name}"`)
	}
	for text != "" {
		literal, rest, opened := strings.Cut(text, "${")
		if literal != "" {
			t = append(t, part{literal: literal})
		}
		if !opened {
			break
		}
		field, after, closed := strings.Cut(rest, "}")
		if !closed || strings.TrimSpace(field) == "" {
			return nil, errors.New(`has a ${ without a field and a closing }: write it as "${name}", in quotes`)
		}
		t, text = append(t, part{field: field}), after
	}
	return t, nil
}

func (t template) fields() (fields []string) {
	for _, p := range t {
		if p.field != "" && p.field != wholeRecord && p.field != recordKey {
			fields = append(fields, p.field)
		}
	}
	return fields
}

// fill returns what the template makes of a record, with the place of its first field. The value is blank if
// any part is. Obstacle is then the field that reached a list or a map where it needs a single value, if one did.
func (t template) fill(record match) (filled value, obstacle string) {
	var text strings.Builder
	place := record.value
	for i, p := range t {
		if p.field == "" {
			text.WriteString(p.literal)
			continue
		}
		v, blocked := record.get(p.field)
		switch {
		case blocked || v != nil && len(t) > 1 && len(v.children) > 0:
			return value{}, p.field
		case v == nil || v.isBlank():
			return value{}, ""
		case len(t) == 1:
			return *v, ""
		case i == 0 || place == record.value:
			place = v
		}
		text.WriteString(v.text)
	}
	return value{kind: textKind, text: strings.TrimSpace(text.String()), first: place.first, at: place.at}, ""
}

// get returns what a placeholder stands for, or nil. Blocked says that a list is in the way.
func (m match) get(field string) (v *value, blocked bool) {
	switch {
	case field == wholeRecord:
		return m.value, false
	case field != recordKey:
		return m.descend(field)
	case m.keyed:
		return &value{kind: textKind, text: strings.TrimSpace(m.key), first: m.first, at: m.at}, false
	}
	return nil, false
}

// descend follows a path with dots. A field's own name may hold dots too, and the whole name is tried first.
func (v *value) descend(path string) (found *value, blocked bool) {
	if v.kind == listKind {
		return nil, len(v.children) > 0
	}
	if found = v.field(path); found != nil {
		return found, false
	}
	for i := range len(path) {
		if path[i] != '.' {
			continue
		}
		if outer := v.field(path[:i]); outer != nil {
			if found, blocked = outer.descend(path[i+1:]); found != nil || blocked {
				break
			}
		}
	}
	return found, blocked
}
