package prepare

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"graphsync/fact"
	"graphsync/internal/parse"
	"graphsync/internal/split"
	"graphsync/manifest"
)

// maxPassages keeps a document within one transaction.
const maxPassages = 20000

// ErrNoSnapshot means that the state folder has neither a version's bytes nor its parsed text.
var ErrNoSnapshot = errors.New("its snapshot is lost")

// parsedDocument is the checkpoint of parsing, masking and splitting.
type parsedDocument struct {
	Text  fact.Text   `json:"text"`
	Spans []fact.Span `json:"spans"`
}

func (p *Preparer) newDraft(id string, v manifest.Version) *Draft {
	pool := p.recipe.poolOf(id, v.Format)
	return &Draft{id: id, pool: pool, Stages: append(pool.stages(), p.recipe.parsing(p.recipe.decodingOf(id, v.Format))), Pointer: fact.Pointer{
		URI: v.URI, Format: v.Format, SHA256: v.SHA256, Size: v.Size, Modified: v.Modified, Permalink: v.Permalink,
		Recipe: p.recipe.Of(id, v.Format), Claiming: pool.claiming, Extraction: pool.extraction, Versions: strings.Join(pool.versions(v.Format), " "),
	}}
}

func (d *Draft) setText(parsed parsedDocument) {
	contexts, title := split.Contexts(parsed.Text, d.Pointer.Format, parsed.Spans)
	d.Pointer.Title = title
	d.setPassages(parsed, contexts)
}

// setPassages takes a context for each span, or none at all.
func (d *Draft) setPassages(parsed parsedDocument, contexts []fact.Context) {
	d.parsed, d.Passages = parsed, make([]fact.Passage, len(parsed.Spans))
	for i, span := range parsed.Spans {
		if d.Passages[i] = (fact.Passage{Text: parsed.Text.At(span), Page: parsed.Text.Pages[span.Page].Number}); contexts != nil {
			d.Passages[i].Context = d.pool.addressed(contexts[i])
		}
	}
	d.Pointer.Omitted.Merge(parsed.Text.Omitted)
	d.Pointer.Positions = fact.PositionsOf(d.Passages, parsed.Text.LinesOf(parsed.Spans))
}

// Parse returns a draft of a document's version, whose passages have no claims yet.
func (p *Preparer) Parse(ctx context.Context, id string, v manifest.Version) (*Draft, error) {
	d, how := p.newDraft(id, v), p.recipe.decodingOf(id, v.Format)
	if uses(d.pool.members, fact.ByRecords) {
		return d, p.readRecords(ctx, d, how)
	}
	if how.extracted { // the parser counts for any other document
		d.Pointer.Omitted = v.Omitted.Counts()
	}
	key := manifest.Key{Stage: manifest.Parse, Input: v.SHA256, Fingerprint: p.recipe.parsing(how)}
	// Copies of one file wait for each other, and the second finds the checkpoint.
	defer p.exclusive(key)()
	if found, err := p.loadParsed(d, key); found || err != nil {
		return d, err
	}
	if err := p.supplier.parse(ctx, d, key, how); err != nil {
		return nil, err
	}
	return d, nil
}

func (p *Preparer) loadParsed(d *Draft, key manifest.Key) (found bool, _ error) {
	parsed, found, err := load[parsedDocument](p.ledger, key)
	if found {
		d.setText(parsed)
	}
	return found, err
}

// recognizer returns the text of a scanned page, which ocr would read.
type recognizer func(page manifest.Key, ocr func() (string, error)) (string, error)

// readSnapshot gives a draft its text, and returns the digests of its scanned pages. Recognize gets those that have no checkpoint.
func (p *Preparer) readSnapshot(ctx context.Context, d *Draft, how decoding, recognize recognizer) ([]string, error) {
	if err := p.parsing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer p.parsing.Release(1)
	data, found := p.ledger.Snapshot(d.Pointer.SHA256)
	if !found {
		return nil, ErrNoSnapshot
	}
	var ledgerErr *manifest.Error // the parser does not keep the type of an error
	parsed, pages, err := p.recipe.read(ctx, data, how, func(page manifest.Key, ocr func() (string, error)) (string, error) {
		defer p.exclusive(page)()
		text, found, err := load[string](p.ledger, page)
		if !found && err == nil {
			text, err = recognize(page, ocr)
		}
		errors.As(err, &ledgerErr)
		return text, err
	})
	if ledgerErr != nil {
		return nil, ledgerErr
	}
	if err == nil {
		d.setText(parsed)
	}
	return pages, err
}

// read parses, masks and splits a document. It also returns the digests of its scanned pages.
func (r *Recipe) read(ctx context.Context, data []byte, how decoding, recognize recognizer) (parsed parsedDocument, pages []string, err error) {
	parsed.Text, err = r.parser.Parse(ctx, parse.Input{
		Data: data, Format: how.format, Encoding: how.encoding, Hidden: how.hidden, Extracted: how.extracted,
		Recognize: func(page, fingerprint string, ocr func() (string, error)) (string, error) {
			pages = append(pages, page)
			return recognize(manifest.Key{Stage: manifest.OCR, Input: page, Fingerprint: fingerprint}, ocr)
		},
	})
	if err != nil {
		return parsed, nil, err
	}
	parsed.Text = r.masker.Mask(parsed.Text)
	if parsed.Spans = split.Spans(parsed.Text, r.settings.Split.MaxChars); len(parsed.Spans) > maxPassages {
		err = fmt.Errorf("it makes %d passages, over the limit of %d: split the file, or raise split.max_chars", len(parsed.Spans), maxPassages)
	}
	return parsed, pages, err
}

// parts returns the inputs of the checkpoints that a parsed document leads to, given the digests of its scanned pages.
func (d *Draft) parts(pages []string) []string {
	for _, p := range d.Passages {
		pages = append(pages, p.InputDigests()...)
	}
	return pages
}
