// Package model extracts facts and embeds text through the OpenAI-compatible
// API. Its types are safe for concurrent use.
package model

import "time"

// Service says where a model is and how hard it may be driven.
type Service struct {
	// BaseURL is required: there is no default provider.
	BaseURL string
	Model   string
	Key     Key
	// APIVersion selects Azure's addressing and key header.
	APIVersion string
	// Identity stands for what the service cannot report, such as new weights
	// under an old name.
	Identity string
	// Timeout bounds one request; 0 is five minutes.
	Timeout time.Duration
	// Backoff is the pause before the first retry, which then doubles; 0 is 250 ms.
	Backoff time.Duration
	// A rate of 0 is no limit.
	RequestsPerMinute, TokensPerMinute int
	// Budget may be nil.
	Budget *Budget
}

// Extraction configures an Extractor.
type Extraction struct {
	Service
	// Reply is "json", the default, or "cypher".
	Reply string
	// Prompt replaces the default prompt. {{labels}} and {{relationships}} in
	// it stand for the lists below.
	Prompt                string
	Labels, Relationships []string
	// MaxOutputTokens bounds one reply; 0 is 4,096.
	MaxOutputTokens int
}

// Embedding configures an Embedder.
type Embedding struct {
	Service
	// Dimensions is required.
	Dimensions int
	// Shorten asks the server for vectors of that size, which only some models
	// are trained for. OpenAI and Azure are always asked, since they refuse it for the others.
	Shorten bool
	// BatchSize is the most texts in one request; 0 is 32.
	BatchSize int
	// The prefixes are put before each query and each passage, as some models are trained to expect.
	QueryPrefix, PassagePrefix string
}
