// Package s3test fills buckets on the real store that scripts/test-s3.sh starts.
package s3test

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"golang.org/x/sync/errgroup"
)

// Bucket is a new bucket. It lasts as long as the store's scratch folder.
type Bucket struct {
	Name, Endpoint       string
	AccessKey, SecretKey string

	t      testing.TB
	client *minio.Client
}

// New makes a bucket on the store at S3_TEST_ENDPOINT, or fails the test.
func New(t testing.TB) *Bucket {
	t.Helper()
	b := &Bucket{
		Name: "test-" + strings.ToLower(rand.Text()), Endpoint: os.Getenv("S3_TEST_ENDPOINT"),
		AccessKey: os.Getenv("S3_TEST_ACCESS_KEY"), SecretKey: os.Getenv("S3_TEST_SECRET_KEY"), t: t,
	}
	endpoint, err := url.Parse(b.Endpoint)
	if err != nil || endpoint.Host == "" || b.AccessKey == "" || b.SecretKey == "" {
		t.Fatal("set S3_TEST_ENDPOINT, S3_TEST_ACCESS_KEY and S3_TEST_SECRET_KEY, or run scripts/test-s3.sh")
	}
	b.client, err = minio.New(endpoint.Host, &minio.Options{
		Creds: credentials.NewStaticV4(b.AccessKey, b.SecretKey, ""), Secure: endpoint.Scheme == "https",
		Region: "us-east-1", BucketLookup: minio.BucketLookupPath,
	})
	if err == nil {
		err = b.client.MakeBucket(context.Background(), b.Name, minio.MakeBucketOptions{})
	}
	if err != nil {
		t.Fatalf("make a bucket: %v", err)
	}
	return b
}

// URL is the s3 setting for a prefix of the bucket.
func (b *Bucket) URL(prefix string) string { return "s3://" + b.Name + "/" + prefix }

// Getenv is an environment that holds the store's credentials and nothing else.
func (b *Bucket) Getenv(name string) string {
	return map[string]string{
		"AWS_ACCESS_KEY_ID": b.AccessKey, "AWS_SECRET_ACCESS_KEY": b.SecretKey, "AWS_EC2_METADATA_DISABLED": "true",
	}[name]
}

// Put stores one object.
func (b *Bucket) Put(key, text string) {
	b.t.Helper()
	b.PutAll(map[string]string{key: text})
}

// PutAll stores objects by key, several at a time.
func (b *Bucket) PutAll(objects map[string]string) {
	b.t.Helper()
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(16)
	for key, text := range objects {
		group.Go(func() error {
			_, err := b.client.PutObject(ctx, b.Name, key, strings.NewReader(text), int64(len(text)), minio.PutObjectOptions{DisableContentSha256: true})
			return err
		})
	}
	if err := group.Wait(); err != nil {
		b.t.Fatalf("put objects: %v", err)
	}
}

// Delete removes objects.
func (b *Bucket) Delete(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		if err := b.client.RemoveObject(context.Background(), b.Name, key, minio.RemoveObjectOptions{}); err != nil {
			b.t.Fatalf("delete %q: %v", key, err)
		}
	}
}
