package pdf

import (
	"cmp"
	"slices"
)

const (
	// thickest is the widest stroke that is taken for a rule, in points.
	thickest = 3.5
	// maxCrossing is how many rules are tried against one line, and maxBorders how many upright ones a table may have.
	maxCrossing, maxBorders = 64, 2048
)

// rules holds a page's straight lines, as text with each number of quarter turns sees them.
type rules [4]ruling

// ruling has lines with no thickness, sorted by where they are.
type ruling struct{ across, down []box }

func rulesOf(strokes []box) (all rules) {
	for turns := range all {
		r := &all[turns]
		for _, stroke := range strokes {
			b := stroke.turned(turns)
			if y := (b.bottom + b.top) / 2; b.height() <= thickest && b.width() > b.height() {
				r.across = append(r.across, box{b.left, b.right, y, y})
			} else if b.width() <= thickest && len(r.down) < maxBorders {
				r.down = append(r.down, box{b.middle(), b.middle(), b.bottom, b.top})
			}
		}
		slices.SortFunc(r.across, func(a, b box) int { return cmp.Compare(a.bottom, b.bottom) })
		slices.SortFunc(r.down, func(a, b box) int { return cmp.Compare(a.left, b.left) })
	}
	return all
}

// through returns the level rules that pass through the middle of an area.
func (r ruling) through(area box) []box {
	find := func(level float64) int {
		i, _ := slices.BinarySearchFunc(r.across, area.bottom+level*area.height(), func(b box, y float64) int { return cmp.Compare(b.bottom, y) })
		return i
	}
	from := find(0.25)
	return r.across[from:max(from, min(find(0.75), from+maxCrossing))]
}

// border returns the nearest upright rule beside an area, to the right of x if step is 1 and to its left if step is -1.
func (r ruling) border(area box, x float64, step int) (float64, bool) {
	i, _ := slices.BinarySearchFunc(r.down, x, func(b box, x float64) int { return cmp.Compare(b.left, x) })
	y := (area.bottom + area.top) / 2
	for i += min(step, 0); i >= 0 && i < len(r.down); i += step {
		if r.down[i].bottom < y && y < r.down[i].top {
			return r.down[i].left, true
		}
	}
	return 0, false
}

// part reports whether a border stands between two characters.
func (r ruling) part(a, b box) bool {
	x, found := r.border(a, a.middle(), 1)
	return found && x < b.middle()
}

// around widens an area to just within the borders on both sides of it, if it has them.
func (r ruling) around(area box) box {
	left, hasLeft := r.border(area, area.left+1, -1)
	right, hasRight := r.border(area, area.right-1, 1)
	if hasLeft && hasRight {
		area.left, area.right = left+1, right-1
	}
	return area
}
