package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"time"
)

// A bucket can also be the store that workers share. Names are relative to its prefix.

// Get returns an object, or an error that wraps fs.ErrNotExist.
func (b *Bucket) Get(ctx context.Context, name string) ([]byte, error) {
	res, err := b.do(ctx, request{method: http.MethodGet, key: b.prefix + name})
	if refused, ok := errors.AsType[*refusal](err); ok && refused.code == "NoSuchKey" {
		return nil, fs.ErrNotExist
	}
	return res.body, err
}

// Put stores an object. Unless it may replace one, it returns fs.ErrExist if there is one.
func (b *Bucket) Put(ctx context.Context, name string, data []byte, replace bool) error {
	_, err := b.do(ctx, request{method: http.MethodPut, key: b.prefix + name, body: data, ifAbsent: !replace})
	// Amazon answers 409 to the later of two writes that overlap.
	if status := statusOf(err); !replace && (status == http.StatusPreconditionFailed || status == http.StatusConflict) {
		return fs.ErrExist
	}
	return err
}

// Delete removes an object, if it is there.
func (b *Bucket) Delete(ctx context.Context, name string) error {
	_, err := b.do(ctx, request{method: http.MethodDelete, key: b.prefix + name})
	return err
}

// Objects returns when each object under a folder was written, by its name.
func (b *Bucket) Objects(ctx context.Context, folder string) (map[string]time.Time, error) {
	objects := map[string]time.Time{}
	err := b.walk(ctx, b.prefix+folder+"/", func(o object) {
		objects[strings.TrimPrefix(o.Key, b.prefix)], _ = time.Parse(time.RFC3339, o.LastModified) // one with no time counts as old
	})
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", folder, err)
	}
	return objects, nil
}
