// Package prose writes paragraphs, headings, lists and tables the same way for
// every format, and enforces the limit on a document's text.
package prose

import (
	"errors"
	"strings"

	"graphsync/fact"
)

// ErrTooLong refuses a document with more than fact.MaxTextBytes of text.
var ErrTooLong = errors.New("more than 8 MiB of text: split the file or exclude it")

// Writer collects paragraphs. Past the limit it keeps nothing more, and Err
// says so. The zero value is ready for use.
type Writer struct {
	text  strings.Builder
	size  int
	lines []fact.LineMark
}

// Paragraph adds text as it is, unless it is blank.
func (w *Writer) Paragraph(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if w.text.Len() > 0 {
		text = "\n\n" + text
	}
	if w.size += len(text); w.size <= fact.MaxTextBytes {
		w.text.WriteString(text)
	}
}

// Heading adds a heading; level 1 is the highest.
func (w *Writer) Heading(level int, text string) {
	if text = Line(text); text != "" {
		w.Paragraph(strings.Repeat("#", min(max(level, 1), 6)) + " " + text)
	}
}

// Item adds a list item; depth 0 is the outermost. Items carry no number, so
// that inserting one does not change all that follow.
func (w *Writer) Item(depth int, text string) {
	if text = strings.TrimSpace(text); text != "" {
		w.Paragraph(strings.Repeat("  ", min(max(depth, 0), 8)) + "- " + text)
	}
}

// Err is ErrTooLong once the limit has been passed.
func (w *Writer) Err() error {
	if w.size > fact.MaxTextBytes {
		return ErrTooLong
	}
	return nil
}

// Take returns the text and starts a new page, which counts towards the same limit.
func (w *Writer) Take() string {
	text := w.text.String()
	w.text.Reset()
	return text
}

// Line collapses all white space to single spaces.
func Line(text string) string { return strings.Join(strings.Fields(text), " ") }

// Link writes a link, leaving the spaces around its text outside it.
func Link(text, target string) string {
	label := strings.TrimSpace(text)
	if label == "" || target == "" {
		return text
	}
	var address strings.Builder
	for _, r := range target {
		switch r {
		case ' ':
			address.WriteString("%20")
		case '(':
			address.WriteString("%28")
		case ')':
			address.WriteString("%29")
		default:
			address.WriteRune(r)
		}
	}
	before, after, _ := strings.Cut(text, label)
	return before + "[" + label + "](" + address.String() + ")" + after
}
