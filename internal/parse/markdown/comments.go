package markdown

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"graphsync/internal/frontmatter"
)

// definition matches a link definition that leads nowhere, as in [//]: # (remark).
var definition = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\A\[[^\]\n^][^\]\n]*\]: (?:#|<>)(?: +(?:\(.*\)|".*"|'.*'))? *\z`)
})

// scanner finds the comments of a text, from its start to its end.
type scanner struct {
	text   string
	blocks []block
	cuts   []cut
	// ahead holds the offset at which each closing mark was last found, so that no search is repeated.
	ahead map[string]int
}

// comments finds the comments outside code and front matter. One that is never closed is taken for text.
func comments(text string) ([]cut, error) {
	if !slices.ContainsFunc([]string{"<!--", "%%", "{/*", "]: #", "]: <>"}, func(mark string) bool { return strings.Contains(text, mark) }) {
		return nil, nil
	}
	all, err := blocks(text, frontmatter.End(text))
	s := scanner{text: text, blocks: all, ahead: map[string]int{}}
	at := 0
	for _, b := range all {
		for at = max(at, b.start); !b.code && at < b.end; {
			at = s.step(b, at)
		}
	}
	return s.cuts, err
}

// step reads what stands at an offset in a block, and returns the offset after it.
func (s *scanner) step(b block, at int) int {
	rest := s.text[at:b.end]
	switch {
	case strings.HasPrefix(rest, "<!--"):
		// The search starts within the opening mark, because <!--> is a whole comment.
		if end := s.after("-->", at+2); end <= b.end || b.html && end <= len(s.text) {
			return s.remove(at, end)
		}
	case strings.HasPrefix(rest, "{/*"):
		if end := s.after("*/}", at+3); s.canClose(b, at, end) {
			return s.remove(at, end)
		}
	case b.html:
	case rest[0] == '\\':
		return at + 2
	case rest[0] == '`':
		run := len(rest) - len(strings.TrimLeft(rest, "`"))
		if end := s.afterTicks(rest[:run], at+run); end <= b.end {
			return end
		}
		return at + run
	case strings.HasPrefix(rest, "%%"):
		if end := s.after("%%", at+2); s.canClose(b, at, end) && s.isObsidians(at, end) {
			return s.remove(at, end)
		}
	case rest[0] == '[' && s.startsLine(at):
		if line, _, _ := strings.Cut(rest, "\n"); definition().MatchString(line) {
			return s.remove(at, at+len(line))
		}
	}
	return at + 1
}

// after returns the offset after the next closing mark, or one past the text's end if there is none.
func (s *scanner) after(mark string, from int) int {
	if s.ahead[mark] < from+len(mark) {
		s.ahead[mark] = len(s.text) + 1
		if i := strings.Index(s.text[from:], mark); i >= 0 {
			s.ahead[mark] = from + i + len(mark)
		}
	}
	return s.ahead[mark]
}

// afterTicks is after for a run of exactly that many backticks. A run of more than a few opens nothing.
func (s *scanner) afterTicks(run string, from int) int {
	const longest = 16
	for len(run) <= longest && from < len(s.text) {
		end := s.after(run, from)
		if end > len(s.text) {
			break
		}
		if from = len(s.text) - len(strings.TrimLeft(s.text[end:], "`")); from == end {
			return end
		}
	}
	s.ahead[run] = len(s.text) + 1
	return len(s.text) + 1
}

// canClose lets a comment run past its block only if it starts a line, and ends outside code.
func (s *scanner) canClose(b block, start, end int) bool {
	if end <= b.end {
		return true
	}
	i, _ := slices.BinarySearchFunc(s.blocks, end, func(b block, end int) int { return b.end - end })
	return i < len(s.blocks) && !s.blocks[i].code && s.startsLine(start)
}

// isObsidians tells a comment from the other uses of two percent signs: 50%% in a format
// string, Jupyter's %%time, a template's %%NAME%%, and the comment lines of Mermaid and TeX.
func (s *scanner) isObsidians(start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(s.text[:start])
	next, _ := utf8.DecodeRuneInString(s.text[end:])
	inside := s.text[start+2 : end-2]
	switch {
	case unicode.IsDigit(before), before == '%', before == '`', inside == "", inside[0] == '%', inside[0] == '{':
		return false
	case s.startsLine(end - 2):
		return s.endsLine(end)
	case strings.HasSuffix(inside, "`"), strings.HasSuffix(inside, " ") && unicode.IsLetter(next) && inside[0] != ' ':
		return false
	}
	return strings.Trim(inside, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != ""
}

func (s *scanner) startsLine(at int) bool {
	before := strings.TrimRight(s.text[:at], " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

func (s *scanner) endsLine(at int) bool {
	after := strings.TrimLeft(s.text[at:], " \t")
	return after == "" || after[0] == '\n'
}

// remove cuts a comment with the space that it needed, so that adding one changes no passage.
func (s *scanner) remove(start, end int) int {
	c := cut{start: start, end: end}
	if strings.ContainsFunc(s.text[start:end], func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		c.kind = "hidden comments"
	}
	before := strings.TrimRight(s.text[:start], " \t")
	switch {
	case s.startsLine(start) && s.endsLine(end):
		after := strings.TrimPrefix(strings.TrimLeft(s.text[end:], " \t"), "\n")
		c.start = len(before)
		if n := len(s.cuts) - 1; n >= 0 && s.cuts[n].end == c.start {
			c.blankAbove = s.cuts[n].blankAbove
		} else {
			c.blankAbove = before == "" || strings.HasSuffix(before, "\n\n")
		}
		if c.blankAbove {
			after = strings.TrimPrefix(after, "\n")
		}
		c.end = len(s.text) - len(after)
	case !s.startsLine(start) && (s.endsLine(end) || s.text[end] == ' '):
		c.start = len(before)
	}
	s.cuts = append(s.cuts, c)
	return c.end
}
