package model

import (
	"context"
	"fmt"
	"sync"

	"graphsync/fact"
)

// Budget counts the tokens of one run and caps them. Each call reserves its
// worst case first, so parallel calls cannot pass the cap together.
type Budget struct {
	limit int

	mu       sync.Mutex
	spent    int
	reserved int
	settled  chan struct{} // closed and replaced whenever a call ends
}

// NewBudget returns a budget of maxTokens, or with 0 one that only counts.
func NewBudget(maxTokens int) *Budget {
	return &Budget{limit: maxTokens, settled: make(chan struct{})}
}

// Renew starts the next run. No call may be in flight.
func (b *Budget) Renew() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent = 0
}

// Spent is the tokens of all finished calls, failed ones too.
func (b *Budget) Spent() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spent
}

// reserve grants most tokens, waiting for calls in flight to give back what
// they do not use. With none in flight it grants what is left, down to least.
func (b *Budget) reserve(ctx context.Context, least, most int) (int, error) {
	for {
		b.mu.Lock()
		left, settled := b.limit-b.spent-b.reserved, b.settled
		switch {
		case b.limit <= 0:
			left = most
		case b.limit-b.spent < least:
			spent := b.spent
			b.mu.Unlock()
			return 0, fmt.Errorf("%w: %d of %d tokens are spent and the next call may take %d; run the same command again, or raise --max-tokens or budget.max_tokens",
				fact.ErrBudget, spent, b.limit, least)
		case left < most && b.reserved > 0:
			b.mu.Unlock()
			select {
			case <-settled:
				continue
			case <-ctx.Done():
				return 0, ctx.Err()
			}
		}
		granted := min(left, most)
		b.reserved += granted
		b.mu.Unlock()
		return granted, nil
	}
}

func (b *Budget) settle(granted, used int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.reserved -= granted
	b.spent += used
	close(b.settled)
	b.settled = make(chan struct{})
}
