package rules

import (
	"path"
	"slices"

	"graphsync/fact"
)

// position is where a match stands.
type position struct {
	document, title string
	// headings start with the outermost.
	headings []string
}

// variable returns the value of a variable that templates have beside the groups of their match.
func (at position) variable(name string) (value string, known bool) {
	switch name {
	case "title":
		return at.title, true
	case "folder": // an id starts with the name of its source
		return path.Base(path.Dir(at.document)), true
	case "heading":
		if len(at.headings) > 0 {
			value = at.headings[len(at.headings)-1]
		}
		return value, true
	}
	return "", false
}

// holds reports whether a match counts at a position.
func (r pattern) holds(at position) bool {
	return r.under == nil || slices.ContainsFunc(at.headings, r.under.MatchString)
}

// plainHeadings takes the markup out of headings, as it is taken out of a title. It parses each heading once.
type plainHeadings struct {
	markdown markdown
	format   fact.Format
	known    map[string]string
}

func (m markdown) plainHeadings(format fact.Format) plainHeadings {
	return plainHeadings{m, format, map[string]string{}}
}

func (h plainHeadings) of(headings []string) []string {
	if !hasLinks(h.format) {
		return headings
	}
	plain := make([]string, len(headings))
	for i, heading := range headings {
		if _, met := h.known[heading]; !met {
			h.known[heading] = h.markdown.plainText([]byte(heading))
		}
		plain[i] = h.known[heading]
	}
	return plain
}
