package model

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"graphsync/fact"
)

var (
	errTooLong     = errors.New("the input is too long for the model")
	errFiltered    = errors.New("the provider's content filter rejected the passage")
	errFailsOnText = errors.New("the server fails on this text")
)

// fault is a server's complaint, or with status 0 a failed connection.
type fault struct {
	status     int
	message    string // fit to show
	words      string // its code, type and message, in lower case
	retryAfter time.Duration
}

func (f *fault) Error() string {
	if f.status == 0 {
		return f.message
	}
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", f.status, f.message), ": ")
}

// mentions is how faults are told apart: providers agree on no codes.
func (f *fault) mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(f.words, word) })
}

// rejects reports whether the server objects to one of the named parameters.
func (f *fault) rejects(parameters ...string) bool {
	return slices.Contains([]int{400, 422, 500, 501}, f.status) && f.mentions(parameters...)
}

// wantsShorterReply reports whether the request may pass with a lower max_tokens,
// which counts against the model's context and against the token rate.
func (f *fault) wantsShorterReply() bool {
	return f.mentions("request too large") ||
		f.rejects("max_tokens", "max_completion_tokens", "in the completion", "output tokens") && f.mentions("too large", "at most", "less than", "maximum")
}

// saysTooLong reports whether the request may pass with less text.
func (f *fault) saysTooLong() bool {
	if f.status == http.StatusTooManyRequests {
		return f.mentions("request too large")
	}
	return f.status == http.StatusRequestEntityTooLarge ||
		f.mentions("context_length", "context length", "context_size", "context size", "context window", "too large to process", "too long",
			"exceeds the maximum number of tokens", "maximum input length", "maximum model length", "maximum allowed token", "must have less than",
			"too many input tokens", "max_tokens_per_request")
}

// verdict says whose fault it is, or returns nil if trying again may help.
func (f *fault) verdict(key Key) error {
	refused := func(remedy string) error { return fmt.Errorf("%w: %w; %s", fact.ErrRefused, f, remedy) }
	limited := f.status == http.StatusTooManyRequests
	switch {
	case f.status == 0:
		return nil
	case f.status == http.StatusUnauthorized || f.status == http.StatusForbidden && key.Secret == "" ||
		f.mentions("invalid_api_key", "valid api key", "api key not valid", "incorrect api key", "authorization header"):
		return fmt.Errorf("%w: HTTP %d: %s", fact.ErrRefused, f.status, key.remedy())
	case limited && f.mentions("perday"):
		return refused("the daily quota is used up: run again tomorrow, or raise the quota")
	// Some providers call a rate a quota. They then say when to come back or, like Google, that a resource is exhausted.
	case f.status == http.StatusPaymentRequired || f.mentions("insufficient_quota", "billing_hard_limit", "credit balance") ||
		limited && f.retryAfter == 0 && f.mentions("quota") && !f.mentions("retry", "rate limit", "per minute", "resource_exhausted", "resource has been exhausted"):
		return refused("the quota is exhausted: add credit and run again")
	case f.mentions("content_filter", "content_policy", "content management policy", "was flagged"):
		return fmt.Errorf("%w: %w", errFiltered, f)
	case f.saysTooLong():
		return fmt.Errorf("%w: %w", errTooLong, f)
	case f.status == http.StatusForbidden:
		return refused("check that the key may use this model")
	case f.status/100 == 3:
		return refused("redirects are not followed: set base_url to the final address")
	case slices.Contains([]int{404, 405, 501}, f.status) ||
		f.mentions("model_not_found", "invalid model", "unknown model", "model not found", "does not support chat", "does not support embed"):
		return refused("check model, and base_url, which usually ends in /v1")
	case limited || f.status == http.StatusRequestTimeout || f.status >= 500:
		return nil
	}
	return f
}
