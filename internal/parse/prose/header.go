package prose

import (
	"slices"
	"strconv"
	"strings"
)

const (
	// headerSearch is how many rows are looked at to find the header.
	headerSearch = 30
	// maxNameBytes is the longest cell that is taken for a column's name.
	maxNameBytes = 300
)

// FindHeader returns the rows that name the columns; those before them are
// titles. A table that starts with data has start == end.
func FindHeader(rows []Row) (start, end int) {
	top := rows[:min(len(rows), headerSearch)]
	width := 0
	for _, row := range top {
		width = max(width, len(row))
	}
	start = slices.IndexFunc(top, func(row Row) bool {
		return 2*covered(row) > width && len(row) >= min(width, 2)
	})
	if start < 0 {
		return 0, 0
	}
	// Lines such as "Exported by, Ada" are as wide as a narrow table, but stand apart from it.
	if gap := slices.IndexFunc(top[start:], func(row Row) bool { return len(row) == 0 }); gap > 0 && start+gap+2 < len(top) {
		below := top[start+gap+1]
		if isHeader(below) && !slices.ContainsFunc(top[start:start+gap], func(row Row) bool { return extent(row) >= extent(below) }) {
			start += gap + 1
		}
	}
	for start+2 < len(top) && isAboveHeader(top[start], top[start+1], top[start+2]) {
		start++
	}
	if !isHeader(rows[start]) && !isNumbering(rows[start:]) {
		return start, start
	}
	if start+2 < len(rows) && isSubheader(rows[start], rows[start+1]) {
		return start, start + 2
	}
	return start, start + 1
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
	return covered(first) < covered(second) && first[0].Column == second[0].Column && isHeader(second) && !isSubheader(first, second) &&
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

// isSubheader reports whether below divides a merged cell of above.
func isSubheader(above, below Row) bool {
	return isHeader(below) && slices.ContainsFunc(above, func(group Cell) bool {
		first, ok := below.at(group.Column)
		_, more := below.at(group.Column + first.Span)
		return ok && more && first.Span < group.Span
	})
}

func isNumber(text string) bool {
	text = strings.Trim(text, "+-−$€£¥%() ")
	return text != "" && isDigit(text[0]) && strings.Trim(text, "0123456789.,' ") == ""
}

// nextTable returns the index at which another table starts, or len(rows).
// People also leave rows empty inside a table, so a gap alone is not enough.
func nextTable(header, rows []Row) int {
	var last Row
	for i, row := range rows {
		if len(row) > 1 {
			last = row
		}
		if len(row) > 0 || last == nil {
			continue
		}
		below := rows[i+1 : min(len(rows), i+1+headerSearch)]
		first := slices.IndexFunc(below, func(row Row) bool { return len(row) > 1 })
		if first < 0 || first+1 == len(below) || len(below[first+1]) < 2 || !isHeader(below[first]) {
			continue
		}
		if breaksWith(header, last, below[first], below[first+1]) {
			return i + 1
		}
	}
	return len(rows)
}

// breaksWith reports whether a row of words cannot be more data of the table
// that has this header and last row.
func breaksWith(header []Row, last, words, following Row) bool {
	overNumbers, unlike := false, false
	for _, cell := range words {
		if len(header) > 0 && cell.Column >= max(extent(header[0]), extent(last)) {
			return true
		}
		under, _ := following.at(cell.Column)
		over, _ := last.at(cell.Column)
		placeholder := len(cell.Text) < 2 || slices.Contains([]string{"n/a", "na", "none", "null", "unknown", "tbd", "--", "—", "–"}, strings.ToLower(cell.Text))
		if placeholder && isNumber(over.Text) {
			return false
		}
		if !strings.ContainsAny(cell.Text, "0123456789") {
			overNumbers = overNumbers || isNumber(under.Text)
			unlike = unlike || isNumber(over.Text)
		}
	}
	return overNumbers || unlike && extent(words) != extent(last)
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
