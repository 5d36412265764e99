package redact

import (
	"strings"

	"graphsync/fact"
)

// apply masks the spans that fall on a page, whose text begins at the spans' offset start.
func apply(page fact.Page, secrets []span, start int) fact.Page {
	if len(secrets) == 0 {
		return page
	}
	var out strings.Builder
	var kept []fact.LineMark
	// At is the next byte to read and line is its line in the file, or 0 before the first mark.
	at, line, marks := 0, 0, page.Lines
	advance := func(to int) {
		if line > 0 {
			line += strings.Count(page.Text[at:to], "\n")
		}
		at = to
	}
	mark := func() {
		if last := len(kept) - 1; last >= 0 && kept[last].Offset == out.Len() {
			kept = kept[:last]
		}
		kept = append(kept, fact.LineMark{Offset: out.Len(), Line: line})
	}
	copyTo := func(end int) {
		for ; len(marks) > 0 && marks[0].Offset <= end; marks = marks[1:] {
			out.WriteString(page.Text[at:marks[0].Offset])
			at, line = marks[0].Offset, marks[0].Line
			mark()
		}
		out.WriteString(page.Text[at:end])
		advance(end)
	}
	for _, s := range secrets {
		from, to := max(s.start-start, 0), min(s.end-start, len(page.Text))
		if from >= to {
			break
		}
		copyTo(from)
		out.WriteString(fact.Mask)
		before := line
		for ; len(marks) > 0 && marks[0].Offset <= to; marks = marks[1:] {
			at, line = marks[0].Offset, marks[0].Line
		}
		if advance(to); line != before && to < len(page.Text) {
			mark()
		}
	}
	copyTo(len(page.Text))
	page.Text, page.Lines = out.String(), kept
	return page
}
