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
	parsed, found, err := load[parsedDocument](p.ledger, key)
	if found || err != nil {
		d.setText(parsed)
		return d, err
	}
	data, found := p.ledger.Snapshot(v.SHA256)
	if !found {
		return nil, ErrNoSnapshot
	}
	var pages []string
	var ledgerErr *manifest.Error // the parser does not keep the type of an error
	parsed.Text, err = p.recipe.parser.Parse(ctx, parse.Input{
		Data: data, Format: how.format, Encoding: how.encoding, Hidden: how.hidden, Extracted: how.extracted,
		Recognize: func(page, fingerprint string, ocr func() (string, error)) (string, error) {
			pages = append(pages, page)
			text, err := p.recognize(d, manifest.Key{Stage: manifest.OCR, Input: page, Fingerprint: fingerprint}, ocr)
			errors.As(err, &ledgerErr)
			return text, err
		},
	})
	if ledgerErr != nil {
		return nil, ledgerErr
	}
	if err != nil {
		return nil, err
	}
	parsed.Text = p.recipe.masker.Mask(parsed.Text)
	if parsed.Spans = split.Spans(parsed.Text, p.recipe.settings.Split.MaxChars); len(parsed.Spans) > maxPassages {
		return nil, fmt.Errorf("it makes %d passages, over the limit of %d: split the file, or raise split.max_chars", len(parsed.Spans), maxPassages)
	}
	d.setText(parsed)
	return d, p.supplier.parsed(d, key, pages)
}

func (p *Preparer) recognize(d *Draft, key manifest.Key, ocr func() (string, error)) (string, error) {
	defer p.exclusive(key)()
	if text, found, err := load[string](p.ledger, key); found || err != nil {
		return text, err
	}
	return p.supplier.recognize(d, key, ocr)
}
