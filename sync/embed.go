package sync

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"graphsync/fact"
	"graphsync/manifest"
)

// embedQueue gathers texts from all documents in flight into batches. There is
// no timer: texts pile up while the senders are busy.
type embedQueue struct {
	waiting []*embedding
	byText  map[string]*embedding
	senders int
}

type embedding struct {
	text   string
	done   chan struct{}
	vector []float32
	err    error
}

// embed gives each passage its vector, if there is an embedder. After an error,
// the passages that did get one still have it.
func (r *run) embed(ctx context.Context, passages []fact.Passage, q *quote) error {
	if r.recipe.embedder == nil {
		return nil
	}
	var missing []*fact.Passage
	saved := 0
	for i := range passages {
		p := &passages[i]
		vector, tokens, err := r.loadVector(p.Text)
		switch p.Vector = vector; {
		case err != nil:
			return err
		case vector != nil:
			saved += tokens
		case q != nil:
			q.vector(p.Text)
		default:
			missing = append(missing, p)
		}
	}
	if q != nil {
		return nil
	}
	r.tell(func(report *Report) { report.Work.TokensSaved += saved })
	failures := make([]error, len(missing))
	for i, e := range r.enqueue(ctx, missing) {
		<-e.done
		missing[i].Vector, failures[i] = e.vector, e.err
	}
	if err := worst(ctx, failures); err != nil {
		return fmt.Errorf("embed: %w", err)
	}
	return nil
}

func (r *run) enqueue(ctx context.Context, passages []*fact.Passage) []*embedding {
	r.calls.mu.Lock()
	defer r.calls.mu.Unlock()
	queue := &r.calls.embedding
	if queue.byText == nil {
		queue.byText = map[string]*embedding{}
	}
	all := make([]*embedding, len(passages))
	for i, p := range passages {
		if queue.byText[p.Text] == nil {
			queue.byText[p.Text] = &embedding{text: p.Text, done: make(chan struct{})}
			queue.waiting = append(queue.waiting, queue.byText[p.Text])
		}
		all[i] = queue.byText[p.Text]
	}
	for n := 0; n < len(queue.waiting) && queue.senders < r.settings.Workers; n += r.recipe.embedder.BatchSize() {
		queue.senders++
		go r.sendBatches(ctx)
	}
	return all
}

// sendBatches ends when the queue is empty. Those who enqueued wait for their
// texts, so no sender outlasts the run with work in hand.
func (r *run) sendBatches(ctx context.Context) {
	queue := &r.calls.embedding
	var batch []*embedding
	for {
		r.calls.mu.Lock()
		for _, e := range batch {
			delete(queue.byText, e.text)
			close(e.done)
		}
		n := min(len(queue.waiting), r.recipe.embedder.BatchSize())
		batch, queue.waiting = queue.waiting[:n:n], queue.waiting[n:]
		if n == 0 {
			queue.senders--
		}
		r.calls.mu.Unlock()
		if n == 0 {
			return
		}
		// A text may have been embedded between its look-up and its place in the queue.
		r.sendBatch(ctx, slices.DeleteFunc(slices.Clone(batch), func(e *embedding) bool {
			e.vector, _, e.err = r.loadVector(e.text)
			return e.vector != nil || e.err != nil
		}))
	}
}

func (r *run) sendBatch(ctx context.Context, batch []*embedding) {
	if len(batch) == 0 {
		return
	}
	texts := make([]string, len(batch))
	for i, e := range batch {
		texts[i] = e.text
	}
	var vectors [][]float32
	var tokens int
	err := r.calls.pay(manifest.Embed, func() (err error) {
		vectors, tokens, err = r.recipe.embedder.Embed(ctx, texts)
		return err
	})
	if err != nil && len(batch) > 1 && ctx.Err() == nil && r.calls.halted() == nil && !errors.Is(err, fact.ErrUnavailable) {
		// One text that is too long fails its whole batch.
		r.sendBatch(ctx, batch[:len(batch)/2])
		r.sendBatch(ctx, batch[len(batch)/2:])
		return
	}
	for i, e := range batch {
		if e.err = err; err == nil {
			e.vector, e.err = vectors[i], r.saveVector(r.recipe.embedding(), e.text, vectors[i], tokens/len(batch))
			r.tell(func(report *Report) { report.Work.Embedded++ })
		}
	}
}

// A vector's checkpoint is its cost in tokens, then its numbers, each in four bytes.

func vectorKey(embedder, text string) manifest.Key {
	return manifest.Key{Stage: manifest.Embed, Input: fact.Digest([]byte(text)), Fingerprint: embedder}
}

func (r *run) saveVector(embedder, text string, vector []float32, tokens int) error {
	data := binary.LittleEndian.AppendUint32(make([]byte, 0, 4+4*len(vector)), uint32(tokens))
	for _, x := range vector {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
	}
	return r.saveCheckpoint(vectorKey(embedder, text), data, nil)
}

func (r *run) loadVector(text string) (vector []float32, tokens int, err error) {
	data, err := r.ledger.Checkpoint(vectorKey(r.recipe.embedding(), text))
	if len(data) != 4+4*r.settings.Embed.Dimensions {
		return nil, 0, err
	}
	vector = make([]float32, r.settings.Embed.Dimensions)
	for i := range vector {
		vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4+4*i:]))
	}
	return vector, int(binary.LittleEndian.Uint32(data)), nil
}
