// Package s3 lists and reads the documents under a prefix of an S3 bucket.
//
// It takes signing and credentials from minio-go and makes its three requests
// itself: that client's listing either ignores the context or hides the
// continuation token, so a store that loops could not be stopped.
package s3

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/minio/minio-go/v7/pkg/s3utils"

	"graphsync/internal/upstream"
)

// Settings says which bucket to read.
type Settings struct {
	// URL is s3://bucket/prefix. The prefix is a folder, written as in the keys.
	URL string
	// Endpoint and Region default to the usual AWS variables, then to AWS itself.
	Endpoint, Region string
	Selector         upstream.Selector
	// Getenv defaults to os.Getenv.
	Getenv func(string) string
}

// Bucket is one S3 source.
type Bucket struct {
	name, prefix string
	endpoint     *url.URL // nil for AWS
	selector     upstream.Selector
	keys         *keychain
	client       *http.Client
	firstPause   time.Duration

	mu     sync.Mutex
	region string
}

// New checks the settings. It makes no request.
func New(s Settings) (*Bucket, error) {
	getenv := s.Getenv
	if getenv == nil {
		getenv = os.Getenv
	}
	rest, ok := strings.CutPrefix(s.URL, "s3://")
	name, prefix, _ := strings.Cut(rest, "/")
	// The value is not quoted, since a wrong one may hold a key and a secret.
	if !ok || s3utils.CheckValidBucketName(name) != nil || strings.Contains(name, ":") {
		return nil, errors.New("s3 does not name a bucket: write s3://bucket/prefix, and put credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	if prefix != "" && !strings.HasSuffix(prefix, "/") {
		prefix += "/"
	}
	endpoint, err := parseEndpoint(cmp.Or(s.Endpoint, getenv("AWS_ENDPOINT_URL_S3"), getenv("AWS_ENDPOINT_URL")))
	if err != nil {
		return nil, err
	}
	region := cmp.Or(s.Region, getenv("AWS_REGION"), getenv("AWS_DEFAULT_REGION"), "us-east-1")
	if !isWord(region) {
		return nil, fmt.Errorf("region %.40q is not a region's name: write one like eu-west-1", region)
	}
	client := newClient()
	return &Bucket{
		name: name, prefix: prefix, endpoint: endpoint, selector: s.Selector, region: region,
		keys:   &keychain{getenv: getenv, onAWS: endpoint == nil, client: client},
		client: client, firstPause: 200 * time.Millisecond,
	}, nil
}

func parseEndpoint(raw string) (*url.URL, error) {
	if raw == "" {
		return nil, nil
	}
	u, err := url.Parse(raw)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" {
		return nil, errors.New("endpoint is not a server's address: write one like https://s3.example.org:9000, with no credentials or query")
	}
	u.Path = strings.TrimSuffix(u.Path, "/")
	return u, nil
}

// Close releases idle connections.
func (b *Bucket) Close() error {
	b.client.CloseIdleConnections()
	return nil
}

func (b *Bucket) key(path string) string { return b.prefix + upstream.DecodePath(path) }

func (b *Bucket) uri(path string) string { return "s3://" + b.name + "/" + b.prefix + path }

// stamp is empty for a store that gives no ETag, since a size proves nothing.
func stamp(etag string, size int64) string {
	if etag = strings.Trim(etag, `"`); etag == "" || size < 0 {
		return ""
	}
	return fmt.Sprintf("%d:%s", size, etag)
}

// isWord reports whether s is fit for a host name or a message.
func isWord(s string) bool {
	return s != "" && len(s) <= 64 && strings.Trim(strings.ToLower(s), "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}
