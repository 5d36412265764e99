package cypher

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

type lexKind int

const (
	lexEnd lexKind = iota
	lexWord
	lexQuotedName
	lexString
	lexNumber
	lexSymbol
	lexFence
	// lexUnclosed is a quote that nothing closes.
	lexUnclosed
)

type lexToken struct {
	kind lexKind
	// text has its quotes removed and its escapes resolved.
	text       string
	start, end int
	startsLine bool
}

func (t lexToken) is(symbol string) bool { return t.kind == lexSymbol && t.text == symbol }

func (t lexToken) isWord(word string) bool {
	return t.kind == lexWord && strings.EqualFold(t.text, word)
}

func (t lexToken) isName() bool { return t.kind == lexWord || t.kind == lexQuotedName }

// lexer reads one token at a time, from any offset: prose around the
// statements has no tokens, and its apostrophes open no strings.
type lexer struct {
	text string
	// unclosed holds the openers that were found to have no end. Looking again
	// for each would take quadratic time.
	unclosed map[string]bool
}

func (l *lexer) tokenAt(offset int) lexToken {
	start := l.skipBlank(offset)
	t := lexToken{start: start, startsLine: strings.ContainsAny(l.text[offset:start], "\r\n")}
	rest := l.text[start:]
	r, size := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
		t.kind = lexEnd
	case strings.HasPrefix(rest, "```"):
		t.kind, size = lexFence, len(rest)-len(strings.TrimLeft(rest, "`"))
	case r == '`' || r == '"' || r == '\'' && !lexAfterLetter(l.text, start):
		return l.quoted(t)
	case '0' <= r && r <= '9':
		t.kind, size = lexNumber, lexNumberLength(rest)
	case lexIsWordRune(r):
		t.kind, size = lexWord, len(rest)-len(strings.TrimLeftFunc(rest, lexIsWordRune))
	default:
		t.kind = lexSymbol
	}
	t.text, t.end = rest[:size], start+size
	return t
}

func (l *lexer) skipBlank(offset int) int {
	for {
		rest := strings.TrimLeftFunc(l.text[offset:], func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
		offset = len(l.text) - len(rest)
		switch {
		case strings.HasPrefix(rest, "//"):
			line, _, _ := strings.Cut(rest, "\n")
			offset += len(line)
		case strings.HasPrefix(rest, "/*") && !l.unclosed["/*"]:
			if end := strings.Index(rest[2:], "*/"); end >= 0 {
				offset += end + 4
			} else {
				l.unclosed["/*"] = true
			}
		default:
			return offset
		}
	}
}

func (l *lexer) quoted(t lexToken) lexToken {
	quote := l.text[t.start]
	t.kind = lexString
	if quote == '`' {
		t.kind = lexQuotedName
	}
	var text strings.Builder
	for i := t.start + 1; i < len(l.text) && !l.unclosed[string(quote)]; {
		c, rest := l.text[i], l.text[i+1:]
		switch {
		case c == '\\' && quote != '`':
			resolved, size := lexEscape(l.text[i:])
			text.WriteString(resolved)
			i += size
		case c == quote && rest != "" && rest[0] == quote:
			text.WriteByte(c)
			i += 2
		case c == quote && (quote != '\'' || !lexInsideWord(l.text, i)):
			t.text, t.end = text.String(), i+1
			return t
		default:
			text.WriteByte(c)
			i++
		}
	}
	l.unclosed[string(quote)] = true
	t.kind, t.end = lexUnclosed, t.start+1
	return t
}

// lexEscape resolves the escape that s starts with. One that Cypher lacks, as
// in a Windows path, stays as written.
func lexEscape(s string) (resolved string, size int) {
	if len(s) < 2 {
		return s, 1
	}
	if i := strings.IndexByte(`ntrbf\'"`, s[1]); i >= 0 {
		return "\n\t\r\b\f\\'\""[i : i+1], 2
	}
	first, ok := lexCodeUnit(s)
	if !ok {
		return `\`, 1
	}
	if second, ok := lexCodeUnit(s[6:]); ok && utf16.IsSurrogate(first) {
		return string(utf16.DecodeRune(first, second)), 12
	}
	return string(first), 6
}

func lexCodeUnit(s string) (rune, bool) {
	if len(s) < 6 || !strings.HasPrefix(s, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(unit), err == nil
}

// lexNumberLength takes trailing letters too, so that 12kg is one bad number.
func lexNumberLength(s string) int {
	for i, r := range s {
		digitNext := i+1 < len(s) && '0' <= s[i+1] && s[i+1] <= '9'
		sign := (r == '-' || r == '+') && (s[i-1] == 'e' || s[i-1] == 'E')
		inside := lexIsWordRune(r) || digitNext && (r == '.' || sign)
		if !inside {
			return i
		}
	}
	return len(s)
}

func lexIsWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func lexAfterLetter(s string, i int) bool {
	before, _ := utf8.DecodeLastRuneInString(s[:i])
	return unicode.IsLetter(before)
}

// lexInsideWord finds the apostrophe of O'Hara, which models forget to escape.
func lexInsideWord(s string, i int) bool {
	after, _ := utf8.DecodeRuneInString(s[i+1:])
	return lexAfterLetter(s, i) && unicode.IsLetter(after)
}
