package pdf

import "math"

// box is in points, with y growing upwards.
type box struct{ left, right, bottom, top float64 }

func boxOf(x1, x2, y1, y2 float32) box {
	return box{float64(min(x1, x2)), float64(max(x1, x2)), float64(min(y1, y2)), float64(max(y1, y2))}
}

func (b box) width() float64  { return b.right - b.left }
func (b box) height() float64 { return b.top - b.bottom }
func (b box) middle() float64 { return (b.left + b.right) / 2 }

func (b box) union(o box) box {
	return box{min(b.left, o.left), max(b.right, o.right), min(b.bottom, o.bottom), max(b.top, o.top)}
}

func (b box) beside(o box) bool {
	return min(b.top, o.top)-max(b.bottom, o.bottom) > min(b.height(), o.height())/2
}

// inLineWith reports whether one box is above or below the other.
func (b box) inLineWith(o box) bool { return b.left < o.right && o.left < b.right }

func (b box) distance(o box) float64 {
	return math.Hypot(max(0, b.left-o.right, o.left-b.right), max(0, b.bottom-o.top, o.bottom-b.top))
}

func (b box) turned(quarters int) box {
	for range quarters {
		b = box{-b.top, -b.bottom, b.left, b.right}
	}
	return b
}
