package terms

import (
	"slices"
	"strings"
	"unicode"
)

// maxQuestionRunes keeps a question's terms, and the names in it, under Lucene's limit of 1,024 clauses.
const (
	maxQuestionRunes = 1000
	maxQuestionTerms = 300
)

// The weights of a question's terms, beside 1 for a word.
const (
	// looseWeight is for another spelling of a word, and for a pair such as well-known.
	looseWeight = 0.25
	// exactWeight puts a passage that has the identifier before any that has only its parts.
	// It is large because BM25 gives a long passage a thirtieth of a short one's score.
	exactWeight = 100
)

// Question is what a user typed.
type Question struct {
	Text  string
	Words []Word
	// Weights holds the terms to search for. It is empty if the question has only stop words.
	Weights map[string]float64
}

// Question reads the start of a text.
func (a *Analyzer) Question(text string) Question {
	if letters := []rune(text); len(letters) > maxQuestionRunes {
		text = string(letters[:maxQuestionRunes])
	}
	typed := len(strings.Fields(text))
	if typed > 3 && text == strings.ToUpper(text) { // in a whole sentence, capitals do not mark names
		text = strings.ToLower(text)
	}
	q := Question{Text: text, Words: a.Words(text), Weights: map[string]float64{}}
	add := func(term string, weight float64) {
		if len(q.Weights) < maxQuestionTerms {
			q.Weights[term] = max(q.Weights[term], weight)
		}
	}
	for _, w := range q.Words {
		if w.Stop {
			continue
		}
		add(w.Term, 1)
		for _, spelling := range w.spellings {
			add(spelling, looseWeight)
		}
	}
	for _, identifier := range identifiers(text, q.Words) {
		switch {
		case typed == 1:
			add(identifier, exactWeight)
		case strings.ContainsFunc(identifier, func(r rune) bool { return !unicode.IsLetter(r) && r != '-' }):
			add(identifier, 1)
		default:
			add(identifier, looseWeight)
		}
	}
	return q
}

// Matches reports whether a word of a passage is one that the question asks for, or has one as a part.
// Stop words count only in a question that has no others.
func (q Question) Matches(w Word) (term string, found bool) {
	if len(q.Weights) == 0 {
		return w.Term, slices.ContainsFunc(q.Words, func(asked Word) bool { return asked.Term == w.Term })
	}
	if w.Stop {
		return "", false
	}
	if q.Weights[w.Term] > 0 {
		return w.Term, true
	}
	for _, variant := range w.variants {
		if q.Weights[variant] > 0 {
			return variant, true
		}
	}
	return "", false
}
