package prepare

import (
	"context"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// performer does the work for which a buyer has found no checkpoint, and stores each result as one. It stores no failure.
type performer interface {
	// parallel is how many documents are worth preparing, and parsing, at once. Senders is the same for batches to embed.
	parallel() (documents, parsers int)
	senders() int
	// ready comes before the last look for a checkpoint, since it may bring some.
	ready(ctx context.Context) error
	parse(ctx context.Context, d *Draft, key manifest.Key, how decoding) error
	reply(ctx context.Context, q request) (fact.Reply, error)
	vectors(ctx context.Context, inputs []fact.Input) ([][]float32, error)
}

// local is the performer that works in this process.
type local struct{ *Preparer }

// parallel has more documents than calls, so that the next ones are always waiting for their turn.
func (l local) parallel() (documents, parsers int) {
	return l.recipe.settings.Workers + 16, localParsers()
}

func (l local) senders() int { return l.recipe.settings.Workers }

func (local) ready(context.Context) error { return nil }

func (l local) parse(ctx context.Context, d *Draft, key manifest.Key, how decoding) error {
	pages, err := l.readSnapshot(ctx, d, how, func(page manifest.Key, ocr func() (string, error)) (string, error) {
		text, err := ocr()
		if err != nil {
			return "", err
		}
		l.events.Update(func(r *result.Report) { r.Work.Recognized++ })
		return text, save(l, page, text, nil)
	})
	if err != nil {
		return err
	}
	l.events.Update(func(r *result.Report) { r.Work.Parsed++ })
	return save(l, key, d.parsed, d.parts(pages))
}

// reply stores none whose ids clash with those of the facts so far.
func (l local) reply(ctx context.Context, q request) (reply fact.Reply, err error) {
	if q.extractor != nil {
		reply, err = q.extractor.call(ctx, q.input)
	} else {
		reply, err = q.enricher.Enrich(ctx, q.input, q.facts)
	}
	made, err := replyResult(q.key, q.facts, reply, err)
	if err != nil {
		return reply, err
	}
	return reply, l.store(made.Checkpoints[0])
}

func (l local) vectors(ctx context.Context, inputs []fact.Input) ([][]float32, error) {
	vectors, tokens, err := l.recipe.Embedder.Embed(ctx, inputs)
	if err != nil {
		return nil, err
	}
	for i, key := range l.recipe.vectorKeys(inputs) {
		if err := l.store(manifest.Checkpoint{Key: key, Data: manifest.EncodeVector(vectors[i], tokens/len(inputs))}); err != nil {
			return nil, err
		}
	}
	return vectors, nil
}

func save[T checkpointed](l local, key manifest.Key, value T, parts []string) error {
	checkpoint, err := encode(key, value, parts)
	if err != nil {
		return err
	}
	return l.store(checkpoint)
}

// store ends all calls if it fails, since the next checkpoint could not be stored either.
func (l local) store(c manifest.Checkpoint) error {
	err := l.ledger.SaveCheckpoint(c.Key, c.Data, c.Parts, l.events.Now())
	if err != nil {
		l.stop(err)
	}
	return err
}
