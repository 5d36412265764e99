package rules

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"graphsync/fact"
)

// items lists the things that a field names. A string is split at commas; the
// items of a list are not, so a list can hold "Smith, J.".
func (e entry) items() []string {
	if e.value.Kind == yaml.ScalarNode {
		return splitList(scalar(e.value))
	}
	return appendItems(nil, e.value)
}

func appendItems(items []string, n *yaml.Node) []string {
	switch n = unalias(n); n.Kind {
	case yaml.SequenceNode:
		for _, item := range n.Content {
			items = appendItems(items, item)
		}
	case yaml.MappingNode:
		for _, e := range entries(n, new(fact.Drops)) {
			if strings.EqualFold(e.name, "name") {
				items = appendItems(items, e.value)
			}
		}
	default:
		if item := oneLine(scalar(n)); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// splitList cuts at the commas, semicolons and line ends outside brackets.
func splitList(list string) []string {
	depth := 0
	var items []string
	start := 0
	for i, r := range list + "\n" {
		switch {
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth = max(0, depth-1)
		case r == '\n' || depth == 0 && (r == ',' || r == ';'):
			item := oneLine(list[start:i])
			if n := len(items); n > 0 && isSuffix(item) {
				items[n-1] += ", " + item
			} else if item != "" {
				items = append(items, item)
			}
			start, depth = i+1, 0
		}
	}
	return items
}

// isSuffix knows the ends of names that follow a comma.
func isSuffix(item string) bool {
	word, rest, _ := strings.Cut(item, " ")
	switch strings.TrimSuffix(word, ".") {
	case "Jr", "Sr", "Inc", "Ltd", "LLC":
		return rest == "" || rest[0] == '(' || rest[0] == '<'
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

// person reads "Name (@handle) <mail>", of which any part may be missing.
func person(item string) (name string, properties fact.Values) {
	item = strings.TrimPrefix(item, "and ")
	item = strings.TrimSuffix(strings.TrimSuffix(item, "et al."), "et al")
	cut := strings.IndexAny(item, "(<")
	if cut < 0 {
		return strings.TrimSpace(item), nil
	}
	name = strings.TrimSpace(item[:cut])
	for _, word := range strings.FieldsFunc(item[cut:], func(r rune) bool { return strings.ContainsRune("()<>, ", r) }) {
		property := "email"
		switch at := strings.IndexByte(word, '@'); {
		case at < 0 || at == len(word)-1:
			continue
		case at == 0:
			property, word = "handle", word[1:]
		}
		if properties == nil {
			properties = fact.Values{}
		}
		properties[property] = fact.String(word)
		if name == "" {
			name = word
		}
	}
	return name, properties
}
