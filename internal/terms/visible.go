package terms

import (
	"regexp"
	"strings"
)

// maxAddress bounds the search for the end of a link, so that unclosed ones take no quadratic time.
const maxAddress = 2000

var otherAddresses = regexp.MustCompile(`(?m)^ {0,3}\[[^\]^\n]+\]: +\S*[/.#]\S*$|\b(?:href|src)=(?:"[^"\n]*"|'[^'\n]*')`)

// Visible returns a text as its reader sees it: without the addresses of its links, and with no backslash before an underscore.
func Visible(text string) string {
	if strings.Contains(text, "]: ") || strings.Contains(text, "href=") || strings.Contains(text, "src=") {
		text = otherAddresses.ReplaceAllString(text, "")
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "](")
		if !found {
			break
		}
		end := addressEnd(after)
		if end < 0 {
			out.WriteString(text[:len(before)+len("](")])
			text = after
			continue
		}
		if open := strings.LastIndexByte(before, '['); open >= 0 {
			out.WriteString(strings.TrimSuffix(before[:open], "!"))
			before = before[open+1:]
		}
		out.WriteString(before)
		text = after[end+1:]
	}
	return strings.ReplaceAll(out.String()+text, `\_`, "_")
}

// addressEnd returns the offset of the bracket that closes an address, or -1.
// A plain word is no address, since code has handlers[name](request).
func addressEnd(text string) int {
	depth := 0
	for i := 0; i < min(len(text), maxAddress) && text[i] != '\n'; i++ {
		switch {
		case text[i] == '(':
			depth++
		case text[i] == ')' && depth > 0:
			depth--
		case text[i] == ')' && strings.ContainsAny(text[:i], "/.#:"):
			return i
		case text[i] == ')':
			return -1
		}
	}
	return -1
}
