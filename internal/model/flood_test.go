package model_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"graphsync/fact"
	"graphsync/internal/model"
	"graphsync/internal/model/modeltest"
)

// endless is a server whose responses never end.
type endless struct {
	read atomic.Int64
	// Each response stalls after so many bytes, until resume is closed.
	stallAt int
	resume  chan struct{}
}

func (e *endless) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(&endlessBody{server: e})}, nil
}

type endlessBody struct {
	server *endless
	sent   int
}

func (b *endlessBody) Read(into []byte) (int, error) {
	if b.server.resume != nil && b.sent >= b.server.stallAt {
		<-b.server.resume
	}
	n := min(len(into), 1<<10)
	b.sent += n
	b.server.read.Add(int64(n))
	return n, nil
}

func TestAnEndlessResponseIsReadOnlyToItsLimit(t *testing.T) {
	service := serviceAt("http://127.0.0.1:1/v1")
	chat, embeddings := new(endless), new(endless)
	extractor, embedder := newExtractor(t, model.Extraction{Service: service}), newEmbedder(t, model.Embedding{Service: service, Dimensions: 1024})
	extractor.UseTransport(chat)
	embedder.UseTransport(embeddings)
	_, err := extractor.Extract(t.Context(), fact.Input{Text: passage})
	wantError(t, err, nil, "over the limit of 512 KiB")
	_, _, err = embedder.Embed(t.Context(), plain("a", "b"))
	wantError(t, err, nil, "over the limit of 336 KiB")
	if chat.read.Load() > 513<<10 || embeddings.read.Load() > 337<<10 {
		t.Errorf("%d and %d bytes were read", chat.read.Load(), embeddings.read.Load())
	}
}

func TestManyWorkersHoldFewLargeResponses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const workers = 100
		server := &endless{stallAt: 500 << 10, resume: make(chan struct{})}
		extractor := newExtractor(t, model.Extraction{Service: serviceAt("http://127.0.0.1:1/v1")})
		extractor.UseTransport(server)
		done := make(chan []error)
		go func() { done <- extractAtOnce(t, extractor, workers) }()
		synctest.Wait()
		if held := server.read.Load(); held > 4<<20 {
			t.Errorf("%d workers hold %d KiB", workers, held>>10)
		}
		close(server.resume)
		for _, err := range <-done {
			wantError(t, err, nil, "over the limit")
		}
	})
}

func TestAReplyIsLimitedByMaxOutputTokens(t *testing.T) {
	_, settings := scripted(t, always(response{Content: `{"entities": [` + strings.Repeat(`"Ada", `, 10_000) + `"Ada"]}`}))
	_, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Text: passage})
	wantError(t, err, nil, "over the limit of 64 KiB")
	settings.MaxOutputTokens = 32_000
	if err := errors.Join(extractAtOnce(t, newExtractor(t, settings), 6)...); err != nil {
		t.Error(err)
	}
}

func TestTheLargestBatchFitsItsResponse(t *testing.T) {
	const dimensions = 4096
	server := modeltest.New(t)
	// Python prints every digit of a number, and OpenAI puts each on an indented line.
	item := `{"embedding": [` + strings.Repeat("\n        -0.00012345678901234567,", dimensions-1) + `1]}`
	server.OnEmbed(func(r request) response {
		return response{Body: `{"data": [` + strings.Repeat(item+",", len(r.Inputs)-1) + item + `]}`}
	})
	embedder := newEmbedder(t, model.Embedding{Service: serviceAt(server.URL), Dimensions: dimensions, BatchSize: 2048})
	vectors, _, err := embedder.Embed(t.Context(), make([]fact.Input, embedder.BatchSize()))
	if err != nil || len(vectors) < 32 {
		t.Errorf("%d vectors, error %v", len(vectors), err)
	}
}
