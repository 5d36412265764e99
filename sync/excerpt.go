package sync

import (
	"path"
	"slices"
	"strings"

	"graphsync/fact"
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
		at := slices.IndexFunc(sentences, func(s string) bool { return strings.Contains(fact.Loose(s), phrase) })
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

// spellings adds to each phrase the forms in which a text is likely to have it:
// a list by its first item, and a page by its file's name.
func spellings(phrases []string) []string {
	var all []string
	for _, phrase := range phrases {
		first, _, _ := strings.Cut(phrase, ",")
		file := path.Base(phrase)
		for _, form := range []string{phrase, strings.Trim(first, `["]`), strings.TrimSuffix(file, path.Ext(file))} {
			if form = fact.Loose(form); form != "" && phrase != "" {
				all = append(all, form)
			}
		}
	}
	return all
}
