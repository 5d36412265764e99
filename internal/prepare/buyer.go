package prepare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// buyer is the supplier that has the work done, once for each distinct input.
type buyer struct {
	*Preparer
	performer performer

	queueMu sync.Mutex // guards what follows
	// waiting holds the texts that no batch has yet, and queued also those in flight.
	waiting []*embedding
	queued  map[fact.Input]*embedding
	senders int
}

func newBuyer(p *Preparer, by performer) *buyer {
	return &buyer{Preparer: p, performer: by, queued: map[fact.Input]*embedding{}}
}

func (b *buyer) parse(ctx context.Context, d *Draft, key manifest.Key, how decoding) error {
	return b.performer.parse(ctx, d, key, how)
}

// extract goes on after a passage has failed, since the other replies are kept for the next try.
func (b *buyer) extract(ctx context.Context, d *Draft, passages []extraction) error {
	failures := make([]error, len(passages))
	err := b.each(ctx, len(passages), func(i int) { failures[i] = b.complete(ctx, d, &passages[i]) })
	return cmp.Or(err, worst(failures))
}

func (b *buyer) complete(ctx context.Context, d *Draft, x *extraction) error {
	for m, e := range d.pool.members {
		if x.replies[m] != nil {
			continue
		}
		if err := b.ask(ctx, d, x, m, b.reply); err != nil && d.pool.several() {
			return fmt.Errorf("extract with %s: %w", e.name, err)
		} else if err != nil {
			return fmt.Errorf("extract: %w", err)
		}
	}
	return b.finish(ctx, d, x, b.reply)
}

// reply is the replier that makes the call.
func (b *buyer) reply(ctx context.Context, q request) (fact.Reply, bool, error) {
	if err := b.performer.ready(ctx); err != nil {
		return fact.Reply{}, false, err
	}
	// Equal passages wait for each other, and the second finds the checkpoint.
	defer b.exclusive(q.key)()
	reply, _, err := b.storedReply(ctx, q)
	if !errors.Is(err, errNoCheckpoint) {
		return reply, true, err
	}
	err = b.pay(q.key.Stage, func() (err error) {
		reply, err = b.performer.reply(ctx, q)
		return err
	})
	b.events.Update(func(r *result.Report) {
		if q.extractor != nil && q.extractor.llm == nil { // the budget counts a model's tokens
			r.Work.TokensSpent += reply.Tokens
		}
		switch {
		case err != nil:
		case q.extractor == nil:
			r.Work.Enriched++
		default:
			r.Work.Extracted++
		}
	})
	return reply, false, err
}
