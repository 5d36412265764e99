package adopt

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"graphsync/fact"
)

// token is a word or a punctuation mark, with case and diacritics folded.
// Marks count, so that C++ is not C#.
type token struct {
	hash       uint64
	start, end int
	word       bool
}

// unspaced scripts put no space between words, so each character stands alone.
func unspaced(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)) && !unspaced(r)
}

func tokenize(text string) []token {
	tokens := make([]token, 0, len(text)/5+1)
	start := -1
	for i, r := range text {
		if inWord(r) {
			if start < 0 {
				start = i
			}
			continue
		}
		if start >= 0 {
			tokens, start = append(tokens, token{fold(text[start:i]), start, i, true}), -1
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case unicode.IsSpace(r), r == '*', r == '_', r == '`': // Markdown's emphasis can stand inside a name
		case r == '’':
			tokens = append(tokens, token{fold("'"), i, i + size, false})
		default:
			tokens = append(tokens, token{fold(text[i : i+size]), i, i + size, unspaced(r)})
		}
	}
	if start >= 0 {
		tokens = append(tokens, token{fold(text[start:]), start, len(text), true})
	}
	return tokens
}

func ascii(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// fold is FNV-1a of fact.Loose, without an allocation for plain words.
func fold(word string) uint64 {
	if !ascii(word) {
		word = fact.Loose(word)
	}
	hash := uint64(14695981039346656037)
	for i := range len(word) {
		c := word[i]
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		hash = (hash ^ uint64(c)) * 1099511628211
	}
	return hash
}

func extend(run, next uint64) uint64 {
	run = (run ^ next) * 0x9E3779B97F4A7C15
	return run ^ run>>29
}

// phrase is a name or a value, and where it was found.
type phrase struct {
	passages []int32 // ascending
	// plain says that some passage has it in ASCII; spelling is the first that is not.
	plain    bool
	spelling string
}

func (p *phrase) in(passage int32) bool { return p != nil && has(p.passages, passage) }

func has(sorted []int32, n int32) bool {
	_, found := slices.BinarySearch(sorted, n)
	return found
}

// maxPhrase bounds the tokens that are compared. A longer value is known by its start.
const maxPhrase = 16

// phrases finds any number of phrases in one pass over a text. It holds each
// phrase and each of its beginnings by a 64-bit hash; beginnings map to nil.
type phrases map[uint64]*phrase

// add returns nil for a text with no tokens.
func (all phrases) add(text string) *phrase {
	tokens := tokenize(text)
	if len(tokens) == 0 {
		return nil
	}
	var run uint64
	for _, t := range tokens[:min(len(tokens), maxPhrase)] {
		if run = extend(run, t.hash); all[run] == nil {
			all[run] = nil
		}
	}
	if all[run] == nil {
		all[run] = &phrase{}
	}
	return all[run]
}

func (all phrases) find(tokens []token, found func(p *phrase, start, end int)) {
	for i, first := range tokens {
		var run uint64
		for _, t := range tokens[i:] {
			run = extend(run, t.hash)
			p, begun := all[run]
			if !begun {
				break
			}
			if p != nil {
				found(p, first.start, t.end)
			}
		}
	}
}

// note records what a passage holds. Passages must come in ascending order.
func (all phrases) note(passage int32, text string, tokens []token) {
	all.find(tokens, func(p *phrase, start, end int) {
		if n := len(p.passages); n == 0 || p.passages[n-1] != passage {
			p.passages = append(p.passages, passage)
		}
		if written := text[start:end]; ascii(written) {
			p.plain = true
		} else if p.spelling == "" {
			p.spelling = string([]byte(written)) // lets go of the document
		}
	})
}

// shingles hashes each run of three words. They show where another pipeline's
// chunk lies, however it was cut and whatever became of its punctuation.
func shingles(tokens []token) []uint64 {
	var all []uint64
	var a, b uint64
	words := 0
	for _, t := range tokens {
		if !t.word {
			continue
		}
		if words++; words >= 3 {
			all = append(all, extend(extend(extend(0, a), b), t.hash))
		}
		a, b = b, t.hash
	}
	return all
}
