package prose

import (
	"iter"
	"slices"
	"strings"
)

// located is one table with its titles. Its header is rows[start:end].
type located struct {
	rows       []Row
	start, end int
	// keyed says that each row of two cells is a key and its value.
	keyed bool
}

// stacked yields the tables that stand one below another.
func stacked(rows []Row) iter.Seq[located] {
	return func(yield func(located) bool) {
		for len(rows) > 0 {
			start, end := FindHeader(rows)
			keys, sure := hasKeys(untilGap(rows[start:min(len(rows), start+headerSearch)]))
			next := end + nextTable(rows[start:end], rows[end:])
			if keys = keys && start == end; keys {
				next = start + len(untilGap(rows[start:]))
			}
			if !yield(located{rows[:next], start, end, keys && sure}) {
				return
			}
			rows = rows[next:]
		}
	}
}

// hasKeys reports whether the first column names the values beside it, so that
// the first row is no header. It is not sure if the only sign is that the values are of mixed kinds.
func hasKeys(rows []Row) (keys, sure bool) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return len(row) < 2 })
	if len(rows) < 2 || rows[0].isMarked() && !rows[1].isMarked() || rows[0][0].Column != rows[1][0].Column {
		return false, false
	}
	first, below := rows[0], rows[1:]
	pairs := !slices.ContainsFunc(rows, func(row Row) bool { return len(row) > 2 })
	if allFieldNames(first) {
		return false, false
	}
	if !slices.ContainsFunc(rows, func(row Row) bool { return !row[0].Header }) && !first[1].Header {
		form := len(first) > 2 && first[2].Header
		return form || pairs && (len(rows) < 4 || !overNumbers(first[1:], below)) || !pairs && !LooksLikeHeader(rows) && !isHeader(first), pairs
	}
	if !pairs || isFieldName(first[1].Text) {
		return false, false
	}
	seen := map[string]bool{}
	names, colons, numbers, words := 0, 0, 0, 0
	for i, row := range rows {
		if isNumber(row[0].Text) || seen[row[0].Text] {
			return false, false
		}
		seen[row[0].Text] = true
		count := func(n *int, holds bool) {
			if holds && i > 0 {
				*n++
			}
		}
		count(&names, isFieldName(row[0].Text))
		count(&colons, strings.HasSuffix(row[0].Text, ":"))
		count(&numbers, isNumber(row[1].Text) || shape(row[1].Text) != "")
		count(&words, isWord(row[1].Text) && shape(row[1].Text) == "")
	}
	sure = 2*names >= len(below) && (names > 1 || isFieldName(first[0].Text)) || colons == len(below) && strings.HasSuffix(first[0].Text, ":")
	return sure || numbers > 0 && 2*words >= len(below) && len(below) > 2 && len(rows) < headerSearch && !isFieldName(first[0].Text), sure
}

// nextTable returns the index at which another table starts, or len(rows).
// People also leave rows empty inside a table, so a gap alone is not enough.
func nextTable(header, rows []Row) int {
	var last Row
	for i, row := range rows {
		if last != nil && len(rows[i-1]) > 0 && startsWithoutGap(header, last, rows[i:]) {
			return i
		}
		if len(row) > 1 {
			last = row
		}
		if len(row) > 0 || last == nil {
			continue
		}
		below := rows[i+1 : min(len(rows), i+1+headerSearch)]
		first := slices.IndexFunc(below, func(row Row) bool { return len(row) > 1 })
		if first < 0 || first+1 == len(below) || len(below[first+1]) < 2 || slices.ContainsFunc(header, below[first].repeats) {
			continue
		}
		below = untilGap(below[first:])
		words := below[0]
		if _, sure := hasKeys(below); sure && !last[0].Header && len(header) > 0 && !mostly(rows[:i], words[0].Column, isFieldName) {
			return i + 1
		}
		marked := words.isMarked() && !below[1].isMarked()
		if marked && namesColumns(below) && (isHeader(words) || isFieldName(words[0].Text)) ||
			isHeader(words) && (allFieldNames(words) || breaksWith(header, last, words, below[1])) ||
			!isHeader(words) && isFieldName(words[0].Text) && !isFieldName(last[0].Text) && namesColumns(below) {
			return i + 1
		}
	}
	return len(rows)
}

// startsWithoutGap finds a marked header right under another table. A row that is only highlighted has values like those around it.
func startsWithoutGap(header []Row, last Row, rows []Row) bool {
	words := rows[0]
	return len(words) > 1 && len(rows) > 1 && words.isMarked() && !last.isMarked() && !rows[1].isMarked() &&
		!slices.ContainsFunc(header, words.repeats) && LooksLikeHeader(rows[:2])
}

// breaksWith reports whether a row of words cannot be more data of the table
// that has this header and last row.
func breaksWith(header []Row, last, words, following Row) bool {
	aboveNumbers, unlike := false, false
	for _, cell := range words {
		if len(header) > 0 && cell.Column >= max(extent(header[0]), extent(last)) {
			return true
		}
		under, _ := following.at(cell.Column)
		over, _ := last.at(cell.Column)
		placeholder := len(cell.Text) < 2 || isPlaceholder(cell.Text)
		if placeholder && isNumber(over.Text) {
			return false
		}
		if !strings.ContainsAny(cell.Text, "0123456789") {
			aboveNumbers = aboveNumbers || isNumber(under.Text)
			unlike = unlike || isNumber(over.Text)
		}
	}
	return aboveNumbers || unlike && extent(words) != extent(last)
}
