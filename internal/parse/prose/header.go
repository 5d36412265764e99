package prose

import (
	"slices"
	"strconv"
	"strings"
)

const (
	// headerSearch is how many rows are looked at to find the header.
	headerSearch  = 30
	maxHeaderRows = 4
	// maxNameBytes is the longest cell that is taken for a column's name.
	maxNameBytes = 300
)

// FindHeader returns the rows that name the columns; those before them are
// titles. A table that starts with data has start == end.
func FindHeader(rows []Row) (start, end int) {
	top := rows[:min(len(rows), headerSearch)]
	start = firstFullRow(top)
	if start < 0 {
		return 0, 0
	}
	if keys, _ := hasKeys(untilGap(top[start:])); keys || !namesColumns(top[start:]) {
		return start, start
	}
	for end = start + 1; end+1 < len(top) && end-start < maxHeaderRows && isSubheader(top[end-1], top[end], top[end+1:]); {
		// Under two rows of names, a row that starts with a name of its own is data.
		if first := top[end][0]; end-start > 1 && first.Column <= top[start][0].Column && first.Text != top[end-1][0].Text {
			break
		}
		end++
	}
	for start > 0 && end-start < maxHeaderRows && groups(top[start-1], top[start]) {
		start--
	}
	return start, end
}

// firstFullRow returns the index of the first row below the titles, or -1.
func firstFullRow(top []Row) int {
	width := 0
	for _, row := range top {
		width = max(width, len(row))
	}
	start := slices.IndexFunc(top, func(row Row) bool {
		return 2*covered(row) > width && len(row) >= min(width, 2)
	})
	if start < 0 {
		return start
	}
	if start > 0 && hasEmptyCorner(top[start-1], top[start]) && !top[start].isMarked() && !LooksLikeHeader(top[start:]) {
		return start - 1
	}
	// Lines such as "Exported by, Ada" are as wide as a narrow table, but stand apart from it.
	if gap := len(untilGap(top[start:])); start+gap+2 < len(top) {
		below, above := top[start+gap+1], top[start:start+gap]
		isTable := len(above) > 1 && (above[0].isMarked() || LooksLikeHeader(above))
		if !isTable && isHeader(below) && !slices.ContainsFunc(above, func(row Row) bool { return extent(row) >= extent(below) }) {
			start += gap + 1
		}
	}
	for start+2 < len(top) && isAboveHeader(top[start], top[start+1], top[start+2]) {
		start++
	}
	return start
}

func untilGap(rows []Row) []Row {
	if gap := slices.IndexFunc(rows, func(row Row) bool { return len(row) == 0 }); gap >= 0 {
		return rows[:gap]
	}
	return rows
}

func covered(row Row) (columns int) {
	for _, cell := range row {
		columns += cell.Span
	}
	return columns
}

func extent(row Row) int {
	if len(row) == 0 {
		return 0
	}
	return row[len(row)-1].Column + row[len(row)-1].Span
}

// isMarked reports whether the author set the whole row apart.
func (r Row) isMarked() bool {
	return len(r) > 0 && !slices.ContainsFunc(r, func(c Cell) bool { return !c.Header })
}

// hasEmptyCorner reports whether a row has a cell over each cell of the next but the first, as pandas writes a header.
func hasEmptyCorner(row, next Row) bool {
	return len(row) > 0 && len(next) == len(row)+1 && slices.EqualFunc(row, next[1:], func(a, b Cell) bool { return a.Column == b.Column && a.Span == b.Span })
}

// namesColumns decides whether the first row is a header. A row of words is one unless something speaks against it.
func namesColumns(rows []Row) bool {
	row, below := rows[0], rows[1:]
	if row.isMarked() && slices.ContainsFunc(below, func(r Row) bool { return len(r) > 0 && !r.isMarked() }) || isNumbering(rows) {
		return true
	}
	// A lone phrase is a line of notes, which does not name the lines under it.
	if len(row) == 1 && strings.Count(row[0].Text, " ") > 1 {
		return false
	}
	// Codes such as "A-17" above more codes are data, unless a word stands beside them.
	isCode := func(text string) bool { return !isWord(text) && !isNumber(text) && !isPlaceholder(text) }
	if len(row) > 1 && !slices.ContainsFunc(row, func(c Cell) bool { return isWord(c.Text) }) && isCode(row[0].Text) && mostly(below, row[0].Column, isCode) {
		return false
	}
	var numbers []float64
	years := true
	for _, cell := range row {
		switch {
		case isNumber(cell.Text) && mostly(below, cell.Column, isYear) && isYear(cell.Text):
			return false
		case isNumber(cell.Text):
			number, _ := strconv.ParseFloat(cell.Text, 64)
			numbers, years = append(numbers, number), years && isYear(cell.Text)
		case len(cell.Text) > maxNameBytes, shape(cell.Text) != "" && mostly(below, cell.Column, func(text string) bool { return shape(text) == shape(cell.Text) }):
			return false
		}
	}
	if isHeader(row) || len(numbers) == 0 || len(below) == 0 {
		return isHeader(row)
	}
	words := slices.DeleteFunc(slices.Clone(row), func(c Cell) bool { return isNumber(c.Text) })
	switch {
	case len(words) > 0 && allFieldNames(words) && !mostly(below, words[0].Column, isFieldName):
		return true
	case hasEmptyCorner(row, below[0]) && slices.IsSorted(numbers) && (len(numbers) > 2 || numbers[0] == 0 || years):
		return true
	}
	// A round number, or one far from today, is more likely an amount than a year.
	return len(words) > 0 && len(numbers) == 1 && years && numbers[0] > 1950 && numbers[0] < 2050 && numbers[0] != 2000 && !strings.HasSuffix(row[0].Text, ":")
}

// LooksLikeHeader reports whether the first row shows by its text that it names columns: it has usual names, or a word above numbers.
func LooksLikeHeader(rows []Row) bool {
	return len(rows) > 0 && isHeader(rows[0]) && (allFieldNames(rows[0]) || overNumbers(rows[0], rows[1:]))
}

func overNumbers(row Row, below []Row) bool {
	return slices.ContainsFunc(row, func(c Cell) bool { return isWord(c.Text) && mostly(below, c.Column, isNumber) })
}

// mostly reports whether more than half of the first values in a column pass a test.
func mostly(rows []Row, column int, test func(string) bool) bool {
	balance := 0
	for _, row := range rows[:min(len(rows), headerSearch)] {
		if cell, ok := row.at(column); ok && test(cell.Text) {
			balance++
		} else if ok && !isPlaceholder(cell.Text) {
			balance--
		}
	}
	return balance > 0
}

// isHeader accepts words, and numbers only as a series of years.
func isHeader(row Row) bool {
	if len(row) == 0 || len(row) == 2 && strings.HasSuffix(row[0].Text, ":") && !strings.HasSuffix(row[1].Text, ":") {
		return false
	}
	var years []int
	for _, cell := range row {
		if len(cell.Text) > maxNameBytes {
			return false
		}
		if isNumber(cell.Text) {
			year, _ := strconv.Atoi(cell.Text)
			if year < 1800 || year > 2200 {
				return false
			}
			years = append(years, year)
		}
	}
	for i := 1; i < len(years); i++ {
		if step := years[i] - years[i-1]; step < -10 || step > 10 {
			return false
		}
	}
	return len(years) != 1
}

// isAboveHeader finds a wide title, or the names of groups of columns: the row
// under it is fuller, and has words above the numbers of the third.
func isAboveHeader(first, second, third Row) bool {
	return covered(first) < covered(second) && first[0].Column == second[0].Column && !isUnits(first, second, []Row{third}) && isHeader(second) && !divides(first, second) &&
		slices.ContainsFunc(third, func(cell Cell) bool {
			name, named := second.at(cell.Column)
			return named && isNumber(cell.Text) && !isNumber(name.Text)
		})
}

// isNumbering accepts columns named 1, 2, 3 or 0, 1, 2 above a row of words.
func isNumbering(rows []Row) bool {
	if len(rows) < 2 || len(rows[0]) < 3 || !isHeader(rows[1]) {
		return false
	}
	first, _ := strconv.Atoi(rows[0][0].Text)
	return first <= 1 && !slices.ContainsFunc(rows[0], func(cell Cell) bool {
		return cell.Text != strconv.Itoa(first+cell.Column-rows[0][0].Column)
	})
}
