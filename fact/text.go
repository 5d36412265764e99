package fact

import "strings"

// MaxTextBytes bounds the text of one document, which must be published in one
// transaction.
const MaxTextBytes = 8 << 20

// Text is a parsed document: valid UTF-8 with LF line ends and a blank line
// between paragraphs.
type Text struct {
	// Title comes from the file's metadata, where its format has any.
	Title string `json:"title,omitempty"`
	Pages []Page `json:"pages"`
	// Omitted counts what the file has and the text lacks, by kind, such as "hidden sheet" or "unread picture".
	Omitted Drops `json:"omitted,omitempty"`
}

// Page is a page or a slide. A format without them has one page, numbered 0.
type Page struct {
	Number int    `json:"number,omitempty"`
	Text   string `json:"text"`
	// Lines ties the text to the lines of its file, in order of offset. It is empty in a format that has no lines.
	Lines []LineMark `json:"lines,omitempty"`
}

// LineMark says that the byte at Offset is on a line of the file, counted from 1. Up to
// the next mark, each line end in the text is one in the file.
type LineMark struct {
	Offset int `json:"offset"`
	Line   int `json:"line"`
}

// Span locates a passage: the bytes Start to End of Pages[Page].Text.
type Span struct {
	Page  int `json:"page,omitempty"`
	Start int `json:"start"`
	End   int `json:"end"`
}

// At returns the text of a span.
func (t Text) At(s Span) string { return t.Pages[s.Page].Text[s.Start:s.End] }

// LinesOf returns the lines of the file that each span comes from. The spans must be in order.
func (t Text) LinesOf(spans []Span) []Lines {
	all := make([]Lines, len(spans))
	var cursor lineCursor
	for i, s := range spans {
		page := t.Pages[s.Page]
		if i == 0 || s.Page != spans[i-1].Page {
			cursor = lineCursor{text: page.Text, ahead: page.Lines}
		}
		if len(page.Lines) > 0 {
			all[i] = cursor.cover(s)
		}
	}
	return all
}

// lineCursor moves forward through a page, so that each line end is counted once.
type lineCursor struct {
	text  string
	at    LineMark
	ahead []LineMark
}

// cover returns the least and the greatest line of a span. Tables that stand side by side go back up their file.
func (c *lineCursor) cover(s Span) Lines {
	first := c.advance(s.Start)
	lines := Lines{first, first}
	add := func(offset int) {
		line := c.advance(offset)
		lines = Lines{min(lines[0], line), max(lines[1], line)}
	}
	for len(c.ahead) > 0 && c.ahead[0].Offset < s.End {
		next := c.ahead[0].Offset
		add(c.at.Offset + len(strings.TrimRight(c.text[c.at.Offset:next], "\n")))
		add(next)
	}
	add(s.End - 1)
	return lines
}

// advance returns the line of the byte at an offset.
func (c *lineCursor) advance(offset int) int {
	for len(c.ahead) > 0 && c.ahead[0].Offset <= offset {
		c.at, c.ahead = c.ahead[0], c.ahead[1:]
	}
	c.at = LineMark{offset, c.at.Line + strings.Count(c.text[c.at.Offset:offset], "\n")}
	return c.at.Line
}
