// Package pdf reads PDF files page by page, and sends scans to Tesseract.
package pdf

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/klippa-app/go-pdfium/requests"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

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

// Read returns the text of each page. With hidden, it reads hidden annotations too. The checkpoint may be nil.
func (r *Reader) Read(ctx context.Context, data []byte, hidden bool, checkpoint Checkpoint) (fact.Text, error) {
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
	doc := &document{hidden: hidden, pictures: map[box]bool{}}
	if err := s.step(ctx, func() error { return doc.open(s, data) }); err != nil {
		return fact.Text{}, err
	}
	text := fact.Text{Title: doc.title}
	size, scans := 0, 0
	for index := range doc.pages {
		var content string
		var scan *image
		err := s.step(ctx, func() (err error) {
			content, scan, err = page{&calls{session: s}, doc, requests.Page{ByIndex: &requests.PageByIndex{Document: doc.ref, Index: index}}}.read(r.ocr.dpi)
			return err
		})
		if err == nil && scan != nil {
			scans++
			added := content
			if content, err = r.ocr.recognize(ctx, scan, checkpoint); content == "" {
				doc.omitted.Add("unread pictures", 1)
			}
			if added != "" {
				content = strings.TrimSpace(content + "\n\n" + added)
			}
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
	err = doc.checkText(data, text.Pages, size)
	text.Omitted = doc.omitted
	return text, err
}
