package model

import (
	"context"
	"fmt"
	"sync"
	"time"

	"graphsync/fact"
)

// maxPause is the longest Retry-After that is waited for.
const maxPause = 2 * time.Minute

// gate spaces the requests of all workers: by the set rates, and by one pause
// that any of them starts when the server pushes back. It allows no bursts,
// since providers enforce a minute's limit over shorter spans.
type gate struct {
	requestsPerMinute, tokensPerMinute int

	mu                                  sync.Mutex
	pausedUntil, nextRequest, nextToken time.Time
}

func (g *gate) enter(ctx context.Context, tokens int) error {
	for ctx.Err() == nil {
		g.mu.Lock()
		now := time.Now()
		pause := g.pausedUntil.Sub(now)
		wait := max(pause, g.nextRequest.Sub(now), g.nextToken.Sub(now))
		if wait <= 0 {
			g.nextRequest, g.nextToken = now.Add(share(1, g.requestsPerMinute)), now.Add(share(tokens, g.tokensPerMinute))
		}
		g.mu.Unlock()
		switch {
		case wait <= 0:
			return nil
		case pause > maxPause:
			return fmt.Errorf("%w: the server asks for a pause of %s; run again after it", fact.ErrUnavailable, pause.Round(time.Second))
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// charge adds the requests and the tokens that a call took beyond those that it entered with.
func (g *gate) charge(requests, tokens int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.nextRequest = g.nextRequest.Add(share(requests, g.requestsPerMinute))
	g.nextToken = g.nextToken.Add(share(tokens, g.tokensPerMinute))
}

func (g *gate) pause(length time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if until := time.Now().Add(length); until.After(g.pausedUntil) {
		g.pausedUntil = until
	}
}

// share is the part of a minute that n units take at a rate.
func share(n, perMinute int) time.Duration {
	if perMinute <= 0 {
		return 0
	}
	return time.Duration(float64(time.Minute) * float64(n) / float64(perMinute))
}
