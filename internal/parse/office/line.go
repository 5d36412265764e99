package office

import (
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

// line is the text of a paragraph so far. Programs cut text into runs at will, so
// the marks are written only at the end, around each stretch that has the same ones.
type line struct {
	spans []span
	// size is about the memory that the spans take.
	size int
}

type span struct {
	text []byte
	marks
}

type marks struct {
	struck bool
	// shift is positive for raised text, and negative for lowered text.
	shift int
	// link points to the address. The spans of one link share the pointer.
	link *string
}

func (l *line) add(text string, m marks) {
	const spanBytes = 48
	l.size += len(text)
	if last := len(l.spans) - 1; last >= 0 && l.spans[last].marks == m {
		l.spans[last].text = append(l.spans[last].text, text...)
	} else if text != "" {
		l.spans = append(l.spans, span{[]byte(text), m})
		l.size += spanBytes
	}
}

// String stops soon after the limit on text, since one long address can be used without end.
func (l *line) String() string {
	// Text is raised or lowered only beside text that is not.
	shifts := slices.ContainsFunc(l.spans, func(s span) bool { return s.shift != l.spans[0].shift })
	var out, linked, struck strings.Builder
	before := ""
	for i, s := range l.spans {
		var next span
		if i+1 < len(l.spans) {
			next = l.spans[i+1]
		}
		text := string(s.text)
		switch {
		case shifts && s.shift > 0:
			text = prose.Raised(before, text, string(next.text))
		case shifts && s.shift < 0:
			text = prose.Lowered(text, string(next.text))
		}
		before = text
		if !s.struck {
			linked.WriteString(text)
		} else if struck.WriteString(text); !next.struck || next.link != s.link {
			linked.WriteString(prose.Struck(struck.String()))
			struck.Reset()
		}
		if s.link == nil {
			out.WriteString(linked.String())
			linked.Reset()
		} else if next.link != s.link {
			out.WriteString(prose.Link(linked.String(), *s.link))
			linked.Reset()
		}
		if out.Len() > 2*fact.MaxTextBytes {
			break
		}
	}
	return out.String()
}
