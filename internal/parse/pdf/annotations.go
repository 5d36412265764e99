package pdf

import (
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"graphsync/internal/parse/prose"
)

// maxAnnotations is how many are read on a page, and maxStruckLines how many lines one may strike out.
const maxAnnotations, maxStruckLines = 2000, 200

// annotations is what people added to a page.
type annotations struct {
	fields   []field
	comments []line
	strikes  []box
}

func (p page) annotations() (found annotations) {
	count := ask(p.calls, p.FPDFPage_GetAnnotCount, requests.FPDFPage_GetAnnotCount{Page: p.ref}).Count
	p.omitted.Add("unread annotations", max(0, count-maxAnnotations))
	for i := range min(count, maxAnnotations) {
		// An entry that is no annotation is an error to the library, and nothing to a viewer.
		if got, err := p.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: p.ref, Index: i}); err == nil {
			p.annotation(got.Annotation, &found)
			ask(p.calls, p.FPDFPage_CloseAnnot, requests.FPDFPage_CloseAnnot{Annotation: got.Annotation})
		}
	}
	return found
}

func (p page) annotation(ref references.FPDF_ANNOTATION, found *annotations) {
	kind := ask(p.calls, p.FPDFAnnot_GetSubtype, requests.FPDFAnnot_GetSubtype{Annotation: ref}).Subtype
	if kind == enums.FPDF_ANNOT_SUBTYPE_LINK || kind == enums.FPDF_ANNOT_SUBTYPE_POPUP {
		return
	}
	r := ask(p.calls, p.FPDFAnnot_GetRect, requests.FPDFAnnot_GetRect{Annotation: ref}).Rect
	area, f := boxOf(r.Left, r.Right, r.Bottom, r.Top), field{}
	if kind == enums.FPDF_ANNOT_SUBTYPE_WIDGET {
		f = p.field(ref)
	}
	comment := prose.Comment(p.entry(ref, "T"), p.entry(ref, "Contents"))
	flags := ask(p.calls, p.FPDFAnnot_GetFlags, requests.FPDFAnnot_GetFlags{Annotation: ref}).Flags
	if flags&(enums.FPDF_ANNOT_FLAG_HIDDEN|enums.FPDF_ANNOT_FLAG_NOVIEW) != 0 && !p.hidden {
		if f.value+comment != "" {
			p.omitted.Add("hidden annotations", 1)
		}
		return
	}
	switch kind {
	case enums.FPDF_ANNOT_SUBTYPE_WIDGET:
		f.box = area
		found.fields = append(found.fields, f)
		return
	case enums.FPDF_ANNOT_SUBTYPE_STRIKEOUT:
		found.strikes = append(found.strikes, p.strikes(ref, area)...)
	case enums.FPDF_ANNOT_SUBTYPE_FILEATTACHMENT:
		p.omitted.Add("unread attachments", 1)
	case enums.FPDF_ANNOT_SUBTYPE_INK, enums.FPDF_ANNOT_SUBTYPE_STAMP:
		p.omitted.Add("unread stamps and drawings", 1)
	case enums.FPDF_ANNOT_SUBTYPE_SOUND, enums.FPDF_ANNOT_SUBTYPE_MOVIE, enums.FPDF_ANNOT_SUBTYPE_SCREEN, enums.FPDF_ANNOT_SUBTYPE_THREED, enums.FPDF_ANNOT_SUBTYPE_RICHMEDIA:
		p.omitted.Add("unread embedded objects", 1)
	}
	if comment != "" {
		found.comments = append(found.comments, line{text: comment, box: area})
	}
}

// entry returns "" for a key that an annotation lacks.
func (p page) entry(ref references.FPDF_ANNOTATION, key string) string {
	return clean(ask(&calls{}, p.FPDFAnnot_GetStringValue, requests.FPDFAnnot_GetStringValue{Annotation: ref, Key: key}).Value)
}

// strikes returns a rule through each stretch of text that an annotation strikes out.
func (p page) strikes(ref references.FPDF_ANNOTATION, area box) []box {
	areas := []box{area}
	count := ask(p.calls, p.FPDFAnnot_CountAttachmentPoints, requests.FPDFAnnot_CountAttachmentPoints{Annotation: ref}).Count
	for i := range min(count, maxStruckLines) {
		q := ask(p.calls, p.FPDFAnnot_GetAttachmentPoints, requests.FPDFAnnot_GetAttachmentPoints{Annotation: ref, Index: i}).QuadPoints
		areas = append(areas[:i], boxOf(q.X1, q.X2, q.Y1, q.Y2).union(boxOf(q.X3, q.X4, q.Y3, q.Y4)))
	}
	var rules []box
	for _, b := range areas {
		// The text may run either way on the page, and each sees only the rule that is level with it.
		y := (b.bottom + b.top) / 2
		if rules = append(rules, box{b.left, b.right, y, y}); b.height() > 2*b.width() {
			rules = append(rules, box{b.middle(), b.middle(), b.bottom, b.top})
		}
	}
	return rules
}

func clean(text string) string { return prose.Line(printable(text)) }
