package pdf

import (
	"cmp"
	"slices"
	"strings"

	"graphsync/internal/parse/prose"
)

// place gives each cell its column, and returns the number of columns. That is 0 if the cells do not line up.
func place(block []gridRow) ([]prose.Row, int) {
	columns := columnsOf(block)
	if len(columns) > maxTableColumns {
		return nil, 0
	}
	var texts strings.Builder
	for _, c := range block[0] {
		texts.WriteString(c.pieces[0].text)
	}
	if runsRightToLeft(texts.String()) {
		slices.Reverse(columns)
	}
	var rows []prose.Row
	for r, cells := range block {
		var row prose.Row
		for i, extent := range cells.extents() {
			first := slices.IndexFunc(columns, extent.inLineWith)
			if first < 0 {
				return nil, 0
			}
			span := 1
			for first+span < len(columns) && columns[first+span].inLineWith(extent) {
				span++
			}
			row = append(row, prose.Cell{Column: first, Span: span, Text: cells[i].text(), Header: cells[i].pieces[0].bold})
		}
		slices.SortStableFunc(row, func(a, b prose.Cell) int { return a.Column - b.Column })
		for i := 1; i < len(row); i++ {
			if row[i].Column < row[i-1].Column+row[i-1].Span {
				return nil, 0
			}
		}
		// Where a table is drawn line by line, the rest of a long cell is a row by itself.
		if r > 1 && len(row) == 1 && (row[0].Column > 0 || startsLower(row[0].Text)) && !isAmount(row[0].Text) {
			above := rows[len(rows)-1]
			if i := slices.IndexFunc(above, func(c prose.Cell) bool { return c.Column == row[0].Column }); i >= 0 && len(above[i].Text) < 4096 &&
				block[r-1].area().bottom-cells[0].top < cells[0].pieces[0].height()/2 {
				above[i].Text = join([]string{above[i].Text, row[0].Text}, []string{"", " "})
				continue
			}
		}
		rows = append(rows, row)
	}
	return rows, len(columns)
}

// columnsOf returns where the columns lie, from left to right. The fullest rows are taken first, and a cell that
// lies across two known columns is a merged one. A column's name need not stand above any of its values.
func columnsOf(block []gridRow) []box {
	type column struct {
		box
		named, filled, amounts bool
	}
	var columns []column
	order := span{0, len(block)}.indexes()
	slices.SortStableFunc(order, func(a, b int) int { return len(block[b]) - len(block[a]) })
	for _, r := range order {
		for i, extent := range block[r].extents() {
			at := slices.IndexFunc(columns, func(c column) bool { return c.inLineWith(extent) })
			if at < 0 {
				at, columns = len(columns), append(columns, column{box: extent})
			} else if slices.ContainsFunc(columns[at+1:], func(c column) bool { return c.inLineWith(extent) }) {
				continue
			}
			if len(columns) > 2*maxTableColumns {
				return nil
			}
			c := &columns[at]
			*c = column{c.union(extent), c.named || r == 0, c.filled || r > 0, c.amounts || r > 0 && isAmount(block[r][i].pieces[0].text)}
		}
	}
	slices.SortFunc(columns, func(a, b column) int { return cmp.Compare(a.left, b.left) })
	var found []box
	isBare := func(i int) bool { return i < len(columns) && columns[i].named && !columns[i].filled }
	for i := 0; i < len(columns); i++ {
		// Amounts are set to the right of their name, and words to its left.
		if c := columns[i]; isBare(i) && i+1 < len(columns) && !columns[i+1].named && (columns[i+1].amounts || !isBare(i+2)) || !c.named && i > 0 && isBare(i+1) {
			found = append(found, c.union(columns[i+1].box))
			i++
		} else {
			found = append(found, c.box)
		}
	}
	return found
}
