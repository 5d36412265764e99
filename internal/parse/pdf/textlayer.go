package pdf

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

const (
	maxPageCharacters = 1 << 20
	// PDFium puts one of these for a hyphen and the line end that follows it.
	breakHyphen, breakHyphenControl = '\ufffe', '\x02'
	// dropped stands in place of a line end that is none.
	dropped = 0
)

// span is a range of characters.
type span struct{ start, end int }

// textLayer turns a page's characters into lines. Each call into the sandbox is
// dear, so it asks about as few characters as it can.
type textLayer struct {
	measurer
	characters []rune
	rules      rules
	fields     []field

	boxes         map[int]box
	marks         []mark         // of each character
	before, after map[int]string // what the fields add to a character
	turned        [4]int         // characters, by the quarter turns that make them upright
	unread        int            // characters that stand for nothing known
}

// drawn is a line as the page draws it, which may cross columns.
type drawn struct {
	words []span
	turns int
}

func (d drawn) span() span { return span{d.words[0].start, d.words[len(d.words)-1].end} }

// at returns the box of a character, turned upright.
func (t *textLayer) at(index, turns int) box {
	b, known := t.boxes[index]
	if !known {
		b = t.box(index)
		t.boxes[index] = b
	}
	return b.turned(turns)
}

func (t *textLayer) upright() int { return slices.Index(t.turned[:], slices.Max(t.turned[:])) }

// lines measures each word of every third line, which finds any gutter. The
// lines between are measured as a whole, unless they or their neighbours have gaps.
func (t *textLayer) lines() []line {
	t.boxes, t.marks = map[int]box{}, make([]mark, len(t.characters))
	all := t.drawnLines()
	for _, d := range all {
		t.turned[d.turns] += d.span().end - d.span().start
		t.mark(d)
	}
	loose := t.placeFields(all)
	pieces := make([][]line, len(all)+minColumnLines)
	for i := 0; i < len(all); i += minColumnLines {
		pieces[i] = t.cut(all[i])
	}
	for i, d := range all {
		above := i - i%minColumnLines
		if i == above {
			continue
		}
		if len(pieces[above]) == 1 && len(pieces[above+minColumnLines]) <= 1 && len(t.rules[d.turns].down) == 0 {
			pieces[i] = t.whole(d)
		}
		if pieces[i] == nil {
			pieces[i] = t.cut(d)
		}
	}
	return slices.DeleteFunc(append(slices.Concat(pieces...), loose...), func(l line) bool { return l.text == "" })
}

// drawnLines takes back the line ends that PDFium puts around a raised or lowered character.
func (t *textLayer) drawnLines() []drawn {
	var all []drawn
	for _, words := range wordsByLine(t.characters) {
		if n := len(all) - 1; n >= 0 {
			last := &all[n].words[len(all[n].words)-1]
			a, b := t.at(last.end-1, all[n].turns), t.at(words[0].start, all[n].turns)
			height, gap := max(a.height(), b.height()), b.left-a.right
			if a.bottom < b.top && b.bottom < a.top && math.Abs(a.bottom-b.bottom) < 0.75*height && gap > -height/2 && gap < height/2 && a.left <= b.left+height/10 {
				between := t.characters[last.end:words[0].start]
				apart := gap >= height/8 || slices.Contains(between, ' ')
				if clear(between); apart && len(between) > 0 {
					between[0] = ' '
				} else {
					last.end, words = words[0].end, words[1:]
				}
				all[n].words = append(all[n].words, words...)
				continue
			}
		}
		all = append(all, drawn{words, t.turns(words[0].start)})
	}
	return all
}

func wordsByLine(characters []rune) [][]span {
	lines := [][]span{nil}
	for i, r := range characters {
		words := &lines[len(lines)-1]
		switch n := len(*words); {
		case unicode.IsSpace(r):
		case n > 0 && (*words)[n-1].end == i:
			(*words)[n-1].end++
		default:
			*words = append(*words, span{i, i + 1})
		}
		if r == '\n' || r == breakHyphen || r == breakHyphenControl {
			lines = append(lines, nil)
		}
	}
	return slices.DeleteFunc(lines, func(words []span) bool { return len(words) == 0 })
}

// whole returns nil unless the line is of one size and as dense as prose.
func (t *textLayer) whole(d drawn) []line {
	s := d.span()
	first, last := t.at(s.start, d.turns), t.at(s.end-1, d.turns)
	width := last.right - first.left
	if width <= 0 || width > 0.55*first.height()*float64(s.end-s.start) || math.Abs(first.height()-last.height()) > 0.1*first.height() ||
		slices.ContainsFunc(t.characters[s.start:s.end], isRightToLeft) {
		return nil
	}
	return []line{{text: t.spell(s.indexes()), box: box{first.left, last.right, first.bottom, first.top}}}
}

// cut splits one drawn line where a gap is wide enough to part two columns, or holds a table's border.
func (t *textLayer) cut(d drawn) []line {
	if s := d.span(); slices.ContainsFunc(t.characters[s.start:s.end], isRightToLeft) {
		return t.cutBidirectional(d)
	}
	var lines []line
	words, rules := d.words, t.rules[d.turns]
	first, area := 0, t.at(words[0].start, d.turns)
	var starts []box // of the words of this piece
	for i, at := 0, area; i < len(words); i++ {
		starts = append(starts, at)
		word, last := words[i], i == len(words)-1
		var next box
		if !last {
			next = t.at(words[i+1].start, d.turns)
		}
		// Only a word that seems wide for its letters can hide a gap.
		if last || next.left-at.left > at.height()*(minGap+0.3*float64(word.end-word.start)) || rules.part(at, next) {
			tail := t.at(word.end-1, d.turns)
			if last || next.left-tail.right > minGap*at.height() || rules.part(tail, next) {
				// The middle word in size is neither a bullet nor a footnote mark.
				slices.SortFunc(starts, func(a, b box) int { return int(100 * (a.height() - b.height())) })
				typical := starts[len(starts)/2]
				piece := box{min(area.left, tail.left), max(area.right, tail.right), typical.bottom, typical.top}
				lines = append(lines, t.piece(span{words[first].start, word.end}.indexes(), piece, d, !last || first > 0))
				first, area, starts = i+1, next, starts[:0]
			}
		}
		at = next
	}
	return lines
}

// piece makes a line of some characters. What matters only to a table is looked up only for a possible cell.
func (t *textLayer) piece(indexes []int, area box, d drawn, hasNeighbour bool) line {
	l := line{text: t.spell(indexes), box: area, cell: t.rules[d.turns].around(area)}
	if hasNeighbour || l.cell != area {
		font := strings.ToLower(t.font(max(indexes[0], 0)))
		l.bold = strings.Contains(font, "bold") || strings.Contains(font, "cmbx")
	}
	return l
}

func (s span) indexes() []int {
	indexes := make([]int, s.end-s.start)
	for i := range indexes {
		indexes[i] = s.start + i
	}
	return indexes
}
