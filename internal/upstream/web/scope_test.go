package web

import (
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestPaths(t *testing.T) {
	s, _ := newScope("https://Example.org:443/in")
	for link, want := range map[string]string{
		"/in": "_root", "/in/": "index", "/in/_root": "%5Froot", "/in/a/": "a/index", "/in/a/index": "a/%69ndex", "/in/?p=2": "index?p=2",
		"/in/caf%c3%a9%20x.html#top": "café x.html", "/in/a%2Fb": "a%2Fb", "/in/%7Ea/%E9": "~a/%E9", "/in/a?to=/": "a?to=%2f",
		"/in/a;jsessionid=1?utm_source=x&b=1&a=2": "a?b=1&a=2", "http://EXAMPLE.org/in/a": "a",
		"/inner/a": "", "/in/%2e%2e/a": "", "https://example.org:8443/in/a": "", "https://example.org.test/in/a": "", "ftp://example.org/in/a": "",
		"/in/" + strings.Repeat("a", 9000): strings.Repeat("a", 9000), "/in/" + strings.Repeat("a", maxAddressBytes): "",
	} {
		u, _ := s.seed.Parse(link)
		if got, ok := s.pathOf(u); got != want || ok != (want != "") {
			t.Errorf("%.60s: %.60q, want %.60q", link, got, want)
		}
	}
	for seed, want := range map[string]string{"": "/ index", "/3.11": "/3.11/ _root", "/a/start.html": "/a/ start.html", "/a/?b": "/a/ index?b"} {
		if s, err := newScope("http://example.org" + seed); err != nil || s.folder+" "+s.start != want {
			t.Errorf("%s: %+v, %v", seed, s, err)
		}
	}
}

// A path that gives its address back cannot be shared by two addresses.
func TestPathsAreLossless(t *testing.T) {
	s, _ := newScope("http://example.org/in/")
	random := rand.New(rand.NewPCG(7, 7))
	pieces := []string{"/", "/", "?", "&", "index", "%69ndex", "_root", "%2f", "%2F", "%25", "%20", " ", "é", "%C3", "%A9", "%00", "%E2%80%AE", ".", "+", "%3F", "41", "%"}
	for range 20000 {
		link := "http://example.org/in"
		for range random.IntN(7) {
			link += pieces[random.IntN(len(pieces))]
		}
		u, err := url.Parse(link)
		if err != nil {
			continue
		}
		if name, ok := s.pathOf(u); ok && (s.target(name) != canonical(u) || name == "" || strings.HasSuffix(name, "/") || !utf8.ValidString(name)) {
			t.Fatalf("%s is %s, is named %q, and comes back as %s", link, canonical(u), name, s.target(name))
		}
	}
}

func TestBadSettings(t *testing.T) {
	const site = "http://127.0.0.1/"
	for _, bad := range []Settings{
		{URL: "example.org"}, {URL: "ftp://example.org/"}, {URL: "http://me:secret@127.0.0.1/"}, {URL: site, Depth: new(-1)},
		{URL: site, Headers: map[string]string{"Key: secret": ""}}, {URL: site, Headers: map[string]string{"Key": "secret\nOther: x"}},
	} {
		if _, err := New(bad); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v: %v", bad, err)
		}
	}
}
