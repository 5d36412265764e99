package prose

import (
	"slices"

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
	// Comment is what reviewers said of the cell, already marked as such. It is
	// apart from Text so that it changes no column's name.
	Comment string
	// FirstLine and LastLine place the cell in its file, counted from 1. They are 0 in a format that has no lines.
	FirstLine, LastLine int32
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
			t.size += len(cell.Text) + len(cell.Comment) + len("; ")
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

// Table writes rows whose header is not known: it looks for titles, for the
// header, and for further tables below and beside the first.
func (w *Writer) Table(rows []Row) {
	for table := range stacked(rows) {
		sides := sideBySide(table.rows)
		if sides == nil {
			w.table(table)
		}
		for _, side := range sides {
			for table := range stacked(side) {
				w.table(table)
			}
		}
		if w.Err() != nil {
			return
		}
	}
}

func (w *Writer) table(t located) {
	if t.keyed {
		for _, row := range t.rows {
			if row = slices.Clone(row); len(row) == 2 {
				row[0].Header, row[1].Header = true, false
			}
			w.row(nil, row, nil)
		}
		return
	}
	w.Rows(nil, t.rows[:t.start])
	w.Rows(spread(t.rows[t.start:t.end]), t.rows[t.end:])
}
