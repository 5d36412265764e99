package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"graphsync/fact"
	"graphsync/internal/retryafter"
)

const (
	attempts       = 3
	answerTimeout  = 30 * time.Second
	requestTimeout = 5 * time.Minute
	maxRetryAfter  = 2 * time.Minute
	maxRedirects   = 10
)

// errSlowDown ends a crawl: the site wants more rest than one run can give it.
var errSlowDown = errors.New("the site asks for fewer requests; set a longer delay, or try again later")

// client makes requests one at a time and at the site's pace. It follows no
// redirect itself.
type client struct {
	http *http.Client
	// header can hold the user's credentials, so it goes only to origin. Any other gets public.
	origin         string
	header, public http.Header
	backoff        time.Duration

	turn  chan struct{}
	next  time.Time // guarded by turn
	mu    sync.Mutex
	delay time.Duration
}

func newClient(origin string, header, public http.Header, delay time.Duration) *client {
	return &client{
		origin: origin, header: header, public: public, delay: delay, backoff: 250 * time.Millisecond, turn: make(chan struct{}, 1),
		http: &http.Client{
			Timeout:       requestTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
			Transport: &http.Transport{
				Proxy:                  http.ProxyFromEnvironment,
				DialContext:            (&net.Dialer{Timeout: answerTimeout}).DialContext,
				TLSHandshakeTimeout:    answerTimeout,
				ResponseHeaderTimeout:  answerTimeout,
				MaxResponseHeaderBytes: 1 << 20,
				IdleConnTimeout:        time.Minute,
				ForceAttemptHTTP2:      true,
			},
		},
	}
}

type request struct {
	address, etag string
	head          bool
	// room is the number of bytes after which a body is cut, if it is below
	// fact.MaxFileBytes. A cut body is one byte longer than that.
	room int64
	// wants, if set, decides by the headers whether the body is downloaded.
	wants func(http.Header) bool
}

type answer struct {
	url      *url.URL
	status   int
	header   http.Header
	location *url.URL // set for a redirect
	body     []byte
	oversize bool
}

func (a answer) gone() bool { return a.status == http.StatusNotFound || a.status == http.StatusGone }

func (a answer) busy() bool {
	return a.status == http.StatusTooManyRequests || a.status >= http.StatusBadGateway && a.status <= http.StatusGatewayTimeout
}

func (a answer) String() string {
	remedy := "try again later"
	if a.status < http.StatusInternalServerError {
		remedy = "check the source's headers and delay, or exclude it"
	}
	return fmt.Sprintf("the site answered %d %s; %s", a.status, http.StatusText(a.status), remedy)
}

// slowTo raises the delay.
func (c *client) slowTo(delay time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.delay = max(c.delay, delay)
}

// getIfChanged answers 304 if the address still has the request's ETag or, with none, this Last-Modified.
// It compares the date itself: to If-Modified-Since, a server calls an older file unchanged too.
func (c *client) getIfChanged(ctx context.Context, r request, modified string) (answer, error) {
	if r.etag == "" && modified != "" {
		a, err := c.get(ctx, request{address: r.address, head: true})
		if errors.Is(err, errSlowDown) {
			return a, err
		}
		// Some servers refuse HEAD, so any other answer is checked with GET.
		if a.status == http.StatusOK && a.header.Get("Last-Modified") == modified {
			a.status = http.StatusNotModified
			return a, nil
		}
	}
	return c.get(ctx, r)
}

// get asks again after a fault that may pass, but not after a time-out.
func (c *client) get(ctx context.Context, r request) (answer, error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return answer{}, ctx.Err()
	}
	for attempt := 1; ; attempt++ {
		if err := c.wait(ctx); err != nil {
			return answer{}, err
		}
		a, err := c.once(ctx, r)
		c.next = time.Now()
		timeout, _ := errors.AsType[net.Error](err)
		if err == nil && !a.busy() || timeout != nil && timeout.Timeout() {
			return a, err
		}
		rest := retryafter.In(a.header)
		if attempt < attempts {
			rest = max(rest, c.backoff*time.Duration(attempt*attempt))
		}
		c.next = c.next.Add(rest)
		if attempt == attempts && a.status == http.StatusTooManyRequests {
			return a, errSlowDown
		} else if attempt == attempts {
			return a, err
		}
	}
}

func (c *client) wait(ctx context.Context) error {
	if time.Until(c.next) > maxRetryAfter {
		return errSlowDown
	}
	c.mu.Lock()
	due := c.next.Add(c.delay)
	c.mu.Unlock()
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(due)):
	}
	return ctx.Err()
}

func (c *client) once(ctx context.Context, r request) (answer, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, r.address, nil)
	if err != nil {
		return answer{}, err
	}
	req.Header = c.public.Clone()
	if originOf(req.URL) == c.origin {
		req.Header = c.header.Clone()
	}
	if r.etag != "" {
		req.Header.Set("If-None-Match", r.etag)
	}
	if r.head {
		req.Method = http.MethodHead
	}
	res, err := c.http.Do(req)
	if err != nil {
		if cause := errors.Unwrap(err); !strings.Contains(cause.Error(), "Location header") {
			return answer{}, fmt.Errorf("no answer from %s (%w); check the url and the network", req.URL.Host, cause)
		}
		// net/http has no type for this error, and its text quotes the address with any secret in it.
		return answer{}, errors.New("it redirects to an address that is not valid; mend it or exclude it")
	}
	defer func() { _ = res.Body.Close() }()
	a := answer{url: req.URL, status: res.StatusCode, header: res.Header}
	if a.status/100 == 3 && a.status != http.StatusNotModified {
		a.location, _ = res.Location() // without one it is a plain fault
	}
	if a.status != http.StatusOK || r.head || r.wants != nil && !r.wants(res.Header) {
		return a, nil
	}
	if res.ContentLength <= fact.MaxFileBytes {
		if a.body, err = io.ReadAll(io.LimitReader(res.Body, min(r.room, fact.MaxFileBytes)+1)); err != nil {
			return answer{}, fmt.Errorf("the answer was cut off (%w); try again later", err)
		}
	}
	a.oversize = max(res.ContentLength, int64(len(a.body))) > fact.MaxFileBytes
	return a, nil
}
