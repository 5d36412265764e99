package prose

import (
	"slices"
	"strings"
	"unicode/utf8"

	"graphsync/fact"
)

// Rows writes each row as a paragraph in which a value follows the name of its
// column, so that a passage cut from the middle of a table still makes sense.
// Without a header, a cell that is marked as one names the cell after it.
func (w *Writer) Rows(header, rows []Row) {
	if len(header) > 0 && len(rows) > 1 && isUnits(header[len(header)-1], rows[0], rows[1:]) {
		header, rows = append(slices.Clone(header), asUnits(header[len(header)-1], rows[0])), rows[1:]
	}
	if !slices.ContainsFunc(rows, func(row Row) bool { return len(row) > 0 }) {
		header, rows = nil, header
	}
	named := map[string]bool{}
	for _, row := range rows {
		if !slices.ContainsFunc(header, row.repeats) {
			w.row(header, row, named)
		}
		if w.Err() != nil {
			return
		}
	}
	// The name of an empty column is still the document's text, and may be data
	// that was taken for a header. A comment on a name is written once, here.
	var unused Row
	for _, row := range header {
		for _, cell := range row {
			if !named[cell.Text] || cell.Comment != "" {
				named[cell.Text] = true
				line := int32(w.lastLine())
				unused = append(unused, Cell{Text: cell.Text, Comment: cell.Comment, FirstLine: line, LastLine: line})
			}
		}
	}
	w.row(nil, unused, nil)
}

func (r Row) repeats(other Row) bool {
	return slices.EqualFunc(r, other, func(a, b Cell) bool { return a.Column == b.Column && a.Text == b.Text })
}

func (w *Writer) row(header []Row, row Row, named map[string]bool) {
	var line strings.Builder
	var marks []fact.LineMark
	for i, cell := range row {
		switch {
		case i == 0:
		case len(header) == 0 && strings.HasSuffix(row[i-1].Text, ":"):
			line.WriteString(" ")
		case len(header) == 0 && row[i-1].Header && !cell.Header:
			line.WriteString(": ")
		default:
			line.WriteString("; ")
		}
		start := line.Len()
		// A lone merged cell is a caption within the table.
		if len(row) > 1 || cell.Span == 1 {
			line.WriteString(label(header, cell, named))
		}
		if line.WriteString(cell.Text); cell.Comment != "" {
			line.WriteString(" " + cell.Comment)
		}
		if cell.FirstLine > 0 {
			_, last := utf8.DecodeLastRuneInString(line.String())
			marks = append(marks, fact.LineMark{Offset: start, Line: int(cell.FirstLine)})
			if end := line.Len() - last; cell.LastLine > cell.FirstLine && end > start {
				marks = append(marks, fact.LineMark{Offset: end, Line: int(cell.LastLine)})
			}
		}
		if line.Len() > fact.MaxTextBytes {
			break
		}
	}
	w.Paragraph(line.String())
	for _, mark := range slices.CompactFunc(marks, func(a, b fact.LineMark) bool { return a.Line == b.Line }) {
		w.lines = append(w.lines, fact.LineMark{Offset: w.text.Len() - line.Len() + mark.Offset, Line: mark.Line})
	}
}

// Lines ties the rows that were written to the lines that their cells gave. Its offsets are those of the first page.
func (w *Writer) Lines() []fact.LineMark { return w.lines }

func (w *Writer) lastLine() int {
	if len(w.lines) == 0 {
		return 0
	}
	return w.lines[len(w.lines)-1].Line
}

// label names each column that a cell covers, up to a readable number.
func label(header []Row, cell Cell, used map[string]bool) string {
	const most = 16
	var names []string
	for offset := range min(cell.Span, most) {
		if name := columnName(header, cell.Column+offset, used); name != "" {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return strings.Join(slices.Compact(names), ", ") + ": "
}

// columnName joins the header cells above a column, and notes them as used.
func columnName(header []Row, column int, used map[string]bool) string {
	var parts []string
	for _, row := range header {
		if cell, ok := row.at(column); ok {
			used[cell.Text] = true
			if last := len(parts) - 1; last >= 0 && isBracketed(cell.Text) {
				parts[last] = strings.TrimSuffix(parts[last], " "+cell.Text) + " " + cell.Text
			} else {
				parts = append(parts, strings.TrimSuffix(cell.Text, ":"))
			}
		}
	}
	return strings.Join(slices.Compact(parts), " / ")
}
