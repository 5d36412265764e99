package pdf

import (
	"errors"
	"fmt"
	goimage "image"
	"math"
	"slices"
	"unicode"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"
)

const (
	// maxPixels is a little over A3 at 400 dpi. Larger pages get a lower resolution.
	maxPixels = 32 << 20
	// A text layer with less and smaller text than this may be only a stamp.
	stampBytes, stampHeight = 100, 16
	// paper is the darkest grey that is not ink.
	paper = 224
)

// image is a page in shades of grey, as a PGM file.
type image struct {
	pgm []byte
	dpi int
}

// isScan reports whether the page's text, if it has any, is in a picture.
func (p page) isScan(lines []line) (bool, error) {
	size, unmapped, height := 0, 0, 0.0
	for _, l := range lines {
		height = max(height, l.height())
		for _, r := range l.text {
			if size++; r == unicode.ReplacementChar || r >= 0xe000 && unicode.Is(unicode.Co, r) {
				unmapped++
			}
		}
	}
	if size >= stampBytes || height > stampHeight {
		return size >= stampBytes && 2*unmapped > size, nil
	}
	objects, err := p.engine.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: p.ref})
	if err != nil || objects.Count == 0 {
		return false, err
	}
	if size == 0 {
		return true, nil
	}
	return p.isStampedPicture(min(objects.Count, 2*stampBytes))
}

// isStampedPicture finds a scan to which a page number or a date was added.
func (p page) isStampedPicture(objects int) (bool, error) {
	size, err := p.engine.GetPageSize(&requests.GetPageSize{Page: p.ref})
	if err != nil {
		return false, err
	}
	covered := 0.0
	for i := range objects {
		object, err := p.engine.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: p.ref, Index: i})
		if err != nil {
			return false, err
		}
		kind, err := p.engine.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err != nil {
			return false, err
		}
		switch kind.Type {
		case enums.FPDF_PAGEOBJ_TEXT:
			// Invisible text over a picture is the result of an earlier OCR.
			mode, err := p.engine.FPDFTextObj_GetTextRenderMode(&requests.FPDFTextObj_GetTextRenderMode{PageObject: object.PageObject})
			if err != nil || mode.TextRenderMode == enums.FPDF_TEXTRENDERMODE_INVISIBLE {
				return false, err
			}
		case enums.FPDF_PAGEOBJ_IMAGE:
			b, err := p.engine.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject})
			if err != nil {
				return false, err
			}
			covered += float64((b.Right - b.Left) * (b.Top - b.Bottom))
		}
	}
	return covered > 0.8*size.Width*size.Height, nil
}

// render returns nil for a page with no ink on it.
func (p page) render(dpi int) (*image, error) {
	size, err := p.engine.GetPageSize(&requests.GetPageSize{Page: p.ref})
	if err != nil {
		return nil, err
	}
	dpi = int(max(1, min(float64(dpi), 72*math.Sqrt(maxPixels/(size.Width*size.Height)))))
	rendered, err := p.engine.RenderPageInDPI(&requests.RenderPageInDPI{Page: p.ref, DPI: dpi, ImageFormat: requests.RenderImageFormatGrayscale})
	if err != nil {
		return nil, err
	}
	defer rendered.Cleanup()
	grey, ok := rendered.Result.RenderedImage.(*goimage.Gray)
	if !ok {
		return nil, errors.New("the page was not drawn in grey")
	}
	width, height := grey.Rect.Dx(), grey.Rect.Dy()
	pgm := fmt.Appendf(make([]byte, 0, 32+width*height), "P5\n%d %d\n255\n", width, height)
	header := len(pgm)
	for y := range height {
		pgm = append(pgm, grey.Pix[y*grey.Stride:][:width]...)
	}
	if !slices.ContainsFunc(pgm[header:], func(shade byte) bool { return shade < paper }) {
		return nil, nil
	}
	return &image{pgm, dpi}, nil
}
