package prose

import (
	"slices"
	"strings"

	"graphsync/fact"
)

// Cell is a cell that holds text. Column counts from 0, and Span is the number
// of columns covered.
type Cell struct {
	Column, Span int
	Text         string
	// Header says that the author set the cell apart as a name: all of it is
	// bold, or the format marks it, its row or its column as a header. Such
	// cells show the rows that name the columns, and a first column of keys.
	// Leave it false for a mark that a program sets on every new table and
	// that no reader of the page can see.
	Header bool
}

// Row holds only its filled cells, in column order, so that one far-off cell
// costs no more than a near one.
type Row []Cell

// Table collects rows. The zero value is ready for use.
type Table struct {
	Rows []Row
	size int
}

// Add appends the filled cells of a row, each as one line.
func (t *Table) Add(cells Row) error {
	var row Row
	for _, cell := range cells {
		if cell.Text = Line(cell.Text); cell.Text != "" {
			cell.Span = max(cell.Span, 1)
			row = append(row, cell)
			t.size += len(cell.Text) + len("; ")
		}
	}
	if t.size > fact.MaxTextBytes {
		return ErrTooLong
	}
	// One empty row is kept for a run of them: it may part two tables.
	if len(row) > 0 || len(t.Rows) > 0 && len(t.Rows[len(t.Rows)-1]) > 0 {
		t.Rows = append(t.Rows, row)
	}
	return nil
}

// at returns the cell that covers a column.
func (r Row) at(column int) (Cell, bool) {
	i, found := slices.BinarySearchFunc(r, column, func(c Cell, column int) int { return c.Column - column })
	if found {
		return r[i], true
	}
	if i > 0 && column < r[i-1].Column+r[i-1].Span {
		return r[i-1], true
	}
	return Cell{}, false
}

// Table writes rows whose header is not marked: it looks for titles, for the
// header, and for further tables below the first.
func (w *Writer) Table(rows []Row) {
	for len(rows) > 0 {
		start, end := FindHeader(rows)
		next := end + nextTable(rows[start:end], rows[end:])
		w.Rows(nil, rows[:start])
		w.Rows(rows[start:end], rows[end:next])
		rows = rows[next:]
	}
}

// Rows writes each row as a paragraph in which a value follows the name of its
// column, so that a passage cut from the middle of a table still makes sense.
func (w *Writer) Rows(header, rows []Row) {
	if !slices.ContainsFunc(rows, func(row Row) bool { return len(row) > 0 }) {
		header, rows = nil, header
	}
	named := map[string]bool{}
	for _, row := range rows {
		if len(header) > 0 && slices.Equal(row, header[0]) {
			continue
		}
		var line strings.Builder
		for i, cell := range row {
			if i > 0 && len(header) == 0 && strings.HasSuffix(row[i-1].Text, ":") {
				line.WriteString(" ")
			} else if i > 0 {
				line.WriteString("; ")
			}
			// A lone merged cell is a caption within the table.
			if len(row) > 1 || cell.Span == 1 {
				line.WriteString(label(header, cell, named))
			}
			if line.WriteString(cell.Text); line.Len() > fact.MaxTextBytes {
				break
			}
		}
		if w.Paragraph(line.String()); w.Err() != nil {
			return
		}
	}
	// The name of an empty column is still the document's text, and may be
	// data that was taken for a header.
	var unused []string
	for _, row := range header {
		for _, cell := range row {
			if !named[cell.Text] {
				named[cell.Text] = true
				unused = append(unused, cell.Text)
			}
		}
	}
	w.Paragraph(strings.Join(unused, "; "))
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
			parts = append(parts, strings.TrimSuffix(cell.Text, ":"))
		}
	}
	return strings.Join(slices.Compact(parts), " / ")
}
