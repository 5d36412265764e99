package terms

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxNameWords is the length of the longest title that a text can name.
const maxNameWords = 6

// Name is a document's title or file name, as the terms of its words with spaces between. It has no stop words.
type Name string

// Term returns the term that all passages of the documents with that name have.
func (n Name) Term() string { return "=" + strings.ReplaceAll(string(n), " ", "+") }

// Words returns the terms of the name's words.
func (n Name) Words() []string { return strings.Fields(string(n)) }

// Names returns those by which a text can refer to a document: its title, the
// title's start if a subtitle or a qualifier follows, and the name of its file.
func (a *Analyzer) Names(document, title string) (names []Name) {
	start := title
	for _, separator := range []string{" (", ": ", " — ", " – ", " - ", " | "} {
		start, _, _ = strings.Cut(start, separator)
	}
	file := strings.TrimSuffix(path.Base(document), path.Ext(document))
	if !strings.ContainsFunc(file, unicode.IsLetter) { // a number in a text seldom means the file 12.md
		file = ""
	}
	for _, written := range []string{title, start, file} {
		words := slices.DeleteFunc(a.Words(written), func(w Word) bool { return w.Stop })
		if name := nameOf(words); len(words) > 0 && len(words) <= maxNameWords && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func nameOf(words []Word) Name {
	all := make([]string, len(words))
	for i, w := range words {
		all[i] = w.Term
	}
	return Name(strings.Join(all, " "))
}

// Mention is a stretch of a text that may be a document's name.
type Mention struct {
	Name Name
	// Start and End are offsets in bytes.
	Start, End int
}

// Within reports whether a mention is a part of a longer one, as York is of New York.
func (m Mention) Within(other Mention) bool {
	return m != other && other.Start <= m.Start && m.End <= other.End
}

// Mentions returns each run of words that is short enough to be a name. With
// proper, a run does not start with a small letter, and only a pair ends with one.
func (a *Analyzer) Mentions(text string, proper bool) (mentions []Mention) {
	small := func(w Word) bool {
		first, _ := utf8.DecodeRuneInString(text[w.Start:])
		return proper && unicode.IsLower(first)
	}
	words := slices.DeleteFunc(a.Words(text), func(w Word) bool { return w.Stop })
	for i, first := range words {
		for n := 1; n <= min(maxNameWords, len(words)-i) && !small(first); n++ {
			last := words[i+n-1]
			if strings.Contains(text[first.Start:last.Start], "\n\n") {
				break
			}
			if n <= 2 || !small(last) {
				mentions = append(mentions, Mention{nameOf(words[i : i+n]), first.Start, last.End})
			}
		}
	}
	return mentions
}
