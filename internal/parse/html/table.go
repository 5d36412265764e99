package html

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

// maxSpan is the widest cell that browsers allow.
const maxSpan = 1000

// isLayout reports whether a table only places things on the page.
func isLayout(table *html.Node) bool {
	if hasWord(attribute(table, "role"), "presentation", "none") {
		return true
	}
	nests, structured := false, false
	for n := range table.Descendants() {
		switch n.DataAtom {
		case atom.Th:
			if !nests {
				return false
			}
		case atom.Table:
			nests = true
		case atom.Ul, atom.Ol, atom.Dl, atom.Pre, atom.H1, atom.H2, atom.H3:
			structured = true
		case atom.Td:
			structured = structured || len(outermost(n, func(n *html.Node) bool { return n.DataAtom == atom.P })) > 1
		}
	}
	return nests || structured || len(outermost(table, isCell)) <= len(outermost(table, isRow))
}

func isRow(n *html.Node) bool  { return n.DataAtom == atom.Tr }
func isCell(n *html.Node) bool { return n.DataAtom == atom.Td || n.DataAtom == atom.Th }

// tall is a cell that covers rows still to come.
type tall struct {
	prose.Cell
	rowsLeft int
}

func (r *renderer) table(table *html.Node) {
	for child := range table.ChildNodes() {
		if child.DataAtom == atom.Caption {
			r.element(child)
		}
	}
	var rows prose.Table
	var above []tall
	start, end := 0, 0
	for _, tr := range outermost(table, isRow) {
		cells := slices.DeleteFunc(outermost(tr, isCell), r.isChrome)
		header := namesColumns(tr, cells)
		var row prose.Row
		row, above = r.row(cells, above)
		if r.overflow = r.overflow || rows.Add(row) != nil; r.overflow {
			return
		}
		if n := len(rows.Rows); n == end+1 && start == end && len(cells) == 1 && len(rows.Rows[end]) == 1 && row[0].Span > 1 {
			start, end = n, n // a title across the table
		} else if n == end+1 && header {
			end = n
		}
	}
	r.out.Rows(nil, rows.Rows[:start])
	r.out.Rows(rows.Rows[start:end], rows.Rows[end:])
	r.hasBody = r.hasBody || len(rows.Rows) > 0
}

// row places cells among those that reach down from above, and returns those
// that reach further.
func (r *renderer) row(cells []*html.Node, above []tall) (row prose.Row, below []tall) {
	column, size := 0, 0
	place := func(cell tall) {
		row, column = append(row, cell.Cell), cell.Column+cell.Span
		if cell.rowsLeft--; cell.rowsLeft > 0 && len(below) < maxSpan {
			below = append(below, cell)
		}
	}
	for _, cell := range cells {
		for ; len(above) > 0 && above[0].Column <= column; above = above[1:] {
			place(above[0])
		}
		inner := r.cell(cell)
		text := inner.out.Take()
		if size += len(text); inner.overflow || inner.out.Err() != nil || size > fact.MaxTextBytes {
			r.overflow = true
			return nil, nil
		}
		place(tall{prose.Cell{Column: column, Span: extent(cell, "colspan"), Text: text, Header: isName(cell)}, extent(cell, "rowspan")})
	}
	for _, cell := range above {
		place(cell)
	}
	return row, below
}

// cell renders a cell by itself, with the font and the line that it inherits.
func (r *renderer) cell(cell *html.Node) *renderer {
	inner := &renderer{shared: r.shared, inMain: true, flat: true, font: r.font, out: &prose.Writer{}}
	if isStruck(cell.Parent) || isStruck(cell.Parent.Parent) || slices.ContainsFunc(r.spans, func(s span) bool { return s.mark == struck }) {
		inner.spans = []span{{mark: struck}}
	}
	inner.styled(cell, func() { inner.children(cell) })
	inner.flush()
	return inner
}

func extent(cell *html.Node, name string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(attribute(cell, name)))
	return min(max(n, 1), maxSpan)
}

// namesColumns accepts a row marked as a header, or one that is all names but for an empty corner.
func namesColumns(tr *html.Node, cells []*html.Node) bool {
	return tr.Parent.DataAtom == atom.Thead && !isKeyed(cells) || !slices.ContainsFunc(cells, func(cell *html.Node) bool {
		return !isName(cell) && (cell != cells[0] || strings.TrimSpace(textOf(cell)) != "")
	})
}

// isKeyed reports whether a row is pairs of a name and its value.
func isKeyed(cells []*html.Node) bool {
	for i, cell := range cells {
		if isName(cell) != (i%2 == 0) {
			return false
		}
	}
	return len(cells)%2 == 0
}

// isName accepts a cell that is marked as a header, or is all in bold, as editors and word processors write one.
func isName(cell *html.Node) bool {
	if cell.DataAtom == atom.Th {
		return true
	}
	var bold strings.Builder
	for _, n := range outermost(cell, isBold) {
		bold.WriteString(textOf(n))
	}
	text := prose.Line(textOf(cell))
	return text != "" && (isBold(cell) || prose.Line(bold.String()) == text)
}
