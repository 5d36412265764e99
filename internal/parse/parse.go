// Package parse turns the bytes of a document into text, the same from every
// upstream. A file is read whole or refused with the reason.
package parse

import (
	"context"
	"fmt"
	"strings"

	"graphsync/fact"
	"graphsync/internal/parse/decode"
)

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
	// Recognize wraps each OCR call so that the engine can checkpoint it.
	Recognize func(input, fingerprint string, run func() (string, error)) (string, error)
}

// Parser reads documents. It is safe for concurrent use.
type Parser struct{ settings Settings }

// New starts nothing.
func New(settings Settings) *Parser { return &Parser{settings: settings} }

// Close stops the PDF engine if it was started.
func (p *Parser) Close() error { return nil }

// Fingerprint changes exactly when the text of a format can.
func (p *Parser) Fingerprint(format fact.Format, encoding string) string {
	name, _ := decode.Name(encoding)
	return fact.Fingerprint(string(format), "1", name)
}

// Parse reads one document.
func (p *Parser) Parse(ctx context.Context, in Input) (fact.Text, error) {
	if err := ctx.Err(); err != nil {
		return fact.Text{}, err
	}
	if in.Format != fact.Markdown && in.Format != fact.Plain {
		return fact.Text{}, fmt.Errorf("no reader for the format %q", in.Format)
	}
	text, err := decode.Text(in.Data, in.Encoding)
	if err != nil || len(strings.TrimSpace(text)) == 0 {
		return fact.Text{}, err
	}
	if len(text) > fact.MaxTextBytes {
		return fact.Text{}, fmt.Errorf("more than %d MiB of text: split the file or exclude it", fact.MaxTextBytes>>20)
	}
	return fact.Text{Pages: []fact.Page{{Text: text}}}, nil
}

// CheckEncoding validates a source's encoding setting. The empty name is UTF-8.
func CheckEncoding(name string) error {
	_, err := decode.Name(name)
	return err
}
