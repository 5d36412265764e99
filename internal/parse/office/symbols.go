package office

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/encoding/charmap"

	"graphsync/internal/parse/symbol"
)

// fonts names the fonts of a run, each of which draws one range of characters.
type fonts struct{ ascii, latin, private string }

// characters returns what a reader sees of a text: in the Symbol font, "m" is µ.
// A symbol that has no known character is counted, and leaves U+FFFD in its
// place, so that 50 µg cannot read as 50 g.
func (a *archive) characters(text string, f fonts) string {
	ascii, latin, private := symbolsOf(f.ascii), symbolsOf(f.latin), symbolsOf(f.private)
	return strings.Map(func(r rune) rune {
		const softHyphen, firstPrivateCode = 0xad, 0xf000
		code, symbols := r, ascii
		switch {
		case r < ' ':
			return r
		case unicode.Is(unicode.Co, r):
			if code, symbols = r-firstPrivateCode, private; symbols == nil {
				symbols = []rune{}
			}
		case r > unicode.MaxASCII:
			b, ok := charmap.Windows1252.EncodeRune(r)
			if code, symbols = rune(b), latin; !ok {
				return r
			}
		}
		if symbols == nil && r == softHyphen {
			return -1
		}
		if symbols == nil {
			return r
		}
		if i := int(code - ' '); i >= 0 && i < len(symbols) && symbols[i] != unicode.ReplacementChar {
			return symbols[i]
		}
		a.omitted.Add("unread symbols", 1)
		return unicode.ReplacementChar
	}, text)
}

// symbolsOf returns nil for a font of ordinary letters.
func symbolsOf(font string) []rune {
	const longestName = 32
	if characters, ok := symbol.Characters(strings.ToLower(font[:min(len(font), longestName)])); ok {
		return []rune(characters)
	}
	return nil
}

// symbol reads a character that is given by its font and its code in some base.
func (a *archive) symbol(font, code string, base int) string {
	value, err := strconv.ParseUint(code, base, 21)
	if err != nil || value < ' ' {
		a.omitted.Add("unread symbols", 1)
		return string(unicode.ReplacementChar)
	}
	if value <= 0xff && symbolsOf(font) != nil {
		value += 0xf000
	}
	return a.characters(string(rune(value)), fonts{private: font})
}

// tickBullet returns a bullet that says whether an item is done, and "" for a mere ornament.
func tickBullet(bullet, font string) string {
	var uncounted archive
	if len(bullet) > len("☐") {
		return ""
	}
	if bullet = uncounted.characters(bullet, fonts{font, font, font}); strings.ContainsAny(bullet, "☐☑☒✗✘") {
		return bullet
	}
	return ""
}
