package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"graphsync/fact"
)

const (
	maxBatch = 2048
	// componentBytes is the most that a number takes in a response, with every digit and an indent.
	componentBytes = 40
)

// Embedder turns texts into vectors of one size.
type Embedder struct {
	client                *client
	dimensions, batchSize int
	// shorten says that requests name the size of the vectors. Ollama cuts any
	// model's vector to that size, which would hide a wrong setting.
	shorten bool
	// fixedSize is set once the server has rejected the dimensions parameter.
	fixedSize atomic.Bool
}

// NewEmbedder checks the settings and calls nothing.
func NewEmbedder(settings Embedding) (*Embedder, error) {
	switch {
	case settings.Dimensions <= 0:
		return nil, errors.New("dimensions is not set: give the size of the model's vectors")
	case settings.BatchSize < 0:
		return nil, errors.New("batch_size is negative: leave it out for the default")
	}
	c, err := newClient(settings.Service, "embeddings")
	if err != nil {
		return nil, err
	}
	fitting := max(1, (maxResponseBytes-envelopeBytes)/(componentBytes*settings.Dimensions))
	return &Embedder{
		client: c, dimensions: settings.Dimensions, batchSize: min(cmp.Or(settings.BatchSize, 32), fitting, maxBatch),
		shorten: settings.Shorten || isOpenAI(settings.BaseURL),
	}, nil
}

// Fingerprint is equal for two embedders whose vectors may be compared. It holds no
// version of ours, since a change would embed every collection again without asking.
func (e *Embedder) Fingerprint() string {
	return fact.Fingerprint("embed/1", e.client.service.Model, e.client.service.Identity, strconv.Itoa(e.dimensions))
}

// BatchSize is the most texts that Embed takes.
func (e *Embedder) BatchSize() int { return e.batchSize }

// Estimate guesses the tokens of one text.
func (e *Embedder) Estimate(text string) int { return 2 + estimateTokens(text) }

// Embed returns a vector for each text, in order, or none. An error that wraps
// no sentinel of fact may be the fault of one text.
//
// Ollama answers 500 to certain texts every time, and also when it is broken.
// So each 500 is followed by a request for one plain word, which tells the two apart.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, int, error) {
	tokens := 0
	for tries := 1; ; tries++ {
		vectors, spent, err := e.embed(ctx, texts, e.client.service.Budget, retries{except: http.StatusInternalServerError})
		tokens += spent
		if !errors.Is(err, errFailsOnText) {
			return vectors, tokens, err
		}
		_, spent, outage := e.embed(ctx, []string{"hello"}, e.client.service.Budget, retries{})
		if tokens += spent; outage != nil {
			return nil, tokens, outage
		}
		// The caller tries a batch again in halves, which also finds the text.
		if len(texts) > 1 || tries == maxTries {
			return nil, tokens, fmt.Errorf("%w; reword the passage, exclude its document or use another model", err)
		}
	}
}

// EmbedQuery is Embed for somebody who is waiting. It gives up after two tries
// or ten seconds, whether the server hangs or asks for a pause. It is outside the budget.
func (e *Embedder) EmbedQuery(ctx context.Context, text string) ([]float32, error) {
	const tries, patience = 2, 10 * time.Second
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	vectors, _, err := e.embed(limited, []string{text}, NewBudget(0), retries{tries: tries})
	switch {
	case err == nil:
		return vectors[0], nil
	case limited.Err() != nil && ctx.Err() == nil:
		return nil, e.client.describe(fmt.Errorf("%w: no answer within %s; check the server", fact.ErrUnavailable, patience))
	}
	return nil, err
}

func (e *Embedder) embed(ctx context.Context, texts []string, budget *Budget, policy retries) (vectors [][]float32, tokens int, err error) {
	if len(texts) == 0 {
		return nil, 0, nil
	}
	if len(texts) > e.batchSize {
		return nil, 0, fmt.Errorf("embed %d texts: a batch holds %d", len(texts), e.batchSize)
	}
	body := struct {
		Model      string   `json:"model"`
		Input      []string `json:"input"`
		Dimensions int      `json:"dimensions,omitempty"`
	}{Model: e.client.service.Model}
	var expected cost
	for _, text := range texts {
		body.Input = append(body.Input, cmp.Or(text, " ")) // OpenAI rejects an empty one
		expected.input += e.Estimate(text)
	}
	res, err := e.client.call(ctx, request{
		budget: budget,
		cost:   &expected, retries: policy, limit: responseLimit(len(texts) * e.dimensions * componentBytes),
		read: func(raw []byte) (err error) {
			vectors, err = e.read(raw, len(texts))
			return err
		},
		body: func(int) ([]byte, error) {
			if body.Dimensions = e.dimensions; !e.shorten || e.fixedSize.Load() {
				body.Dimensions = 0
			}
			return json.Marshal(body)
		},
		adapt: func(f *fault) bool {
			rejected := body.Dimensions != 0 && f.rejects("dimension", "matryoshka")
			if rejected {
				e.fixedSize.Store(true)
			}
			return rejected
		},
	})
	if errors.Is(err, errTooLong) {
		err = fmt.Errorf("%w; raise the server's limit or lower split.max_chars", err)
	}
	if err != nil {
		return nil, res.tokens, e.client.describe(err)
	}
	return vectors, res.tokens, nil
}

func (e *Embedder) read(raw []byte, count int) ([][]float32, error) {
	var body struct {
		// Items past the end of an array are skipped, so a flood of them takes no memory.
		Data [maxBatch + 1]*struct {
			Index     *int        `json:"index"`
			Embedding []component `json:"embedding"`
		} `json:"data"`
	}
	if err := json.Unmarshal(raw, &body); err != nil {
		return nil, errors.New("the response is not a list of finite vectors; check base_url and model")
	}
	given := 0
	for given < len(body.Data) && body.Data[given] != nil {
		given++
	}
	if given != count {
		return nil, fmt.Errorf("the server gave %d vectors for %d texts", given, count)
	}
	vectors := make([][]float32, count)
	for i, item := range body.Data[:count] {
		if item.Index != nil {
			i = *item.Index
		}
		switch size := len(item.Embedding); {
		case i < 0 || i >= count || vectors[i] != nil:
			return nil, fmt.Errorf("the server's vectors are not numbered 0 to %d", count-1)
		case size != e.dimensions && size > 0:
			return nil, e.wrongSize(size)
		}
		var squares float32
		vectors[i] = make([]float32, e.dimensions)
		for j, x := range item.Embedding {
			vectors[i][j] = float32(x)
			squares += float32(x * x)
		}
		// Cosine similarity is undefined for these, and Neo4j would not index them.
		if squares == 0 || math.IsInf(float64(squares), 0) {
			return nil, errors.New("the server gave a vector whose length is zero or not finite")
		}
	}
	return vectors, nil
}

func (e *Embedder) wrongSize(size int) error {
	remedy := "correct embed.dimensions"
	if size > e.dimensions && !e.shorten {
		remedy += ", or set embed.shorten: true if the model is trained to give shorter vectors"
	}
	return fmt.Errorf("%w: its vectors have %d dimensions, not %d; %s", fact.ErrRefused, size, e.dimensions, remedy)
}

// component refuses null, which is how llama.cpp writes NaN and which would
// otherwise be read as 0.
type component float32

func (c *component) UnmarshalJSON(raw []byte) error {
	x, err := strconv.ParseFloat(string(raw), 32)
	*c = component(x)
	return err
}
