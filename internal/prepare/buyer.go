package prepare

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// buyer is the supplier that does the work, and stores each result as a checkpoint.
type buyer struct {
	*Preparer

	queueMu sync.Mutex // guards what follows
	// waiting holds the texts that no batch has yet, and queued also those in flight.
	waiting []*embedding
	queued  map[fact.Input]*embedding
	senders int
}

func (b *buyer) recognize(_ *Draft, key manifest.Key, ocr func() (string, error)) (string, error) {
	text, err := ocr()
	if err != nil {
		return "", err
	}
	b.events.Update(func(r *result.Report) { r.Work.Recognized++ })
	return text, save(b, key, text, nil)
}

func (b *buyer) parsed(d *Draft, key manifest.Key, parts []string) error {
	for _, p := range d.Passages {
		parts = append(parts, p.InputDigests()...)
	}
	b.events.Update(func(r *result.Report) { r.Work.Parsed++ })
	return save(b, key, d.parsed, parts)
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

// reply is the replier that makes the call. It stores no failure, and no reply whose ids clash.
func (b *buyer) reply(key manifest.Key, base fact.Reply, call func() (fact.Reply, error)) (fact.Reply, bool, error) {
	// Equal passages wait for each other, and the second finds the checkpoint.
	defer b.exclusive(key)()
	reply, _, err := b.storedReply(key, base, nil)
	if !errors.Is(err, errNoCheckpoint) {
		return reply, true, err
	}
	err = b.pay(key.Stage, func() (err error) {
		if reply, err = call(); err != nil {
			return err
		}
		return base.Extended(reply).Validate()
	})
	if err != nil {
		return reply, false, err
	}
	b.events.Update(func(r *result.Report) {
		if key.Stage == manifest.Enrich {
			r.Work.Enriched++
		} else {
			r.Work.Extracted++
		}
	})
	return reply, false, save(b, key, reply, nil)
}

func save[T checkpointed](b *buyer, key manifest.Key, value T, parts []string) error {
	data, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("store the %s result: %w", key.Stage, err)
	}
	return b.stopAfter(b.ledger.SaveCheckpoint(key, data, parts, b.events.Now()))
}

// stopAfter ends all calls if a checkpoint could not be stored, since the next one could not be either.
func (b *buyer) stopAfter(err error) error {
	if err != nil {
		b.stop(err)
	}
	return err
}
