package pdf

import (
	"strings"
	"unicode"
	"unicode/utf16"

	"graphsync/internal/parse/prose"
)

// space stands in a list of indexes for a space that no character draws.
const space = -1

// spell writes the characters with these indexes, with their marks and with the values of fields.
func (t *textLayer) spell(indexes []int) string {
	var out strings.Builder
	t.eachMarked(indexes, struck, func(m mark, from, to int) {
		var text strings.Builder
		t.eachMarked(indexes[from:to], raised|lowered, func(m mark, start, end int) {
			part, after := t.plain(indexes[from+start:from+end]), t.plain(indexes[from+end:min(from+end+1, len(indexes))])
			switch {
			case m == lowered:
				part = prose.Lowered(part, after)
			case m == raised && !strings.HasPrefix(part, "["):
				part = prose.Raised(t.plain(indexes[max(0, from+start-1):from+start]), part, after)
			}
			text.WriteString(part)
		})
		if m == struck {
			out.WriteString(prose.Struck(text.String()))
		} else {
			out.WriteString(text.String())
		}
	})
	return strings.TrimSpace(out.String())
}

// eachMarked yields the stretches that have the same of the given marks. A space goes with what is before it.
func (t *textLayer) eachMarked(indexes []int, marks mark, yield func(m mark, from, to int)) {
	from, current := 0, mark(0)
	for i, index := range indexes {
		if index != space && t.characters[index] != dropped && !unicode.IsSpace(t.characters[index]) && t.marks[index]&marks != current {
			yield(current, from, i)
			from, current = i, t.marks[index]&marks
		}
	}
	yield(current, from, len(indexes))
}

// plain joins the surrogate pairs that the engine counts as two characters.
func (t *textLayer) plain(indexes []int) string {
	units := make([]uint16, 0, len(indexes))
	for _, index := range indexes {
		if index == space {
			units = append(units, ' ')
			continue
		}
		if text, ok := t.before[index]; ok {
			units = append(units, utf16.Encode([]rune(text))...)
		}
		if r := t.characters[index]; utf16.IsSurrogate(r) {
			units = append(units, uint16(r))
		} else {
			units = utf16.AppendRune(units, r)
		}
		if text, ok := t.after[index]; ok {
			units = append(units, utf16.Encode([]rune(text))...)
		}
	}
	return printable(string(utf16.Decode(units)))
}

// printable drops control characters, and gives hyphens and spaces one form.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == breakHyphen || r == breakHyphenControl:
			return '-'
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r):
			return -1
		}
		return r
	}, text)
}
