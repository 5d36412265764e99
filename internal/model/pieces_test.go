package model_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"graphsync/fact"
	"graphsync/internal/model"
	"graphsync/internal/model/modeltest"
)

const (
	vectorSize = 256
	// The server of withLimit counts a token for every four bytes, and takes 256.
	limitBytes = 1024
)

// withLimit starts a server that refuses a request with a long text if refuse gives a failure, and otherwise cuts the text.
func withLimit(t *testing.T, refuse func(r request, text string) response) (*modeltest.Server, model.Embedding) {
	server := modeltest.New(t)
	server.OnEmbed(func(r request) (out response) {
		for _, text := range r.Inputs {
			if failure := refuse(r, text); len(text) > limitBytes && failure.Status != 0 {
				return failure
			}
			text = text[:min(len(text), limitBytes)]
			out.Vectors, out.PromptTokens = append(out.Vectors, modeltest.Vector(text, vectorSize, 0)), out.PromptTokens+len(text)/4
		}
		return out
	})
	return server, model.Embedding{Service: serviceAt(server.URL), Dimensions: vectorSize}
}

func cutting(request, string) response { return response{} }

func refusing(status int, message string) func(request, string) response {
	return func(request, string) response { return modeltest.Error(status, "", message) }
}

// prose returns a passage of about a size, whose words are its own.
func prose(id, size int) fact.Input {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		fmt.Fprintf(&text, "valve%c%c%c%c ", 'a'+id/26, 'a'+id%26, 'a'+i/26, 'a'+i%26)
	}
	return fact.Input{Text: strings.TrimSpace(text.String())}
}

func embed(t *testing.T, embedder *model.Embedder, passages ...fact.Input) [][]float32 {
	t.Helper()
	vectors, _, err := embedder.Embed(t.Context(), passages)
	if err != nil {
		t.Fatal(err)
	}
	return vectors
}

func TestALongPassageIsEmbeddedWholeAndAlwaysAlike(t *testing.T) {
	const ollama = "the input length exceeds the context length"
	var passages []fact.Input
	for i, size := range []int{30, 600, 1000, 1020, 1030, 1100, 1270, 1300, 1900, 2100, 5000} {
		passages = append(passages, prose(i, size))
	}
	for name, refuse := range map[string]func(request, string) response{
		"OpenAI":       refusing(400, "Invalid 'input[0]': maximum input length is 8192 tokens."),
		"vLLM":         refusing(400, "This model's maximum context length is 256 tokens. However, you requested 300 tokens in the input for embedding generation."),
		"llama.cpp":    refusing(500, "input (1442 tokens) is too large to process. increase the physical batch size"),
		"TEI":          refusing(422, "Input validation error: `inputs` must have less than 256 tokens. Given: 300"),
		"a silent cut": cutting,
		"Ollama, which cuts some and refuses others": func(r request, text string) response {
			if strings.Contains(text, "valve") && len(text)%20 == 9 {
				return modeltest.Error(400, "", ollama)
			}
			return response{}
		},
		"a server that obeys truncate": func(r request, _ string) response {
			if string(r.Fields["truncate"]) == "false" {
				return modeltest.Error(400, "", ollama)
			}
			return response{}
		},
	} {
		t.Run(name, func(t *testing.T) {
			server, settings := withLimit(t, refuse)
			embedder := newEmbedder(t, settings)
			first, tokens, err := embedder.Embed(t.Context(), passages)
			if err != nil || tokens != server.Tokens() {
				t.Fatalf("%d tokens counted of %d; error %v", tokens, server.Tokens(), err)
			}
			later := embed(t, embedder, passages...)
			for i, p := range passages {
				whole := modeltest.Vector(p.Text, vectorSize, 0)
				if len(p.Text) < limitBytes-16 && !slices.Equal(first[i], whole) {
					t.Errorf("%d bytes fit, but were split", len(p.Text))
				}
				if alike, size := dot(first[i], whole), dot(first[i], first[i]); alike < 0.99 || math.Abs(float64(size)-1) > 1e-4 {
					t.Errorf("%d bytes: the vector has the length %.3f, and is %.3f like that of all the words", len(p.Text), size, alike)
				}
				if alone := embed(t, newEmbedder(t, settings), p)[0]; !slices.Equal(alone, first[i]) || !slices.Equal(later[i], first[i]) {
					t.Errorf("%d bytes: the vector depends on the batch or on earlier texts", len(p.Text))
				}
			}
		})
	}
}

func TestASilentCutIsPaidForOnlyUntilTheLimitIsKnown(t *testing.T) {
	server, settings := withLimit(t, cutting)
	embedder := newEmbedder(t, settings)
	embed(t, embedder, prose(0, 1700))
	server.Reset()
	var workers sync.WaitGroup
	for id := range 8 {
		workers.Go(func() {
			if _, _, err := embedder.Embed(t.Context(), []fact.Input{prose(id, 1700), prose(id, 900), prose(id, 100)}); err != nil {
				t.Error(err)
			}
		})
	}
	workers.Wait()
	if want := 8 * (1700 + 900 + 100) / 4; server.Tokens() > want {
		t.Errorf("%d tokens were spent on %d", server.Tokens(), want)
	}
}

func TestAServerThatTakesAllIsNotMistakenForOneThatCuts(t *testing.T) {
	for name, c := range map[string]struct {
		tokens func(texts []string) int
		probes int
	}{
		"no usage":            {func([]string) int { return -1 }, 0},
		"one token":           {func([]string) int { return 1 }, 0},
		"a token for each":    {func(texts []string) int { return len(texts) }, 0},
		"a true count":        {func([]string) int { return 0 }, 1},
		"a count of words":    {func(texts []string) int { return len(strings.Fields(strings.Join(texts, " "))) }, 1},
		"always 256":          {func([]string) int { return 256 }, 3},
		"a thrifty tokenizer": {func(texts []string) int { return len(strings.Join(texts, "")) / 8 }, 2},
	} {
		t.Run(name, func(t *testing.T) {
			server := modeltest.New(t)
			server.OnEmbed(func(r request) response { return response{PromptTokens: c.tokens(r.Inputs)} })
			embedder := newEmbedder(t, model.Embedding{Service: serviceAt(server.URL), Dimensions: 16})
			var passages []fact.Input
			for id := range 10 {
				passages = append(passages, prose(id, 1900))
			}
			for range 3 {
				if got := embed(t, embedder, passages...); !slices.Equal(got[0], modeltest.Vector(passages[0].Text, 16, 0)) {
					t.Error("a passage was split")
				}
			}
			if server.EmbedCalls() != 3+c.probes || server.EmbeddedTexts() != 30+c.probes {
				t.Errorf("%d calls for %d texts, want %d probes", server.EmbedCalls(), server.EmbeddedTexts(), c.probes)
			}
		})
	}
}

func TestAFewEditsPayForNothingElse(t *testing.T) {
	server := modeltest.New(t)
	embed(t, newEmbedder(t, model.Embedding{Service: serviceAt(server.URL), Dimensions: 16}), prose(0, 1900), prose(1, 1500), prose(2, 50))
	if server.EmbeddedTexts() != 3 {
		t.Errorf("%d texts were embedded", server.EmbeddedTexts())
	}
}

func TestAStrictServerIsAskedWithoutTruncate(t *testing.T) {
	for complaint, calls := range map[string]int{`Invalid JSON payload received. Unknown name "truncate"`: 3, "Bad request": 4} {
		server := modeltest.New(t)
		server.OnEmbed(func(r request) response {
			if r.Fields["truncate"] != nil {
				return modeltest.Error(400, "", complaint)
			}
			return response{}
		})
		embedder := newEmbedder(t, model.Embedding{Service: serviceAt(server.URL), Dimensions: 16})
		embed(t, embedder, prose(0, 700))
		if embed(t, embedder, prose(1, 700)); server.EmbedCalls() != calls {
			t.Errorf("%q: %d calls, want %d", complaint, server.EmbedCalls(), calls)
		}
	}
}

func TestEachPieceHasThePrefixAndWhereThereIsRoomTheContext(t *testing.T) {
	server, settings := withLimit(t, refusing(400, "too long"))
	settings.QueryPrefix, settings.PassagePrefix = "query: ", "passage: "
	embedder := newEmbedder(t, settings)
	accepted := func(p fact.Input) (inputs []string) {
		server.Reset()
		embed(t, embedder, p)
		for _, r := range server.Embeddings() {
			if len(slices.MaxFunc(r.Inputs, func(a, b string) int { return len(a) - len(b) })) <= limitBytes {
				inputs = append(inputs, r.Inputs...)
			}
		}
		return inputs
	}
	first, second := prose(0, 700).Text, prose(1, 700).Text
	for p, want := range map[fact.Input][]string{
		{Context: "Fell pump", Text: "Use 65 Nm."}:            {"passage: Fell pump\n\nUse 65 Nm."},
		{Context: "Fell pump", Text: first + "\n\n" + second}: {"passage: Fell pump\n\n" + first, "passage: Fell pump\n\n" + second},
		{Context: first, Text: second}:                        {"passage: " + first, "passage: " + second},
	} {
		if got := accepted(p); !slices.Equal(got, want) {
			t.Errorf("embedded %q, want %q", got, want)
		}
	}
	server.Reset()
	if _, err := embedder.EmbedQuery(t.Context(), "torque"); err != nil || server.Embeddings()[0].Inputs[0] != "query: torque" {
		t.Errorf("the query was sent as %q; error %v", server.Embeddings()[0].Inputs, err)
	}
}

func TestAServerThatRefusesEveryPieceFailsSoon(t *testing.T) {
	server := modeltest.New(t)
	server.OnEmbed(always(modeltest.Error(400, "", "too long")))
	_, _, err := newEmbedder(t, model.Embedding{Service: serviceAt(server.URL), Dimensions: 16}).Embed(t.Context(), []fact.Input{prose(0, 2000)})
	if wantError(t, err, nil, "even in pieces"); server.EmbedCalls() > 30 {
		t.Errorf("%d calls", server.EmbedCalls())
	}
}

func TestOnlyThePassagePrefixChangesTheFingerprint(t *testing.T) {
	of := func(query, passage string) string {
		return newEmbedder(t, model.Embedding{Service: serviceAt("http://127.0.0.1:1"), Dimensions: 8, QueryPrefix: query, PassagePrefix: passage}).Fingerprint()
	}
	if of("query: ", "") != of("", "") || of("", "passage: ") == of("", "") {
		t.Error("stored vectors must be kept for a new query prefix, and only for that")
	}
}
