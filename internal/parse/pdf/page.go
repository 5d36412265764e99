package pdf

import (
	"slices"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"
)

type page struct {
	*calls
	*document
	ref requests.Page
}

// read returns the text of the page. If the page needs OCR, it also returns its image, and the text is only what was added to it.
func (p page) read(dpi int) (string, *image, error) {
	added := p.annotations()
	t, lines, drawing := p.lines(added)
	scanned := p.isScan(lines, drawing)
	if p.err != nil {
		return "", nil, damaged(p.err)
	}
	var scan *image
	if scanned {
		var err error
		if scan, err = p.render(dpi); err != nil {
			return "", nil, damaged(err)
		}
	}
	if scan != nil {
		t = &textLayer{fields: added.fields}
		lines = t.lines()
	} else {
		p.countPictures(drawing)
		p.omitted.Add("unread characters", t.unread)
	}
	for i := range added.comments {
		added.comments[i].box = added.comments[i].turned(t.upright())
	}
	return paragraphs(readingOrder(p.tables.find(lines)), added.comments), scan, nil
}

// lines returns the page's lines in the order they are drawn, cut at wide gaps.
func (p page) lines(added annotations) (t *textLayer, lines []line, drawing graphics) {
	read := func() {
		text := engineText{p.calls, ask(p.calls, p.FPDFText_LoadPage, requests.FPDFText_LoadPage{Page: p.ref}).TextPage}
		characters := text.characters()
		if t == nil {
			drawing = p.graphics()
		}
		t = &textLayer{measurer: text, characters: characters, fields: added.fields, rules: rulesOf(slices.Concat(drawing.strokes, added.strikes))}
		lines = t.lines()
		ask(p.calls, p.FPDFText_ClosePage, requests.FPDFText_ClosePage{TextPage: text.ref})
	}
	shown := ask(p.calls, p.FPDFPage_GetRotation, requests.FPDFPage_GetRotation{Page: p.ref}).PageRotation
	read()
	// PDFium sorts what it sees side by side, which scrambles text shown sideways.
	if upright := enums.FPDF_PAGE_ROTATION((4 - t.upright()) % 4); len(lines) > 0 && upright != shown {
		ask(p.calls, p.FPDFPage_SetRotation, requests.FPDFPage_SetRotation{Page: p.ref, Rotate: upright})
		read()
		ask(p.calls, p.FPDFPage_SetRotation, requests.FPDFPage_SetRotation{Page: p.ref, Rotate: shown})
	}
	return t, lines, drawing
}
