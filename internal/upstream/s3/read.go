package s3

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

// Read downloads the version that was listed. If that was replaced meanwhile,
// it returns the new one, under its own stamp.
func (b *Bucket) Read(ctx context.Context, entry fact.Entry) (fact.Content, error) {
	content, err := b.read(ctx, entry)
	if err == nil {
		return content, nil
	}
	if ctx.Err() != nil {
		return fact.Content{}, ctx.Err()
	}
	return fact.Content{}, fmt.Errorf("read %q: %w", b.uri(entry.Path), err)
}

func (b *Bucket) read(ctx context.Context, entry fact.Entry) (fact.Content, error) {
	size, etag, _ := strings.Cut(entry.Stamp, ":")
	if n, _ := strconv.ParseInt(size, 10, 64); n > fact.MaxFileBytes {
		return fact.Content{}, upstream.ErrTooLarge
	}
	get := request{method: http.MethodGet, key: b.key(entry.Path), ifMatch: etag}
	res, err := b.do(ctx, get)
	if statusOf(err) == http.StatusPreconditionFailed {
		get.ifMatch = ""
		res, err = b.do(ctx, get)
	}
	if err != nil {
		if !isObjectsFault(err) {
			err = fmt.Errorf("%w: %w", fact.ErrUnavailable, err)
		}
		return fact.Content{}, err
	}
	content := fact.Content{Data: res.body, Stamp: stamp(res.header.Get("ETag"), res.size)}
	if res.header.Get("Content-Encoding") == "gzip" {
		unpacked, err := gzip.NewReader(bytes.NewReader(res.body))
		if err == nil {
			content.Data, err = upstream.ReadBounded(unpacked)
		}
		if err != nil {
			return fact.Content{}, fmt.Errorf("unpack it, as its Content-Encoding asks: %w", err)
		}
	}
	return content, nil
}

// isObjectsFault tells what only a change to the object mends from an outage.
// A denial is an outage: mending a policy leaves the object's stamp as it was.
func isObjectsFault(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return errors.Is(err, upstream.ErrTooLarge) || ok && refused.code == "InvalidObjectState"
}
