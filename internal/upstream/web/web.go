// Package web lists and reads the pages and files of a web site.
//
// A listing is a crawl. Each address has one path (scope.go) and is visited
// once (visit.go). What a visit found is a record (memo.go), which the next
// crawl uses for conditional requests and to tell which pages lie behind one
// that fails (shadow.go). No path or record holds the secret of a signed link (signed.go).
package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpguts"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

const (
	// anyDepth is more links than a crawl can follow before its other limits end it.
	anyDepth        = 1 << 30
	defaultDelay    = 250 * time.Millisecond
	defaultMaxPages = 10_000
	defaultMaxBytes = 2 << 30
	defaultMaxTime  = time.Hour
)

// Settings says which site to read. A nil or zero limit takes its default.
type Settings struct {
	URL string
	// Depth is the number of links followed from URL on a site with no sitemap.
	// Pages beyond it are absent. If it is nil, only the limits below end a crawl.
	Depth *int
	// Delay is the least time between two requests.
	Delay    *time.Duration
	MaxPages int
	MaxBytes int64
	MaxTime  time.Duration
	// Headers go with every request to URL's origin, and with no other.
	Headers map[string]string
	Filter  upstream.Filter
	// Hidden reads what the author of a page hid too.
	Hidden bool
	// SpoolDir holds bodies between List and Close. If it is empty, Read
	// downloads them again.
	SpoolDir  string
	UserAgent string
}

// Site is one web source.
type Site struct {
	scope    scope
	filter   upstream.Filter
	hidden   bool
	depth    int
	maxPages int
	maxBytes int64
	maxTime  time.Duration
	client   *client
	spool    spool

	mu    sync.Mutex
	rules *robots // nil until robots.txt was read
	// asked has the targets, with any signature, by which the last List got its documents.
	asked map[string]string
}

// New checks the settings. It makes no request.
func New(s Settings) (*Site, error) {
	within, err := newScope(s.URL)
	if err != nil {
		return nil, err
	}
	depth, delay := anyDepth, defaultDelay
	if s.Depth != nil {
		depth = *s.Depth
	}
	if s.Delay != nil {
		delay = *s.Delay
	} else if isLoopback(within.seed.Hostname()) {
		delay = 0
	}
	if depth < 0 || delay < 0 || s.MaxPages < 0 || s.MaxBytes < 0 || s.MaxTime < 0 {
		return nil, errors.New("depth, delay, max_pages, max_bytes and max_time cannot be negative: leave one out for its default")
	}
	public := http.Header{
		"User-Agent": {cmp.Or(s.UserAgent, "graph-sync")},
		"Accept":     {"text/html, application/xhtml+xml, */*;q=0.8"},
	}
	header := public.Clone()
	for name, value := range s.Headers {
		// A secret that was read from a file often ends in a line break.
		value = strings.TrimSpace(value)
		if !httpguts.ValidHeaderFieldName(name) {
			return nil, errors.New("a name in headers is not a header's name: write one like Authorization, with no colon or value")
		}
		if !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("the value of header %s holds a control character: mend its environment variable", name)
		}
		header.Set(name, value)
	}
	return &Site{
		scope: within, filter: s.Filter, hidden: s.Hidden, depth: depth,
		maxPages: cmp.Or(s.MaxPages, defaultMaxPages),
		maxBytes: cmp.Or(s.MaxBytes, defaultMaxBytes),
		maxTime:  cmp.Or(s.MaxTime, defaultMaxTime),
		client:   newClient(within.origin, header, public, delay),
		spool:    newSpool(s.SpoolDir, fact.Fingerprint(s.URL)),
	}, nil
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host) // the zero address is not loopback
	return host == "localhost" || address.IsLoopback()
}

// Close removes the spool and releases idle connections.
func (s *Site) Close() error {
	s.client.http.CloseIdleConnections()
	return s.spool.remove()
}
