package upstream

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Matches reports whether a path matches a user's glob. A bad glob matches nothing.
func Matches(pattern, path string) bool {
	return slices.ContainsFunc(readings(pattern), func(glob string) bool {
		matched, _ := doublestar.Match(glob, path)
		return matched
	})
}

// readings returns the doublestar globs that a user's glob stands for. Names such as [old]
// and plan[1].md are common, so brackets and braces always match themselves. They are
// wildcards too only where they look like wildcards.
func readings(pattern string) []string {
	if !strings.ContainsAny(pattern, "[{") {
		return []string{pattern}
	}
	var name, glob strings.Builder
	inSet, choices := false, strings.Contains(pattern, ",")
	for i := 0; i < len(pattern); i++ {
		c := pattern[i]
		if c == '\\' && i+1 < len(pattern) {
			name.WriteString(pattern[i : i+2])
			glob.WriteString(pattern[i : i+2])
			i++
			continue
		}
		if c == '[' && !inSet {
			inside, _, _ := strings.Cut(pattern[i+1:], "]")
			inSet = isSet(inside)
		}
		bracket, brace := c == '[' || c == ']', c == '{' || c == '}'
		if bracket || brace {
			name.WriteByte('\\')
		}
		if !inSet && (bracket || brace && !choices) {
			glob.WriteByte('\\')
		}
		name.WriteByte(c)
		glob.WriteByte(c)
		inSet = inSet && c != ']'
	}
	return slices.Compact([]string{name.String(), glob.String()})
}

// isSet reports whether the text between brackets is a negation, a range, a quoted
// wildcard, or several characters in alphabetical order, as in [!a], [0-9], [*] and [Dd].
func isSet(inside string) bool {
	chars := []rune(strings.ToLower(inside))
	if len(chars) < 2 {
		return strings.ContainsAny(inside, "*?[{")
	}
	return chars[0] == '!' || chars[0] == '^' || chars[1] == '-' ||
		slices.IsSorted(slices.DeleteFunc(chars, func(r rune) bool { return r == '-' }))
}
