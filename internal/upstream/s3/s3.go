// Package s3 lists and reads the documents under a prefix of an S3 bucket.
package s3

import (
	"context"
	"errors"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

// Settings says which bucket to read.
type Settings struct {
	URL, Endpoint, Region string
	Filter                upstream.Filter
	Getenv                func(string) string
}

// Bucket is one S3 source.
type Bucket struct{}

// New checks the settings.
func New(Settings) (*Bucket, error) { return nil, errors.ErrUnsupported }

// List reports what the bucket has.
func (*Bucket) List(context.Context, fact.ListRequest) (fact.Listing, error) {
	return fact.Listing{}, errors.ErrUnsupported
}

// Read downloads one document.
func (*Bucket) Read(context.Context, fact.Entry) (fact.Content, error) {
	return fact.Content{}, errors.ErrUnsupported
}

// Close releases idle connections.
func (*Bucket) Close() error { return nil }
