package pdf

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

const maxPages = 10_000

// document is an open file, and what its pages so far have shown.
type document struct {
	ref         references.FPDF_DOCUMENT
	form        references.FPDF_FORMHANDLE
	pages       int
	title       string
	attachments int
	xfa         bool
	repaired    bool
	hidden      bool // hidden annotations are wanted

	omitted  fact.Drops
	pictures map[box]bool
	objects  int
	tables   tableFinder
}

// checkWhole is needed because PDFium repairs a cut-off file and reads what is left.
func checkWhole(data []byte) error {
	if !bytes.Contains(data[:min(len(data), 1024)], []byte("%PDF-")) {
		return errors.New("not a PDF file: give it the extension of its real type, or exclude it")
	}
	if end := bytes.LastIndex(data, []byte("%%EOF")); end < 0 || bytes.Contains(data[end:], []byte(" obj")) {
		return errors.New("the PDF is cut off: copy or download it again")
	}
	return nil
}

func (d *document) open(s *session, data []byte) error {
	c := &calls{session: s}
	d.ref = ask(c, s.OpenDocument, requests.OpenDocument{File: &data}).Document
	if errors.Is(c.err, pdferrors.ErrPassword) || errors.Is(c.err, pdferrors.ErrSecurity) {
		return errors.New("the PDF is encrypted: save a copy without the password, or exclude it")
	}
	d.pages = ask(c, s.FPDF_GetPageCount, requests.FPDF_GetPageCount{Document: d.ref}).PageCount
	d.attachments = ask(c, s.FPDFDoc_GetAttachmentCount, requests.FPDFDoc_GetAttachmentCount{Document: d.ref}).AttachmentCount
	d.repaired = !ask(c, s.FPDF_DocumentHasValidCrossReferenceTable, requests.FPDF_DocumentHasValidCrossReferenceTable{Document: d.ref}).DocumentHasValidCrossReferenceTable
	form := ask(c, s.FPDF_GetFormType, requests.FPDF_GetFormType{Document: d.ref}).FormType
	switch {
	case c.err != nil:
		return damaged(c.err)
	case d.pages > maxPages:
		return fmt.Errorf("more than %d pages: split the file or exclude it", maxPages)
	case d.pages < 1:
		return damaged(errors.New("no pages"))
	case form == enums.FPDF_FORMTYPE_XFA_FULL:
		return errXFA
	}
	if d.xfa = form == enums.FPDF_FORMTYPE_XFA_FOREGROUND; d.xfa {
		d.omitted.Add("unread XFA forms", 1)
	}
	d.omitted.Add("unread attachments", d.attachments)
	// The library reports a missing title as an error.
	d.title = clean(ask(c, s.FPDF_GetMetaText, requests.FPDF_GetMetaText{Document: d.ref, Tag: "Title"}).Value)
	return nil
}

var errXFA = errors.New("an XFA form, whose pages only stand in for it: print it to a new PDF from Adobe Reader, or exclude it")

// checkText refuses a file whose pages only stand in for its content, or have lost text to damage.
func (d *document) checkText(data []byte, pages []fact.Page, size int) error {
	// The engine does not tell a portfolio, whose mark may be compressed. Its cover page asks for another viewer.
	asksForAdobe := d.pages == 1 && size < 1000 && strings.Contains(pages[0].Text, "Adobe Reader")
	switch {
	case d.xfa && (size == 0 || asksForAdobe):
		return errXFA
	case d.attachments > 0 && (size == 0 || asksForAdobe || regexp.MustCompile(`/Collection\s*(<<|\d+ 0 R)`).Match(data)):
		return errors.New("a portfolio, whose documents are attachments: extract them into the source, and exclude it")
	}
	return d.checkDamage(data, pages, size)
}

// damaged keeps the start of the cause: a trap comes with a long stack trace.
func damaged(cause error) error {
	return fmt.Errorf("the PDF is damaged or too complex (%.60s): copy it again, print it to a new PDF, or exclude it", prose.Line(cause.Error()))
}
