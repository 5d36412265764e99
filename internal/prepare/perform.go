package prepare

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"graphsync/fact"
	"graphsync/internal/command"
	"graphsync/internal/parse/pdf"
	"graphsync/manifest"
)

// The worker's side of a Call.

// ErrUnfit means that a worker cannot make what a call's key means. It has paid for nothing.
var ErrUnfit = errors.New("it cannot make what was asked for")

// Skills lists what this machine can do under the recipe, and why it cannot do the rest.
func (r *Recipe) Skills(ctx context.Context) (skills []Skill, lacking []error) {
	for _, skill := range r.Needs() {
		var err error
		if skill.Stage == manifest.OCR {
			err = r.parser.CheckOCR(ctx)
		} else if program := r.programWith(skill); program != nil {
			err = program.Check()
		}
		if err != nil {
			lacking = append(lacking, fmt.Errorf("%s: %w", skill.Stage, err))
		} else if !slices.Contains(skills, skill) {
			skills = append(skills, skill)
		}
	}
	return skills, lacking
}

func (r *Recipe) extractorWith(skill Skill) *extractor {
	if at := slices.IndexFunc(r.extractors, func(e *extractor) bool { return e.call != nil && e.skill() == skill }); at >= 0 {
		return r.extractors[at]
	}
	return nil
}

// programWith returns the extractor's or the enricher's program that has a skill, if there is one.
func (r *Recipe) programWith(skill Skill) *command.Program {
	if e := r.extractorWith(skill); e != nil {
		return e.program
	}
	if at := slices.IndexFunc(r.enrichers, func(p *command.Program) bool { return skill == Skill{manifest.Enrich, p.Fingerprint()} }); at >= 0 {
		return r.enrichers[at]
	}
	return nil
}

// Perform does a call's work, with the same code as a run on one machine. Snapshot holds the bytes of a document to
// parse. Keep wraps the reading of each scanned page, so that one which is done outlasts the worker.
func (r *Recipe) Perform(ctx context.Context, call Call, snapshot []byte, keep func(manifest.Key, func() (Result, error)) (Result, error)) (Result, error) {
	if len(call.Keys) == 0 {
		return Result{}, ErrUnfit
	}
	switch key, e, program := call.Keys[0], r.extractorWith(call.Skill), r.programWith(call.Skill); {
	case key.Stage == manifest.Parse:
		return r.performParse(ctx, call, snapshot, keep)
	case len(call.Inputs) != len(call.Keys):
	case key.Stage == manifest.Embed:
		return r.performEmbed(ctx, call)
	case key.Stage == manifest.Extract && e != nil && key == e.key(call.Inputs[0]):
		reply, err := e.call(ctx, call.Inputs[0])
		return replyResult(key, fact.Reply{}, reply, err)
	case key.Stage == manifest.Enrich && e == nil && program != nil && key.Given == fact.Digest(call.Facts):
		var facts fact.Reply
		if json.Unmarshal(call.Facts, &facts) == nil {
			reply, err := program.Enrich(ctx, call.Inputs[0], facts)
			return replyResult(key, facts, reply, err)
		}
	}
	return Result{}, ErrUnfit
}

func replyResult(key manifest.Key, base, reply fact.Reply, err error) (Result, error) {
	if err == nil {
		err = base.Extended(reply).Validate()
	}
	if err != nil {
		return Result{}, err
	}
	checkpoint, err := encode(key, reply, nil)
	return Result{Checkpoints: []manifest.Checkpoint{checkpoint}, Tokens: reply.Tokens}, err
}

func (r *Recipe) performEmbed(ctx context.Context, call Call) (result Result, _ error) {
	if r.Embedder == nil || !slices.Equal(call.Keys, r.vectorKeys(call.Inputs)) {
		return result, ErrUnfit
	}
	vectors, tokens, err := r.Embedder.Embed(ctx, call.Inputs)
	if err != nil {
		return result, err
	}
	for i, key := range call.Keys {
		result.Checkpoints = append(result.Checkpoints, manifest.Checkpoint{Key: key, Data: manifest.EncodeVector(vectors[i], tokens/len(vectors))})
	}
	result.Tokens = tokens
	return result, nil
}

func (r *Recipe) vectorKeys(inputs []fact.Input) []manifest.Key {
	keys, embedder := make([]manifest.Key, len(inputs)), r.Embedder.Fingerprint()
	for i, in := range inputs {
		keys[i] = manifest.VectorKey(embedder, in)
	}
	return keys
}

func (r *Recipe) performParse(ctx context.Context, call Call, snapshot []byte, keep func(manifest.Key, func() (Result, error)) (Result, error)) (result Result, _ error) {
	key, how := call.Keys[0], decoding{format: call.Format, encoding: call.Encoding, hidden: call.Hidden}
	if key.Fingerprint != r.parsing(how) || key.Input != fact.Digest(snapshot) {
		return result, ErrUnfit
	}
	parsed, pages, err := r.read(ctx, snapshot, how, func(page manifest.Key, ocr func() (string, error)) (text string, err error) {
		if text, known := call.Pages[page.Name()]; known {
			return text, nil
		}
		if call.Survey {
			result.Scans = append(result.Scans, page)
			return "A scanned page.", nil
		}
		kept, err := keep(page, func() (Result, error) {
			text, err := ocr()
			checkpoint, _ := encode(page, text, nil) // a string always encodes
			return Result{Checkpoints: []manifest.Checkpoint{checkpoint}}, err
		})
		if err != nil {
			return "", err
		}
		result.Checkpoints = append(result.Checkpoints, kept.Checkpoints[0])
		err = json.Unmarshal(kept.Checkpoints[0].Data, &text)
		return text, err
	})
	if errors.Is(err, pdf.ErrNoOCR) {
		return Result{}, fmt.Errorf("%w: %w", ErrUnfit, err)
	}
	if err != nil || len(result.Scans) > 0 {
		return result, err
	}
	d := &Draft{pool: &pool{}, Pointer: fact.Pointer{Format: how.format}}
	d.setText(parsed)
	checkpoint, err := encode(key, parsed, d.parts(pages))
	result.Checkpoints = append(result.Checkpoints, checkpoint)
	return result, err
}
