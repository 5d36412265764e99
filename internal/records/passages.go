package records

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"graphsync/fact"
	"graphsync/internal/split"
)

// writer collects the text and the passages of records.
type writer struct {
	maxChars int
	text     strings.Builder
	marks    []fact.LineMark
	spans    []fact.Span
	records  []record

	renderer renderer
	packed   []byte
}

// add writes a value as a record. Only the fields selectedBy and sheet of the record are given.
func (w *writer) add(m match, rec record) error {
	if len(w.records) == maxRecords {
		return lineError(m.first, "the file has more than %d records: split the file", maxRecords)
	}
	if len(w.records) > 0 {
		w.text.WriteString("\n\n")
	}
	w.renderer.render(m)
	if w.text.Len()+len(w.renderer.text) > maxTextBytes {
		return lineError(m.first, "the records have %w", errTooLong)
	}
	w.packed = pack(w.packed[:0], m.value)
	rec.packed, rec.keyed, rec.start, rec.firstSpan = string(w.packed), m.keyed, int32(w.text.Len()), int32(len(w.spans))
	w.records = append(grown(w.records), rec)
	w.text.Grow(len(w.renderer.text) + len("\n\n"))
	w.text.Write(w.renderer.text)

	text, lines := w.text.String(), w.renderer.lines
	for i := range lines {
		lines[i].start += int(rec.start)
	}
	w.cut(text, lines)
	spans := w.spans[rec.firstSpan:]
	if len(spans) == 1 {
		// A whole record also has the lines that hold no value, such as those of its brackets.
		lines[0].first, lines[len(lines)-1].last = m.first, m.last
	}
	for _, span := range spans {
		for len(lines) > 1 && lines[1].start <= span.Start {
			lines = lines[1:]
		}
		w.mark(text, span, lines)
	}
	return nil
}

// grown doubles a full slice. Append adds only a quarter to a large one, and so copies it many times over.
func grown[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, len(s))
}

// lineEnd returns the end of the first of some lines, which reach to the end of the text.
func lineEnd(text string, lines []textLine) int {
	if len(lines) > 1 {
		return lines[1].start - 1
	}
	return len(text)
}

// cut fills passages with whole lines. Only a line that is too long by itself is cut, as prose is.
func (w *writer) cut(text string, lines []textLine) {
	start, size := lines[0].start, 0
	if len(text)-start <= w.maxChars {
		lines = nil
	}
	for i, line := range lines {
		end := lineEnd(text, lines[i:])
		chars := utf8.RuneCountInString(text[line.start:end])
		if size+chars > w.maxChars {
			w.addSpan(text, start, line.start)
			start, size = line.start, 0
		}
		if size += chars + 1; chars > w.maxChars {
			for _, piece := range split.Spans(fact.Text{Pages: []fact.Page{{Text: text[start:end]}}}, w.maxChars) {
				w.addSpan(text, start+piece.Start, start+piece.End)
			}
			start, size = end, 0
		}
	}
	w.addSpan(text, start, len(text))
}

func (w *writer) addSpan(text string, start, end int) {
	start = end - len(strings.TrimLeftFunc(text[start:end], unicode.IsSpace))
	if end = start + len(strings.TrimRightFunc(text[start:end], unicode.IsSpace)); start < end {
		w.spans = append(grown(w.spans), fact.Span{Start: start, End: end})
	}
}

// mark ties a passage to the file. The lines start with the one that the passage starts on.
func (w *writer) mark(text string, span fact.Span, lines []textLine) {
	following := int32(0) // the line that the text is on without a mark
	for i := 0; i < len(lines) && lines[i].start < span.End; i++ {
		line := lines[i]
		start, end := max(line.start, span.Start), min(lineEnd(text, lines[i:]), span.End)
		if line.first != following {
			w.marks = append(grown(w.marks), fact.LineMark{Offset: start, Line: int(line.first)})
		}
		following = line.first + 1
		if _, size := utf8.DecodeLastRuneInString(text[start:end]); line.last != line.first && end-size > start {
			w.marks, following = append(grown(w.marks), fact.LineMark{Offset: end - size, Line: int(line.last)}), line.last+1
		}
	}
}
