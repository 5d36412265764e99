// Package web lists and reads the pages and files of a web site.
package web

import (
	"context"
	"errors"
	"time"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

// Settings says which site to read.
type Settings struct {
	URL       string
	Depth     *int
	Delay     *time.Duration
	MaxPages  int
	MaxBytes  int64
	MaxTime   time.Duration
	Headers   map[string]string
	Filter    upstream.Filter
	SpoolDir  string
	UserAgent string
}

// Site is one web source.
type Site struct{}

// New checks the settings.
func New(Settings) (*Site, error) { return nil, errors.ErrUnsupported }

// List reports what the site has.
func (*Site) List(context.Context, fact.ListRequest) (fact.Listing, error) {
	return fact.Listing{}, errors.ErrUnsupported
}

// Read returns one document.
func (*Site) Read(context.Context, fact.Entry) (fact.Content, error) {
	return fact.Content{}, errors.ErrUnsupported
}

// Close removes the spool.
func (*Site) Close() error { return nil }
