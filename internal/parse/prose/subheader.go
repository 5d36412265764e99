package prose

import (
	"slices"
	"strings"
)

// isSubheader reports whether below is a further row of the header that ends with above.
func isSubheader(above, below Row, data []Row) bool {
	if below.isMarked() && above.isMarked() && len(below) > 1 && !data[0].isMarked() && (divides(above, below) || isHeader(below)) {
		return !isUnits(above, below, data)
	}
	if !isHeader(below) || below.repeats(above) {
		return false
	}
	return divides(above, below) || groups(above, below) && slices.ContainsFunc(below, func(c Cell) bool { return mostly(data, c.Column, isNumber) }) && !isUnits(above, below, data)
}

// divides reports whether below divides a merged cell of above.
func divides(above, below Row) bool {
	return slices.ContainsFunc(above, func(group Cell) bool {
		first, ok := below.at(group.Column)
		_, more := below.at(group.Column + first.Span)
		return ok && more && first.Span < group.Span
	})
}

// groups reports whether above names groups of the columns that below names. Where
// cells are not merged, a group's name is repeated, or the names under the groups are.
func groups(above, below Row) bool {
	if len(above) == 0 || len(below) < 2 || !isHeader(above) {
		return false
	}
	if len(above) == 1 {
		return above[0].Column > below[0].Column && divides(above, below)
	}
	for i := 1; i < len(above); i++ {
		if above[i].Text == above[i-1].Text && above[i].Column == above[i-1].Column+1 {
			return true
		}
	}
	return divides(above, below) || startsGroups(above, below)
}

// startsGroups reports whether two cells of above, with room after each, stand over the same name.
func startsGroups(above, below Row) bool {
	seen := map[string]bool{}
	for _, group := range above {
		name, named := below.at(group.Column)
		_, crowded := above.at(group.Column + 1)
		if !named || crowded {
			continue
		}
		if seen[name.Text] {
			return true
		}
		seen[name.Text] = true
	}
	return false
}

// spread widens the name of each group up to the next, since CSV has no merged cells.
func spread(header []Row) []Row {
	header = slices.Clone(header)
	for i := 0; i+1 < len(header); i++ {
		if !startsGroups(header[i], header[i+1]) {
			continue
		}
		row := slices.Clone(header[i])
		// The last group is as wide as the one before it, so that it does not take in a column of totals.
		for j := range row {
			if j+1 < len(row) {
				row[j].Span = row[j+1].Column - row[j].Column
			} else {
				row[j].Span = row[j-1].Span
			}
		}
		header[i] = row
	}
	return header
}

// isUnits reports whether a row gives the units of the columns, at least one of which holds numbers.
func isUnits(names, row Row, data []Row) bool {
	measured := false
	for i, cell := range row {
		switch name, _ := names.at(cell.Column); {
		case isUnit(cell.Text) && name.Span == 1:
			measured = measured || mostly(data, cell.Column, isNumber)
		case cell.Text != name.Text && !isPlaceholder(cell.Text) && (i > 0 || !isUnitsLabel(cell.Text)):
			return false
		}
	}
	return measured
}

func isUnitsLabel(text string) bool { return listed(" unit units einheit unité unidad ", text) }

// asUnits keeps the units of a row, each in brackets.
func asUnits(names, row Row) (units Row) {
	for _, cell := range row {
		if name, _ := names.at(cell.Column); isUnit(cell.Text) && cell.Text != name.Text {
			if !isBracketed(cell.Text) {
				cell.Text = "(" + cell.Text + ")"
			}
			units = append(units, cell)
		}
	}
	return units
}

func isBracketed(text string) bool {
	return strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") || strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]")
}
