package sync

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"graphsync/internal/expect"
)

func (w *world) useBucket(url, endpoint, accessKey, secretKey string) {
	w.settings["sources"] = fmt.Sprintf("[{name: lake, s3: %q, endpoint: %q}]", url, endpoint)
	w.env["AWS_ACCESS_KEY_ID"], w.env["AWS_SECRET_ACCESS_KEY"], w.env["AWS_EC2_METADATA_DISABLED"] = accessKey, secretKey, "true"
}

// faultyBucket lists in/0.md and so on in pages of ten. It has the faults that a real store cannot be asked for.
type faultyBucket struct {
	// keys are stored and listed ones are listed, from 0.
	keys, listed atomic.Int64
	// upload is in every ETag.
	upload atomic.Int64
	// secondPage is that page's status, or loopingPage.
	secondPage atomic.Int64
	downloads  atomic.Int64
}

const loopingPage = -1

func (b *faultyBucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	text := func(i int64) string { return fmt.Sprintf(`Object "%d" IN Bucket "lake".`, i) }
	etag := func(i int64) string { return fmt.Sprintf(`"%d-%d"`, i, b.upload.Load()) }
	var i int64
	if _, err := fmt.Sscanf(r.URL.Path, "/bucket/in/%d.md", &i); err == nil {
		if i >= b.keys.Load() {
			http.NotFound(w, r)
			return
		}
		if r.Method == http.MethodGet {
			b.downloads.Add(1)
		}
		w.Header().Set("ETag", etag(i))
		fmt.Fprint(w, text(i))
		return
	}
	_, _ = fmt.Sscan(r.FormValue("continuation-token"), &i) // the first page has none
	end := min(i+10, b.listed.Load())
	next := end
	if fault := b.secondPage.Load(); i == 10 && fault == loopingPage {
		next = i
	} else if i == 10 && fault != 0 {
		w.WriteHeader(int(fault))
		return
	}
	var contents strings.Builder
	for ; i < end; i++ {
		fmt.Fprintf(&contents, "<Contents><Key>in/%d.md</Key><ETag>%s</ETag><Size>%d</Size></Contents>", i, etag(i), len(text(i)))
	}
	fmt.Fprintf(w, "<ListBucketResult><IsTruncated>%t</IsTruncated><NextContinuationToken>%d</NextContinuationToken>%s</ListBucketResult>",
		end < b.listed.Load(), next, &contents)
}

func TestBucketListingThatBreaksDeletesNothing(t *testing.T) {
	w, bucket := newWorld(t), &faultyBucket{}
	server := httptest.NewServer(bucket)
	defer server.Close()
	w.useBucket("s3://bucket/in", server.URL, "id", "secret")
	// With the guard out of the way, only the listing protects the documents.
	w.settings["guard"] = "{always_allow: 1000}"
	bucket.keys.Store(300)
	bucket.listed.Store(300)
	w.expect(Counts{Added: 300})
	w.calls()
	before := w.export()

	bucket.downloads.Store(0)
	w.expect(Counts{Unchanged: 300})
	expect.Same(t, "downloads with no change", bucket.downloads.Load(), 0)
	bucket.upload.Add(1)
	for range 2 {
		expect.Same(t, "the work for new ETags", w.expect(Counts{Unchanged: 300}).Work, Work{})
		expect.Same(t, "downloads for new ETags", bucket.downloads.Load(), 300)
	}

	for fault, seen := range map[int64]int{http.StatusInternalServerError: 10, http.StatusForbidden: 10, loopingPage: 20} {
		bucket.secondPage.Store(fault)
		report := w.expect(Counts{Unchanged: seen, Unknown: 300 - seen})
		expect.Same(t, "outcome", report.Outcome(), OutcomePartial)
		contains(t, "the reason", reasonGiven(t, report, "lake/"), "page 2")
		expect.Same(t, "the export", w.export(), before)
	}

	// The listing lacks two keys, and the store still has one of them.
	bucket.secondPage.Store(0)
	bucket.listed.Store(298)
	bucket.keys.Store(299)
	expect.Same(t, "outcome", w.expect(Counts{Unchanged: 299, Deleted: 1}).Outcome(), OutcomeDone)
	lacks(t, "the export", w.export(), "lake/299.md")
	expect.Same(t, "extractor calls and downloads", []int64{int64(w.calls()), bucket.downloads.Load()}, []int64{0, 300})
}
