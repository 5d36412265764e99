package pdf

import (
	"slices"
	"strings"

	"graphsync/internal/parse/prose"
)

const (
	// minTableColumns leaves out tables of two, whose first row is as likely a key and its value as a header.
	minTableColumns, maxTableColumns = 3, 64
	// maxFurniture is how many lines of running header or footer may part a table from the edge of its page.
	maxFurniture = 4
)

// tableFinder finds the tables of each page in turn.
type tableFinder struct {
	// header is that of a table which ran to the foot of the last page, and columns is its width.
	header  []gridRow
	columns int
}

// find replaces the pieces of each table with one line that holds all its text.
func (f *tableFinder) find(pieces []line) []line {
	var lines []line
	carried := *f
	*f = tableFinder{}
	for rows, above := gridRows(pieces), 0; len(rows) > 0; {
		block := rows[:tableLength(rows)]
		if above > maxFurniture {
			carried = tableFinder{}
		}
		text, open := carried.write(block)
		rows, above = rows[len(block):], above+len(block[0][0].pieces)
		if text != "" {
			lines = append(lines, line{text: text, box: block[0].area().union(block[len(block)-1].area()), apart: true})
			*f, carried, above = open, tableFinder{}, 0
			continue
		}
		for _, row := range block {
			for _, c := range row {
				lines = append(lines, c.pieces...)
			}
		}
		if above > maxFurniture {
			*f = tableFinder{}
		}
	}
	return lines
}

// tableLength returns how many rows may be one table with the first. A lone cell belongs if more rows follow it.
func tableLength(rows []gridRow) int {
	length := 1
	if len(rows[0]) < 2 {
		return length
	}
	area, widest := rows[0].area(), len(rows[0])
	for i := 1; i < len(rows) && i <= length+2; i++ {
		above, row, height := rows[i-1].area(), rows[i].area(), rows[i][0].pieces[0].height()
		if row.top >= above.top || above.bottom-row.top > 2.5*height || len(rows[i]) == 1 && (row.width() > area.width()/2 || rows[i][0].pieces[0].apart) {
			break
		}
		// Keys and values often stand just above a table, and a new header starts a new one.
		if len(rows[i]) >= minTableColumns && !rows[i].hasAmount() && (widest == 2 || rows[i].isBold() && !rows[i-1].isBold()) {
			break
		}
		if area, widest = area.union(row), max(widest, len(rows[i])); len(rows[i]) > 1 {
			length = i + 1
		}
	}
	return length
}

func (r gridRow) isBold() bool {
	return !slices.ContainsFunc(r, func(c cell) bool { return !c.pieces[0].bold })
}

// isKeyed reports whether a row starts with a key and its value, and so names no columns.
func (r gridRow) isKeyed() bool {
	key, value := r[0].pieces[0], r[1].pieces[0]
	return key.bold && !value.bold || strings.HasSuffix(key.text, ":") && !strings.HasSuffix(value.text, ":")
}

func (r gridRow) hasAmount() bool {
	return slices.ContainsFunc(r, func(c cell) bool { return isAmount(c.pieces[0].text) })
}

// write returns the text of a table, and what the next page needs to go on with it. The text is empty
// if the rows are no table, or are one with neither a header nor an empty cell, which tabs can show.
func (f tableFinder) write(block []gridRow) (string, tableFinder) {
	if len(block[0]) < 2 || isRunningText(block) {
		return "", tableFinder{}
	}
	rows, columns := place(block)
	start, header := prose.FindHeader(rows)
	gaps := slices.ContainsFunc(rows, func(row prose.Row) bool { return len(row) > 1 && len(row) < columns })
	bold := len(block) > 1 && block[0].isBold() && !block[len(block)/2].isBold()
	if len(rows) < 2 || start > 0 || header > 2 || block[0].isKeyed() || !bold && !slices.ContainsFunc(block[header:], gridRow.hasAmount) && (!gaps || len(rows) < 3 || len(rows[0]) < columns) {
		header = 0
	}
	if f.header != nil && !bold && (header == 0 || !slices.Equal(textsOf(block[0]), textsOf(f.header[0])) && f.header[0].isBold()) {
		whole := slices.Concat(f.header, block)
		if continued, n := place(whole); n == f.columns {
			block, rows, columns, header = whole, continued, n, len(f.header)
		}
	}
	switch {
	case columns < minTableColumns:
	case header > 0:
		var out prose.Writer
		if out.Rows(rows[:header], rows[header:]); out.Err() == nil {
			return out.Take(), tableFinder{block[:header], columns}
		}
	case gaps && len(rows) > 2:
		return withTabs(rows), tableFinder{}
	}
	return "", tableFinder{}
}

func textsOf(row gridRow) (texts []string) {
	for _, c := range row {
		texts = append(texts, c.text())
	}
	return texts
}

// isRunningText finds columns of prose, which are drawn much as a table is, and the stretched lines of justified text.
func isRunningText(block []gridRow) bool {
	var first, last []line
	spaced := false
	for _, row := range block {
		first, last = append(first, row[0].pieces...), append(last, row[len(row)-1].pieces...)
		for i, c := range row[1:] {
			piece := c.pieces[0]
			spaced = spaced || c.distance(row[i].box) > 1.5*piece.height() || piece.cell.width() > piece.width()
		}
	}
	return !spaced || isProse(first) && isProse(last) || slices.ContainsFunc(block[0], func(c cell) bool { return len(c.pieces) > 4 })
}

func withTabs(rows []prose.Row) string {
	var out strings.Builder
	for _, row := range rows {
		column := 0
		for _, c := range row {
			out.WriteString(strings.Repeat("\t", c.Column-column) + c.Text)
			column = c.Column
		}
		out.WriteByte('\n')
	}
	return strings.TrimSuffix(out.String(), "\n")
}
