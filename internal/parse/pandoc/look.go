package pandoc

import (
	"strings"
	"unicode"

	"graphsync/fact"
	"graphsync/internal/parse/symbol"
)

// look is the formatting that can change what text means.
type look struct {
	hidden, struck, bold bool
	// shift is above 0 for raised text, and below 0 for lowered text.
	shift int
	// font is in lower case.
	font string
}

// characters returns what the font draws for a text, and counts the symbols that have no known character.
func (l look) characters(text string, omitted *fact.Drops) string {
	isSymbolFont := symbol.IsFont(l.font)
	return strings.Map(func(r rune) rune {
		if isSymbolFont && r > ' ' {
			r = symbol.Character(l.font, r)
		}
		if r == unicode.ReplacementChar || r == ampersand || unicode.Is(unicode.Co, r) {
			omitted.Add("unread symbols", 1)
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
