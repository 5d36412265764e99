// Package symbol tells what fonts such as Symbol and Wingdings draw. Files store
// the code of a letter for them, so that µ would read as m.
package symbol

import "unicode/utf8"

// IsFont reports whether a font, named in lower case, draws symbols in place of letters.
func IsFont(font string) bool {
	_, is := Characters(font)
	return is
}

// Character returns what a font draws for a code, or U+FFFD if that is not known. Programs
// write a code as it is, or add 0xF000 to it. Any other character is drawn as itself.
func Character(font string, code rune) rune {
	characters, is := Characters(font)
	if !is || code <= ' ' || code > 0xff && (code < 0xf020 || code > 0xf0ff) {
		return code
	}
	skip := code&0xff - ' '
	for _, r := range characters {
		if skip--; skip < 0 {
			return r
		}
	}
	return utf8.RuneError
}
