package fact

import "errors"

// An extractor, enricher or embedder wraps one of these when the fault is not
// the document's. Any other error counts against the document's attempts.
var (
	// ErrUnavailable is an outage that a later run may not meet.
	ErrUnavailable = errors.New("service unavailable")
	// ErrRefused is a fault that every further call would meet, such as a bad
	// key or an exhausted quota. It stops the run.
	ErrRefused = errors.New("service refused")
	// ErrBudget stops the run's paid calls. The next run goes on from there.
	ErrBudget = errors.New("token budget reached")
)
