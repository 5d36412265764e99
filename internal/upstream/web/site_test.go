package web

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

// testSite is a site on loopback, and the part of the engine that remembers entries.
type testSite struct {
	Settings
	t       *testing.T
	origin  string
	known   map[string]fact.Entry
	full    bool
	timeout time.Duration

	mu       sync.Mutex
	routes   map[string]http.HandlerFunc
	fallback http.HandlerFunc
	log      []string // "status target"
}

func newTestSite(t *testing.T) *testSite {
	s := &testSite{t: t, known: map[string]fact.Entry{}, routes: map[string]http.HandlerFunc{}, fallback: http.NotFound}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.origin, s.URL, s.SpoolDir = server.URL, server.URL+"/", t.TempDir()+"/spool"
	return s
}

type logged struct {
	http.ResponseWriter
	note func(int)
}

func (l logged) WriteHeader(status int) {
	l.note(status)
	l.ResponseWriter.WriteHeader(status)
}

func (s *testSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	handler, ok := s.routes[r.RequestURI]
	if !ok {
		handler = s.fallback
	}
	s.mu.Unlock()
	handler(logged{w, func(status int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.log = append(s.log, fmt.Sprint(status, " ", r.RequestURI))
	}}, r)
}

func (s *testSite) set(target string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routes[target] = handler
}

// page serves an article that links to the given targets.
func (s *testSite) page(target string, links ...string) {
	s.set(target, body("text/html", article(target, links...)))
}

// all answers every address in one way, and returns the way back.
func (s *testSite) all(handler http.HandlerFunc) (restore func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	routes, fallback := s.routes, s.fallback
	s.routes, s.fallback = map[string]http.HandlerFunc{}, handler
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.routes, s.fallback = routes, fallback
	}
}

func (s *testSite) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	log := s.log
	s.log = nil
	return log
}

func (s *testSite) filter(include, exclude string) {
	var err error
	if s.Filter, err = upstream.NewFilter(strings.Fields(include), strings.Fields(exclude)); err != nil {
		s.t.Fatal(err)
	}
}

func (s *testSite) open() *Site {
	s.t.Helper()
	site, err := New(s.Settings)
	if err != nil {
		s.t.Fatal(err)
	}
	site.client.backoff, site.client.http.Timeout = time.Millisecond, cmp.Or(s.timeout, requestTimeout)
	s.t.Cleanup(func() { _ = site.Close() })
	return site
}

// sync lists in a new Site, and checks the outcome for every path: listed as it
// is, "?path" for a gap ("?" for the whole source), "!path" for a wall, and
// "-path" for a known path that is absent.
func (s *testSite) sync(want string) fact.Listing {
	s.t.Helper()
	s.requests()
	listing, err := s.open().List(s.t.Context(), fact.ListRequest{Known: maps.Values(s.known), Full: s.full})
	if err != nil {
		s.t.Fatal(err)
	}
	var got []string
	seen := map[string]bool{}
	for _, gap := range listing.Gaps {
		got, seen[gap.Path] = append(got, map[bool]string{false: "?", true: "!"}[gap.Wall]+gap.Path), true
		if !strings.Contains(gap.Reason, "; ") {
			s.t.Errorf("the reason for %q names no remedy: %s", gap.Path, gap.Reason)
		}
	}
	for _, entry := range listing.Entries {
		got, seen[entry.Path], s.known[entry.Path] = append(got, entry.Path), true, entry
	}
	for path := range s.known {
		if !seen[path] && !seen[""] || slices.Contains(listing.Gone, path) {
			got = append(got, "-"+path)
			delete(s.known, path)
		}
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(strings.FieldsSeq(want))) {
		s.t.Fatalf("got  %s\nwant %s\ngaps %+v\nrequests %q", strings.Join(got, " "), want, listing.Gaps, s.requests())
	}
	return listing
}

func article(name string, links ...string) string {
	text := "<title>" + name + "</title><nav>"
	for _, link := range links {
		text += `<a href="` + link + `">link</a>`
	}
	return text + "</nav><main><p>" + strings.Repeat("This page is about "+name+" and nothing else. ", 20) + "</p></main>"
}

// body serves bytes with an ETag, as a static server does.
func body(contentType, text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("ETag", `"`+fact.Fingerprint(text)+`"`)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(text))
	}
}

func status(code int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(code)
	}
}

func dynamic(text func(*http.Request) string, contentType ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", cmp.Or(append(contentType, "text/html")...))
		w.WriteHeader(http.StatusOK)
		_, _ = io.WriteString(w, text(r))
	}
}

func (s *testSite) urlset(targets ...string) string {
	text := `<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`
	for _, target := range targets {
		text += "<url><loc>\n " + s.origin + target + " </loc><lastmod>2020-01-01</lastmod></url>"
	}
	return text + "</urlset>"
}

// hubSite has a hub with two pages behind it, one of them two links deep, and a
// page that the start page links to as well.
func hubSite(t *testing.T) *testSite {
	s := newTestSite(t)
	s.page("/", "/hub", "/both", "/other")
	s.page("/hub", "/", "/child", "/both")
	s.page("/child", "/deep")
	for _, leaf := range []string{"/deep", "/both", "/other"} {
		s.page(leaf)
	}
	s.sync(wholeHub)
	return s
}

const wholeHub = "index hub child deep both other"
