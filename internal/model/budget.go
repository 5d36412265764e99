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
	// earlier and record are those of CountOverADay.
	earlier int
	record  func(tokens int)
}

// NewBudget returns a budget of maxTokens, or with 0 one that only counts.
func NewBudget(maxTokens int) *Budget {
	return &Budget{limit: maxTokens, settled: make(chan struct{})}
}

// Renew starts the next run. No call may be in flight.
func (b *Budget) Renew() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent, b.earlier, b.record = 0, 0, nil
}

// CountOverADay makes this run share the cap with the earlier ones of a watch. Record is told of
// each call as it ends, one at a time, so that a process that is killed forgets none.
func (b *Budget) CountOverADay(earlier int, record func(tokens int)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.earlier, b.record = earlier, record
}

func (b *Budget) exhausted(needed int) error {
	period, remedy := "", "run the same command again"
	if b.record != nil {
		period, remedy = " within a day", "wait for the watch to go on as those tokens age"
	}
	return fmt.Errorf("%w: %d of %d tokens are spent%s and the next call may take %d; %s, or raise --max-tokens or budget.max_tokens",
		fact.ErrBudget, b.earlier+b.spent, b.limit, period, needed, remedy)
}

// Spent is the tokens of all finished calls, failed ones too.
func (b *Budget) Spent() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spent
}

// CountLate counts toward a watch's day what workers spent for an earlier run, after that run had ended.
func (b *Budget) CountLate(tokens int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.record != nil && tokens > 0 {
		b.earlier += tokens
		b.record(tokens)
	}
}

func (b *Budget) left() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.limit - b.earlier - b.spent
}

// reserve grants most tokens, waiting for calls in flight to give back what
// they do not use. With none in flight it grants what is left, down to least.
func (b *Budget) reserve(ctx context.Context, least, most int) (int, error) {
	for {
		b.mu.Lock()
		left, settled := b.limit-b.earlier-b.spent-b.reserved, b.settled
		switch {
		case b.limit <= 0:
			left = most
		case left+b.reserved < least:
			defer b.mu.Unlock()
			return 0, b.exhausted(least)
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
	if b.spent += used; b.record != nil && used > 0 {
		b.record(used)
	}
	close(b.settled)
	b.settled = make(chan struct{})
}
