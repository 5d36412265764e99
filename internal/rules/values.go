package rules

import (
	"strings"

	"graphsync/fact"
	"graphsync/internal/frontmatter"
)

// Reasons counted in a reply's Dropped.
const (
	dropAsJSON  = "front-matter value stored as JSON text"
	dropName    = "front-matter field that would replace the page's name"
	dropTangled = "links after too much unclosed Markdown"
)

func properties(fields []frontmatter.Field, nameProperty string, drops *fact.Drops) fact.Values {
	values := fact.Values{}
	for _, f := range fields {
		switch value, exact := f.Value.Property(); {
		case value == "":
		case f.Name == nameProperty:
			drops.Add(dropName, 1)
		default:
			if values[f.Name] = value; !exact {
				drops.Add(dropAsJSON, 1)
			}
		}
	}
	return values
}

// items lists the things that a field names under this rule.
func (f Field) items(v frontmatter.Value) []string {
	switch f.Label {
	case personLabel:
		return items(v, splitPeople)
	case tagLabel:
		var tags []string
		for _, item := range items(v, splitList) {
			tags = append(tags, strings.Split(item, " #")...)
		}
		return tags
	}
	return items(v, splitList)
}

// items splits a string, and not the items of a list, so that a list can hold "Smith, J.".
func items(v frontmatter.Value, split func(string) []string) []string {
	switch v.Kind {
	case frontmatter.List, frontmatter.Mapping:
		return appendItems(nil, v)
	case frontmatter.Unparsed:
		return unparsedItems(v.Text, split)
	}
	return split(v.Text)
}

func appendItems(items []string, v frontmatter.Value) []string {
	for _, item := range v.Items {
		items = appendItems(items, item)
	}
	for _, f := range v.Fields {
		if strings.EqualFold(f.Name, "name") {
			items = appendItems(items, f.Value)
		}
	}
	if item := oneLine(v.Text); item != "" {
		items = append(items, item)
	}
	return items
}

// unparsedItems takes the names out of a list or a string with a slip in its brackets, quotes or indentation.
func unparsedItems(written string, split func(string) []string) (items []string) {
	if !strings.HasPrefix(written, "[[") && strings.HasPrefix(written, "[") {
		written, split = strings.TrimSuffix(written[1:], "]"), splitList
	}
	for _, item := range split(written) {
		if item = strings.Trim(strings.TrimPrefix(item, "- "), `"' `); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// splitList cuts at the commas, semicolons and line ends outside brackets.
func splitList(list string) []string {
	var items []string
	for _, part := range cutOutsideBrackets(list, ",", ";") {
		if n := len(items); n > 0 && isSuffix(part) && len(items[n-1]) < maxNameBytes {
			items[n-1] += ", " + part
		} else {
			items = append(items, part)
		}
	}
	return items
}

// maxNameBytes is the length past which nothing more is joined to a name.
const maxNameBytes = 200

// cutOutsideBrackets cuts at line ends too, and leaves out empty parts.
func cutOutsideBrackets(list string, separators ...string) (parts []string) {
	list += "\n"
	depth, start := 0, 0
	for i := 0; i < len(list); i++ {
		width := 0
		switch list[i] {
		case '(', '[':
			depth++
		case ')', ']':
			depth = max(0, depth-1)
		case '\n':
			depth, width = 0, 1
		}
		for _, separator := range separators {
			if depth == 0 && strings.HasPrefix(list[i:], separator) {
				width = len(separator)
			}
		}
		if width > 0 {
			if part := oneLine(list[start:i]); part != "" {
				parts = append(parts, part)
			}
			start, i = i+width, i+width-1
		}
	}
	return parts
}

// isSuffix knows the ends of names that follow a comma.
func isSuffix(item string) bool {
	switch strings.ReplaceAll(withoutContact(item), ".", "") {
	case "Jr", "Sr", "II", "III", "IV", "PhD", "MD", "Esq", "Inc", "Ltd", "LLC", "GmbH":
		return true
	}
	return false
}

// unbracket takes the target out of a value that is written as a wikilink.
func unbracket(item string) string {
	if strings.HasPrefix(item, "[[") && strings.HasSuffix(item, "]]") {
		return wikiTarget(item[2 : len(item)-2])
	}
	return item
}

// nameOf reads one item as an entity of a label. The name is empty if the item
// is none.
func nameOf(label, item string) (string, fact.Values) {
	switch item = unbracket(item); label {
	case tagLabel:
		return strings.TrimLeft(item, "# "), nil
	case personLabel:
		return person(item)
	}
	return item, nil
}
