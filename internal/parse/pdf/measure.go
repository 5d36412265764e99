package pdf

import (
	"errors"
	"math"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// measurer tells how the characters of a page are drawn, by their index.
type measurer interface {
	// box is as high as the font, and as wide as the character.
	box(index int) box
	// origin is the point on the baseline at which the character starts, as a box with no size.
	origin(index int) box
	// turns counts the quarter turns that make the character upright.
	turns(index int) int
	// objects counts the drawing commands behind a range. Each has one font, size and baseline.
	objects(s span) int
	font(index int) string
	unmapped(index int) bool
}

// engineText is the engine's text of a page.
type engineText struct {
	*calls
	ref references.FPDF_TEXTPAGE
}

// calls keeps the first error of a series of calls to the engine.
type calls struct {
	*session
	err error
}

// ask returns the zero answer if this call or an earlier one has failed.
func ask[Request, Answer any](c *calls, call func(*Request) (*Answer, error), request Request) (answer Answer) {
	if c.err == nil {
		var got *Answer
		if got, c.err = call(&request); c.err == nil {
			answer = *got
		}
	}
	return answer
}

func (t engineText) box(index int) box {
	r := ask(t.calls, t.FPDFText_GetLooseCharBox, requests.FPDFText_GetLooseCharBox{TextPage: t.ref, Index: index}).Rect
	return boxOf(r.Left, r.Right, r.Bottom, r.Top)
}

func (t engineText) origin(index int) box {
	at := ask(t.calls, t.FPDFText_GetCharOrigin, requests.FPDFText_GetCharOrigin{TextPage: t.ref, Index: index})
	return box{at.X, at.X, at.Y, at.Y}
}

func (t engineText) turns(index int) int {
	angle := ask(t.calls, t.FPDFText_GetCharAngle, requests.FPDFText_GetCharAngle{TextPage: t.ref, Index: index}).CharAngle
	return int(math.Round(float64(angle)/(math.Pi/2))) & 3
}

func (t engineText) objects(s span) int {
	return ask(t.calls, t.FPDFText_CountRects, requests.FPDFText_CountRects{TextPage: t.ref, StartIndex: s.start, Count: s.end - s.start}).Count
}

func (t engineText) font(index int) string {
	// The library reports a font with no name as an error.
	return ask(&calls{}, t.FPDFText_GetFontInfo, requests.FPDFText_GetFontInfo{TextPage: t.ref, Index: index}).FontName
}

func (t engineText) unmapped(index int) bool {
	return ask(t.calls, t.FPDFText_HasUnicodeMapError, requests.FPDFText_HasUnicodeMapError{TextPage: t.ref, Index: index}).HasUnicodeMapError
}

// characters returns one rune for each character that the engine numbers.
func (t engineText) characters() []rune {
	count := ask(t.calls, t.FPDFText_CountChars, requests.FPDFText_CountChars{TextPage: t.ref}).Count
	if count > maxPageCharacters {
		t.err = errors.New("over a million characters on a page")
	}
	if count <= 0 || t.err != nil {
		return nil
	}
	if characters := []rune(ask(t.calls, t.FPDFText_GetText, requests.FPDFText_GetText{TextPage: t.ref, Count: count}).Text); len(characters) == count {
		return characters
	}
	// The quick call left some out, such as emoji and mathematical letters.
	characters := make([]rune, count)
	for i := range characters {
		characters[i] = rune(ask(t.calls, t.FPDFText_GetUnicode, requests.FPDFText_GetUnicode{TextPage: t.ref, Index: i}).Unicode)
	}
	return characters
}
