package reply

import (
	"bytes"
	"fmt"
	"strings"
)

const blank = " \t\r\n"

// startsJSON tells the start of an object, or a list of them, from a brace in prose.
func startsJSON(text string) bool {
	if text[0] == '[' {
		text = strings.TrimLeft(text[1:], blank)
	}
	if !strings.HasPrefix(text, "{") {
		return false
	}
	text = strings.TrimLeft(text[1:], blank)
	key := wordLength(text)
	return text == "" || text[0] == '"' || text[0] == '\'' || strings.HasPrefix(text, "//") ||
		key > 0 && strings.HasPrefix(text[key:], ":")
}

// mend copies the object or list that text starts with, turning the habits of
// JavaScript and Python into JSON: comments, trailing commas, single quotes,
// bare keys, True and None. It never closes what the model left open.
func mend(text string) (mended []byte, size int, err error) {
	depth := 0
	for i := 0; i < len(text); {
		rest, n := text[i:], 1
		switch c := rest[0]; {
		case c == '"' || c == '\'':
			mended, n = mendString(mended, rest)
		case strings.HasPrefix(rest, "//"):
			line, _, _ := strings.Cut(rest, "\n")
			n = len(line)
		case strings.HasPrefix(rest, "/*"):
			comment, _, _ := strings.Cut(rest[2:], "*/")
			n = len(comment) + 4
		case c == '{' || c == '[':
			if depth++; depth > MaxDepth {
				return nil, 0, errTooDeep()
			}
			mended = append(mended, c)
		case c == '}' || c == ']':
			mended = append(bytes.TrimSuffix(bytes.TrimRight(mended, blank), []byte(",")), c)
			if depth--; depth == 0 {
				return mended, i + 1, nil
			}
		case wordLength(rest) > 0:
			n = wordLength(rest)
			mended = append(mended, mendWord(rest[:n], rest[n:])...)
		default:
			mended = append(mended, c)
		}
		i += n
	}
	return nil, 0, ErrCutOff
}

func mendString(out []byte, text string) (_ []byte, size int) {
	out = append(out, '"')
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == text[0]:
			return append(out, '"'), i + 1
		case c == '\\' && strings.HasPrefix(text[i+1:], "'"):
			out = append(out, '\'')
			i++
		case c == '\\' && startsEscape(text[i+1:]):
			out = append(out, c, text[i+1])
			i++
		case c < ' ' || c == '"' || c == '\\':
			out = fmt.Appendf(out, `\u%04x`, c)
		default:
			out = append(out, c)
		}
	}
	return out, len(text)
}

// startsEscape reports whether text may follow a backslash in JSON, as the "users" of C:\users may not.
func startsEscape(text string) bool {
	if len(text) >= 5 && text[0] == 'u' {
		return strings.Trim(text[1:5], "0123456789abcdefABCDEF") == ""
	}
	return text != "" && strings.IndexByte(`"\/bfnrt`, text[0]) >= 0
}

func mendWord(word, after string) string {
	switch {
	case strings.HasPrefix(strings.TrimLeft(after, blank), ":"):
		return `"` + word + `"`
	case word == "True" || word == "False":
		return strings.ToLower(word)
	case word == "None" || word == "NaN" || word == "undefined":
		return "null"
	}
	return word
}

func wordLength(text string) int {
	return len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	}))
}
