//go:build s3

package sync

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"graphsync/internal/expect"
	"graphsync/internal/upstream/s3/s3test"
)

func TestMinIOBucketIsSynced(t *testing.T) {
	w, store := newWorld(t), s3test.New(t)
	odd := []string{
		"a b", "a+b", "a%20b", "100%", "é", "e\u0301", "日本語/書類", "q?x=1&y", "#hash", "semi;colon,comma", `<"it's">`,
		"tab\there", " lead", "deep/er/still", "~!@$^*()[]{}=|`", "emoji😀", "\uFFFD", strings.Repeat("long", 50),
	}
	const keys = 2500
	key := func(i int) string { return fmt.Sprintf("in/%s-%d.md", odd[i%len(odd)], i) }
	objects := map[string]string{"inner/x.md": "outside", "in/empty/": ""}
	for i := range keys {
		objects[key(i)] = fmt.Sprintf(`Object "number%d" IN Bucket "lake".`, i)
	}
	store.PutAll(objects)

	// The proxy is a way to the store that can be watched and cut.
	target, err := url.Parse(store.Endpoint)
	w.must(err)
	forward := httputil.NewSingleHostReverseProxy(target)
	var downloads atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, ".md") {
			downloads.Add(1)
		}
		forward.ServeHTTP(out, r)
	}))
	defer proxy.Close()
	w.useBucket(store.URL("in"), proxy.URL, store.AccessKey, store.SecretKey)
	paid := func(want int) {
		t.Helper()
		expect.Same(t, "downloads and extractor calls", []int{int(downloads.Swap(0)), w.calls()}, []int{want, want})
	}

	t.Logf("first run: %.1f s", w.expect(Counts{Added: keys}).Seconds["total"])
	paid(keys)
	for i, name := range odd {
		if name != "\uFFFD" { // which ids escape
			expect.Same(t, "the citation", documentsHit(w.find(Keyword, fmt.Sprint("number", i))), []string{"lake/" + strings.TrimPrefix(key(i), "in/")})
		}
	}

	store.PutAll(objects)
	t.Logf("after the same bytes were uploaded again: %.1f s", w.expect(Counts{Unchanged: keys}).Seconds["total"])
	paid(0)

	store.Put(key(1), `Object "edited" IN Bucket "lake".`)
	store.Delete(key(2))
	w.expect(Counts{Changed: 1, Deleted: 1, Unchanged: keys - 2})
	paid(1)

	before := w.export()
	proxy.Close()
	expect.Same(t, "the outcome of an outage", w.expect(Counts{Unknown: keys - 1}).Outcome(), OutcomePartial)
	w.useBucket(store.URL("in"), store.Endpoint, store.AccessKey, "a-wrong-secret")
	lacks(t, "the report", fmt.Sprint(w.expect(Counts{Unknown: keys - 1})), "a-wrong-secret")
	expect.Same(t, "the export", w.export(), before)

	w.useBucket(store.URL("in"), store.Endpoint, store.AccessKey, store.SecretKey)
	expect.Same(t, "the outcome afterwards", w.expect(Counts{Unchanged: keys - 1}).Outcome(), OutcomeDone)
	w.requireSound()
}
