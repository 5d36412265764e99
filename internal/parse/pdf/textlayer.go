package pdf

import (
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// textLayer asks the engine where characters are. Each call into the sandbox is
// dear, so it asks about as few as it can. The first error sticks.
type textLayer struct {
	engine *session
	ref    references.FPDF_TEXTPAGE
	turned [4]int // characters, by the quarter turns that make them upright
	err    error
}

// load returns one rune for each character that the engine numbers.
func (t *textLayer) load() ([]rune, error) {
	count, err := t.engine.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: t.ref})
	if err != nil || count.Count <= 0 {
		return nil, err
	}
	if count.Count > maxPageCharacters {
		return nil, errors.New("over a million characters on a page")
	}
	text, err := t.engine.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: t.ref, Count: count.Count})
	if err != nil {
		return nil, err
	}
	if characters := []rune(text.Text); len(characters) == count.Count {
		return characters, nil
	}
	// The quick call left some out, such as emoji and mathematical letters.
	characters := make([]rune, count.Count)
	for i := range characters {
		found, err := t.engine.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: t.ref, Index: i})
		if err != nil {
			return nil, err
		}
		characters[i] = rune(found.Unicode)
	}
	return characters, nil
}

// spell joins the surrogate pairs that the engine counts as two characters.
func spell(characters []rune) string {
	var units []uint16
	for _, r := range characters {
		if utf16.IsSurrogate(r) {
			units = append(units, uint16(r))
		} else {
			units = utf16.AppendRune(units, r)
		}
	}
	return printable(string(utf16.Decode(units)))
}

// cut splits one drawn line where a gap is wide enough to part two columns.
func (t *textLayer) cut(characters []rune, start, end int) []line {
	var words [][2]int
	for i := start; i < end; i++ {
		if unicode.IsSpace(characters[i]) {
			continue
		}
		if n := len(words); n > 0 && words[n-1][1] == i {
			words[n-1][1]++
		} else {
			words = append(words, [2]int{i, i + 1})
		}
	}
	if len(words) == 0 {
		return nil
	}
	turns := t.turns(words[0][0])
	t.turned[turns] += end - start
	var lines []line
	first, area := 0, t.box(words[0][0], turns)
	var starts []box // of the words of this piece
	for i, at := 0, area; i < len(words); i++ {
		starts = append(starts, at)
		word, last := words[i], i == len(words)-1
		var next box
		if !last {
			next = t.box(words[i+1][0], turns)
		}
		// Only a word that seems wide for its letters can hide a gap.
		if last || next.left-at.left > at.height()*(minGap+0.3*float64(word[1]-word[0])) {
			tail := t.box(word[1]-1, turns)
			if last || next.left-tail.right > minGap*at.height() {
				// The middle word in size is neither a bullet nor a footnote mark.
				slices.SortFunc(starts, func(a, b box) int { return int(100 * (a.height() - b.height())) })
				typical := starts[len(starts)/2]
				text := spell(characters[words[first][0]:word[1]])
				lines = append(lines, line{text, box{min(area.left, tail.left), max(area.right, tail.right), typical.bottom, typical.top}})
				first, area, starts = i+1, next, starts[:0]
			}
		}
		at = next
	}
	return slices.DeleteFunc(lines, func(l line) bool { return l.text == "" })
}

// turns counts the quarter turns that make the text upright.
func (t *textLayer) turns(index int) int {
	angle, err := t.engine.FPDFText_GetCharAngle(&requests.FPDFText_GetCharAngle{TextPage: t.ref, Index: index})
	if err != nil {
		t.err = err
		return 0
	}
	return int(math.Round(float64(angle.CharAngle)/(math.Pi/2))) & 3
}

func (t *textLayer) box(index, turns int) box {
	if t.err != nil {
		return box{}
	}
	found, err := t.engine.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: t.ref, Index: index})
	if t.err = err; err != nil {
		return box{}
	}
	b := box{float64(found.Rect.Left), float64(found.Rect.Right), float64(found.Rect.Bottom), float64(found.Rect.Top)}
	for range turns {
		b = box{-b.top, -b.bottom, b.left, b.right}
	}
	return b
}

// printable drops control characters, and gives hyphens and spaces one form.
func printable(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r == breakHyphen || r == breakHyphenControl:
			return '-'
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r):
			return -1
		}
		return r
	}, text))
}
