// Package evidence finds the words of a passage that state a fact, and quotes them.
package evidence

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"graphsync/fact"
)

// Term is one part of a fact, in each spelling that a text may have for it.
type Term []string

// Query describes a fact by the words that a statement of it must hold.
type Query struct {
	// Names are the entity, or the two ends of a relationship in order.
	Names []Term
	// Value is empty unless the fact is a property.
	Value fact.Value
	// Predicate is the name of the property or relationship. It only decides
	// between sentences that hold all the rest.
	Predicate string
	// Known are the names of all the passage's entities. "Ann" within "Ann Lee" is no mention of Ann.
	Known []string
}

// Find quotes the sentence, list item or table row that holds every name and the
// value, and returns their places. Those are nil if there is none.
func Find(text string, q Query) (string, []Range) {
	s := newSearch(text, q)
	whole := slices.Concat(s.terms...)
	for _, w := range []wrapping{surelyWrapped, perhapsWrapped} {
		all := sentences(text, w, whole)
		if marks := s.best(all); marks != nil {
			return quote(text, all, marks), marks
		}
	}
	return "", nil
}

// FindInRecord quotes the lines that hold a name or the value, since a record states a fact in several fields.
// It also returns their places, which are nil if one of them is in no line.
func FindInRecord(text string, q Query) (string, []Range) {
	s := newSearch(text, q)
	if slices.ContainsFunc(s.terms, func(mentions []Range) bool { return len(mentions) == 0 }) {
		return "", nil
	}
	var lines []string
	start := 0
	for line := range strings.Lines(text) {
		here := Range{start, start + len(line)}
		if start = here.End; slices.ContainsFunc(s.terms, func(mentions []Range) bool { return slices.ContainsFunc(mentions, here.overlaps) }) {
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
	}
	return strings.Join(lines, " … "), slices.Concat(s.terms...)
}

func newSearch(text string, q Query) search {
	s := search{text: text, tokens: tokensOf(text), predicate: q.Predicate}
	known := s.places(q.Known)
	for _, name := range q.Names {
		s.terms = append(s.terms, slices.DeleteFunc(s.places(name), func(r Range) bool {
			return slices.ContainsFunc(known, func(other Range) bool { return other != r && other.holds(r) })
		}))
	}
	for _, item := range termsOf(q.Value) {
		s.terms = append(s.terms, s.places(item))
	}
	return s
}

var thousands = regexp.MustCompile(`^(-?\d+)(\d{3})\b`)

// termsOf gives a term for a value, or for each distinct item of a list.
func termsOf(value fact.Value) []Term {
	var terms []Term
	for _, item := range slices.Compact(slices.Sorted(slices.Values(itemsOf(value)))) {
		term := Term{item.Text()}
		if number := string(item); number == item.Text() { // which holds for no string
			number = strings.TrimSuffix(number, ".0")
			term = append(term, number)
			for thousands.MatchString(number) {
				number = thousands.ReplaceAllString(number, "$1,$2")
			}
			term = append(term, number)
		}
		terms = append(terms, term)
	}
	return terms
}

func itemsOf(value fact.Value) []fact.Value {
	var items []fact.Value
	if json.Unmarshal([]byte(value), &items) == nil && len(items) > 0 || value == "" {
		return items
	}
	return []fact.Value{value}
}

// search is one query on one text.
type search struct {
	text      string
	tokens    []token
	predicate string
	// terms holds the mentions of each term.
	terms [][]Range
}

func (s search) places(spellings []string) []Range {
	var found []Range
	for _, spelling := range spellings {
		found = append(found, mentions(s.text, s.tokens, spelling)...)
	}
	return found
}

// candidate is a mention of each term, within one sentence or a list item and its lead-in.
type candidate struct {
	marks []Range
	// cues counts the predicate's words that stand with them.
	cues, length int
	reversed     int
}

// best returns the marks of the best candidate: the one that has most of the
// predicate, then its terms in order, then its terms closest together.
func (s search) best(all []Range) []Range {
	var found []candidate
	for i, sentence := range all {
		scope := []Range{sentence}
		if lead, ok := leadIn(s.text, all, i); ok {
			scope = append(scope, lead)
		}
		for _, first := range within(s.terms[0], scope) {
			if c, ok := s.around(first, scope); ok {
				found = append(found, c)
			}
		}
	}
	if len(found) == 0 {
		return nil
	}
	return slices.MinFunc(found, func(a, b candidate) int {
		return cmp.Or(b.cues-a.cues, a.reversed-b.reversed, a.length-b.length)
	}).marks
}

// around takes the mention of each further term that is nearest to the first.
func (s search) around(first Range, scope []Range) (candidate, bool) {
	c := candidate{marks: []Range{first}}
	distance := func(r Range) int { return max(r.Start-first.End, first.Start-r.End) }
	for _, term := range s.terms[1:] {
		free := slices.DeleteFunc(within(term, scope), func(r Range) bool { return slices.ContainsFunc(c.marks, r.overlaps) })
		if len(free) == 0 {
			return c, false
		}
		nearest := slices.MinFunc(free, func(a, b Range) int { return distance(a) - distance(b) })
		c.marks, c.length = append(c.marks, nearest), c.length+distance(nearest)
		if nearest.Start < first.Start {
			c.reversed = 1
		}
	}
	quoted := slices.DeleteFunc(slices.Clone(scope), func(r Range) bool { return !slices.ContainsFunc(c.marks, r.holds) })
	c.cues = s.cues(quoted)
	return c, true
}

// cues compares the starts of words, so that WORKS_AT finds "worked".
func (s search) cues(scope []Range) int {
	const shortest, stem = 3, 4
	count := 0
	for _, word := range tokensOf(s.predicate) {
		letters := []rune(word.loose)
		start := string(letters[:min(len(letters), stem)])
		if len(letters) >= shortest && slices.ContainsFunc(s.tokens, func(t token) bool {
			return strings.HasPrefix(t.loose, start) && inScope(t.Range, scope)
		}) {
			count++
		}
	}
	return count
}

func within(ranges, scope []Range) []Range {
	return slices.DeleteFunc(slices.Clone(ranges), func(r Range) bool { return !inScope(r, scope) })
}

func inScope(r Range, scope []Range) bool {
	return slices.ContainsFunc(scope, func(sentence Range) bool { return sentence.holds(r) })
}
