// Package pdf reads PDF files page by page, and sends scans to Tesseract.
package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"

	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

const maxPages = 10_000

// Checkpoint wraps an OCR call, and may answer in its place.
type Checkpoint func(input, fingerprint string, run func() (string, error)) (string, error)

// Reader reads PDF files. It is safe for concurrent use.
type Reader struct {
	engine engine
	ocr    *OCR

	closing context.Context
	stop    context.CancelFunc
	reading sync.RWMutex // held for writing by Close
}

// NewReader starts nothing.
func NewReader(cacheDir string, ocr *OCR) *Reader {
	r := &Reader{engine: engine{cacheDir: cacheDir, ready: make(chan struct{})}, ocr: ocr}
	r.closing, r.stop = context.WithCancel(context.Background())
	return r
}

// Close interrupts any Read and stops the engine.
func (r *Reader) Close() error {
	again := r.closing.Err() != nil
	r.stop()
	r.reading.Lock()
	defer r.reading.Unlock()
	if again {
		return nil
	}
	return r.engine.close()
}

// Read returns the text of each page. The checkpoint may be nil.
func (r *Reader) Read(ctx context.Context, data []byte, checkpoint Checkpoint) (fact.Text, error) {
	if err := checkWhole(data); err != nil {
		return fact.Text{}, err
	}
	r.reading.RLock()
	defer r.reading.RUnlock()
	if r.closing.Err() != nil {
		return fact.Text{}, errors.New("the PDF engine is closed")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.closing, cancel)()

	s, err := r.engine.open(ctx)
	if err != nil {
		return fact.Text{}, err
	}
	defer s.end()
	var doc document
	if err := s.step(ctx, func() error { return doc.open(s, data) }); err != nil {
		return fact.Text{}, err
	}
	text := fact.Text{Title: doc.title}
	size, scans := 0, 0
	for index := range doc.pages {
		var content string
		var scan *image
		err := s.step(ctx, func() (err error) {
			content, scan, err = page{s, requests.Page{ByIndex: &requests.PageByIndex{Document: doc.ref, Index: index}}}.read(r.ocr.dpi)
			return err
		})
		if err == nil && scan != nil {
			scans++
			content, err = r.ocr.recognize(ctx, scan, checkpoint)
		}
		if err != nil {
			return fact.Text{}, fmt.Errorf("page %d: %w", index+1, err)
		}
		if size += len(content); size > fact.MaxTextBytes {
			return fact.Text{}, prose.ErrTooLong
		}
		text.Pages = append(text.Pages, fact.Page{Number: index + 1, Text: content})
	}
	if size == 0 && scans > 0 {
		return fact.Text{}, errors.New("a scan in which Tesseract found no text: check ocr.languages, or exclude the file")
	}
	return text, nil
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

type document struct {
	ref   references.FPDF_DOCUMENT
	pages int
	title string
}

func (d *document) open(s *session, data []byte) error {
	opened, err := s.OpenDocument(&requests.OpenDocument{File: &data})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return errors.New("the PDF is encrypted: save a copy without the password, or exclude it")
	}
	if err != nil {
		return damaged(err)
	}
	d.ref = opened.Document
	count, err := s.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: d.ref})
	if err != nil {
		return damaged(err)
	}
	if d.pages = count.PageCount; d.pages > maxPages {
		return fmt.Errorf("more than %d pages: split the file or exclude it", maxPages)
	}
	if d.pages < 1 {
		return damaged(errors.New("no pages"))
	}
	// The library reports a missing title as an error.
	if title, err := s.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: d.ref, Tag: "Title"}); err == nil {
		d.title = printable(title.Value)
	}
	return nil
}

// damaged keeps the start of the cause: a trap comes with a long stack trace.
func damaged(cause error) error {
	return fmt.Errorf("the PDF is damaged or too complex (%.60s): copy it again, print it to a new PDF, or exclude it", prose.Line(cause.Error()))
}
