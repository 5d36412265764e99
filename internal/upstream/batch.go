package upstream

import (
	"context"

	"graphsync/fact"
)

// Deliver takes the outcome for one entry of a batch, by its index. An error means that this one document could not be had.
type Deliver func(index int, content fact.Content, err error)

// BatchReader is an upstream for which each request is costly, so that it reads many documents at once.
type BatchReader interface {
	// ReadBatch calls deliver once for each entry, and never concurrently. It stops with
	// an error only if the whole upstream cannot be reached.
	ReadBatch(ctx context.Context, entries []fact.Entry, deliver Deliver) error
}

// ReadOne reads a batch of one entry.
func ReadOne(ctx context.Context, from BatchReader, entry fact.Entry) (content fact.Content, err error) {
	if outage := from.ReadBatch(ctx, []fact.Entry{entry}, func(_ int, c fact.Content, e error) { content, err = c, e }); outage != nil {
		return fact.Content{}, outage
	}
	return content, err
}
