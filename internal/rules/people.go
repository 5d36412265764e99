package rules

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"graphsync/fact"
)

// splitPeople cuts a string into people. Where a comma or an "and" may belong to one name, the name stays whole.
func splitPeople(list string) (people []string) {
	for _, group := range cutOutsideBrackets(list, ";") {
		// A run holds the parts between commas, up to an "and" that divides people.
		var run []string
		for _, part := range splitList(group) {
			sides := cutOutsideBrackets(" "+part, " and ", " & ")
			if len(sides) == 0 || isEtAl(part) {
				continue
			}
			afterSurname := len(run) > 0 && isSurname(run[len(run)-1])
			switch {
			case strings.HasPrefix(part, "and ") || strings.HasPrefix(part, "& "):
				people, run = append(people, joinInverted(run)...), nil
				_, part, _ = strings.Cut(part, " ")
				run = append(run, part)
			case len(sides) > 1 && (afterSurname || !slices.ContainsFunc(sides, isBareWord)):
				run = append(run, sides[0])
				// In "Ada, Bob and Cy" all are first names, and in "Holt, Dana and Bob Lee" they are not.
				if last := sides[len(sides)-1]; !isBareWord(last) || !strings.HasSuffix(group, last) {
					run = joinInverted(run)
				}
				people, run = append(append(people, run...), sides[1:len(sides)-1]...), []string{sides[len(sides)-1]}
			default:
				run = append(run, part)
			}
		}
		people = append(people, joinInverted(run)...)
	}
	return people
}

// joinInverted makes one person of "Holt, Dana", and of each surname with the initials that follow it.
func joinInverted(parts []string) (people []string) {
	for i, part := range parts {
		if i > 0 && people[len(people)-1] == parts[i-1] && withoutContact(parts[i-1]) == parts[i-1] {
			given := withoutContact(part)
			if isInitials(given) || len(parts) == 2 && isCapitalised(given) && (isSurname(parts[0]) || isGivenName(part)) {
				people[len(people)-1] += ", " + part
				continue
			}
		}
		people = append(people, part)
	}
	return people
}

// isSurname reports whether a name is one word, after particles such as "van der".
func isSurname(name string) bool {
	name, _, _ = strings.Cut(name, ",")
	words := strings.Fields(name)
	return len(words) > 0 && name == withoutContact(name) && isCapitalised(words[len(words)-1]) && !slices.ContainsFunc(words[:len(words)-1], func(word string) bool {
		return isCapitalised(word) && !slices.Contains([]string{"Van", "Von", "De", "Der", "Del", "Di", "Du", "Da", "La", "Le", "St."}, word)
	})
}

// isGivenName reports whether a part is one word, with or without initials after it.
func isGivenName(part string) bool {
	_, rest, _ := strings.Cut(part, " ")
	return part == withoutContact(part) && (rest == "" || isInitials(rest))
}

func isInitials(name string) bool {
	letters := strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == ' ' || r == '-' })
	return len(letters) > 0 && !slices.ContainsFunc(letters, func(s string) bool { return utf8.RuneCountInString(s) > 1 || !isCapitalised(s) })
}

func isCapitalised(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first)
}

// isBareWord reports whether a part is too little to be known for a person, as each side of "Health and Safety" is.
func isBareWord(part string) bool { return !strings.ContainsAny(part, " @[") }

func isEtAl(part string) bool { return strings.TrimSuffix(part, ".") == "et al" }

// withoutContact drops the handle and the mail address after a name.
func withoutContact(item string) string {
	if cut := strings.IndexAny(item, "(<"); cut >= 0 {
		item = item[:cut]
	}
	return strings.TrimSpace(item)
}

// person reads "Name (@handle) <mail>", of which any part may be missing, or the link [Name](address).
func person(item string) (name string, properties fact.Values) {
	item = strings.TrimPrefix(item, "and ")
	item = strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(item, "et al."), "et al"))
	if label, _, linked := strings.Cut(item, "]("); linked && strings.HasPrefix(label, "[") {
		return strings.TrimSpace(label[1:]), nil
	}
	name = withoutContact(item)
	for _, word := range strings.FieldsFunc(item[len(name):], func(r rune) bool { return strings.ContainsRune("()<>, ", r) }) {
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
