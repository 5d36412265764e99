// Package terms turns passages and questions into the terms of the search index. None of
// Neo4j's analyzers folds accents, stems and handles scripts without spaces at once.
package terms

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"golang.org/x/text/unicode/norm"

	"graphsync/fact"
)

// Version changes whenever a passage may get other terms. The next refresh then makes all terms again.
const Version = "1"

// maxTermRunes keeps a name of maxNameWords words under the 255 characters at which Lucene cuts a term.
const maxTermRunes = 40

// Word is a word of a text or, in a script without spaces, two characters in a row.
type Word struct {
	// Start and End are offsets in bytes.
	Start, End int
	*Form
}

// Form is what all places that spell a word alike have in common.
type Form struct {
	// Term is the word without case and accents, and stemmed.
	Term string
	// Stop marks a word such as "the" or "which", which is not indexed.
	Stop bool

	// variants are the other terms that find the word: the parts of retryLimit, or a single character.
	variants []string
	// spellings are the other terms that a search for the word looks for, such as retry_limit.
	spellings []string
}

// Analyzer reads texts in one language. It remembers each word that it has seen,
// so it should not outlive a batch, and it is not safe for concurrent use.
type Analyzer struct {
	stemmer func(*snowballstem.Env) bool
	// stop is sorted, and has each word with and without its accents.
	stop []string
	seen map[string]*Form
}

// New returns an analyzer for one of Languages. Any other name gives one that neither stems nor has stop words.
func New(name string) *Analyzer {
	l := languages()[name]
	return &Analyzer{stemmer: l.stemmer, stop: slices.Sorted(strings.FieldsSeq(l.stop + " " + fact.Loose(l.stop))), seen: map[string]*Form{}}
}

// Words returns the words of a text in order.
func (a *Analyzer) Words(text string) []Word {
	words := make([]Word, 0, len(text)/5+1)
	for start, end := range runs(text) {
		if first, _ := utf8.DecodeRuneInString(text[start:]); classOf(first) == unspaced {
			words = appendPairs(words, text[:end], start)
			continue
		}
		form := a.seen[text[start:end]]
		if form == nil {
			form = a.analyze(text[start:end])
			a.seen[text[start:end]] = form
		}
		words = append(words, Word{start, end, form})
	}
	return words
}

func (a *Analyzer) analyze(written string) *Form {
	folded, accented := fold(written), strings.ToLower(norm.NFC.String(written))
	w := &Form{Term: a.stem(folded)}
	// In capitals, a stop word is likely to be a name, as in "IT policy" and "plan A".
	if _, stop := slices.BinarySearch(a.stop, accented); stop && (written != strings.ToUpper(written) || written == "I") || folded == "" {
		w.Stop = true
		return w
	}
	// A stemmer knows endings by their accents, and a user may type none, so both stems are kept.
	if accented != folded {
		if stem := fold(a.stem(accented)); stem != w.Term && stem != "" {
			w.variants, w.spellings = []string{stem}, []string{stem}
		}
	}
	if parts := humps(written); parts != nil {
		for _, part := range parts {
			if term := a.stem(fold(part)); term != "" { // a part can be an accent alone
				w.variants = append(w.variants, term)
			}
		}
		w.spellings = append(w.spellings, fold(strings.Join(parts, "-")), fold(strings.Join(parts, "_")))
	}
	return w
}

func (a *Analyzer) stem(word string) string {
	if a.stemmer == nil || word == "" {
		return word
	}
	env := snowballstem.NewEnv(word)
	if a.stemmer(env); env.Current() == "" {
		return word
	}
	return env.Current()
}

// fold keeps the marks of the scripts of India and East Asia, where they are vowels and not accents.
func fold(word string) string {
	folded := strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, word)
	if strings.ContainsFunc(folded, func(r rune) bool { return r >= '\u0900' && r < '\u1100' || classOf(r) == unspaced }) {
		folded = norm.NFKC.String(folded)
	} else {
		folded = fact.Loose(folded)
	}
	// A few single characters stand for several words.
	folded = strings.ReplaceAll(folded, " ", "")
	if utf8.RuneCountInString(folded) > maxTermRunes {
		return string([]rune(folded)[:maxTermRunes])
	}
	return folded
}

// class is the kind of run that a character belongs to.
type class int

const (
	gap class = iota
	spaced
	unspaced
	symbol
	// attached characters, such as accents and soft hyphens, continue any run.
	attached
)

func classOf(r rune) class {
	switch {
	case r < utf8.RuneSelf:
		if 'a' <= r|' ' && r|' ' <= 'z' || '0' <= r && r <= '9' {
			return spaced
		}
	case unicode.IsMark(r), r == '\u00ad', r == '\u200c', r == '\u200d', r == '\u2060':
		return attached
	case unicode.Is(unicode.So, r) && r != utf8.RuneError:
		return symbol
	case !unicode.IsLetter(r) && !unicode.IsNumber(r), r == 'ʼ':
	// Korean has spaces, but joins particles to its words. The four single characters are shared by both kinds of kana.
	case r >= '\u0e00' && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar),
		r == 'ー', r == 'ｰ', r == 'ﾞ', r == 'ﾟ':
		return unspaced
	default:
		return spaced
	}
	return gap
}

// runs yields the offsets of each word, each stretch of a script without spaces, and each symbol.
func runs(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		start, current := 0, gap
		for at, r := range text {
			next := classOf(r)
			if next == attached || next == current && next != symbol {
				continue
			}
			if current != gap && !yield(start, at) {
				return
			}
			start, current = at, next
		}
		if current != gap {
			yield(start, len(text))
		}
	}
}

// appendPairs adds a word for each two characters in a row of text[start:], or for its only character.
// Pairs need no dictionary, and unlike single characters they tell 京都 from 東京の都.
func appendPairs(words []Word, text string, start int) []Word {
	var characters []Word
	for at := start; at < len(text); {
		end := at + norm.NFKC.NextBoundaryInString(text[at:], true)
		if r, _ := utf8.DecodeRuneInString(text[at:]); classOf(r) == attached {
			at, characters = characters[len(characters)-1].Start, characters[:len(characters)-1]
		}
		characters, at = append(characters, Word{at, end, &Form{Term: fold(text[at:end])}}), end
	}
	if len(characters) == 1 {
		return append(words, characters...)
	}
	for i, second := range characters[1:] {
		first := characters[i]
		pair := Word{first.Start, second.End, &Form{Term: first.Term + second.Term, variants: []string{second.Term}}}
		if i == 0 {
			pair.variants = append(pair.variants, first.Term)
		}
		words = append(words, pair)
	}
	return words
}
