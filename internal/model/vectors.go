package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"graphsync/fact"
)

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
