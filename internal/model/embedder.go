package model

import (
	"context"
	"errors"
)

type Embedder struct{}

func NewEmbedder(Embedding) (*Embedder, error) { return nil, errors.ErrUnsupported }
func (*Embedder) Fingerprint() string          { return "" }
func (*Embedder) BatchSize() int               { return 0 }
func (*Embedder) Estimate(text string) int     { return 0 }
func (*Embedder) Embed(ctx context.Context, texts []string) (vectors [][]float32, tokens int, err error) {
	return nil, 0, errors.ErrUnsupported
}
