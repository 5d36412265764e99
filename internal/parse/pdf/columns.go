package pdf

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// minGap is the narrowest gap between columns, in line heights.
	minGap = 0.8
	// minColumnLines is the shortest run of lines that is taken for a column.
	minColumnLines = 3
	maxColumns     = 8
)

// line is a line of text, or a piece of one between wide gaps.
type line struct {
	text string
	box
	// cell is the box widened to a table's borders. It and bold are set only where they may matter.
	cell box
	bold bool
	// apart marks a text that is a paragraph already, such as a whole table.
	apart bool
}

// readingOrder groups lines into runs that each flow down one column. Most
// programs draw text in the order it is read, and tables row by row, so that
// order is kept except for the two faults that can be told from the page.
func readingOrder(pieces []line) [][]line {
	var runs [][]line
	var areas []box
	for _, l := range untangle(rowsOf(pieces)) {
		if n := len(runs) - 1; n >= 0 {
			if above := runs[n][len(runs[n])-1]; l.top < above.top && l.left < areas[n].right && l.right > areas[n].left {
				runs[n], areas[n] = append(runs[n], l), areas[n].union(l.box)
				continue
			}
		}
		runs, areas = append(runs, []line{l}), append(areas, l.box)
	}
	// A column drawn after the one to its right moves before it.
	for i := range runs {
		for j := i; j > 0 && i-j < maxColumns && areas[j].right <= areas[j-1].left && areas[j].beside(areas[j-1]) && isProse(runs[j]) && isProse(runs[j-1]); j-- {
			runs[j], runs[j-1], areas[j], areas[j-1] = runs[j-1], runs[j], areas[j-1], areas[j]
		}
	}
	return runs
}

// rowsOf groups pieces that are drawn one after another along a line.
func rowsOf(pieces []line) [][]line {
	var rows [][]line
	for i, piece := range pieces {
		if i > 0 && !piece.apart && !pieces[i-1].apart && piece.beside(pieces[i-1].box) && piece.left > pieces[i-1].left {
			rows[len(rows)-1] = append(rows[len(rows)-1], piece)
		} else {
			rows = append(rows, []line{piece})
		}
	}
	return rows
}

// untangle parts columns of prose that are drawn a line of each at a time.
func untangle(rows [][]line) []line {
	var lines []line
	for len(rows) > 0 {
		left, right, n := splitAtGutter(rows)
		if len(right) >= minColumnLines && isProse(joinEach(left)) && isProse(joinEach(right)) {
			lines = append(append(lines, joinEach(left)...), untangle(right)...)
		} else {
			lines = append(lines, joinEach(rows[:n])...)
		}
		rows = rows[n:]
	}
	return lines
}

// splitAtGutter follows the first gap of the first row down the page, and
// returns what lies on either side of it in the n rows that leave it clear.
func splitAtGutter(rows [][]line) (left, right [][]line, n int) {
	if len(rows[0]) < 2 {
		return nil, nil, 1
	}
	gutter := rows[0][1].left - rows[0][1].height()*2
	gutter = max(gutter, (rows[0][0].right+rows[0][1].left)/2)
	for ; n < len(rows); n++ {
		row := rows[n]
		at := slices.IndexFunc(row, func(l line) bool { return (l.left+l.right)/2 > gutter })
		if at < 0 {
			at = len(row)
		}
		slack := 2 * row[0].height()
		crosses := at > 0 && row[at-1].right > gutter+slack || at < len(row) && row[at].left < gutter-slack
		if n > 0 && (crosses || row[0].top > rows[n-1][0].top || rows[n-1][0].bottom-row[0].top > 2*slack) {
			break
		}
		if at > 0 {
			left = append(left, row[:at])
		}
		if at < len(row) {
			right = append(right, row[at:])
		}
	}
	if len(left) == 0 {
		return nil, nil, n
	}
	return left, right, n
}

func joinEach(rows [][]line) []line {
	lines := make([]line, len(rows))
	for i, row := range rows {
		parts, longest := []string{row[0].text}, row[0]
		for j, piece := range row[1:] {
			if parts = append(parts, gapBetween(row[j], piece), piece.text); len(piece.text) > len(longest.text) {
				longest = piece
			}
		}
		if len(row) > 1 && runsRightToLeft(strings.Join(parts, "")) {
			slices.Reverse(parts)
		}
		lines[i] = line{text: strings.Join(parts, ""), box: box{row[0].left, row[len(row)-1].right, longest.bottom, longest.top}, apart: longest.apart}
	}
	return lines
}

// gapBetween parts the cells of a table with a tab. Justified text has wide gaps
// too, the widest after a sentence, and so has a bullet.
func gapBetween(a, b line) string {
	bullet := utf8.RuneCountInString(a.text) == 1 && !strings.ContainsAny(a.text, "0123456789")
	if b.left-a.right > 1.25*max(a.height(), b.height()) && !endsSentence(a.text) && !bullet {
		return "\t"
	}
	return " "
}

// isProse tells running text from a table's column: its lines hold several
// words, and many start in the middle of a sentence.
func isProse(lines []line) bool {
	words, continued := 0, 0
	for _, l := range lines {
		words += 1 + strings.Count(l.text, " ")
		if startsLower(l.text) {
			continued++
		}
	}
	return len(lines) >= minColumnLines && words >= 4*len(lines) && 3*continued >= len(lines)
}

func startsLower(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimPrefix(text, "~~"))
	return unicode.IsLower(first)
}
