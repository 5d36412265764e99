package terms

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxAddress bounds the search for the end of a link, so that unclosed ones take no quadratic time.
const maxAddress = 2000

// otherAddress matches the definition of a reference link, and an address in a tag of HTML.
var otherAddress = regexp.MustCompile(`(?m)^ {0,3}\[[^\]^\n]+\]: +(?:\S*[/#]\S*|\S+\.(?:md|html))$|\b(?:href|src)=(?:"[^"\n]*"|'[^'\n]*')`)

// Visible returns a text as its reader sees it: without the addresses of its links, and with no backslash before an underscore.
// Code stays as it is.
func Visible(text string) string {
	out := make([]byte, 0, len(text))
	for text != "" {
		var prose, code string
		prose, code, text = cutAtCode(text)
		out = append(appendProse(out, prose), code...)
	}
	return string(out)
}

// cutAtCode finds the first code span or fenced block. Backticks that nothing closes are code by themselves.
func cutAtCode(text string) (prose, code, rest string) {
	start := strings.IndexByte(text, '`')
	if start < 0 {
		return text, "", ""
	}
	end := len(text) - len(strings.TrimLeft(text[start:], "`"))
	if length := strings.Index(text[end:], text[start:end]); length >= 0 {
		end += length + end - start
	}
	return text[:start], text[start:end], text[end:]
}

// appendProse leaves out the brackets of each link too. The one that opens may be in out already, before code.
func appendProse(out []byte, text string) []byte {
	if strings.Contains(text, "]: ") || strings.Contains(text, "href=") || strings.Contains(text, "src=") {
		text = otherAddress.ReplaceAllString(text, "")
	}
	text = strings.ReplaceAll(text, `\_`, "_")
	for {
		before, after, found := strings.Cut(text, "](")
		if out = append(out, before...); !found {
			return out
		}
		from := max(0, len(out)-maxAddress)
		open, end := from+bytes.LastIndexByte(out[from:], '['), addressEnd(after)
		// A bracket right after a name, as in Map[User](db.Accounts), is code.
		if open < from || end < 0 || open > 0 && out[open-1] < utf8.RuneSelf && classOf(rune(out[open-1])) == spaced {
			out, text = append(out, "]("...), after
			continue
		}
		out, text = append(bytes.TrimSuffix(out[:open], []byte("!")), out[open+1:]...), after[end+1:]
	}
}

// addressEnd returns the offset of the bracket that closes an address, or -1.
func addressEnd(text string) int {
	depth := 0
	for i := 0; i < min(len(text), maxAddress) && text[i] != '\n'; i++ {
		switch {
		case text[i] == '(':
			depth++
		case text[i] == ')' && depth == 0:
			return i
		case text[i] == ')':
			depth--
		}
	}
	return -1
}

// Contains reports whether a text has the words of a phrase in a row, whatever their case, accents, punctuation and markup.
func Contains(text, phrase string) bool {
	spell := func(text string) string {
		var out strings.Builder
		for start, end := range runs(text) {
			word := fold(text[start:end])
			if first, _ := utf8.DecodeRuneInString(word); classOf(first) == unspaced {
				word = strings.Join(strings.Split(norm.NFKC.String(text[start:end]), ""), " ")
			}
			out.WriteString(" " + word)
		}
		return out.String() + " "
	}
	return strings.Contains(spell(Visible(text)), spell(Visible(phrase)))
}
