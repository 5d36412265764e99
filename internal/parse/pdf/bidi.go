package pdf

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"
)

func isRightToLeft(r rune) bool {
	if r < 0x590 {
		return false
	}
	properties, _ := bidi.LookupRune(r)
	return properties.Class() == bidi.R || properties.Class() == bidi.AL
}

// runsRightToLeft goes by most of the letters, since a line can start in the middle of a paragraph.
func runsRightToLeft(text string) bool {
	balance := 0
	for _, r := range text {
		if isRightToLeft(r) {
			balance++
		} else if unicode.IsLetter(r) {
			balance--
		}
	}
	return balance > 0
}

// glyph is one drawn shape, with the characters that it stands for in reading order.
type glyph struct {
	indexes []int
	first   rune
	box
}

// cutBidirectional does for a line with Hebrew or Arabic in it what cut does for others. It goes by where
// each glyph stands, because PDFium reverses the letters of a ligature, and the words of a Latin phrase.
func (t *textLayer) cutBidirectional(d drawn) []line {
	var lines []line
	glyphs := t.glyphs(d)
	var piece []glyph
	for i, g := range glyphs {
		piece = append(piece, g)
		if i+1 < len(glyphs) {
			next := glyphs[i+1].box
			if gap := (next.left - g.right) / g.height(); gap <= minGap && !t.rules[d.turns].part(g.box, next) {
				if gap > 0.12 {
					piece = append(piece, glyph{indexes: []int{space}, first: ' '})
				}
				continue
			}
		}
		area := box{piece[0].left, g.right, g.bottom, g.top}
		var indexes []int
		for _, g := range readingOrderOf(piece) {
			indexes = append(indexes, g.indexes...)
		}
		l := t.piece(indexes, area, d, true)
		l.text = faceInwards(l.text)
		lines, piece = append(lines, l), nil
	}
	return lines
}

// glyphs returns those of a line from left to right, with each vowel sign after its letter.
func (t *textLayer) glyphs(d drawn) []glyph {
	var all []glyph
	for _, word := range d.words {
		for i := word.start; i < word.end; i++ {
			if t.characters[i] == dropped {
				continue
			}
			b := t.at(i, d.turns)
			if n := len(all) - 1; i > word.start && n >= 0 && all[n].box == b {
				all[n].indexes = append(all[n].indexes, i)
			} else {
				all = append(all, glyph{[]int{i}, t.characters[i], b})
			}
		}
	}
	var letters, signs []glyph
	for _, g := range all {
		// A ligature that the file gives as one character arrives in order, and only these are common.
		if text := t.plain(g.indexes); strings.ContainsFunc(text, isRightToLeft) && !slices.Contains([]string{"لا", "لأ", "لإ", "لآ", "لله", "الله"}, text) {
			slices.Reverse(g.indexes)
		}
		isSign := func(index int) bool { return unicode.Is(unicode.Mn, t.characters[index]) }
		letter := slices.DeleteFunc(slices.Clone(g.indexes), isSign)
		if len(letter) == 0 {
			signs = append(signs, g)
			continue
		}
		g.indexes, g.first = slices.Concat(letter, slices.DeleteFunc(g.indexes, func(i int) bool { return !isSign(i) })), t.characters[letter[0]]
		letters = append(letters, g)
	}
	slices.SortStableFunc(letters, func(a, b glyph) int { return cmp.Compare(a.middle(), b.middle()) })
	if len(letters) == 0 {
		return signs
	}
	for _, sign := range signs {
		i, _ := slices.BinarySearchFunc(letters, sign.middle(), func(g glyph, x float64) int { return cmp.Compare(g.right, x) })
		i = min(i, len(letters)-1)
		letters[i].indexes = append(letters[i].indexes, sign.indexes...)
	}
	return letters
}

// readingOrderOf reorders glyphs that stand from left to right.
func readingOrderOf(glyphs []glyph) []glyph {
	var text strings.Builder
	for _, g := range glyphs {
		text.WriteRune(g.first)
	}
	if runsRightToLeft(text.String()) {
		reverse(glyphs)
		return glyphs
	}
	eachStretch(glyphs, isRightToLeft, isLeftToRight, reverse)
	return glyphs
}

func isLeftToRight(r rune) bool { return unicode.IsLetter(r) && !isRightToLeft(r) }

// reverse puts right-to-left text in reading order. Numbers and Latin phrases within it keep theirs.
func reverse(glyphs []glyph) {
	inNumber := func(r rune) bool { return unicode.IsDigit(r) || strings.ContainsRune("%°$€£₪", r) }
	eachStretch(glyphs, func(r rune) bool { return isLeftToRight(r) || inNumber(r) }, isRightToLeft, func(stretch []glyph) {
		if slices.ContainsFunc(stretch, func(g glyph) bool { return isLeftToRight(g.first) }) {
			slices.Reverse(stretch)
			return
		}
		eachStretch(stretch, inNumber, unicode.IsSpace, slices.Reverse)
	})
	slices.Reverse(glyphs)
}

// eachStretch yields the longest stretches that start and end with a member, and hold nothing that ends one.
func eachStretch(glyphs []glyph, isMember, ends func(rune) bool, yield func([]glyph)) {
	first, last := -1, -1
	for i := 0; i <= len(glyphs); i++ {
		switch {
		case i < len(glyphs) && isMember(glyphs[i].first):
			if last = i; first < 0 {
				first = i
			}
		case first >= 0 && (i == len(glyphs) || ends(glyphs[i].first)):
			yield(glyphs[first : last+1])
			first = -1
		}
	}
}

// faceInwards mends ")word(". Some programs give a mirrored bracket's meaning, and others its shape.
func faceInwards(text string) string {
	for _, pair := range [][2]string{{"(", ")"}, {"[", "]"}} {
		opening, closing := pair[0], pair[1]
		var out strings.Builder
		rest := text
		for {
			before, tail, _ := strings.Cut(rest, closing)
			inner, after, found := strings.Cut(tail, opening)
			if !found {
				break
			}
			// A closing bracket follows a word, and an opening one stands before a word.
			if (before == "" || strings.HasSuffix(before, " ")) && inner != "" && strings.TrimSpace(inner) == inner && !strings.Contains(before, opening) {
				out.WriteString(before + opening + inner + closing)
			} else {
				out.WriteString(before + closing + inner + opening)
			}
			rest = after
		}
		text = out.String() + rest
	}
	return text
}
