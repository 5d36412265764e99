package pdf

import (
	"slices"
	"strings"
	"unicode"
)

// cell is one or more pieces, each below the last. In running text it is a whole paragraph.
type cell struct {
	pieces []line
	box
}

// gridRow is cells that are drawn one after another across the page.
type gridRow []cell

// gridRows groups all of a page's pieces, in their order.
func gridRows(pieces []line) []gridRow {
	var rows []gridRow
	for i, piece := range pieces {
		alone := cell{pieces[i : i+1 : i+1], piece.box}
		if i == 0 || piece.apart {
			rows = append(rows, gridRow{alone})
			continue
		}
		row := rows[len(rows)-1]
		last := &row[len(row)-1]
		// A line with more cells beside it starts a row, unless it plainly goes on from the line above.
		startsRow := i+1 < len(pieces) && pieces[i+1].left > piece.right && pieces[i+1].top < piece.top+piece.height()/4 && pieces[i+1].beside(piece.box) && !startsLower(piece.text)
		switch {
		case wraps(pieces[i-1], piece) && (len(row) == 1 && !startsRow && !isCaption(*last, piece, pieces[i+1:]) || len(row) > 1 && piece.left > row[len(row)-2].right):
			last.pieces, last.box = pieces[i-len(last.pieces):i+1:i+1], last.union(piece.box)
		case piece.left >= last.right-1 && row.isLevelWith(piece.box), piece.right <= last.left+1 && row.isLevelWith(piece.box) && runsRightToLeft(piece.text+last.pieces[0].text):
			rows[len(rows)-1] = append(row, alone)
		default:
			rows = append(rows, gridRow{alone})
		}
	}
	return rows
}

func wraps(above, l line) bool {
	return l.inLineWith(above.box) && l.top < above.top-l.height()/2 && above.bottom-l.top < l.height()/2 && !isAmount(above.text)
}

// isCaption reports whether the text above a piece also stands over the piece to its right.
func isCaption(above cell, piece line, following []line) bool {
	return len(following) > 0 && following[0].left > piece.right && following[0].beside(piece.box) && above.right > following[0].left
}

// isLevelWith allows for cells that are set at the top, in the middle or at the foot of a tall row.
func (r gridRow) isLevelWith(b box) bool {
	area := r[0].union(r[len(r)-1].box)
	return b.top > area.bottom+b.height()/4 && b.bottom < area.top+2*b.height()
}

func (r gridRow) area() box {
	area := r[0].box
	for _, c := range r {
		area = area.union(c.box)
	}
	return area
}

// extents returns where the cells of a row lie: between their borders, if each has its own.
func (r gridRow) extents() []box {
	extents, ruled := make([]box, len(r)), true
	for i, c := range r {
		extents[i] = c.union(c.pieces[0].cell.orElse(c.box))
		ruled = ruled && (i == 0 || !extents[i].inLineWith(extents[i-1]))
	}
	for i, c := range r {
		if !ruled {
			extents[i] = c.box
		}
	}
	return extents
}

func (b box) orElse(other box) box {
	if b == (box{}) {
		return other
	}
	return b
}

func (c cell) text() string {
	texts := make([]string, len(c.pieces))
	for i, piece := range c.pieces {
		texts[i] = piece.text
	}
	return join(texts, slices.Repeat([]string{" "}, len(texts)))
}

// isAmount accepts a number, a date or a sum of money.
func isAmount(text string) bool {
	digits, letters := 0, 0
	for _, r := range text {
		if unicode.IsDigit(r) {
			digits++
		} else if unicode.IsLetter(r) {
			letters++
		}
	}
	return digits > 0 && (letters == 0 || letters <= 3 && unicode.IsDigit(rune(strings.TrimLeft(text, "-+−(")[0])))
}
