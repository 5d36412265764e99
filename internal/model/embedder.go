package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	// plainWord is a text that every working server embeds.
	plainWord = "hello"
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
	// strict is set for a server that rejects the truncate parameter, which is no part of OpenAI's API.
	strict atomic.Bool
	limit  inputLimit

	queryPrefix, passagePrefix string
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
	e := &Embedder{
		client: c, dimensions: settings.Dimensions, batchSize: min(cmp.Or(settings.BatchSize, 32), fitting, maxBatch),
		shorten:     settings.Shorten || isOpenAI(settings.BaseURL),
		queryPrefix: settings.QueryPrefix, passagePrefix: settings.PassagePrefix,
	}
	e.limit.fits.Store(smallestLimit - 1)
	if isOpenAI(settings.BaseURL) {
		e.strict.Store(true)
		e.limit.fits.Store(neverCuts)
	}
	return e, nil
}

// Fingerprint is equal for two embedders whose vectors may be compared. It holds no
// version of ours, since a change would embed every collection again without asking.
func (e *Embedder) Fingerprint() string {
	parts := []string{"embed/1", e.client.service.Model, e.client.service.Identity, strconv.Itoa(e.dimensions)}
	if e.passagePrefix != "" {
		parts = append(parts, e.passagePrefix)
	}
	return fact.Fingerprint(parts...)
}

// BatchSize is the most passages that Embed takes.
func (e *Embedder) BatchSize() int { return e.batchSize }

// Estimate guesses the tokens of one text, which is a passage joined to its context.
func (e *Embedder) Estimate(text string) int { return estimateInput(e.passagePrefix + text) }

// Embed returns a vector for each passage, in order, or none, and the tokens spent. A passage that is too
// long for the model is embedded in pieces. An error that wraps no sentinel of fact may be the fault of one passage.
func (e *Embedder) Embed(ctx context.Context, passages []fact.Input) ([][]float32, int, error) {
	if len(passages) > e.batchSize {
		return nil, 0, fmt.Errorf("embed %d texts: a batch holds %d", len(passages), e.batchSize)
	}
	job := &embedJob{Embedder: e}
	vectors, err := job.vectors(ctx, passages)
	return vectors, job.tokens, err
}

// embedJob counts the tokens of the requests for one batch.
type embedJob struct {
	*Embedder
	tokens int
}

// sendOnce makes one request. A 500 gives errFailsOnText.
func (j *embedJob) sendOnce(ctx context.Context, texts ...string) (embedded, error) {
	out, err := j.embed(ctx, texts, j.client.service.Budget, retries{except: http.StatusInternalServerError}, true)
	j.tokens += out.tokens
	return out, err
}

// send follows each 500 with a request for one plain word. Ollama answers 500 to
// certain texts every time, and also when it is broken, and that tells the two apart.
func (j *embedJob) send(ctx context.Context, texts []string) (embedded, error) {
	for tries := 1; ; tries++ {
		out, err := j.sendOnce(ctx, texts...)
		if !errors.Is(err, errFailsOnText) {
			return out, err
		}
		word, outage := j.embed(ctx, []string{plainWord}, j.client.service.Budget, retries{}, false)
		if j.tokens += word.tokens; outage != nil {
			return out, outage
		}
		// The caller tries a batch again in halves, which also finds the text.
		if len(texts) > 1 || tries == maxTries {
			return out, fmt.Errorf("%w; reword the passage, exclude its document or use another model", err)
		}
	}
}

// EmbedQuery embeds a query for somebody who is waiting. It gives up after two tries
// or ten seconds, whether the server hangs or asks for a pause. It is outside the budget.
func (e *Embedder) EmbedQuery(ctx context.Context, text string) ([]float32, error) {
	const tries, patience = 2, 10 * time.Second
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	out, err := e.embed(limited, []string{e.queryPrefix + text}, NewBudget(0), retries{tries: tries}, false)
	switch {
	case err == nil:
		return out.vectors[0], nil
	case limited.Err() != nil && ctx.Err() == nil:
		return nil, e.client.describe(fmt.Errorf("%w: no answer within %s; check the server", fact.ErrUnavailable, patience))
	}
	return nil, err
}

// embedded is the answer to one request. Its tokens are set even beside an error.
type embedded struct {
	vectors [][]float32
	response
}

// embed makes one request. Uncut asks the server to refuse a text that it would otherwise cut.
func (e *Embedder) embed(ctx context.Context, texts []string, budget *Budget, policy retries, uncut bool) (out embedded, err error) {
	body := struct {
		Model      string   `json:"model"`
		Input      []string `json:"input"`
		Dimensions int      `json:"dimensions,omitempty"`
		Truncate   *bool    `json:"truncate,omitempty"`
	}{Model: e.client.service.Model}
	var expected cost
	for _, text := range texts {
		body.Input = append(body.Input, cmp.Or(text, " ")) // OpenAI rejects an empty one
		expected.input += estimateInput(text)
		if uncut && mostTokens(text) >= smallestLimit && !e.strict.Load() {
			body.Truncate = new(false)
		}
	}
	out.response, err = e.client.call(ctx, request{
		budget: budget,
		cost:   &expected, retries: policy, limit: responseLimit(len(texts) * e.dimensions * componentBytes),
		read: func(raw []byte) (err error) {
			out.vectors, err = e.read(raw, len(texts))
			return err
		},
		body: func(int) ([]byte, error) {
			if body.Dimensions = e.dimensions; !e.shorten || e.fixedSize.Load() {
				body.Dimensions = 0
			}
			return json.Marshal(body)
		},
		adapt: func(f *fault) bool {
			switch {
			case body.Dimensions != 0 && f.rejects("dimension", "matryoshka"):
				e.fixedSize.Store(true)
			case body.Truncate == nil || f.saysTooLong():
				return false
			case f.rejects("truncate"):
				body.Truncate = nil
				e.strict.Store(true)
			// A server may not name the field that it rejects. That is not remembered, since the fault may be a text's.
			case f.status == http.StatusBadRequest || f.status == http.StatusUnprocessableEntity:
				body.Truncate = nil
			default:
				return false
			}
			return true
		},
	})
	if err != nil {
		return out, e.client.describe(err)
	}
	return out, nil
}
