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

type page struct {
	engine *session
	ref    requests.Page
}

// read returns the text of the page, or its image if it needs OCR.
func (p page) read(dpi int) (string, *image, error) {
	lines, err := p.lines()
	if err != nil {
		return "", nil, damaged(err)
	}
	scanned, err := p.isScan(lines)
	if err != nil {
		return "", nil, damaged(err)
	}
	if !scanned {
		return paragraphs(readingOrder(lines)), nil, nil
	}
	scan, err := p.render(dpi)
	if err != nil {
		return "", nil, damaged(err)
	}
	if scan == nil {
		return paragraphs(readingOrder(lines)), nil, nil
	}
	return "", scan, nil
}

// lines returns the page's lines in the order they are drawn, cut at wide gaps.
func (p page) lines() ([]line, error) {
	loaded, err := p.engine.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: p.ref})
	if err != nil {
		return nil, err
	}
	t := textLayer{engine: p.engine, ref: loaded.TextPage}
	units, err := t.load()
	if err != nil {
		return nil, err
	}
	var lines []line
	for start := 0; start < len(units); {
		end := start
		for end < len(units) && units[end] != '\n' && units[end] != breakHyphen && units[end] != breakHyphenControl {
			end++
		}
		end = min(end+1, len(units))
		lines = append(lines, t.cut(units, start, end)...)
		start = end
	}
	if t.err != nil {
		return nil, t.err
	}
	_, err = p.engine.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: t.ref})
	return lines, err
}

// textLayer asks the engine where characters are. Each call into the sandbox is
// dear, so it asks about as few as it can. The first error sticks.
type textLayer struct {
	engine  *session
	ref     references.FPDF_TEXTPAGE
	aligned bool // the text has one unit for each character of the page
	err     error
}

func (t *textLayer) load() ([]uint16, error) {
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
	units := utf16.Encode([]rune(text.Text))
	t.aligned = len(units) == count.Count
	return units, nil
}

// cut splits one drawn line where a gap is wide enough to part two columns.
func (t *textLayer) cut(units []uint16, start, end int) []line {
	var words [][2]int
	for i := start; i < end; i++ {
		if unicode.IsSpace(rune(units[i])) {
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
				text := printable(string(utf16.Decode(units[words[first][0]:word[1]])))
				lines = append(lines, line{text, box{min(area.left, tail.left), max(area.right, tail.right), typical.bottom, typical.top}})
				first, area, starts = i+1, next, starts[:0]
			}
		}
		at = next
	}
	return slices.DeleteFunc(lines, func(l line) bool { return l.text == "" })
}

func (t *textLayer) character(unit int) int {
	if t.aligned || t.err != nil {
		return unit
	}
	found, err := t.engine.FPDFText_GetCharIndexFromTextIndex(&requests.FPDFText_GetCharIndexFromTextIndex{TextPage: t.ref, NTextIndex: unit})
	if t.err = err; err != nil {
		return 0
	}
	return found.CharIndex
}

// turns counts the quarter turns that make the text upright.
func (t *textLayer) turns(unit int) int {
	angle, err := t.engine.FPDFText_GetCharAngle(&requests.FPDFText_GetCharAngle{TextPage: t.ref, Index: t.character(unit)})
	if err != nil {
		t.err = err
		return 0
	}
	return int(math.Round(float64(angle.CharAngle)/(math.Pi/2))) % 4
}

func (t *textLayer) box(unit, turns int) box {
	index := t.character(unit)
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
