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

const (
	maxPageCharacters = 1 << 20
	// PDFium puts one of these for a hyphen and the line end that follows it.
	breakHyphen, breakHyphenControl = '\ufffe', '\x02'
)

// span is a range of characters: one word.
type span struct{ start, end int }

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

// lines measures each word of every third line, which finds any gutter. The
// lines between are measured as a whole, unless they or their neighbours have gaps.
func (t *textLayer) lines(characters []rune) []line {
	drawn := wordsByLine(characters)
	pieces := make([][]line, len(drawn)+minColumnLines)
	for i := 0; i < len(drawn); i += minColumnLines {
		pieces[i] = t.cut(characters, drawn[i])
	}
	for i, words := range drawn {
		above := i - i%minColumnLines
		if i == above {
			continue
		}
		if len(pieces[above]) == 1 && len(pieces[above+minColumnLines]) <= 1 {
			pieces[i] = t.whole(characters, words)
		}
		if pieces[i] == nil {
			pieces[i] = t.cut(characters, words)
		}
	}
	return slices.Concat(pieces...)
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
func (t *textLayer) whole(characters []rune, words []span) []line {
	start, end := words[0].start, words[len(words)-1].end
	turns := t.turns(start)
	first, last := t.box(start, turns), t.box(end-1, turns)
	width, text := last.right-first.left, spell(characters[start:end])
	if text == "" || width <= 0 || width > 0.55*first.height()*float64(end-start) || math.Abs(first.height()-last.height()) > 0.1*first.height() {
		return nil
	}
	t.turned[turns] += end - start
	return []line{{text, box{first.left, last.right, first.bottom, first.top}}}
}

// cut splits one drawn line where a gap is wide enough to part two columns.
func (t *textLayer) cut(characters []rune, words []span) []line {
	turns := t.turns(words[0].start)
	t.turned[turns] += words[len(words)-1].end - words[0].start
	var lines []line
	first, area := 0, t.box(words[0].start, turns)
	var starts []box // of the words of this piece
	for i, at := 0, area; i < len(words); i++ {
		starts = append(starts, at)
		word, last := words[i], i == len(words)-1
		var next box
		if !last {
			next = t.box(words[i+1].start, turns)
		}
		// Only a word that seems wide for its letters can hide a gap.
		if last || next.left-at.left > at.height()*(minGap+0.3*float64(word.end-word.start)) {
			tail := t.box(word.end-1, turns)
			if last || next.left-tail.right > minGap*at.height() {
				// The middle word in size is neither a bullet nor a footnote mark.
				slices.SortFunc(starts, func(a, b box) int { return int(100 * (a.height() - b.height())) })
				typical := starts[len(starts)/2]
				text := spell(characters[words[first].start:word.end])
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
