package model

import (
	"context"
	"errors"

	"graphsync/fact"
)

type Extractor struct{}

func NewExtractor(Extraction) (*Extractor, error) { return nil, errors.ErrUnsupported }
func (*Extractor) Fingerprint() string            { return "" }
func (*Extractor) Extract(ctx context.Context, text string) (fact.Reply, error) {
	return fact.Reply{}, errors.ErrUnsupported
}
func (*Extractor) Estimate(text string) (input, output int) { return 0, 0 }
