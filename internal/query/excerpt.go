package query

import (
	"slices"
	"strings"
	"unicode"

	"graphsync/fact"
	"graphsync/internal/evidence"
)

// excerpt returns the sentence or line of text that holds the first of the
// phrases to be found, or else the start of the text.
func excerpt(text string, phrases ...string) string {
	const width = 200
	var sentences []string
	for line := range strings.Lines(text) {
		for sentence := range strings.SplitAfterSeq(line, ". ") {
			if sentence = strings.TrimSpace(sentence); sentence != "" {
				sentences = append(sentences, sentence)
			}
		}
	}
	found, offset := text, 0
	for _, phrase := range spellings(phrases) {
		// A whole word comes first, so that a search for Ann does not show Anna's line.
		at := slices.IndexFunc(sentences, func(s string) bool { return evidence.Mentions(s, phrase) != nil })
		if at < 0 {
			at = slices.IndexFunc(sentences, func(s string) bool { return strings.Contains(fact.Loose(s), phrase) })
		}
		if at >= 0 {
			before, _, _ := strings.Cut(fact.Loose(sentences[at]), phrase)
			found, offset = sentences[at], len([]rune(before))
			break
		}
	}
	words := []rune(strings.Join(strings.Fields(found), " "))
	if start := min(offset-width/2, len(words)-width); start > 0 {
		words = append([]rune("…"), words[start:]...)
	}
	if len(words) > width+1 {
		words = append(words[:width], '…')
	}
	return string(words)
}

// spellings adds to each phrase its form without the punctuation around it.
func spellings(phrases []string) []string {
	var all []string
	for _, phrase := range phrases {
		all = append(all, fact.Loose(phrase), fact.Loose(strings.TrimFunc(phrase, unicode.IsPunct)))
	}
	return slices.DeleteFunc(slices.Compact(all), func(form string) bool { return form == "" })
}
