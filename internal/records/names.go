package records

import (
	"slices"
	"strings"
	"unicode"

	"graphsync/cypher"
	"graphsync/fact"
)

// words returns the words of a key such as "Start date" or "startDate", in lower case.
func words(key string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range key {
		if unicode.IsLower(previous) && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
}

// label guesses a label from a key: TeamMember from "team_members".
func label(key string) (label string) {
	for _, word := range words(key) {
		letters := []rune(word)
		label += string(unicode.ToUpper(letters[0])) + string(letters[1:])
	}
	for _, ending := range [][2]string{{"People", "Person"}, {"ies", "y"}, {"sses", "ss"}, {"xes", "x"}, {"ss", "ss"}, {"us", "us"}, {"s", ""}} {
		if stem, ok := strings.CutSuffix(label, ending[0]); ok {
			label = stem + ending[1]
			break
		}
	}
	// The limit leaves room for the names that are made from a label.
	const longest = 30
	switch {
	case strings.IndexFunc(label, unicode.IsLetter) != 0 || len(label) > longest || strings.TrimRight(label, "0123456789") == "Sheet":
		return "Record"
	case slices.Contains(cypher.InternalLabels(nil), label):
		return label + "Record"
	}
	return label
}

// propertyName avoids the names that the graph keeps for itself. It is empty if the field gives no usable name.
func propertyName(field, label string) string {
	name := strings.Join(words(field), "_")
	if name == "name" || slices.Contains(cypher.Reserved(nil).Properties, name) {
		name = strings.Join(append(words(label), name), "_")
	}
	if !fact.SafeName(name) {
		return ""
	}
	return name
}
