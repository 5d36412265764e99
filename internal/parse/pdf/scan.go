package pdf

import (
	"errors"
	"fmt"
	goimage "image"
	"math"
	"slices"
	"unicode"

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
func (p page) isScan(lines []line, g graphics) bool {
	size, unmapped, height := 0, 0, 0.0
	for _, l := range lines {
		if l.apart {
			continue // a field's value says nothing of the page beneath it
		}
		height = max(height, l.height())
		for _, r := range l.text {
			if size++; r == unicode.ReplacementChar || isPrivate(r) {
				unmapped++
			}
		}
	}
	if size >= stampBytes || height > stampHeight {
		return size >= stampBytes && 2*unmapped > size
	}
	if size == 0 || g.objects == 0 {
		return g.objects > 0
	}
	// A scan may have had a page number or a date added.
	covered := 0.0
	for _, picture := range g.pictures {
		covered += picture.width() * picture.height()
	}
	sheet := ask(p.calls, p.GetPageSize, requests.GetPageSize{Page: p.ref})
	return !g.invisibleText && covered > 0.8*sheet.Width*sheet.Height
}

// render returns nil for a page with no ink on it.
func (p page) render(dpi int) (*image, error) {
	size, err := p.GetPageSize(&requests.GetPageSize{Page: p.ref})
	if err != nil {
		return nil, err
	}
	dpi = int(max(1, min(float64(dpi), 72*math.Sqrt(maxPixels/(size.Width*size.Height)))))
	rendered, err := p.RenderPageInDPI(&requests.RenderPageInDPI{Page: p.ref, DPI: dpi, ImageFormat: requests.RenderImageFormatGrayscale})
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
