package prose

import (
	"maps"
	"slices"
)

// longTable is the height from which two blocks that start and end together are taken for one table.
const longTable = 20

// block is a run of columns with an empty column on each side.
type block struct {
	left, right int
	// first and last are the indexes of the rows in which it has several cells, or first is -1.
	first, last int
	rows        []Row
}

// sideBySide returns the tables that empty columns part, or nil if there is only one.
func sideBySide(rows []Row) (tables [][]Row) {
	blocks := findBlocks(rows)
	var starts []int
	var previous block
	for _, b := range blocks {
		if b.first < 0 || b.first == b.last {
			continue
		}
		if starts == nil || !continues(previous, b) {
			starts, previous = append(starts, b.left), b
		}
	}
	if len(starts) < 2 {
		return nil
	}
	tables = make([][]Row, len(starts))
	lastRow := make([]int, len(starts))
	for i, row := range rows {
		for side, cells := range cutAt(row, starts) {
			if len(tables[side]) > 0 && lastRow[side] < i-1 {
				tables[side] = append(tables[side], nil)
			}
			tables[side], lastRow[side] = append(tables[side], cells), i
		}
	}
	return tables
}

// cutAt cuts a row before each of the columns but the first, and returns the pieces that hold cells, by index.
func cutAt(row Row, columns []int) map[int]Row {
	pieces := map[int]Row{}
	for _, cell := range row {
		after, _ := slices.BinarySearch(columns, cell.Column+1)
		piece := max(after-1, 0)
		pieces[piece] = append(pieces[piece], cell)
	}
	return pieces
}

// findBlocks ignores rows of one cell, since a title may reach across several tables.
func findBlocks(rows []Row) (blocks []block) {
	ends := map[int]int{}
	for _, row := range rows {
		for _, cell := range row {
			if len(row) > 1 {
				ends[cell.Column] = max(ends[cell.Column], cell.Column+cell.Span)
			}
		}
	}
	var starts []int
	for _, column := range slices.Sorted(maps.Keys(ends)) {
		if len(blocks) == 0 || column > blocks[len(blocks)-1].right {
			blocks, starts = append(blocks, block{left: column, first: -1}), append(starts, column)
		}
		blocks[len(blocks)-1].right = max(blocks[len(blocks)-1].right, ends[column])
	}
	if len(blocks) < 2 {
		return nil
	}
	for i, row := range rows {
		for index, cells := range cutAt(row, starts) {
			if b := &blocks[index]; len(cells) > 1 {
				if b.last = i; b.first < 0 {
					b.first = i
				}
				if len(b.rows) < headerSearch {
					b.rows = append(b.rows, cells)
				}
			}
		}
	}
	return blocks
}

// continues reports whether the empty column between two blocks is only spacing:
// they start and end together, and the right one is long or has no names for its rows.
func continues(left, right block) bool {
	height := left.last - left.first
	if left.rows[0][0].Text == right.rows[0][0].Text || max(right.first-left.first, left.first-right.first) > 1 ||
		max(left.last-right.last, right.last-left.last) > height/10 {
		return false
	}
	return height >= longTable || mostly(right.rows[1:], right.left, isNumber)
}
