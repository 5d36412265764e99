package pdf

import (
	"testing"
	"unicode/utf8"
)

// drawnText is a measurer with no engine behind it.
type drawnText struct {
	boxes []box
	flags []byte
}

func (d drawnText) box(i int) box       { return d.boxes[i] }
func (d drawnText) origin(i int) box    { return d.boxes[i] }
func (d drawnText) unmapped(i int) bool { return d.flags[i] == 0xff }
func (d drawnText) turns(i int) int     { return max(0, int(d.flags[i])-0xfb) & 3 }
func (d drawnText) font(i int) string {
	return []string{"Serif", "Bold", "Symbol", "Wingdings"}[d.flags[i]>>2&3]
}

func (d drawnText) objects(s span) int {
	for i := s.start + 1; i < s.end; i++ {
		if d.flags[i] != d.flags[s.start] {
			return 2
		}
	}
	return 1
}

// FuzzLayout sets a text as a typewriter would. Each byte of moves resizes or moves one
// character, and each five bytes of shapes add a rule, a field or a comment.
func FuzzLayout(f *testing.F) {
	f.Add("Item\tDebit\tCredit\nRent\t500\nSale\t\t900\n", []byte{}, []byte{0, 0, 4, 20, 0, 0, 45, 0, 0, 60})
	f.Add("103 litres of reli\x02able water\nName:\n", []byte{0, 0, 0x41, 0, 0x82}, []byte{1, 30, 12, 40, 10, 2, 0, 0, 9, 9})
	f.Add("خلال (250) Norvane\tשָׁלוֹם\n\uf06d", []byte{0, 3, 0, 0xfc, 8}, []byte{3, 0, 0, 9, 9})
	f.Fuzz(func(t *testing.T, text string, moves, shapes []byte) {
		var d drawnText
		characters := []rune(text)
		x, y := 0.0, 0.0
		for i, r := range characters {
			var move byte
			if i < len(moves) {
				move = moves[i]
			}
			bottom, height := y+[]float64{0, 4, -2, 30}[move>>6], []float64{10, 7, 7, 0}[move&3]
			x += []float64{0, -5, 12, -60}[move>>4&3]
			d.boxes, d.flags = append(d.boxes, box{x, x + 5, bottom, bottom + height}), append(d.flags, move)
			if x += 5; r == '\n' || r == breakHyphenControl {
				x, y = 0, y-12
			} else if r == '\t' {
				x = float64(int(x)/60+1) * 60
			}
		}
		var added annotations
		for ; len(shapes) >= 5; shapes = shapes[5:] {
			left, top := float64(shapes[1]), 10-float64(shapes[2])
			area := box{left, left + float64(shapes[3]), top - float64(shapes[4]), top}
			switch kind := shapes[0] % 4; kind {
			case 0:
				added.strikes = append(added.strikes, area)
			case 2:
				added.comments = append(added.comments, line{text: "[Comment: a]", box: area})
			default:
				added.fields = append(added.fields, field{"n", "v", kind == 3, area})
			}
		}
		var tables tableFinder
		for range 2 { // the second page may go on with a table of the first
			layer := &textLayer{measurer: d, characters: []rune(text), fields: added.fields, rules: rulesOf(added.strikes)}
			got := paragraphs(readingOrder(tables.find(layer.lines())), added.comments)
			if !utf8.ValidString(got) || len(got) > 8<<20+64*(len(text)+len(added.fields)+len(added.comments)) {
				t.Errorf("got %d bytes: %.200q", len(got), got)
			}
		}
	})
}
