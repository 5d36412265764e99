// Package lined builds a text that remembers which line of its file each part came from.
package lined

import (
	"strings"

	"graphsync/fact"
)

// Builder collects the parts of a page. The zero value is ready for use.
type Builder struct {
	text  strings.Builder
	marks []fact.LineMark
	// line is the line that the marks so far give to the next byte.
	line int
}

// Write adds text that starts on a line of the file, and whose line ends are the file's.
func (b *Builder) Write(line int, text string) {
	if text == "" {
		return
	}
	if line != b.line {
		b.marks = append(b.marks, fact.LineMark{Offset: b.text.Len(), Line: line})
	}
	b.text.WriteString(text)
	b.line = line + strings.Count(text, "\n")
}

// String returns the text so far.
func (b *Builder) String() string { return b.text.String() }

// Page returns the text with its marks.
func (b *Builder) Page() fact.Page { return fact.Page{Text: b.text.String(), Lines: b.marks} }
