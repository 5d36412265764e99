package records

import (
	"encoding/json"
	"errors"
	"strings"

	"graphsync/internal/frontmatter"
)

func (l *loader) json(text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	document, err := l.jsonValue(text, 1)
	if err != nil {
		return err
	}
	return l.use(&document, "")
}

func (l *loader) jsonLines(text string) error {
	number := int32(0)
	for line := range strings.Lines(text) {
		if number++; strings.TrimSpace(line) == "" {
			continue
		}
		row, err := l.jsonValue(line, number)
		if err == nil {
			err = l.addRow(row, "")
		} else if json.Valid([]byte(text)) {
			err = lineError(number, "the file is one JSON value of several lines: name it .json, or put each record on one line")
		}
		if err != nil {
			return err
		}
	}
	return l.endRows("")
}

// jsonValue reads a text that starts on a line and holds one value.
func (l *loader) jsonValue(text string, line int32) (value, error) {
	data := []byte(text)
	if json.Valid(data) {
		return (&jsonReader{l, text, line}).read(0)
	}
	err := json.Unmarshal(data, new(json.RawMessage))
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return value{}, err
	}
	line += int32(strings.Count(text[:max(syntax.Offset-1, 0)], "\n"))
	switch cause := syntax.Error(); {
	case strings.Contains(cause, "unexpected end"):
		return value{}, lineError(line, "the JSON ends before its last value is complete: close the value, or copy the file again if it is cut off")
	case strings.Contains(cause, "max depth"):
		return value{}, tooDeep(line)
	case strings.Contains(cause, "after top-level value"):
		return value{}, lineError(line, "more follows the end of the JSON value: put the values in one list, or one on each line of a .jsonl file")
	}
	return value{}, lineError(line, "not valid JSON (%v): mend it, and remove any comment or comma before a closing bracket", syntax)
}

// jsonReader walks valid JSON. The standard decoder gives no lines, and takes a key that is there twice.
type jsonReader struct {
	*loader
	rest string
	line int32
}

// next skips to the next token that is no comma or colon, and returns its first byte.
func (r *jsonReader) next() byte {
	for ; ; r.rest = r.rest[1:] {
		switch r.rest[0] {
		case '\n':
			r.line++
		case ' ', '\t', ',', ':':
		default:
			return r.rest[0]
		}
	}
}

func (r *jsonReader) read(depth int) (value, error) {
	first := r.next()
	v, err := r.start(r.line, depth)
	switch {
	case err != nil:
	case first == '"':
		v.kind, v.text = textKind, clean(r.quoted())
	case first == '[':
		v.kind = listKind
		err = r.children(&v, depth)
	case first == '{':
		v.kind = mapKind
		if err = r.children(&v, depth); err == nil {
			err = sortFields(v.children)
		}
	default:
		end := strings.IndexAny(r.rest, ",]} \t\n")
		if end < 0 {
			end = len(r.rest)
		}
		if first != 'n' {
			v.kind, v.text = frontmatter.KindOf(r.rest[:end]), r.rest[:end]
		}
		r.rest = r.rest[end:]
	}
	return v, err
}

func (r *jsonReader) children(v *value, depth int) error {
	for r.rest = r.rest[1:]; r.next() != ']' && r.rest[0] != '}'; {
		key, line := "", r.line
		if v.kind == mapKind {
			key = cleanKey(r.quoted())
		}
		child, err := r.read(depth + 1)
		if err != nil {
			return err
		}
		child.key, child.first = key, line
		v.children = append(v.children, child)
	}
	v.last, r.rest = r.line, r.rest[1:]
	return nil
}

func (r *jsonReader) quoted() string {
	end, escaped := 1, false
	for ; r.rest[end] != '"'; end++ {
		if r.rest[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	written := r.rest[:end+1]
	if r.rest = r.rest[end+1:]; !escaped {
		return written[1:end]
	}
	var text string
	_ = json.Unmarshal([]byte(written), &text) // the whole text is valid
	return text
}
