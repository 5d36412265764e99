package prepare

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// The texts of all documents in flight are embedded in common batches. There is no
// timer: texts gather while the senders are busy.

// embedding is one text on its way to the embedder.
type embedding struct {
	input  fact.Input
	done   chan struct{}
	vector []float32
	err    error
}

func (b *buyer) embed(ctx context.Context, passages []*fact.Passage) ([]result.Unpaid, error) {
	if len(passages) == 0 {
		return nil, nil
	}
	if err := b.performer.ready(ctx); err != nil {
		return nil, err
	}
	failures := make([]error, len(passages))
	for i, e := range b.enqueue(ctx, passages) {
		<-e.done
		passages[i].Vector, failures[i] = e.vector, e.err
	}
	if err := worst(failures); err != nil {
		return nil, fmt.Errorf("embed: %w", err)
	}
	return nil, nil
}

func (b *buyer) enqueue(ctx context.Context, passages []*fact.Passage) []*embedding {
	b.queueMu.Lock()
	defer b.queueMu.Unlock()
	all := make([]*embedding, len(passages))
	for i, p := range passages {
		input := p.InputTo(fact.Embedder)
		if b.queued[input] == nil {
			b.queued[input] = &embedding{input: input, done: make(chan struct{})}
			b.waiting = append(b.waiting, b.queued[input])
		}
		all[i] = b.queued[input]
	}
	for n := 0; n < len(b.waiting) && b.senders < b.performer.senders(); n += b.recipe.Embedder.BatchSize() {
		b.senders++
		go b.sendBatches(ctx)
	}
	return all
}

// sendBatches ends when the queue is empty. Whoever queued a text waits for it, so no
// sender is at work after the command has ended.
func (b *buyer) sendBatches(ctx context.Context) {
	var batch []*embedding
	for {
		b.queueMu.Lock()
		for _, e := range batch {
			delete(b.queued, e.input)
			close(e.done)
		}
		n := min(len(b.waiting), b.recipe.Embedder.BatchSize())
		batch, b.waiting = b.waiting[:n:n], b.waiting[n:]
		if n == 0 {
			b.senders--
		}
		b.queueMu.Unlock()
		if n == 0 {
			return
		}
		// A text may have been embedded after it was looked up and before it was queued.
		b.sendBatch(ctx, slices.DeleteFunc(slices.Clone(batch), func(e *embedding) bool {
			e.vector, _, e.err = b.storedVector(e.input)
			return e.vector != nil || e.err != nil
		}))
	}
}

func (b *buyer) sendBatch(ctx context.Context, batch []*embedding) {
	if len(batch) == 0 {
		return
	}
	inputs := make([]fact.Input, len(batch))
	for i, e := range batch {
		inputs[i] = e.input
	}
	var vectors [][]float32
	err := b.pay(manifest.Embed, func() (err error) {
		vectors, err = b.performer.vectors(ctx, inputs)
		return err
	})
	if err != nil && len(batch) > 1 && ctx.Err() == nil && b.Halted() == nil && !errors.Is(err, fact.ErrUnavailable) {
		// One text that the server fails on fails its whole batch.
		b.sendBatch(ctx, batch[:len(batch)/2])
		b.sendBatch(ctx, batch[len(batch)/2:])
		return
	}
	for i, e := range batch {
		if e.err = err; err == nil {
			e.vector = vectors[i]
			b.events.Update(func(r *result.Report) { r.Work.Embedded++ })
		}
	}
}
