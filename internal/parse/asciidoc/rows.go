package asciidoc

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"graphsync/internal/parse/prose"
)

// span is the first and last line of a row.
type span struct{ first, last int }

// arrange fills rows of a width with cells, and returns those that hold text. A cell that is
// merged downwards is repeated in each row.
func (r *reader) arrange(cells []cell, width int, hasHeader bool) (rows []prose.Row, spans []span) {
	if width > maxColumns {
		r.err = errTableTooLarge
		return nil, nil
	}
	type merged struct {
		cell prose.Cell
		rows int
	}
	var table prose.Table
	above := make([]merged, width)
	for placed := 0; len(cells) > 0 && r.err == nil; {
		var row prose.Row
		lines := span{cells[0].first, cells[0].first}
		for column := 0; column < width; placed++ {
			m := &above[column]
			if m.rows == 0 && len(cells) == 0 {
				break
			} else if m.rows == 0 {
				c := &cells[0]
				*m = merged{prose.Cell{Column: column, Span: c.across, Text: r.cellText(c.parts), Header: c.header}, c.down}
				lines.last = c.last
				if c.copies--; c.copies == 0 {
					cells = cells[1:]
				}
			}
			row, column, m.rows = append(row, m.cell), column+m.cell.Span, m.rows-1
		}
		table.Rows = nil
		if r.err = cmp.Or(r.err, table.Add(row)); placed > maxCells {
			r.err = errTableTooLarge
		}
		if len(table.Rows) > 0 {
			rows, spans = append(rows, table.Rows[0]), append(spans, lines)
		} else if hasHeader && len(rows) == 0 { // an empty header must not make one of the next row
			rows, spans = append(rows, nil), append(spans, lines)
		}
	}
	return rows, spans
}

// cellText puts a cell on one line, without the marks of the blocks that it may hold.
func (r *reader) cellText(parts []string) string {
	var words []string
	for _, part := range parts {
		if r.room -= len(part) / 2; r.room < 0 { // a cell can be copied a thousand times
			r.err = errTooLarge
			break
		}
		if len(parts) == 1 || !isDelimiter(part) && !r.syntax.attributeList.MatchString(part) {
			words = append(words, strings.TrimSuffix(part, " +"))
		}
	}
	return r.inline(strings.Join(words, " "))
}

// writeRows ties each paragraph of a table's text to the lines of the next row whose last cell it has.
func (r *reader) writeRows(text string, rows []prose.Row, spans []span) {
	const lookAhead = 4
	if text == "" {
		return
	}
	next, lines := 0, spans[0]
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		for i := next; i < min(next+lookAhead, len(rows)); i++ {
			if row := rows[i]; len(row) > 0 && strings.Contains(paragraph, row[len(row)-1].Text) {
				next, lines = i+1, spans[i]
				break
			}
		}
		_, size := utf8.DecodeLastRuneInString(paragraph)
		r.out.Write(lines.first, paragraph[:len(paragraph)-size])
		r.write(lines.last, paragraph[len(paragraph)-size:])
		r.blank(lines.last)
	}
}
