package page

import (
	"fmt"
	"image"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func TestFigureIsRepeatableAndNoLabelsOverlap(t *testing.T) {
	for seed := range uint64(maxEntities) {
		random, n := rand.New(rand.NewPCG(seed, 0)), int(seed)+1
		d := Drawing{Entities: make([]Entity, n)}
		for i := range min(maxLinks, 2*n) { // with loops and twins
			d.Links = append(d.Links, Link{From: random.IntN(n), To: random.IntN(n), Type: fmt.Sprint("RELATION_", i)})
		}
		f := newFigure(d, "")
		if !reflect.DeepEqual(f, newFigure(d, "")) {
			t.Errorf("seed %d: two layouts of one drawing differ", seed)
		}
		var rooms []image.Rectangle
		for _, b := range f.Boxes {
			rooms = append(rooms, b.At)
		}
		for _, a := range f.Arrows {
			if a.Label != "" {
				rooms = append(rooms, around(a.LabelAt, 6*len(a.Label), 10))
			}
		}
		for i, room := range rooms {
			if !room.In(f.View) {
				t.Errorf("seed %d: %v is outside %v", seed, room, f.View)
			}
			for _, other := range rooms[:i] {
				if room.Overlaps(other) {
					t.Errorf("seed %d: %v overlaps %v", seed, room, other)
				}
			}
		}
	}
}

func TestNoSpokeOfAHubPassesThroughABox(t *testing.T) {
	var links []Link
	for to := 1; to < 12; to++ {
		links = append(links, Link{To: to})
	}
	places := arrange(12, links)
	for _, link := range links {
		line := newCurve(places[0], places[link.To], 0)
		for step := range 100 {
			at := image.Point(line.at(float64(step) / 100))
			for i, place := range places {
				if at.In(around(place, boxWidth, boxHeight)) {
					t.Fatalf("the link to %d passes through %d", link.To, i)
				}
			}
		}
	}
}

func TestLongNamesKeepWhatTellsThemApart(t *testing.T) {
	for name, want := range map[string]string{
		"Ada Lovelace":                   "Ada Lovelace",
		"in/out":                         "in/out",
		"handbook/products/tarn-pump.md": "…/tarn-pump.md",
		strings.Repeat("水", 30):          strings.Repeat("水", 10) + "…",
	} {
		if got := fitName(name); got != want {
			t.Errorf("fitName(%q) = %q, want %q", name, got, want)
		}
	}
}
