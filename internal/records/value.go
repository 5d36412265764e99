package records

import (
	"slices"
	"strconv"
	"strings"

	"graphsync/internal/frontmatter"
)

const (
	nullKind = frontmatter.Null
	textKind = frontmatter.Text
	listKind = frontmatter.List
	mapKind  = frontmatter.Mapping
)

// value is a part of a file, in the same form for every format.
type value struct {
	kind frontmatter.Kind
	// key is its name in the map that holds it.
	key string
	// text is a single value as written, without quotes or surrounding space.
	text string
	// children are the items of a list, or the fields of a map in the order of their keys.
	children []value
	// first and last are its lines in the file, including that of its key.
	first, last int32
	// order is different for each value of a document, and rises through the file.
	order int32
	// at is the offset of its words in the text of its record.
	at int32
}

// clean gives a text the form that all text of a document has.
func clean(text string) string {
	if strings.IndexByte(text, '\r') >= 0 || strings.IndexByte(text, 0) >= 0 {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD").Replace(text)
	}
	return strings.TrimSpace(text)
}

// cleanKey keeps a key on one line.
func cleanKey(key string) string {
	if strings.ContainsAny(key, "\n\r\x00") {
		return strings.ReplaceAll(clean(key), "\n", " ")
	}
	return key
}

func (v *value) isBlank() bool { return v.text == "" && len(v.children) == 0 }

func byKey(a, b value) int { return strings.Compare(a.key, b.key) }

// sortFields puts the fields of a map in order, and refuses a key that is there twice.
func sortFields(fields []value) error {
	slices.SortStableFunc(fields, byKey)
	for i := 1; i < len(fields); i++ {
		if fields[i].key == fields[i-1].key {
			return lineError(fields[i].first, "this key is already on line %d: remove or rename one of the two", fields[i-1].first)
		}
	}
	return nil
}

// field returns the field of that name, or else one that differs only in case and surrounding space, or nil.
func (v *value) field(name string) *value {
	if v.kind != mapKind {
		return nil
	}
	for i := range v.children {
		if v.children[i].key == name {
			return &v.children[i]
		}
	}
	name = strings.TrimSpace(name)
	for i := range v.children {
		if strings.EqualFold(strings.TrimSpace(v.children[i].key), name) {
			return &v.children[i]
		}
	}
	return nil
}

// matter returns the value as front matter would hold it.
func (v *value) matter() frontmatter.Value {
	out := frontmatter.Value{Kind: v.kind, Text: v.text}
	for i := range v.children {
		if child := &v.children[i]; v.kind == mapKind {
			out.Fields = append(out.Fields, frontmatter.Field{Name: child.key, Value: child.matter()})
		} else {
			out.Items = append(out.Items, child.matter())
		}
	}
	return out
}

// native returns the value as the filters of JSONPath take it.
// A map also has each of the named fields under that spelling, if it has it under another.
func (v *value) native(named []string) any {
	switch v.kind {
	case nullKind:
		return nil
	case frontmatter.Bool:
		return strings.EqualFold(v.text, "true")
	case frontmatter.Integer, frontmatter.Float:
		number, _ := strconv.ParseFloat(v.text, 64) // its kind says that it parses
		return number
	case listKind:
		items := make([]any, len(v.children))
		for i := range v.children {
			items[i] = v.children[i].native(named)
		}
		return items
	case mapKind:
		fields := make(map[string]any, len(v.children))
		for i := range v.children {
			fields[v.children[i].key] = v.children[i].native(named)
		}
		for _, name := range named {
			if field := v.field(name); field != nil {
				fields[name] = fields[field.key]
			}
		}
		return fields
	}
	return v.text
}
