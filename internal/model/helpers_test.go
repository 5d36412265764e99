package model_test

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/model"
	"graphsync/internal/model/modeltest"
)

const (
	key     = "sk-test-0123456789"
	passage = "Ada works at Norvane."
	answer  = `{"entities": [{"id": "a", "type": "Person", "name": "Ada"}, {"id": "n", "type": "Company", "name": "Norvane"}],
		"relationships": [{"from": "a", "to": "n", "type": "WORKS_AT"}]}`
)

type (
	request  = modeltest.Request
	response = modeltest.Response
)

func serviceAt(url string) model.Service {
	return model.Service{BaseURL: url, Model: "m", Key: model.Key{Variable: "OPENAI_API_KEY", Secret: key}, Backoff: time.Millisecond, Budget: model.NewBudget(0)}
}

// scripted starts a server and returns settings that reach it.
func scripted(t *testing.T, handler func(request) response) (*modeltest.Server, model.Extraction) {
	t.Helper()
	server := modeltest.New(t)
	server.OnChat(handler)
	return server, model.Extraction{Service: serviceAt(server.URL)}
}

func always(r response) func(request) response { return func(request) response { return r } }

func newExtractor(t *testing.T, settings model.Extraction) *model.Extractor {
	t.Helper()
	extractor, err := model.NewExtractor(settings)
	if err != nil {
		t.Fatal(err)
	}
	return extractor
}

func newEmbedder(t *testing.T, settings model.Embedding) *model.Embedder {
	t.Helper()
	embedder, err := model.NewEmbedder(settings)
	if err != nil {
		t.Fatal(err)
	}
	return embedder
}

// wantError checks an error's words, and that it wraps the given sentinel and no other.
func wantError(t *testing.T, err, sentinel error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), key[:10]) {
		t.Fatalf("got %v, want an error with %q and without the key", err, words)
	}
	for _, other := range []error{fact.ErrUnavailable, fact.ErrRefused, fact.ErrBudget} {
		if errors.Is(err, other) != errors.Is(sentinel, other) {
			t.Errorf("got %v, want it to wrap %v", err, sentinel)
		}
	}
}

// extractAtOnce makes n concurrent calls.
func extractAtOnce(t *testing.T, extractor *model.Extractor, n int) []error {
	errs := make([]error, n)
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { _, errs[i] = extractor.Extract(t.Context(), fact.Input{Text: passage}) })
	}
	all.Wait()
	return errs
}

func dot(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// plain makes passages with no context.
func plain(texts ...string) (passages []fact.Input) {
	for _, text := range texts {
		passages = append(passages, fact.Input{Text: text})
	}
	return passages
}
