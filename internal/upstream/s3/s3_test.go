package s3

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

const secret = "never-shown"

func environment(pairs ...string) func(string) string {
	return func(name string) string {
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] == name {
				return pairs[i+1]
			}
		}
		return ""
	}
}

func open(t *testing.T, s Settings) *Bucket {
	t.Helper()
	b, err := New(s)
	if err != nil {
		t.Fatal(err)
	}
	b.firstPause = time.Millisecond
	t.Cleanup(func() { _ = b.Close() })
	return b
}

// standIn serves the faults that a real store cannot be asked for.
func standIn(t *testing.T, handler http.HandlerFunc) *Bucket {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return open(t, Settings{URL: "s3://bucket/in", Endpoint: server.URL, Getenv: environment("AWS_ACCESS_KEY_ID", "id", "AWS_SECRET_ACCESS_KEY", secret)})
}

func reply(w http.ResponseWriter, token string, keys ...string) {
	text := fmt.Sprintf("<ListBucketResult><EncodingType>url</EncodingType><IsTruncated>%t</IsTruncated><NextContinuationToken>%s</NextContinuationToken>", token != "", token)
	for _, key := range keys {
		text += `<Contents><Key>` + url.QueryEscape(key) + `</Key><ETag>"e"</ETag><Size>3</Size></Contents>`
	}
	_, _ = w.Write([]byte(text + "</ListBucketResult>"))
}

func refuse(status int, code string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "<Error><Code>"+code+"</Code><Message>"+secret+"</Message></Error>", status)
	}
}

func list(t *testing.T, b *Bucket, known []fact.Entry) fact.Listing {
	t.Helper()
	listing, err := b.List(t.Context(), fact.ListRequest{Known: slices.Values(known)})
	if err != nil {
		t.Fatal(err)
	}
	return listing
}

func paths(listing fact.Listing) (all []string) {
	for _, entry := range listing.Entries {
		all = append(all, entry.Path)
	}
	return all
}

func wantIncomplete(t *testing.T, listing fact.Listing, reason string) {
	t.Helper()
	gaps := listing.Gaps
	if len(gaps) != 1 || gaps[0].Path != "" || !strings.Contains(gaps[0].Reason, reason) || strings.Contains(gaps[0].Reason, secret) {
		t.Errorf("gaps %+v, want one for the whole source that says %q", gaps, reason)
	}
}

func TestListTakesDocumentsUnderTheFolder(t *testing.T) {
	b := standIn(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.FormValue("prefix") != "in/" {
			t.Errorf("asked %s %s", r.Method, r.URL)
		}
		switch r.FormValue("continuation-token") {
		case "":
			reply(w, "a+/=", "in/", "in/a b+.md", "in/dir.md/", "in/drafts/x.md")
		case "a+/=":
			reply(w, "empty pages are allowed")
		default:
			reply(w, "", "in/x.png", "in/z.pdf", "inner/x.md")
		}
	})
	b.selector.Filter, _ = upstream.NewFilter(nil, []string{"drafts/**"})
	got := list(t, b, []fact.Entry{{Path: "drafts/x.md"}})
	want := []fact.Entry{
		{Path: "a b+.md", URI: "s3://bucket/in/a b+.md", Format: fact.Markdown, Stamp: "3:e"},
		{Path: "z.pdf", URI: "s3://bucket/in/z.pdf", Format: fact.PDF, Stamp: "3:e"},
	}
	if !slices.Equal(got.Entries, want) || got.Gaps != nil || len(got.Skipped) != 1 || got.Skipped[".png"] != 1 {
		t.Errorf("%+v", got)
	}
	if full, err := b.List(t.Context(), fact.ListRequest{Full: true}); err != nil || full.Entries[0].Stamp != "" {
		t.Errorf("a full listing trusts an ETag: %+v, %v", full, err)
	}
}

func TestListFollowsRulesAndLeavesOutRecycleBins(t *testing.T) {
	b := standIn(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("asked %s %s", r.Method, r.URL)
		}
		reply(w, "", "in/#recycle/a.md", "in/a.eml", "in/b.doc", "in/c.doc")
	})
	b.selector.Filter, _ = upstream.NewFilter([]string{"**", "b.doc"}, nil)
	b.selector.Formats = upstream.Formats{{Match: "*.eml", As: fact.Mail}}
	got := list(t, b, []fact.Entry{{Path: "#recycle/a.md"}})
	if !slices.Equal(paths(got), []string{"a.eml", "b.doc"}) || got.Entries[0].Format != fact.Mail || got.Skipped[upstream.Bin] != 1 || got.Skipped[".doc"] != 1 {
		t.Errorf("%+v", got)
	}
}

func TestBadSecondPageMakesTheListingIncomplete(t *testing.T) {
	text := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) }
	}
	for _, c := range []struct {
		name, reason string
		second       http.HandlerFunc
	}{
		{"500", "500 InternalError", refuse(500, "InternalError")},
		{"403", "credentials", refuse(403, "AccessDenied")},
		{"same token", "no new continuation token", func(w http.ResponseWriter, _ *http.Request) { reply(w, "t") }},
		{"same keys", "repeats", func(w http.ResponseWriter, r *http.Request) {
			reply(w, r.FormValue("continuation-token")+"t", "in/a.md")
		}},
		{"no token", "no new continuation token", text("<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>")},
		{"cut off", "not a whole", text("<ListBucketResult><IsTruncated>false</IsTruncated><Contents>")},
		{"a proxy's page", "not a whole", text("<html></html>")},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := list(t, standIn(t, func(w http.ResponseWriter, r *http.Request) {
				if r.FormValue("continuation-token") == "" {
					reply(w, "t", "in/a.md")
				} else {
					c.second(w, r)
				}
			}), []fact.Entry{{Path: "b.md"}})
			wantIncomplete(t, got, c.reason)
			if !slices.Equal(paths(got), []string{"a.md"}) {
				t.Errorf("entries %v", paths(got))
			}
		})
	}
}

func TestMissingKeyIsCheckedOnce(t *testing.T) {
	for status, want := range map[int]struct{ entries, gaps, heads int }{
		200: {1, 0, 1}, 404: {0, 0, 1}, 403: {0, 0, 1}, 503: {0, 1, attempts},
	} {
		var heads atomic.Int64
		got := list(t, standIn(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodHead {
				reply(w, "")
				return
			}
			heads.Add(1)
			w.WriteHeader(status)
		}), []fact.Entry{{Path: "a.md"}})
		if len(got.Entries) != want.entries || len(got.Gaps) != want.gaps || int(heads.Load()) != want.heads {
			t.Errorf("HEAD answers %d: %+v after %d checks", status, got, heads.Load())
		}
	}
}

func TestBucketInAnotherRegion(t *testing.T) {
	got := list(t, standIn(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "/eu-west-2/s3/") {
			w.Header().Set("X-Amz-Bucket-Region", "eu-west-2")
			w.WriteHeader(http.StatusMovedPermanently)
			return
		}
		reply(w, "", "in/a.md")
	}), nil)
	if len(got.Entries) != 1 || got.Gaps != nil {
		t.Errorf("%+v", got)
	}
}

func TestReadGivesBytesUnderTheirOwnStamp(t *testing.T) {
	var conditions []string
	b := standIn(t, func(w http.ResponseWriter, r *http.Request) {
		conditions = append(conditions, r.Header.Get("If-Match"))
		w.Header().Set("ETag", `"new"`)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader("newer"))
	})
	content, err := b.Read(t.Context(), fact.Entry{Path: "a.md", Stamp: "3:old"})
	if err != nil || string(content.Data) != "newer" || content.Stamp != "5:new" || !slices.Equal(conditions, []string{`"old"`, ""}) {
		t.Errorf("%+v, %v, after If-Match %q", content, err, conditions)
	}
}

func TestReadUnpacksContentEncoding(t *testing.T) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write([]byte("text"))
	_ = packer.Close()
	content, err := standIn(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("ETag", `"e"`)
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(packed.Bytes())
	}).Read(t.Context(), fact.Entry{Path: "a.md"})
	if err != nil || string(content.Data) != "text" || content.Stamp != stamp("e", int64(packed.Len())) {
		t.Errorf("%+v, %v", content, err)
	}
}

func TestReadFaults(t *testing.T) {
	promise := func(size int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", fmt.Sprint(size)) }
	}
	for _, c := range []struct {
		stamp, says string
		handler     http.HandlerFunc
		outage      bool
	}{
		{"", "503", refuse(503, "SlowDown"), true},
		{"", "removed after the listing", refuse(404, "NoSuchKey"), true},
		{"", "cut off", promise(10), true},
		{"", "restore the object", refuse(403, "InvalidObjectState"), false},
		{"", "over the limit of 64 MiB", promise(fact.MaxFileBytes + 1), false},
		{stamp("e", fact.MaxFileBytes+1), "over the limit of 64 MiB", refuse(500, "NotToBeAsked"), false},
	} {
		_, err := standIn(t, c.handler).Read(t.Context(), fact.Entry{Path: "a.md", Stamp: c.stamp})
		if err == nil || !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), secret) || errors.Is(err, fact.ErrUnavailable) != c.outage {
			t.Errorf("want %q, outage %v: %v", c.says, c.outage, err)
		}
	}
}

func TestCancellingEndsAListing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	b := standIn(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if _, err := b.List(ctx, fact.ListRequest{}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestSettings(t *testing.T) {
	for _, bad := range []Settings{
		{URL: "bucket/prefix"}, {URL: "s3://"}, {URL: "s3://id:" + secret + "@bucket/"}, {URL: "s3://bucket", Region: "a/b"},
		{URL: "s3://bucket", Endpoint: "127.0.0.1:9000"}, {URL: "s3://bucket", Endpoint: "http://id:" + secret + "@127.0.0.1"},
	} {
		bad.Getenv = environment()
		if _, err := New(bad); err == nil || strings.Contains(err.Error(), secret) {
			t.Errorf("%+v: %v", bad, err)
		}
	}
	for bucket, want := range map[string]string{
		"plain": "https://plain.s3.eu-west-1.amazonaws.com/a%20%2B.md", "with.dot": "https://s3.eu-west-1.amazonaws.com/with.dot/a%20%2B.md",
	} {
		b := open(t, Settings{URL: "s3://" + bucket, Getenv: environment("AWS_REGION", "eu-west-1")})
		if got := b.address(b.region, "a +.md"); got.String() != want {
			t.Errorf("address %s, want %s", &got, want)
		}
	}
}
