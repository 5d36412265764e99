package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Raised writes a superscript, so that ten cubed does not read as 103. Before and
// after are the text around it. An ordinal's ending and a trademark sign need no mark.
func Raised(before, text, after string) string {
	last, _ := utf8.DecodeLastRuneInString(before)
	switch strings.TrimSpace(text) {
	case "st", "nd", "rd", "th", "er", "re", "ème", "º", "ª":
		if unicode.IsDigit(last) {
			return text
		}
	case "®", "™", "©", "°", "*", "†", "‡":
		return text
	}
	return script("^", text, after)
}

// Lowered writes a subscript. Digits have characters of their own, which keep a formula such as H₂O one word.
func Lowered(text, after string) string {
	if strings.Trim(text, "0123456789 ") != "" {
		return script("_", text, after)
	}
	return strings.Map(func(r rune) rune {
		if r == ' ' {
			return r
		}
		return r - '0' + '₀'
	}, text)
}

// script puts brackets around the text unless its end is plain without them.
func script(mark, text, after string) string {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	next, _ := utf8.DecodeRuneInString(text[len(strings.TrimRightFunc(text, unicode.IsSpace)):] + after)
	word := strings.TrimLeft(strings.TrimSpace(text), "+-−")
	if inWord(next) || next == '/' || next == '⁄' || strings.ContainsFunc(word, func(r rune) bool { return !inWord(r) }) {
		return enclose(mark+"(", text, ")")
	}
	return enclose(mark, text, "")
}

// Struck writes text that is crossed out.
func Struck(text string) string { return enclose("~~", text, "~~") }

// enclose leaves the spaces around a text outside the marks, and blank text unmarked.
func enclose(left, text, right string) string {
	inner := strings.TrimSpace(text)
	if inner == "" {
		return text
	}
	before, after, _ := strings.Cut(text, inner)
	return before + left + inner + right + after
}

// Box writes a tick box.
func Box(ticked bool) string {
	if ticked {
		return "☑"
	}
	return "☐"
}

// Comment writes a reviewer's remark so that it cannot pass for the author's text. The reviewer may be unknown.
func Comment(reviewer, text string) string {
	if text = Line(text); text == "" {
		return ""
	}
	if reviewer = Line(reviewer); reviewer == "" {
		return "[Comment: " + text + "]"
	}
	return "[Comment by " + reviewer + ": " + text + "]"
}
