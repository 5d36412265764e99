package model

import (
	"context"
	"sync/atomic"
	"time"

	"graphsync/fact"
)

// A call that another process makes is counted here in two steps. The coordinator lends it a part of the
// budget and of the rates, the worker keeps within that, and the coordinator then settles what was used.

// mostRequests is how many times a call may take the tokens of its first request: a passage is asked for whole, in halves and in quarters.
const mostRequests = 8

// Need is what the first request of a call reserves.
type Need struct{ Least, Most int }

// Need returns that of extracting a passage.
func (e *Extractor) Need(p fact.Input) Need {
	input, output := e.Estimate(p)
	return Need{withMargin(input) + output, withMargin(input) + e.maxOutput}
}

// Need returns that of embedding a batch.
func (e *Embedder) Need(passages []fact.Input) Need {
	tokens := 0
	for _, p := range passages {
		tokens += e.Estimate(p.String())
	}
	return Need{withMargin(tokens), withMargin(tokens)}
}

// Allowance is what some calls, made one after another, may use.
type Allowance struct {
	// Tokens is a cap only if Capped is set.
	Tokens int
	Capped bool
	// The rates space the requests after the first, which the coordinator has timed.
	RequestsPerMinute, TokensPerMinute int
}

// Usage is what calls used of an Allowance.
type Usage struct {
	// Charged is the tokens that count against the rate, which include room for replies.
	Tokens, Requests, Charged int
}

// Lender lends the budget and the rates of one service.
type Lender struct{ client *client }

// Lender returns that of the model.
func (e *Extractor) Lender() *Lender { return &Lender{e.client} }

// Lender returns that of the embedder.
func (e *Embedder) Lender() *Lender { return &Lender{e.client} }

// Paced reports whether the service has a rate. Each call then needs an Allowance of its own.
func (l *Lender) Paced() bool {
	return l.client.service.RequestsPerMinute+l.client.service.TokensPerMinute > 0
}

// PerSecond is how many calls like one the rates allow in a second, and at least 1.
func (l *Lender) PerSecond(need Need) int {
	spacing := max(share(1, l.client.service.RequestsPerMinute), share(need.Most, l.client.service.TokensPerMinute), time.Millisecond)
	return max(1, int(time.Second/spacing))
}

// Lend waits until the first of some calls may start. If the budget is low, it covers only some of them, so that each of
// the workers' slots can have a part. Sharers is the number of allowances that are in use with this one.
func (l *Lender) Lend(ctx context.Context, needs []Need, slots int, sharers func() int) (Allowance, error) {
	service, most := l.client.service, (mostRequests-1)*needs[0].Most
	for _, need := range needs {
		most += need.Most
	}
	if budget := service.Budget; budget.limit > 0 {
		most = min(most, max(budget.left()/slots, (mostRequests+1)*needs[0].Most))
	}
	granted, err := service.Budget.reserve(ctx, needs[0].Least, most)
	if err != nil {
		return Allowance{}, err
	}
	if err := l.client.gate.enter(ctx, needs[0].Most); err != nil {
		service.Budget.settle(granted, 0)
		return Allowance{}, err
	}
	part := func(rate int) int { return min(rate, max(1, rate/sharers())) }
	return Allowance{granted, service.Budget.limit > 0, part(service.RequestsPerMinute), part(service.TokensPerMinute)}, nil
}

// Settle ends an allowance. The requests after the first delay those of later calls, so that the rates hold for the sum.
func (l *Lender) Settle(a Allowance, first Need, used Usage) {
	l.client.service.Budget.settle(a.Tokens, used.Tokens)
	l.client.gate.charge(max(0, used.Requests-1), max(0, used.Charged-first.Most))
}

// Meter keeps a worker's calls within an Allowance.
type Meter struct {
	budget            *Budget
	gate              gate
	requests, charged atomic.Int64
}

type meterKey struct{}

// WithMeter returns a context under which calls use an allowance in place of their service's budget.
func WithMeter(ctx context.Context, a Allowance) (context.Context, *Meter) {
	m := &Meter{budget: NewBudget(0), gate: gate{requestsPerMinute: a.RequestsPerMinute, tokensPerMinute: a.TokensPerMinute}}
	if a.Capped {
		m.budget = NewBudget(a.Tokens)
	}
	return context.WithValue(ctx, meterKey{}, m), m
}

// Covers reports whether a call could not run out of tokens halfway.
func (m *Meter) Covers(need Need) bool {
	return m.budget.limit == 0 || m.budget.limit-m.budget.Spent() >= mostRequests*need.Most
}

// Usage counts the calls so far.
func (m *Meter) Usage() Usage {
	return Usage{m.budget.Spent(), int(m.requests.Load()), int(m.charged.Load())}
}

func (m *Meter) enter(ctx context.Context, tokens int) error {
	m.requests.Add(1)
	m.charged.Add(int64(tokens))
	return m.gate.enter(ctx, tokens)
}
