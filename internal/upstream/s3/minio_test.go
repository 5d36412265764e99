//go:build s3

package s3

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/upstream/s3/s3test"
)

func TestMinIO(t *testing.T) {
	store := s3test.New(t)
	odd := []string{
		"a b", "a+b", "a%20b", "100%", "é", "e\u0301", "日本語/書類", "q?x=1&y", "#hash", "semi;colon,comma", `<"it's">`,
		"tab\there", " lead", "deep/er/still", "~!@$^*()[]{}=|`", "emoji😀", "\uFFFD", strings.Repeat("long", 50),
	}
	objects := map[string]string{}
	for i := range 2500 {
		objects[fmt.Sprintf("in/%s-%d.md", odd[i%len(odd)], i)] = fmt.Sprint("document ", i)
	}
	store.PutAll(objects)
	store.PutAll(map[string]string{"inner/x.md": "outside", "in.md": "outside", "in/empty/": "", "in/logo.png": "no document"})

	// The proxy is a way to the store that can be cut.
	target, _ := url.Parse(store.Endpoint)
	proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
	defer proxy.Close()
	b := open(t, Settings{URL: store.URL("in"), Endpoint: proxy.URL, Getenv: store.Getenv})

	first := list(t, b, nil)
	if len(first.Entries) != len(objects) || len(first.Gaps) != 0 || first.Skipped[".png"] != 1 {
		t.Fatalf("%d entries, gaps %v, skipped %v", len(first.Entries), first.Gaps, first.Skipped)
	}
	for _, entry := range first.Entries {
		content, err := b.Read(t.Context(), entry)
		if want, ok := objects[b.key(entry.Path)]; err != nil || !ok || string(content.Data) != want || content.Stamp != entry.Stamp || entry.Modified.IsZero() {
			t.Fatalf("%+v: %q, stamp %q, %v", entry, content.Data, content.Stamp, err)
		}
	}

	store.PutAll(objects)
	again := list(t, b, first.Entries)
	if !slices.EqualFunc(again.Entries, first.Entries, func(a, b fact.Entry) bool { return a.Path == b.Path && a.Stamp == b.Stamp }) {
		t.Error("the same bytes, uploaded again, changed a stamp")
	}

	edited, removed := first.Entries[0], first.Entries[1]
	store.Put(b.key(edited.Path), "replaced")
	store.Delete(b.key(removed.Path))
	content, err := b.Read(t.Context(), edited)
	after := list(t, b, first.Entries)
	if err != nil || string(content.Data) != "replaced" || content.Stamp == edited.Stamp || content.Stamp != after.Entries[0].Stamp {
		t.Errorf("read after an overwrite: %q, stamp %q, %v", content.Data, content.Stamp, err)
	}
	if !slices.Equal(after.Entries[1:], again.Entries[2:]) || len(after.Gaps) != 0 {
		t.Errorf("after one removal: %d entries, gaps %v", len(after.Entries), after.Gaps)
	}

	proxy.Close()
	wantIncomplete(t, list(t, b, first.Entries), "no answer")
	if _, err := b.Read(t.Context(), edited); !errors.Is(err, fact.ErrUnavailable) {
		t.Errorf("read in an outage: %v", err)
	}
}

// MinIO leaves f/g out of listings while an object f exists.
func TestMinIOHiddenKeyIsNotGone(t *testing.T) {
	store := s3test.New(t)
	store.Put("f/g.md", "still here")
	b := open(t, Settings{URL: store.URL(""), Endpoint: store.Endpoint, Getenv: store.Getenv})
	first := list(t, b, nil)
	store.Put("f", "in the way")
	if got := list(t, b, first.Entries); len(first.Entries) != 1 || !slices.Equal(got.Entries, first.Entries) {
		t.Errorf("listed %v, then %v", first.Entries, got.Entries)
	}
}

func TestMinIORefusals(t *testing.T) {
	store := s3test.New(t)
	wantIncomplete(t, list(t, open(t, Settings{URL: "s3://no-such-bucket", Endpoint: store.Endpoint, Getenv: store.Getenv}), nil), "NoSuchBucket")
	store.SecretKey = secret
	wantIncomplete(t, list(t, open(t, Settings{URL: store.URL(""), Endpoint: store.Endpoint, Getenv: store.Getenv}), nil), "SignatureDoesNotMatch")
}
