// Package parse turns the bytes of a document into text, the same from every
// upstream. A file is read whole or refused with the reason. Errors do not name
// the file: the caller knows it.
package parse

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"graphsync/fact"
	"graphsync/internal/parse/asciidoc"
	"graphsync/internal/parse/decode"
	"graphsync/internal/parse/html"
	"graphsync/internal/parse/mail"
	"graphsync/internal/parse/markdown"
	"graphsync/internal/parse/notebook"
	"graphsync/internal/parse/office"
	"graphsync/internal/parse/pandoc"
	"graphsync/internal/parse/pdf"
	"graphsync/internal/parse/prose"
	"graphsync/internal/parse/xlsx"
)

// Raise a version when the same bytes can give another text. A change to the
// prose package raises that of each format it affects.
const (
	textVersion = "2"
	csvVersion  = "2"
	docxVersion = "2"
	pptxVersion = "2"
	xlsxVersion = "2"
	pdfVersion  = "2"

	notebookVersion = "1"
	asciiDocVersion = "1"
	pandocVersion   = "1"
	mailVersion     = "1"
)

// timeLimit applies to all but PDF, whose OCR may rightly take hours.
const timeLimit = 2 * time.Minute

// Settings hold what is common to all sources.
type Settings struct {
	// OCRLanguages are Tesseract's names; the default is eng.
	OCRLanguages []string
	// OCRDPI is the resolution at which a scan is read; 0 is the default.
	OCRDPI int
	// CacheDir keeps the compiled PDF engine. Empty: it is compiled on each run.
	CacheDir string
}

// Input is one document.
type Input struct {
	Data     []byte
	Format   fact.Format
	Encoding string
	// Hidden asks for what the author hid too.
	Hidden bool
	// Extracted marks Markdown that was made from a web page. It is taken as it is, and has no
	// lines. Fingerprint does not cover it.
	Extracted bool
	// Recognize wraps each OCR call so that the engine can checkpoint it. Input
	// is the digest of the page image; fingerprint covers the OCR settings and
	// Tesseract's version. It is called in page order, never after Parse has
	// returned. If it is nil, run is called directly.
	Recognize func(input, fingerprint string, run func() (string, error)) (string, error)
}

// Parser reads documents. It is safe for concurrent use.
type Parser struct {
	ocr *pdf.OCR
	pdf *pdf.Reader
}

// New starts nothing: the PDF engine waits for the first PDF.
func New(settings Settings) *Parser {
	ocr := pdf.NewOCR(settings.OCRLanguages, settings.OCRDPI)
	return &Parser{ocr: ocr, pdf: pdf.NewReader(settings.CacheDir, ocr)}
}

// Close stops the PDF engine if it was started.
func (p *Parser) Close() error { return p.pdf.Close() }

// CheckOCR says why no scan could be read.
func (p *Parser) CheckOCR(ctx context.Context) error { return p.ocr.Check(ctx) }

// CheckEncoding validates a source's encoding setting. The empty name is UTF-8.
func CheckEncoding(name string) error {
	_, err := decode.Name(name)
	return err
}

// Fingerprint changes exactly when the text of a format can.
func (p *Parser) Fingerprint(format fact.Format, encoding string, hidden bool) string {
	encoding, _ = decode.Name(encoding) // under an unknown one nothing parses
	parts := []string{Version(format)}
	switch format {
	case fact.Plain, fact.CSV, fact.YAML, fact.JSON, fact.JSONL:
		parts, hidden = append(parts, encoding), false // these formats hide nothing
	case fact.Markdown, fact.HTML, fact.AsciiDoc, fact.Mail:
		parts = append(parts, encoding)
	case fact.PDF:
		parts = append(parts, p.ocr.Settings())
	}
	if hidden {
		parts = append(parts, "hidden")
	}
	return fact.Fingerprint(append(parts, string(format))...)
}

// Version returns the version of a format's parser.
func Version(format fact.Format) string {
	return map[fact.Format]string{
		fact.Markdown: textVersion, fact.Plain: textVersion, fact.CSV: csvVersion, fact.HTML: html.Version,
		fact.DOCX: docxVersion, fact.PPTX: pptxVersion, fact.XLSX: xlsxVersion, fact.PDF: pdfVersion,
		fact.Notebook: notebookVersion, fact.AsciiDoc: asciiDocVersion, fact.Mail: mailVersion,
		fact.ODT: pandocVersion, fact.EPUB: pandocVersion, fact.RTF: pandocVersion,
		fact.YAML: textVersion, fact.JSON: textVersion, fact.JSONL: textVersion,
	}[format]
}

// Parse reads one document. Blank pages are left out, so a document that says
// nothing gives the zero Text.
func (p *Parser) Parse(ctx context.Context, in Input) (fact.Text, error) {
	if err := ctx.Err(); err != nil || len(in.Data) == 0 {
		return fact.Text{}, err
	}
	if err := CheckFile(in.Data); err != nil {
		return fact.Text{}, err
	}
	var got result
	if in.Format == fact.PDF {
		got = recovered(func() (fact.Text, error) { return p.pdf.Read(ctx, in.Data, in.Hidden, in.Recognize) })
	} else {
		got = readInTime(ctx, func(ctx context.Context) (fact.Text, error) { return read(ctx, in) })
	}
	if err := ctx.Err(); err != nil {
		return fact.Text{}, err
	}
	if got.err != nil {
		return fact.Text{}, got.err
	}
	return finish(got.text)
}

// CheckFile refuses what no format reads: a file that is too large, or one that only points to its content.
func CheckFile(data []byte) error {
	if len(data) > fact.MaxFileBytes {
		return fmt.Errorf("larger than %d MiB: split the file or exclude it", fact.MaxFileBytes>>20)
	}
	return refuseStandIn(data)
}

type result struct {
	text fact.Text
	err  error
}

// readInTime does not wait for a reader to notice that its time is up.
func readInTime(ctx context.Context, read func(context.Context) (fact.Text, error)) result {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	done := make(chan result, 1)
	go func() { done <- recovered(func() (fact.Text, error) { return read(ctx) }) }()
	select {
	case got := <-done:
		return got
	case <-ctx.Done():
		return result{err: fmt.Errorf("not read within %v: split the file or exclude it", timeLimit)}
	}
}

func recovered(read func() (fact.Text, error)) (got result) {
	defer func() {
		if cause := recover(); cause != nil {
			got = result{err: fmt.Errorf("the reader crashed (%v): save the file again or exclude it", cause)}
		}
	}()
	got.text, got.err = read()
	return got
}

func read(ctx context.Context, in Input) (fact.Text, error) {
	switch in.Format {
	case fact.Markdown, fact.Plain, fact.AsciiDoc, fact.YAML, fact.JSON, fact.JSONL:
		return readText(ctx, in)
	case fact.Notebook:
		return notebook.Read(ctx, in.Data, in.Hidden)
	case fact.ODT, fact.EPUB, fact.RTF:
		return pandoc.Read(ctx, in.Data, in.Format, in.Hidden)
	case fact.Mail:
		return mail.Read(ctx, in.Data, in.Encoding, in.Hidden)
	case fact.CSV:
		return readCSV(ctx, in.Data, in.Encoding)
	case fact.HTML:
		page, err := html.ReadFile(ctx, in.Data, in.Encoding, in.Hidden)
		if err != nil {
			return fact.Text{}, err
		}
		return page.Content()
	case fact.DOCX:
		return office.Word(ctx, in.Data, in.Hidden)
	case fact.PPTX:
		return office.Slides(ctx, in.Data, in.Hidden)
	case fact.XLSX:
		return xlsx.Read(ctx, in.Data, in.Hidden)
	}
	if in.Format == "" {
		return fact.Text{}, errors.New("it is in no format that graph-sync reads: convert it, give its format under formats, or take it out of include")
	}
	return fact.Text{}, fmt.Errorf("no reader for the format %q", in.Format)
}

func readText(ctx context.Context, in Input) (fact.Text, error) {
	text, err := decode.Text(in.Data, in.Encoding)
	switch {
	case err != nil || in.Extracted:
		return onePage("", text), err
	case in.Format == fact.Markdown:
		return markdown.Read(text, in.Hidden)
	case in.Format == fact.AsciiDoc:
		return asciidoc.Read(ctx, text, in.Hidden)
	}
	return fact.Text{Pages: []fact.Page{{Text: text, Lines: []fact.LineMark{{Line: 1}}}}}, nil
}

func onePage(title, text string) fact.Text {
	return fact.Text{Title: title, Pages: []fact.Page{{Text: text}}}
}

func finish(text fact.Text) (fact.Text, error) {
	var pages []fact.Page
	size := 0
	for _, page := range text.Pages {
		if strings.TrimSpace(page.Text) != "" {
			pages = append(pages, page)
			size += len(page.Text)
		}
	}
	if size > fact.MaxTextBytes {
		return fact.Text{}, prose.ErrTooLong
	}
	if len(pages) == 0 {
		return fact.Text{Omitted: text.Omitted}, nil
	}
	return fact.Text{Title: titleOf(text), Pages: pages, Omitted: text.Omitted}, nil
}

// titleOf leaves out the titles that programs fill in, which say nothing of the document.
func titleOf(text fact.Text) string {
	title := prose.Line(fmt.Sprintf("%.1000s", text.Title))
	switch strings.TrimRight(strings.ToLower(title), "0123456789") {
	case "untitled", "untitled document", "(anonymous)", "document", "presentation", "powerpoint presentation", "slide ", "book":
		return ""
	}
	if strings.HasPrefix(title, "Microsoft Word - ") || strings.HasPrefix(title, "Microsoft PowerPoint - ") {
		return ""
	}
	return title
}
