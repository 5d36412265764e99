package model_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/model"
	"graphsync/internal/model/modeltest"
)

func TestEmbedIsOneRequest(t *testing.T) {
	server := modeltest.New(t)
	server.SetEmbedding(64, 7)
	service := serviceAt(server.URL)
	texts := []string{"the water pump", "a violin sonata", "Pump, water", ""}
	vectors, tokens, err := newEmbedder(t, model.Embedding{Service: service, Dimensions: 64}).Embed(t.Context(), plain(texts...))
	if err != nil || server.EmbedCalls() != 1 || tokens != server.Tokens() || tokens != service.Budget.Spent() {
		t.Fatalf("%d calls, %d tokens, error %v", server.EmbedCalls(), tokens, err)
	}
	for i, text := range texts {
		if !slices.Equal(vectors[i], modeltest.Vector(text, 64, 7)) {
			t.Errorf("%q has another text's vector", text)
		}
	}
	if dot(vectors[0], vectors[2]) <= dot(vectors[0], vectors[1]) {
		t.Error("texts that share words are not the nearer")
	}
}

func TestVectorsFollowTheirIndexes(t *testing.T) {
	server := modeltest.New(t)
	server.OnEmbed(always(response{Body: `{"data": [{"index": 1, "embedding": [0, 1]}, {"index": 0, "embedding": [1, 0]}]}`}))
	vectors, _, err := newEmbedder(t, model.Embedding{Service: serviceAt(server.URL), Dimensions: 2}).Embed(t.Context(), plain("a", "b"))
	if err != nil || vectors[0][0] != 1 || vectors[1][1] != 1 {
		t.Errorf("got %v, error %v", vectors, err)
	}
}

func TestBadVectors(t *testing.T) {
	second := func(item string) response {
		return response{Body: `{"data": [{"index": 0, "embedding": [1, 0]}, ` + item + `]}`}
	}
	for name, c := range map[string]struct {
		response response
		sentinel error
		words    string
	}{
		"too few":        {response{Vectors: [][]float32{{1, 0}}}, nil, "1 vectors for 2"},
		"wrong size":     {response{}, fact.ErrRefused, "16 dimensions, not 2"},
		"repeated index": {second(`{"index": 0, "embedding": [1, 0]}`), nil, "numbered"},
		"index too big":  {second(`{"index": 2, "embedding": [1, 0]}`), nil, "numbered"},
		"zero":           {second(`{"embedding": [0, 0]}`), nil, "zero"},
		"missing":        {second(`{"index": 1}`), nil, "zero"},
		"null":           {second(`{"embedding": [1, null]}`), nil, "finite"},
		"NaN":            {second(`{"embedding": [1, NaN]}`), nil, "finite"},
		"overflow":       {second(`{"embedding": [1, 1e39]}`), nil, "finite"},
	} {
		t.Run(name, func(t *testing.T) {
			server := modeltest.New(t)
			server.OnEmbed(always(c.response))
			vectors, _, err := newEmbedder(t, model.Embedding{Service: serviceAt(server.URL), Dimensions: 2}).Embed(t.Context(), plain("a", "b"))
			wantError(t, err, c.sentinel, c.words)
			if vectors != nil || server.EmbedCalls() != 1 {
				t.Errorf("%d calls gave %v", server.EmbedCalls(), vectors)
			}
		})
	}
}

func TestAModelOfFixedSizeIsAskedOnce(t *testing.T) {
	server := modeltest.New(t)
	server.OnEmbed(func(r request) response {
		if r.Fields["dimensions"] != nil {
			return modeltest.Error(400, "", "This model does not support specifying dimensions.")
		}
		return response{}
	})
	embedder := newEmbedder(t, model.Embedding{Service: serviceAt(server.URL), Dimensions: 16, Shorten: true})
	for want := 2; want <= 3; want++ {
		if _, _, err := embedder.Embed(t.Context(), plain("a")); err != nil || server.EmbedCalls() != want {
			t.Errorf("%d calls, want %d; error %v", server.EmbedCalls(), want, err)
		}
	}
}

func TestVectorsAreShortenedOnlyOnPurpose(t *testing.T) {
	const unused, ownSize = "http://127.0.0.1:1/v1", 8
	var fingerprints []string
	for name, c := range map[string]struct {
		address string
		shorten bool
		refusal string
	}{
		"a wrong size on Ollama": {unused, false, "8 dimensions, not 4; correct embed.dimensions, or set embed.shorten"},
		"asked for":              {unused, true, ""},
		"OpenAI":                 {"https://api.openai.com/v1", false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			embedder := newEmbedder(t, model.Embedding{Service: serviceAt(c.address), Dimensions: 4, Shorten: c.shorten})
			// Ollama cuts any model's vector to the size in the request.
			embedder.UseTransport(&offline{answer: func(sent wire) (int, string) {
				return 200, fmt.Sprintf(`{"data": [{"embedding": [1%s]}]}`, strings.Repeat(", 1", cmp.Or(sent.Dimensions, ownSize)-1))
			}})
			fingerprints = append(fingerprints, embedder.Fingerprint())
			vectors, _, err := embedder.Embed(t.Context(), plain("a"))
			if c.refusal != "" {
				wantError(t, err, fact.ErrRefused, c.refusal)
			} else if err != nil || len(vectors[0]) != 4 {
				t.Errorf("got %v, error %v", vectors, err)
			}
		})
	}
	if len(slices.Compact(fingerprints)) != 1 {
		t.Error("setting shorten would embed everything again")
	}
}

func TestA500IsTheTextsFaultOnlyIfOtherTextIsAnswered(t *testing.T) {
	for name, c := range map[string]struct {
		fails    func(text string, call int) bool
		sentinel error
		words    string
	}{
		"one text, every time": {func(text string, _ int) bool { return text == passage }, nil, "fails on this text: HTTP 500: failed to encode"},
		"every text":           {func(string, int) bool { return true }, fact.ErrUnavailable, "HTTP 500"},
		"a short outage":       {func(_ string, call int) bool { return call <= 4 }, nil, ""},
		"bad luck, twice":      {func(_ string, call int) bool { return call == 1 || call == 3 }, nil, ""},
	} {
		t.Run(name, func(t *testing.T) {
			server := modeltest.New(t)
			server.OnEmbed(func(r request) response {
				if c.fails(r.Inputs[0], server.EmbedCalls()) {
					return modeltest.Error(500, "", "failed to encode response: json: unsupported value: NaN")
				}
				return response{}
			})
			_, tokens, err := newEmbedder(t, model.Embedding{Service: serviceAt(server.URL), Dimensions: 16}).Embed(t.Context(), plain(passage))
			if c.words != "" {
				wantError(t, err, c.sentinel, c.words)
			} else if err != nil {
				t.Error(err)
			}
			if tokens != server.Tokens() {
				t.Errorf("%d tokens counted of %d", tokens, server.Tokens())
			}
		})
	}
}

func TestEmbedderSharesTheExtractorsBudget(t *testing.T) {
	server, settings := scripted(t, always(response{Content: answer, PromptTokens: 200, CompletionTokens: 295}))
	settings.Budget = model.NewBudget(500)
	if _, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Text: passage}); err != nil {
		t.Fatal(err)
	}
	_, _, err := newEmbedder(t, model.Embedding{Service: settings.Service, Dimensions: 16}).Embed(t.Context(), plain(passage))
	wantError(t, err, fact.ErrBudget, "495 of 500")
	if server.EmbedCalls() != 0 {
		t.Error("a call was made past the cap")
	}
}

func TestEmbedderFingerprint(t *testing.T) {
	of := func(url, name, identity string, dimensions, batch int) string {
		service := model.Service{BaseURL: "http://127.0.0.1:1" + url, Model: name, Identity: identity}
		return newEmbedder(t, model.Embedding{Service: service, Dimensions: dimensions, BatchSize: batch}).Fingerprint()
	}
	base := of("", "m", "", 8, 0)
	if of("/v1", "m", "", 8, 5) != base || slices.Contains([]string{of("", "n", "", 8, 0), of("", "m", "v2", 8, 0), of("", "m", "", 9, 0)}, base) {
		t.Error("the fingerprint must cover model, identity and size, and nothing else")
	}
}
