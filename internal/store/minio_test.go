//go:build s3

package store

import (
	"testing"

	"graphsync/internal/expect"
	"graphsync/internal/upstream/s3/s3test"
)

func TestMinIOIsAStore(t *testing.T) {
	bucket := s3test.New(t)
	s, err := Open(Location{Address: bucket.URL("prefix"), Endpoint: bucket.Endpoint}, bucket.Getenv)
	expect.NoError(t, err)
	checkStore(t, s)
}
