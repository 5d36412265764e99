package pdf

import (
	"errors"
	"slices"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"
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
	shown, err := p.engine.FPDFPage_GetRotation(&requests.FPDFPage_GetRotation{Page: p.ref})
	if err != nil {
		return nil, err
	}
	lines, upright, err := p.linesAsShown()
	if err != nil || len(lines) == 0 || upright == shown.PageRotation {
		return lines, err
	}
	// PDFium sorts what it sees side by side, which scrambles text shown sideways.
	if _, err := p.engine.FPDFPage_SetRotation(&requests.FPDFPage_SetRotation{Page: p.ref, Rotate: upright}); err != nil {
		return nil, err
	}
	lines, _, err = p.linesAsShown()
	_, restored := p.engine.FPDFPage_SetRotation(&requests.FPDFPage_SetRotation{Page: p.ref, Rotate: shown.PageRotation})
	return lines, errors.Join(err, restored)
}

// linesAsShown also returns the rotation of the page that makes most text upright.
func (p page) linesAsShown() ([]line, enums.FPDF_PAGE_ROTATION, error) {
	loaded, err := p.engine.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: p.ref})
	if err != nil {
		return nil, 0, err
	}
	t := textLayer{engine: p.engine, ref: loaded.TextPage}
	characters, err := t.load()
	if err != nil {
		return nil, 0, err
	}
	lines := t.lines(characters)
	if t.err != nil {
		return nil, 0, t.err
	}
	_, err = p.engine.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: t.ref})
	turns := slices.Index(t.turned[:], slices.Max(t.turned[:]))
	return lines, enums.FPDF_PAGE_ROTATION((4 - turns) % 4), err
}
