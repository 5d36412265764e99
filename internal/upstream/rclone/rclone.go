// Package rclone lists and reads the documents in a folder of any remote that the rclone program reaches.
//
// Cloud services list files that they do not serve, and leave out files that they have, all with no error.
// So each absence is checked with a second listing, and each download is checked by itself.
package rclone

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"sync"
	"time"

	"graphsync/internal/upstream"
)

// Settings say which folder to read.
type Settings struct {
	Address  Address
	Selector upstream.Selector
	// Scratch is a folder for downloads, which Close removes.
	Scratch string
	// MaxTime bounds each run of rclone.
	MaxTime time.Duration
}

// Remote is one rclone source. It is safe for concurrent use.
type Remote struct {
	Settings

	mu sync.Mutex // guards what follows
	// env is nil until connect has run.
	env      []string
	features features
	// sizes holds those of the last listing, by path.
	sizes map[string]int64
}

// features are what a remote's backend says of itself.
type features struct {
	// SlowHash says that it reads a whole file to give its hash, as SFTP does.
	SlowHash bool
	// BucketBased says that it is like S3, where the hash of a large object costs a request, and each upload gets a new time.
	BucketBased bool
	// ListR says that it lists many folders in one request, unless it is given a filter.
	ListR bool
}

// New touches nothing yet.
func New(s Settings) *Remote { return &Remote{Settings: s} }

// Close removes the scratch folder.
func (r *Remote) Close() error { return os.RemoveAll(r.Scratch) }

// connect asks once what the remote can do.
func (r *Remote) connect(ctx context.Context) (err error) {
	if r.env != nil {
		return nil
	}
	if r.env, err = r.environment(ctx); err != nil {
		return err
	}
	var backend struct{ Features features }
	if _, err = r.run(ctx, func(from io.Reader) error { return json.NewDecoder(from).Decode(&backend) }, "backend", "features", root); err != nil {
		r.env = nil
	}
	r.features = backend.Features
	return err
}
