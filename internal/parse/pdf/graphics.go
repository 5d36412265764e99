package pdf

import (
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

const (
	// The library keeps a handle of about 150 bytes for each object that is looked at, until the document is closed.
	maxPageObjects, maxObjects = 20_000, 1_000_000
	maxNesting                 = 16
	// smallestPicture is the side, in points, below which a picture is taken for an icon.
	smallestPicture = 32
)

// graphics is what a page draws besides text.
type graphics struct {
	strokes  []box // shapes thin enough to be rules
	pictures []box
	objects  int
	// invisibleText over a picture is the result of an earlier OCR.
	invisibleText bool
}

func (p page) graphics() (g graphics) {
	count := ask(p.calls, p.FPDFPage_CountObjects, requests.FPDFPage_CountObjects{Page: p.ref}).Count
	for i := 0; i < count && p.hasRoom(g); i++ {
		object := ask(p.calls, p.FPDFPage_GetObject, requests.FPDFPage_GetObject{Page: p.ref, Index: i}).PageObject
		p.look(object, nil, &g)
	}
	if !p.hasRoom(g) {
		p.omitted.Add("unread page drawings", 1)
	}
	p.objects += g.objects
	g.objects = max(g.objects, count)
	return g
}

func (p page) hasRoom(g graphics) bool {
	return g.objects < maxPageObjects && p.objects+g.objects < maxObjects && p.err == nil
}

// look notes one object. Those within a group are placed by the matrices of the groups around them, the innermost first.
func (p page) look(object references.FPDF_PAGEOBJECT, around []structs.FPDF_FS_MATRIX, g *graphics) {
	g.objects++
	switch kind := ask(p.calls, p.FPDFPageObj_GetType, requests.FPDFPageObj_GetType{PageObject: object}).Type; kind {
	case enums.FPDF_PAGEOBJ_TEXT:
		if g.objects <= 2*stampBytes {
			mode := ask(p.calls, p.FPDFTextObj_GetTextRenderMode, requests.FPDFTextObj_GetTextRenderMode{PageObject: object}).TextRenderMode
			g.invisibleText = g.invisibleText || mode == enums.FPDF_TEXTRENDERMODE_INVISIBLE
		}
	case enums.FPDF_PAGEOBJ_FORM:
		around = append([]structs.FPDF_FS_MATRIX{ask(p.calls, p.FPDFPageObj_GetMatrix, requests.FPDFPageObj_GetMatrix{PageObject: object}).Matrix}, around...)
		count := ask(p.calls, p.FPDFFormObj_CountObjects, requests.FPDFFormObj_CountObjects{PageObject: object}).Count
		for i := 0; i < count && len(around) <= maxNesting && p.hasRoom(*g); i++ {
			p.look(ask(p.calls, p.FPDFFormObj_GetObject, requests.FPDFFormObj_GetObject{PageObject: object, Index: uint64(i)}).PageObject, around, g)
		}
	case enums.FPDF_PAGEOBJ_PATH, enums.FPDF_PAGEOBJ_IMAGE:
		r := ask(p.calls, p.FPDFPageObj_GetBounds, requests.FPDFPageObj_GetBounds{PageObject: object})
		x1, y1, x2, y2 := r.Left, r.Bottom, r.Right, r.Top
		for _, m := range around {
			x1, y1, x2, y2 = m.A*x1+m.C*y1+m.E, m.B*x1+m.D*y1+m.F, m.A*x2+m.C*y2+m.E, m.B*x2+m.D*y2+m.F
		}
		if b := boxOf(x1, x2, y1, y2); min(b.width(), b.height()) <= thickest {
			g.strokes = append(g.strokes, b)
		} else if kind == enums.FPDF_PAGEOBJ_IMAGE {
			g.pictures = append(g.pictures, b)
		}
	}
}

// countPictures counts once what stands in the same place on several pages, as a logo does.
func (p page) countPictures(g graphics) {
	for _, b := range g.pictures {
		if min(b.width(), b.height()) >= smallestPicture && !g.invisibleText && !p.pictures[b] {
			p.pictures[b] = true
			p.omitted.Add("unread pictures", 1)
		}
	}
}
