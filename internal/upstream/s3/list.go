package s3

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

// maxPages ends a listing that never repeats itself and never ends.
const maxPages = 10_000

// page is one answer to ListObjectsV2. XMLName and the pointer keep a proxy's
// page or a stunted answer from passing for an empty bucket.
type page struct {
	XMLName               xml.Name `xml:"ListBucketResult"`
	IsTruncated           *bool
	NextContinuationToken string
	EncodingType          string
	Contents              []object
}

type object struct {
	Key, ETag string
	Size      int64
	// LastModified is text, so that a store which writes it in another form can still be listed.
	LastModified string
}

// List reports what is under the prefix. A fault of the store is a gap.
func (b *Bucket) List(ctx context.Context, req fact.ListRequest) (fact.Listing, error) {
	var listing fact.Listing
	found := map[string]object{}
	err := b.walk(ctx, b.prefix, func(o object) {
		rest, under := strings.CutPrefix(o.Key, b.prefix)
		path := upstream.EncodePath(rest)
		if !under || path == "" || strings.HasSuffix(path, "/") || !b.selector.Filter.Takes(path) {
			return
		}
		if kind := b.selector.Skips(path); kind != "" {
			listing.Skip(path, kind)
		} else {
			found[path] = o
		}
	})
	if err != nil {
		listing.Gaps = []fact.Gap{{Reason: fmt.Sprintf("list %s: %v", b.uri(""), err)}}
	} else if req.Known != nil {
		var missing []string
		for known := range req.Known {
			if _, listed := found[known.Path]; !listed && b.selector.Skips(known.Path) == "" && b.selector.Filter.Takes(known.Path) {
				missing = append(missing, known.Path)
			}
		}
		listing.Gaps = b.recheck(ctx, missing, found)
	}
	if err := ctx.Err(); err != nil {
		return fact.Listing{}, err
	}
	for _, path := range slices.Sorted(maps.Keys(found)) {
		entry := fact.Entry{Path: path, URI: b.uri(path), Format: b.selector.Format(path)}
		if modified, err := time.Parse(time.RFC3339, found[path].LastModified); err == nil {
			entry.Modified = modified.Truncate(time.Second) // a HEAD request gives no fraction
		}
		if !req.Full {
			entry.Stamp = stamp(found[path].ETag, found[path].Size)
		}
		listing.Entries = append(listing.Entries, entry)
	}
	return listing, nil
}

func (b *Bucket) walk(ctx context.Context, prefix string, each func(object)) error {
	tokens, firstKeys := map[string]bool{"": true}, map[string]bool{}
	token := ""
	for number := 1; number <= maxPages; number++ {
		query := url.Values{"prefix": {prefix}}
		if token != "" {
			query.Set("continuation-token", token)
		}
		p, err := b.page(ctx, query)
		if err != nil {
			return fmt.Errorf("page %d: %w", number, err)
		}
		if len(p.Contents) > 0 {
			if firstKeys[p.Contents[0].Key] {
				return fmt.Errorf("page %d repeats an earlier one; check that the store supports ListObjectsV2", number)
			}
			firstKeys[p.Contents[0].Key] = true
		}
		for _, o := range p.Contents {
			each(o)
		}
		if !*p.IsTruncated {
			return nil
		}
		if token = p.NextContinuationToken; tokens[token] {
			return fmt.Errorf("page %d gives no new continuation token; check that the store supports ListObjectsV2", number)
		}
		tokens[token] = true
	}
	return fmt.Errorf("more than %d pages; name a longer prefix", maxPages)
}

func (b *Bucket) page(ctx context.Context, query url.Values) (page, error) {
	query.Set("list-type", "2")
	query.Set("encoding-type", "url") // XML cannot carry every key
	res, err := b.do(ctx, request{method: http.MethodGet, query: query})
	if err != nil {
		return page{}, err
	}
	var p page
	if xml.Unmarshal(res.body, &p) != nil || p.IsTruncated == nil {
		return page{}, errors.New("the answer is not a whole S3 listing; check the endpoint")
	}
	if p.EncodingType == "url" {
		for i, o := range p.Contents {
			if p.Contents[i].Key, err = url.QueryUnescape(o.Key); err != nil {
				return page{}, errors.New("a key is wrongly encoded; check that the store supports ListObjectsV2")
			}
		}
	}
	return p, nil
}

// recheck asks once for each known path that the listing lacks, since a store
// can leave out a key that it has. It adds those that exist to found. After the
// first fault, the rest are unknown without asking.
func (b *Bucket) recheck(ctx context.Context, missing []string, found map[string]object) []fact.Gap {
	slices.Sort(missing)
	objects, faults := make([]*object, len(missing)), make([]error, len(missing))
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var workers sync.WaitGroup
	for first := range min(parallel, len(missing)) {
		workers.Go(func() {
			for i := first; i < len(missing); i += parallel {
				objects[i], faults[i] = b.stat(ctx, b.key(missing[i]))
				if faults[i] != nil {
					stop(faults[i])
				}
			}
		})
	}
	workers.Wait()
	var gaps []fact.Gap
	for i, path := range missing {
		if faults[i] != nil {
			reason := fmt.Sprintf("not listed, and the check that it is gone did not finish: %v", cmp.Or(context.Cause(ctx), faults[i]))
			gaps = append(gaps, fact.Gap{Path: path, Reason: reason})
		} else if objects[i] != nil {
			found[path] = *objects[i]
		}
	}
	return gaps
}

// stat returns nil for a key that does not exist.
func (b *Bucket) stat(ctx context.Context, key string) (*object, error) {
	res, err := b.do(ctx, request{method: http.MethodHead, key: key})
	switch {
	case err == nil:
		modified, _ := http.ParseTime(res.header.Get("Last-Modified")) // the zero time stands for none
		return &object{Key: key, ETag: res.header.Get("ETag"), Size: res.size, LastModified: modified.Format(time.RFC3339)}, nil
	case statusOf(err) == http.StatusNotFound:
		return nil, nil
	case statusOf(err) != http.StatusForbidden:
		return nil, err
	}
	// Credentials that may list only a prefix can get 403 for a missing key.
	p, err := b.page(ctx, url.Values{"prefix": {key}, "max-keys": {"1"}})
	if err == nil && len(p.Contents) > 0 && p.Contents[0].Key == key {
		return &p.Contents[0], nil
	}
	return nil, err
}
