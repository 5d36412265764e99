package sync

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"graphsync/fact"
	"graphsync/internal/parse"
	"graphsync/internal/split"
	"graphsync/manifest"
)

// maxPassages keeps a document within one transaction.
const maxPassages = 20000

var errChangedMidRun = errors.New("it changed during the run, and its snapshot is lost: the next refresh reads it again")

// parsedDocument is the checkpoint of parsing and splitting.
type parsedDocument struct {
	Text  fact.Text   `json:"text"`
	Spans []fact.Span `json:"spans"`
}

func (d parsedDocument) passages() []fact.Passage {
	passages := make([]fact.Passage, len(d.Spans))
	for i, span := range d.Spans {
		passages[i] = fact.Passage{Text: d.Text.At(span), Page: d.Text.Pages[span.Page].Number}
	}
	return passages
}

// parsed returns the text of the step's version. It reserves the text's memory
// before it lets the next document be parsed.
func (r *run) parsed(ctx context.Context, u *update, q *quote) (doc parsedDocument, err error) {
	if err := r.calls.parsing.Acquire(ctx, 1); err != nil {
		return doc, err
	}
	defer r.calls.parsing.Release(1)
	how := r.readingOf(u.row.ID, u.version.Format)
	key := manifest.Key{Stage: manifest.Parse, Input: u.version.SHA256, Fingerprint: r.recipe.parsing(how)}
	// Copies of one file wait for each other, and the second finds the checkpoint.
	defer r.calls.exclusive(key)()
	found, err := load(r, key, &doc)
	if err == nil && !found {
		doc, err = r.parse(ctx, u.step, key, how, q)
	}
	if err != nil {
		return doc, err
	}
	size := 0
	for _, page := range doc.Text.Pages {
		size += len(page.Text)
	}
	return doc, r.reserve(ctx, u, q, size)
}

func (r *run) parse(ctx context.Context, s *step, key manifest.Key, how reading, q *quote) (doc parsedDocument, err error) {
	data, err := r.snapshotOf(ctx, s)
	if err != nil {
		return doc, err
	}
	var parts []string
	var stateErr error
	doc.Text, err = r.recipe.parser.Parse(ctx, parse.Input{
		Data: data, Format: how.format, Encoding: how.encoding,
		Recognize: func(input, fingerprint string, recognize func() (string, error)) (string, error) {
			parts = append(parts, input)
			text, err := r.recognized(manifest.Key{Stage: manifest.OCR, Input: input, Fingerprint: fingerprint}, recognize, q)
			if fatal(ctx, err) {
				stateErr = err
			}
			return text, err
		},
	})
	if stateErr != nil {
		return doc, stateErr
	}
	if err != nil {
		return doc, err
	}
	if doc.Spans = split.Spans(doc.Text, r.recipe.maxChars); len(doc.Spans) > maxPassages {
		return doc, fmt.Errorf("it makes %d passages, over the limit of %d: split the file, or raise split.max_chars", len(doc.Spans), maxPassages)
	}
	if q != nil {
		q.estimate.Parse++
		return doc, nil
	}
	for _, span := range doc.Spans {
		parts = append(parts, fact.Digest([]byte(doc.Text.At(span))))
	}
	r.tell(func(report *Report) { report.Work.Parsed++ })
	return doc, save(r, key, doc, parts)
}

func (r *run) recognized(key manifest.Key, recognize func() (string, error), q *quote) (text string, err error) {
	defer r.calls.exclusive(key)()
	if found, err := load(r, key, &text); found || err != nil {
		return text, err
	}
	if q != nil {
		q.estimate.OCR++
		return "The text of the scanned page " + key.Input + ".", nil // one passage, unlike any other
	}
	if text, err = recognize(); err != nil {
		return "", err
	}
	r.tell(func(report *Report) { report.Work.Recognized++ })
	return text, save(r, key, text, nil)
}

// snapshotOf returns the step's bytes. If the snapshot is lost, upstream's will
// do only if they are the same.
func (r *run) snapshotOf(ctx context.Context, s *step) ([]byte, error) {
	digest := s.version.SHA256
	if data, found := r.ledger.Snapshot(digest); found {
		return data, nil
	}
	name, _ := fact.SplitID(s.row.ID)
	src, configured := r.sources[name]
	if !configured || s.aside && s.row.Seen.SHA256 != digest && s.row.Decision.Verdict == fact.Restored {
		return nil, errors.New("its snapshot is lost and upstream no longer has it: it keeps its facts until it is deleted")
	}
	content, err := src.Read(ctx, s.row.Entry())
	if err != nil {
		return nil, err
	}
	if fact.Digest(content.Data) != digest {
		return nil, errChangedMidRun
	}
	return content.Data, r.stage(digest, content.Data)
}

// checkpointed are the results that are stored as JSON.
type checkpointed interface {
	parsedDocument | fact.Reply | string
}

// load reads a checkpoint. One that this release cannot read is a miss.
func load[T checkpointed](r *run, key manifest.Key, into *T) (bool, error) {
	data, err := r.ledger.Checkpoint(key)
	var result T
	if data == nil || json.Unmarshal(data, &result) != nil {
		return false, err
	}
	*into = result
	return true, nil
}

func save[T checkpointed](r *run, key manifest.Key, result T, parts []string) error {
	data, err := json.Marshal(result)
	if err != nil {
		return fmt.Errorf("store the %s result: %w", key.Stage, err)
	}
	return r.saveCheckpoint(key, data, parts)
}

func (r *run) saveCheckpoint(key manifest.Key, data []byte, parts []string) error {
	err := r.durably(string(key.Stage)+" checkpoint", func() error { return r.ledger.SaveCheckpoint(key, data, parts, r.now()) })
	if err != nil {
		r.calls.stop(err) // the next reply could not be kept either
	}
	return err
}
