package records

import (
	"strings"

	"graphsync/internal/frontmatter"
)

// renderer writes a record in the manner of YAML. The text shows all that a reply can depend on, and nothing of the file's layout.
type renderer struct {
	text  []byte
	lines []textLine
	// holes, if there are any, are masked in the record's keys and values as these are passed. The text stays unmasked.
	holes []hole
	// maskedKeys collects the keys that a hole touched, as they were.
	maskedKeys []string
}

// textLine is a line of a record's text, with the lines of the file that it comes from.
type textLine struct {
	start       int
	first, last int32
}

// render replaces the renderer's text, and sets the offset of each value. It gives up once the text is past the limit.
func (r *renderer) render(record match) {
	r.text, r.lines = r.text[:0], r.lines[:0]
	r.newLine(record.value, 0)
	if record.keyed {
		r.field(record.value, 0)
	} else {
		r.item(record.value, 0)
	}
}

func (r *renderer) newLine(v *value, depth int) {
	if len(r.lines) > 0 {
		r.text = append(r.text, '\n')
	}
	r.lines = append(r.lines, textLine{start: len(r.text)})
	r.place(v)
	for range depth {
		r.text = append(r.text, "  "...)
	}
}

// place says that the current line shows a value. Of a list or a map, it shows only the start.
func (r *renderer) place(v *value) {
	line := &r.lines[len(r.lines)-1]
	if line.first, line.last = v.first, v.last; len(v.children) > 0 {
		line.last = v.first
	}
}

func (r *renderer) field(v *value, depth int) {
	v.at = int32(len(r.text))
	if r.text = append(r.text, v.key...); r.holes != nil {
		if masked := r.masked(int(v.at)); masked != v.key {
			r.maskedKeys, v.key = append(r.maskedKeys, v.key), masked
		}
	}
	r.text = append(r.text, ':')
	switch {
	case len(v.children) > 0:
		r.newLine(&v.children[0], depth+1)
		r.children(v, depth+1)
	case v.text != "":
		r.text = append(r.text, ' ')
		r.single(v, depth, false)
	}
}

// item writes a value that has no key before it.
func (r *renderer) item(v *value, depth int) {
	switch v.at = int32(len(r.text)); {
	case len(v.children) > 0:
		r.children(v, depth)
	case v.text == "":
		r.text = append(r.text, "(empty)"...)
	default:
		r.single(v, depth, strings.Contains(v.text, ": ") || strings.HasSuffix(v.text, ":") || strings.HasPrefix(v.text, "- "))
	}
}

// children writes the first child on the current line.
func (r *renderer) children(v *value, depth int) {
	for i := 0; i < len(v.children) && len(r.text) <= maxTextBytes; i++ {
		child := &v.children[i]
		if i > 0 {
			r.newLine(child, depth)
		} else {
			r.place(child)
		}
		if v.kind == mapKind {
			r.field(child, depth)
		} else {
			r.text = append(r.text, "- "...)
			r.item(child, depth+1)
		}
	}
}

// single puts quotes around a text that would read as something else, such as "7".
func (r *renderer) single(v *value, depth int, ambiguous bool) {
	quoted := ambiguous || v.kind == textKind && frontmatter.KindOf(v.text) != textKind
	if quoted {
		r.text = append(r.text, '"')
	}
	start := len(r.text)
	for rest, more := v.text, true; more && len(r.text) <= maxTextBytes; {
		var line string
		line, rest, more = strings.Cut(rest, "\n")
		if r.text = append(r.text, line...); more {
			r.newLine(v, depth+1)
		}
	}
	if r.holes != nil {
		if masked := r.masked(start); masked != string(r.text[start:]) {
			v.kind, v.text = textKind, strings.ReplaceAll(masked, "\n"+strings.Repeat("  ", depth+1), "\n")
		}
	}
	if quoted {
		r.text = append(r.text, '"')
	}
}
