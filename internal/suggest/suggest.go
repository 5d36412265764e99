// Package suggest finds the names that someone probably meant to type.
package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"graphsync/fact"
)

// Nearest keeps the few candidates that are nearest to what was typed.
type Nearest struct {
	typed string
	best  []candidate
}

type candidate struct {
	text     string
	distance int
}

// To starts a search for names like the typed one. Case and diacritics do not count.
func To(typed string) *Nearest { return &Nearest{typed: fact.Loose(typed)} }

// Consider offers text, which is as near as the nearest of its spellings.
func (n *Nearest) Consider(text string, spellings ...string) {
	// The cost of an edit distance grows with the product of the lengths.
	const keep, longest = 3, 200
	length := utf8.RuneCountInString(n.typed)
	for _, spelling := range spellings {
		spelling = fact.Loose(spelling)
		if max(length, utf8.RuneCountInString(spelling)) > longest {
			continue
		}
		distance := levenshtein.ComputeDistance(n.typed, spelling)
		if strings.Contains(spelling, n.typed) {
			distance = min(distance, 2)
		}
		if distance <= max(2, length/3) {
			n.best = append(n.best, candidate{text, distance})
		}
	}
	slices.SortFunc(n.best, func(a, b candidate) int { return cmp.Or(a.distance-b.distance, strings.Compare(a.text, b.text)) })
	seen := map[string]bool{}
	n.best = slices.DeleteFunc(n.best, func(c candidate) bool {
		drop := seen[c.text] || len(seen) >= keep
		seen[c.text] = true
		return drop
	})
}

// Hint returns the end of an error message: the suggestions, or otherwise if there are none.
func (n *Nearest) Hint(otherwise string) string {
	if len(n.best) == 0 {
		return otherwise
	}
	texts := make([]string, len(n.best))
	for i, c := range n.best {
		texts[i] = c.text
	}
	return fmt.Sprintf("; did you mean %s?", strings.Join(texts, ", or "))
}
