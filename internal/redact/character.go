package redact

import (
	"encoding/hex"
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// class is the part that a character plays in a phrase.
type class int

const (
	// A letter or a digit, in a script that puts spaces between words.
	letter class = iota
	// A symbol needs no space beside it: punctuation, or a letter of a script without spaces.
	symbol
	// An accent or an invisible character belongs to the word around it, and is not compared.
	unseen
	// White space, a hyphen or an apostrophe parts two words.
	space
	// Markup may stand between two words or inside one.
	markup
)

// character is one character as a reader sees it, which may be written as an escape.
type character struct {
	class class
	// folded is the form in which a letter or a symbol is compared.
	folded string
	size   int
}

// first reads the character that text starts with. At the end of the text it gives an empty symbol.
func first(text string) character {
	if text == "" {
		return character{class: symbol}
	}
	r, size := utf8.DecodeRuneInString(text)
	switch r {
	case '%':
		r, size = percentEscape(text)
	case '&':
		r, size = entity(text)
	case '<':
		if n := inlineTag(text); n > 0 {
			return character{class: markup, size: n}
		}
	case '-':
		if strings.HasPrefix(text, "-\n") { // A word may be broken at the end of a line.
			return character{class: markup, size: 2}
		}
	}
	c := character{class: classOf(r), size: size}
	switch {
	case c.class > symbol:
	case r < utf8.RuneSelf:
		c.folded = string(unicode.ToLower(r))
	default:
		c.folded = strings.Map(withoutAccent, norm.NFKD.String(cases.Fold().String(norm.NFKD.String(string(r)))))
	}
	return c
}

func classOf(r rune) class {
	switch {
	case 'a' <= r && r <= 'z':
		return letter
	// A > starts each line of a block quote, and U+200B is the space of no width.
	case strings.ContainsRune("*_~`\\[]>\u200b", r):
		return markup
	case unicode.IsSpace(r) || strings.ContainsRune("'‘’ʼʻ´′＇−", r) || unicode.Is(unicode.Pd, r):
		return space
	case r < utf8.RuneSelf:
	case withoutAccent(r) < 0 || unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return unseen
	// Korean has spaces, but its particles join the name.
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar),
		strings.ContainsRune("ーｰ\u3099\u309a\uff9e\uff9f", r):
		return symbol
	}
	if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) {
		return letter
	}
	return symbol
}

// withoutAccent drops the accents of Latin, Greek and Cyrillic. The marks of other scripts can be vowels.
func withoutAccent(r rune) rune {
	switch {
	case '\u0300' <= r && r <= '\u036f':
		return -1
	case r == 'ı': // Its capital is I, which folds to i.
		return 'i'
	}
	return r
}

// percentEscape reads a character such as %C3%A9, or else the percent sign itself.
func percentEscape(text string) (r rune, size int) {
	var decoded []byte
	for !utf8.FullRune(decoded) {
		if len(text) < size+3 || text[size] != '%' {
			return '%', 1
		}
		var err error
		if decoded, err = hex.AppendDecode(decoded, []byte(text[size+1:size+3])); err != nil {
			return '%', 1
		}
		size += 3
	}
	r, _ = utf8.DecodeRune(decoded)
	return r, size
}

// entity reads a character such as &nbsp;, or else the ampersand itself.
func entity(text string) (r rune, size int) {
	const longest = 10
	size = strings.IndexByte(text[:min(len(text), longest)], ';') + 1
	if decoded := []rune(html.UnescapeString(text[:size])); len(decoded) == 1 {
		return decoded[0], size
	}
	return '&', 1
}

// inlineTag returns the length of the tag of emphasis or of a line break that text starts with, or 0.
func inlineTag(text string) int {
	size := strings.IndexByte(text[:min(len(text), len("</strong>"))], '>') + 1
	if slices.Contains([]string{"b", "i", "u", "s", "em", "strong", "mark", "code", "br", "wbr"}, strings.ToLower(strings.Trim(text[:size], "</ >"))) {
		return size
	}
	return 0
}
