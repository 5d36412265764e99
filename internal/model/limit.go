package model

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync"
	"sync/atomic"

	"graphsync/fact"
)

const (
	// slack is how far below its limit a server may count a text that it cut.
	slack = 2
	// smallestLimit is the least that a model takes, less the slack and the two tokens that some servers do not count.
	smallestLimit = 128 - slack - 2
	neverCuts     = math.MaxInt32
	// maxSingles is how many texts are sent alone before the limit is measured. That costs
	// requests but no tokens, so a run that embeds a few edits pays for nothing else.
	maxSingles = 4
)

// inputLimit is what is known of a server that cuts a long text and answers all the same, as
// Ollama does. Only its count of tokens shows a cut, and it gives one count for a whole request.
type inputLimit struct {
	// fits is a count of tokens up to which no text is cut.
	fits atomic.Int64
	// cutsAt is the server's limit, or 0 while it is not known to cut.
	cutsAt  atomic.Int64
	singles atomic.Int64
	// measuring lets the first worker measure for all.
	measuring sync.Mutex
}

// doubts reports whether a text may be over the limit.
func (l *inputLimit) doubts(text string) bool { return int64(mostTokens(text)) > l.fits.Load() }

// exceededBy reports whether a text's estimate is over a known limit, of which it may take a share.
func (l *inputLimit) exceededBy(text string, share float64) bool {
	limit := l.cutsAt.Load()
	return limit > 0 && float64(estimateInput(text)) > share*float64(limit)
}

// wantsAlone reports whether some doubtful texts should each have a request, and so a count, of their own.
func (l *inputLimit) wantsAlone(doubtful int) bool {
	return l.cutsAt.Load() > 0 || l.singles.Add(int64(doubtful)) <= maxSingles
}

// mayHaveCut reports whether the count of a request leaves it open that one of its texts is too long.
func (l *inputLimit) mayHaveCut(texts []string, reported int) bool {
	// Some servers report no count, or a made-up one.
	const madeUp = 10
	if reported < smallestLimit && reported <= madeUp*len(texts) {
		return false
	}
	if len(texts) > 1 || l.cutsAt.Load() > 0 {
		return true
	}
	round := (reported+slack+2)%128 <= slack+2 || (reported+slack)%50 <= slack
	return round && reported >= smallestLimit || float64(estimateInput(texts[0])) > wholeShare*float64(max(reported, smallestLimit))
}

// measure finds out whether the server cuts anything as long as a text, and where. It sends made-up
// words, each at least a token: fewer tokens than words, and no more for more words, prove a cut.
func (j *embedJob) measure(ctx context.Context, text string) error {
	l := &j.limit
	l.measuring.Lock()
	defer l.measuring.Unlock()
	if l.cutsAt.Load() > 0 || !l.doubts(text) {
		return nil
	}
	var failure error
	count := func(words int) int {
		if failure != nil {
			return 0
		}
		var out embedded
		out, failure = j.sendOnce(ctx, strings.Repeat("word ", words))
		return out.usage.Prompt
	}
	// The margin spares another measurement for each text that is a little longer.
	words := withMargin(mostTokens(text))
	switch reported := count(words); {
	case reported >= words:
		l.fits.Store(int64(reported - slack - 1))
	case reported >= smallestLimit && count(2*words) == reported && count(1) < smallestLimit && failure == nil:
		// A worker that sees the limit must see what fits under it too.
		l.fits.Store(int64(reported - slack - 1))
		l.cutsAt.Store(int64(reported))
	case ctx.Err() != nil || errors.Is(failure, fact.ErrUnavailable) || errors.Is(failure, fact.ErrRefused) || errors.Is(failure, fact.ErrBudget):
		return failure
	default: // The server refuses a long text, or its counts mean nothing.
		l.fits.Store(neverCuts)
	}
	return nil
}
