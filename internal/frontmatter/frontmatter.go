// Package frontmatter reads the YAML or TOML at the top of a Markdown document.
// Values stay as they were written, and a fault in one field costs no other.
package frontmatter

import (
	"strings"

	"graphsync/fact"
)

// Limits on front matter. The weight is its size with every alias expanded.
const (
	maxBytes  = 256 << 10
	maxWeight = 1 << 20
	maxDepth  = 32
)

const (
	dropRepeated = "front-matter field given twice"
	faultTooBig  = "the front matter is over 256 KiB or nested more than 32 deep, and gives no properties: move its data to a file of its own"
)

// Matter is a document's front matter.
type Matter struct {
	// Fields are in their written order. There are none if the text between the marks is prose.
	Fields  []Field
	Faults  []Fault
	Dropped fact.Drops
}

// Field is a name with its value.
type Field struct {
	Name  string
	Value Value
	// Start and End are the offsets in the document of a top-level field's lines.
	Start, End int
}

// Fault is a part of the front matter that does not parse. Its reason never quotes the document.
type Fault struct {
	// Line is counted from 1 at the top of the document.
	Line   int
	Reason string
}

// End returns the offset at which a text's front matter ends, or 0 if it has none. It
// looks only for the marks: a first line of --- or +++, and the line that closes it.
func End(text string) int {
	_, _, end := cut(text)
	return end
}

// Title returns the title in a text's front matter, or "".
func Title(text string) string { return Parse(text).Title() }

// Title returns the field of that name, in any case, on one line.
func (m Matter) Title() string {
	for _, f := range m.Fields {
		if strings.EqualFold(f.Name, "title") {
			return strings.Join(strings.Fields(f.Value.Text), " ")
		}
	}
	return ""
}

// cut returns the offsets at which the text between the marks starts and stops, and that of what follows.
func cut(text string) (start, stop, end int) {
	if !strings.HasPrefix(text, "---") && !strings.HasPrefix(text, "+++") {
		return 0, 0, 0
	}
	opening := text[:3]
	for line := range strings.Lines(text) {
		mark := strings.TrimRight(line, " \t\n")
		switch {
		case stop == 0 && mark != opening:
			return 0, 0, 0
		case stop == 0:
			start = len(line)
		case mark == opening || mark == "..." && opening == "---":
			return start, stop, stop + len(line)
		}
		stop += len(line)
	}
	return 0, 0, 0
}

// Parse reads the front matter at the top of a text.
func Parse(text string) Matter {
	start, stop, end := cut(text)
	if end == 0 {
		return Matter{}
	}
	r := reader{text: text[:stop], budget: maxWeight}
	switch {
	case stop-start > maxBytes:
		r.budget = -1
	case text[0] == '+':
		r.readTOML(start)
	default:
		r.readYAML(start)
	}
	if r.budget < 0 {
		return Matter{Faults: []Fault{{1, faultTooBig}}}
	}
	r.Fields = r.distinct(r.Fields)
	return r.Matter
}

// reader holds the state of one Parse.
type reader struct {
	Matter
	// text is the document up to the closing mark.
	text string
	// budget is the weight that is left. It is negative once a limit is passed.
	budget int
	// linesBefore is the number of line ends before the offset counted.
	linesBefore, counted int
}

// spend reports whether the limits allow for one more value.
func (r *reader) spend(size, depth int) bool {
	if r.budget -= 1 + size; depth >= maxDepth {
		r.budget = -1
	}
	return r.budget >= 0
}

// fault must be called in the order of the offsets.
func (r *reader) fault(offset int, reason string) {
	r.linesBefore += strings.Count(r.text[r.counted:offset], "\n")
	r.counted = offset
	r.Faults = append(r.Faults, Fault{r.linesBefore + 1, reason})
}

// distinct keeps the first of the fields that have one name.
func (r *reader) distinct(fields []Field) (kept []Field) {
	seen := make(map[string]bool, len(fields))
	for _, f := range fields {
		if seen[f.Name] {
			r.Dropped.Add(dropRepeated, 1)
		} else if f.Name != "" {
			kept, seen[f.Name] = append(kept, f), true
		}
	}
	return kept
}
