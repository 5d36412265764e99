package cypher

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// TermQuery is a Lucene query over terms that are matched as they are.
type TermQuery struct {
	// Weights holds the terms that make the score.
	Weights map[string]float64
	// A passage must have one of AnyOf, all of AllOf and none of NoneOf. They add nothing to its score.
	AnyOf, AllOf, NoneOf []string
}

// String returns the query in Lucene's syntax, or the empty string if it has no terms.
func (q TermQuery) String() string {
	var clauses []string
	for _, term := range slices.Sorted(maps.Keys(q.Weights)) {
		clauses = append(clauses, fmt.Sprintf("%s^%.3f", escaped(term), q.Weights[term]))
	}
	if len(q.AnyOf) > 0 {
		choices := make([]string, len(q.AnyOf))
		for i, term := range q.AnyOf {
			choices[i] = escaped(term)
		}
		clauses = append(clauses, "+("+strings.Join(choices, " ")+")^0")
	}
	for _, term := range q.AllOf {
		clauses = append(clauses, "+"+escaped(term)+"^0")
	}
	for _, term := range q.NoneOf {
		clauses = append(clauses, "-"+escaped(term))
	}
	return strings.Join(clauses, " ")
}

// escaped takes the meaning from Lucene's punctuation. Its operators AND, OR and NOT are none in small letters.
func escaped(word string) string {
	var term strings.Builder
	for _, r := range strings.ToLower(word) {
		if strings.ContainsRune(`+-&|!(){}[]^"~*?:\/`, r) {
			term.WriteByte('\\')
		}
		term.WriteRune(r)
	}
	return term.String()
}

// maxQueryRunes keeps a query under Lucene's 1,024 terms, even in scripts where
// each character is one.
const maxQueryRunes = 1000

// PlainQuery makes text a Lucene query with no operators. It is empty if the
// text holds nothing to search for.
func PlainQuery(text string) string { return lucene(text, maxQueryRunes, "") }

// FuzzyQuery is PlainQuery that also matches misspelt words.
func FuzzyQuery(text string) string { return lucene(text, maxQueryRunes/10, "~") }

func lucene(text string, limit int, suffix string) string {
	runes := []rune(text)
	var terms []string
	for word := range strings.FieldsSeq(string(runes[:min(len(runes), limit)])) {
		if !strings.ContainsFunc(word, func(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.So) }) {
			continue
		}
		terms = append(terms, escaped(word))
		if suffix != "" {
			terms = append(terms, escaped(word)+suffix)
		}
	}
	return strings.Join(terms, " ")
}
