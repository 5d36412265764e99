package page

import (
	"math/rand/v2"
	"slices"
)

// Entities stand in the cells of a grid, so that no two labels can overlap. The
// gaps are wide enough for a knight's move to pass between boxes.
const (
	boxWidth, boxHeight   = 148, 46
	cellWidth, cellHeight = 224, 108
	maxColumns            = 4
)

type point struct{ X, Y int }

// arrange gives each entity the centre of a cell, with linked entities close and
// few links through boxes or across each other. It uses whole numbers and a
// fixed seed, so equal drawings come out equal on any machine.
func arrange(entities int, links []Link) []point {
	columns := 1
	for columns*columns < entities+entities/2 && columns < maxColumns {
		columns++
	}
	rows := (entities + entities/5 + columns - 1) / columns
	// The first cells hold the entities, and the rest are free.
	cells := make([]point, columns*rows)
	for i := range cells {
		cells[i] = point{i % columns * cellWidth, i / columns * cellHeight}
	}
	const steps, firstTolerance = 6000, 400
	random := rand.New(rand.NewPCG(1, 1)) // the same layout each time is the point
	best, cost := slices.Clone(cells[:entities]), clutter(cells[:entities], links)
	least := cost
	for step := range steps {
		a, b := random.IntN(entities), random.IntN(len(cells))
		cells[a], cells[b] = cells[b], cells[a]
		// Early on a worse place is accepted too, as the way out of a tangle.
		if next := clutter(cells[:entities], links); next <= cost+firstTolerance*(steps-step)/steps {
			if cost = next; cost < least {
				least = cost
				copy(best, cells)
			}
		} else {
			cells[a], cells[b] = cells[b], cells[a]
		}
	}
	return best
}

func clutter(places []point, links []Link) (cost int) {
	const throughBox, crossing, noRoomForLabel = 1500, 200, 60
	for i, link := range links {
		a, b := places[link.From], places[link.To]
		cost += abs(a.X-b.X)/2 + abs(a.Y-b.Y)
		if a.Y == b.Y {
			cost += noRoomForLabel
		}
		for _, p := range places {
			if p != a && p != b && touches(a, b, p) {
				cost += throughBox
			}
		}
		for _, other := range links[:i] {
			if c, d := places[other.From], places[other.To]; side(a, b, c)*side(a, b, d) < 0 && side(c, d, a)*side(c, d, b) < 0 {
				cost += crossing
			}
		}
	}
	return cost
}

// touches reports whether the line between two cells meets the box of a third.
func touches(a, b, box point) bool {
	between := min(a.X, b.X) <= box.X && box.X <= max(a.X, b.X) && min(a.Y, b.Y) <= box.Y && box.Y <= max(a.Y, b.Y)
	return between && 2*abs(side(a, b, box)) <= abs(b.X-a.X)*boxHeight+abs(b.Y-a.Y)*boxWidth
}

// side is positive on one side of the line from a to b, and negative on the other.
func side(a, b, p point) int { return (b.X-a.X)*(p.Y-a.Y) - (b.Y-a.Y)*(p.X-a.X) }

func abs(n int) int { return max(n, -n) }
