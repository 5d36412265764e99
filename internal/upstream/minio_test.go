//go:build s3

package upstream_test

import (
	"testing"

	"graphsync/internal/source"
	"graphsync/internal/upstream"
	"graphsync/internal/upstream/s3"
	"graphsync/internal/upstream/s3/s3test"
)

func TestMinIOKeepsTheContract(t *testing.T) {
	bucket := s3test.New(t)
	var had []string
	checkContract(t, store{
		put: func(files map[string]string) {
			bucket.Delete(had...)
			for path, text := range files {
				bucket.Put(path, text)
				had = append(had, path)
			}
		},
		open: func(filter upstream.Filter) (source.Upstream, error) {
			return s3.New(s3.Settings{URL: bucket.URL(""), Endpoint: bucket.Endpoint, Selector: upstream.Selector{Filter: filter}, Getenv: bucket.Getenv})
		},
		takeAway: func() { bucket.SecretKey = "revoked" }, secret: bucket.SecretKey,
	})
}
