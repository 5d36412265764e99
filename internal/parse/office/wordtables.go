package office

import (
	"cmp"
	"strconv"
	"strings"

	"graphsync/internal/parse/prose"
)

// grid is a table that is being read.
type grid struct {
	prose.Table
	// above holds each column's last cell, which a merged cell repeats.
	above map[int]prose.Cell
	// headerRow and headerColumn say that the first row or column is set apart.
	headerRow, headerColumn bool
	rows, held              int
}

// readLook finds the headers. Word marks the first row and column of every new
// table, so the marks count only where the style shows them or the author changed them.
func (g *grid) readLook(properties *node, styles styles) {
	const rowBit, columnBit = 0x20, 0x80
	look, style := properties.child("tblLook"), styles.byID[properties.child("tblStyle").attribute("val")]
	bits, _ := strconv.ParseUint(look.attribute("val"), 16, 16)
	row, column := look.flag("firstRow") || bits&rowBit != 0, look.flag("firstColumn") || bits&columnBit != 0
	g.headerRow, g.headerColumn = row && style.on(setsOffRow), column && (!row || style.on(setsOffColumn))
}

// addRows reads the rows within an element.
func (w *word) addRows(g *grid, parent *node) {
	if g.above == nil {
		g.above = map[int]prose.Cell{}
	}
	if properties := parent.child("tblPr"); properties != nil {
		g.readLook(properties, w.styles)
	}
	for _, tr := range parent.all("tr") {
		if tr.child("trPr", "del") != nil {
			continue
		}
		var row prose.Row
		isHeader := tr.child("trPr", "tblHeader").on() || g.rows == 0 && g.headerRow
		column := tr.child("trPr", "gridBefore").number("val")
		for _, tc := range tr.all("tc") {
			if merge := tc.child("tcPr", "vMerge"); merge == nil || merge.attribute("val") == "restart" {
				g.above[column] = w.cell(tc, g.rows > 0 && !isHeader)
			}
			cell := g.above[column]
			cell.Column, cell.Span = column, max(1, tc.child("tcPr", "gridSpan").number("val"))
			cell.Header = cell.Header || isHeader || column == 0 && g.headerColumn
			row = append(row, cell)
			column += cell.Span
		}
		size := cellBytes * (1 + len(row))
		g.rows, g.held = g.rows+1, g.held+size
		if w.err = cmp.Or(w.err, g.Add(row), w.archive.hold(size)); w.err != nil {
			return
		}
	}
}

// cell reads a cell. A comment stays in a cell that holds data, but not in one whose text may name a column.
func (w *word) cell(tc *node, holdsData bool) prose.Cell {
	lightRuns, outer := w.lightRuns, w.inDataCell
	w.inDataCell = holdsData
	text := w.flatten(tc)
	if holdsData {
		text, w.cellComments = text+" "+strings.Join(w.cellComments, " "), nil
	}
	w.inDataCell = outer
	return prose.Cell{Text: text, Header: w.lightRuns == lightRuns}
}

// writeTable leaves the grid empty.
func (w *word) writeTable(out *flow, g *grid) {
	out.end()
	out.Table(g.Rows)
	w.archive.held -= g.held
	*g = grid{}
}
