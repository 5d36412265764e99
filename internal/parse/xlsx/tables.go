package xlsx

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

const maxDefinedTables = 1000

// sheetRow is a row that holds text.
type sheetRow struct {
	number int
	cells  prose.Row
}

// rowIndex returns the index of the first row at or below a number.
func rowIndex(rows []sheetRow, number int) int {
	i, _ := slices.BinarySearchFunc(rows, number, func(row sheetRow, number int) int { return row.number - number })
	return i
}

// cellIndex returns the index of the first cell at or to the right of a column.
func (row sheetRow) cellIndex(column int) (i int, found bool) {
	return slices.BinarySearchFunc(row.cells, column, func(c prose.Cell, column int) int { return c.Column - column })
}

// merge widens merged cells, and repeats them in each row that they reach. What they cover is not shown, and goes.
func merge(rows []sheetRow, areas []area) ([]sheetRow, error) {
	added, size, count := map[int]prose.Row{}, 0, 0
	for _, a := range areas {
		i := rowIndex(rows, a.top)
		if i == len(rows) || rows[i].number != a.top {
			continue
		}
		j, found := rows[i].cellIndex(a.left)
		if !found {
			continue
		}
		cell := rows[i].cells[j]
		cell.Span = a.right - a.left + 1
		for ; i < len(rows) && rows[i].number <= a.bottom; i++ {
			added[i] = append(added[i], cell)
			if size += len(cell.Text); size > fact.MaxTextBytes {
				return nil, prose.ErrTooLong
			}
			if count++; count > maxCells {
				return nil, errTooDense
			}
		}
	}
	for i, cells := range added {
		cells = append(cells, rows[i].cells...)
		slices.SortStableFunc(cells, func(a, b prose.Cell) int { return a.Column - b.Column })
		end := 0
		rows[i].cells = nil
		for _, cell := range cells {
			if cell.Column >= end {
				rows[i].cells, end = append(rows[i].cells, cell), cell.Column+cell.Span
			}
		}
	}
	return rows, nil
}

// dropHidden counts the hidden rows and columns that hold text. If they are to be read, it makes the layout forget that they are hidden.
func (r *reader) dropHidden(s *layout, rows []sheetRow) []sheetRow {
	if r.hidden {
		s.hiddenRows, s.hiddenColumns = nil, nil
	}
	s.shown = make([]int, len(s.hiddenColumns)+1)
	for column, hidden := range s.hiddenColumns {
		if s.shown[column+1] = s.shown[column]; !hidden {
			s.shown[column+1]++
		}
	}
	rows = slices.DeleteFunc(rows, func(row sheetRow) bool { return r.leavesOut("hidden rows", s.isHiddenRow(row.number)) })
	columns := map[int]bool{}
	for i := range rows {
		rows[i].cells = slices.DeleteFunc(rows[i].cells, func(c prose.Cell) bool {
			hidden := s.place(c.Column+c.Span) == s.place(c.Column)
			if hidden {
				columns[c.Column] = true
			}
			return hidden
		})
	}
	r.omitted.Add("hidden columns", len(columns))
	return rows
}

// place returns the number of columns that are shown before a column.
func (s *layout) place(column int) int {
	if len(s.hiddenColumns) == 0 {
		return column
	}
	return s.shown[column]
}

// definedTable is a range that the author made a table, which settles where it is and whether it has a header.
type definedTable struct {
	area
	hasHeader bool
}

func (r *reader) definedTables(s *layout, related relations) (tables []definedTable, err error) {
	for _, relation := range related {
		if relation.Type != "table" {
			continue
		}
		part, err := decode[struct {
			Ref        string `xml:"ref,attr"`
			HeaderRows string `xml:"headerRowCount,attr"`
			Filter     filter `xml:"autoFilter"`
		}](r.archive, relation.Target)
		if err != nil {
			return nil, err
		}
		if a, ok := parseArea(part.Ref); ok {
			s.addFilter(part.Filter)
			tables = append(tables, definedTable{a, part.HeaderRows != "0"})
		}
		if len(tables) > maxDefinedTables {
			return nil, fmt.Errorf("has more than %d tables: split the sheet or exclude the file", maxDefinedTables)
		}
	}
	slices.SortStableFunc(tables, func(a, b definedTable) int { return cmp.Or(a.top-b.top, a.left-b.left) })
	return tables, nil
}

// cut takes a table's cells out of the rows, with the columns and rows that were typed right beside and below it.
// Only the first table grows to the left, where another may stand.
func (t definedTable) cut(rows []sheetRow, isFirst bool) (taken []sheetRow) {
	for i, last := rowIndex(rows, t.top), t.bottom; i < len(rows) && rows[i].number <= last+1; i++ {
		row := &rows[i]
		from, _ := row.cellIndex(t.left)
		to, _ := row.cellIndex(t.right + 1)
		for ; row.number == t.top && to < len(row.cells) && row.cells[to].Column == t.right+1; to++ {
			t.right++
		}
		for ; isFirst && row.number == t.top && from > 0 && row.cells[from-1].Column == t.left-1; from-- {
			t.left--
		}
		if from < to {
			taken = append(taken, sheetRow{row.number, slices.Clone(row.cells[from:to])})
			row.cells, last = slices.Delete(row.cells, from, to), max(last, row.number)
		}
	}
	return taken
}

func (r *reader) writeTables(out *prose.Writer, s *layout, rows []sheetRow, defined []definedTable) error {
	hidden := slices.DeleteFunc(slices.Sorted(maps.Keys(s.hiddenRows)), func(row int) bool { return !s.isHiddenRow(row) })
	// A hidden row or column must leave no gap, since a gap can part two tables.
	collect := func(rows []sheetRow) ([]prose.Row, error) {
		var table prose.Table
		last := 0
		for _, row := range rows {
			before, _ := slices.BinarySearch(hidden, row.number)
			if row.number-before > last+1 {
				_ = table.Add(nil) // adds no text
			}
			last = row.number - before
			for i, c := range row.cells {
				row.cells[i].Column, row.cells[i].Span = s.place(c.Column), s.place(c.Column+c.Span)-s.place(c.Column)
			}
			if err := table.Add(row.cells); err != nil {
				return nil, err
			}
		}
		return table.Rows, r.archive.ctx.Err()
	}
	// The last table is cut first, so that none grows into the next.
	taken := make([][]sheetRow, len(defined))
	for i, t := range slices.Backward(defined) {
		if taken[i] = t.cut(rows, i == 0); r.archive.ctx.Err() != nil {
			return r.archive.ctx.Err()
		}
	}
	for i, t := range defined {
		above := rowIndex(rows, t.top)
		free, freeErr := collect(rows[:above])
		table, err := collect(taken[i])
		if err = cmp.Or(freeErr, err); err != nil {
			return err
		}
		header := 0
		if t.hasHeader && len(table) > 0 && taken[i][0].number == t.top {
			header = 1
		}
		out.Table(free)
		out.Rows(table[:header], table[header:])
		rows = rows[above:]
	}
	free, err := collect(rows)
	out.Table(free)
	return err
}
