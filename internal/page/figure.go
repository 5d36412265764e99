package page

import (
	"fmt"
	"image"
	"math"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/width"
)

// figure is a Drawing in the units of its SVG.
type figure struct {
	Label  string
	View   image.Rectangle
	Boxes  []box
	Arrows []arrow
}

type box struct {
	Entity
	At             image.Rectangle
	Heading, Label string
}

type arrow struct {
	Link
	Path string
	// Label is empty where there is no room for it.
	Label   string
	LabelAt point
}

func newFigure(d Drawing, label string) figure {
	f := figure{Label: label}
	places := arrange(len(d.Entities), d.Links)
	var taken []image.Rectangle
	for i, entity := range d.Entities {
		at := around(places[i], boxWidth, boxHeight)
		f.Boxes = append(f.Boxes, box{entity, at, fit(sign(entity.Change)+" "+entity.Type, 20), fitName(entity.Name)})
		taken = append(taken, at)
	}
	for i, link := range d.Links {
		twins := 0
		for _, other := range d.Links[:i] {
			if min(other.From, other.To) == min(link.From, link.To) && max(other.From, other.To) == max(link.From, link.To) {
				twins++
			}
		}
		c := newCurve(places[link.From], places[link.To], twins)
		a := arrow{Link: link, Path: fmt.Sprintf("M%d %dQ%d %d %d %d", c[0].X, c[0].Y, c[1].X, c[1].Y, c[2].X, c[2].Y)}
		label := fit(link.Type, 18)
		for _, along := range []float64{0.5, 0.35, 0.65, 0.22, 0.78} {
			const charWidth, lineHeight = 6, 13
			at := c.at(along)
			if c[0].Y == c[2].Y { // on the line it would hide a short arrow
				at.Y -= lineHeight - 2
			}
			room := around(at, charWidth*len([]rune(label)), lineHeight)
			if !slices.ContainsFunc(taken, room.Overlaps) {
				a.Label, a.LabelAt, taken = label, at, append(taken, room)
				break
			}
		}
		f.Arrows, f.View = append(f.Arrows, a), f.View.Union(around(c.at(0.5), 2, 2))
	}
	for _, room := range taken {
		f.View = f.View.Union(room)
	}
	const margin = 12
	f.View = f.View.Inset(-margin)
	return f
}

func around(centre point, w, h int) image.Rectangle {
	return image.Rect(centre.X-w/2, centre.Y-h/2, centre.X+w/2, centre.Y+h/2)
}

// curve is a quadratic Bézier curve.
type curve [3]point

// newCurve joins the edges of two boxes. It bends away from the twins that already join them.
func newCurve(a, b point, twins int) curve {
	if a == b {
		edge := a.Y - boxHeight/2
		return curve{{a.X - 20, edge}, {a.X, edge - 44 - 28*twins}, {a.X + 20, edge - 2}}
	}
	bend := float64((twins+1)/2*(twins%2*2-1)) * 44
	dx, dy := float64(b.X-a.X), float64(b.Y-a.Y)
	if dx < 0 || dx == 0 && dy < 0 { // the same side whichever way it points
		bend = -bend
	}
	length := math.Hypot(dx, dy)
	middle := point{(a.X+b.X)/2 - int(bend*dy/length), (a.Y+b.Y)/2 + int(bend*dx/length)}
	return curve{rim(a, middle), middle, rim(b, middle)}
}

// rim is where the line from a box's centre towards a point leaves the box.
func rim(centre, towards point) point {
	dx, dy := float64(towards.X-centre.X), float64(towards.Y-centre.Y)
	share := min((boxWidth/2+2)/math.Abs(dx), (boxHeight/2+2)/math.Abs(dy))
	return point{centre.X + int(dx*share), centre.Y + int(dy*share)}
}

func (c curve) at(t float64) point {
	mix := func(a, b, c int) int { return int((1-t)*(1-t)*float64(a) + 2*t*(1-t)*float64(b) + t*t*float64(c)) }
	return point{mix(c[0].X, c[1].X, c[2].X), mix(c[0].Y, c[1].Y, c[2].Y)}
}

// fitName keeps the end of a path, since that is where paths differ.
func fitName(name string) string {
	const letters = 20
	if fit(name, letters) != name && strings.Contains(name, "/") && !strings.Contains(path.Dir(name), " ") {
		name = "…/" + path.Base(name)
	}
	return fit(name, letters)
}

// fit cuts text to the width of so many average letters. The font is the
// reader's, so this is a guess, and a box also clips what it holds.
func fit(text string, letters float64) string {
	text = strings.Join(strings.Fields(text), " ")
	for at, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			letters -= 1.9
		case strings.ContainsRune("mwMW@", r):
			letters -= 1.6
		case strings.ContainsRune(" .,:-/fijlrtI", r):
			letters -= 0.6
		default:
			letters -= 1.15
		}
		if letters < 0 {
			return strings.TrimSpace(text[:at]) + "…"
		}
	}
	return text
}
