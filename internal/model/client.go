package model

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"graphsync/fact"
)

const (
	maxTries = 6
	// maxLimitedTries bounds a call that meets 429s while others get through.
	maxLimitedTries = 40
)

// client sends the requests of one service, within its budget and rates.
type client struct {
	service  Service
	endpoint *url.URL
	http     *http.Client
	gate     gate
	large    chan struct{} // holds a place for each large response in memory

	answers atomic.Int64 // successful calls so far
	// down is set when retries ran out, and cleared by any answer. Meanwhile a
	// call tries once, or an outage would cost each passage the whole back-off.
	down atomic.Bool
	// responsive is set by any answer and cleared by a timeout.
	responsive atomic.Bool
}

func newClient(service Service, path string) (*client, error) {
	base, err := url.Parse(service.BaseURL)
	switch {
	case err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https":
		return nil, errors.New("base_url must be an http or https address, such as http://127.0.0.1:11434/v1")
	case base.User != nil:
		return nil, errors.New("base_url holds a user or password: put the key in a variable, and name that in api_key_env")
	case service.Model == "":
		return nil, errors.New("model is not set: give the name that the server knows it by")
	case service.Timeout < 0 || service.RequestsPerMinute < 0 || service.TokensPerMinute < 0:
		return nil, errors.New("a timeout or rate is negative: leave it out for the default")
	}
	service.Key.Secret = strings.TrimSpace(service.Key.Secret)
	if strings.ContainsFunc(service.Key.Secret, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, errors.New("the API key holds a line break or another character that no key has: check " + service.Key.Variable)
	}
	service.Timeout = cmp.Or(service.Timeout, 5*time.Minute)
	service.Backoff = cmp.Or(service.Backoff, 250*time.Millisecond)
	service.Budget = cmp.Or(service.Budget, NewBudget(0))
	if service.APIVersion != "" {
		addressAzure(base, service)
	}
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 256,
		IdleConnTimeout:     90 * time.Second,
		// By default, each response could hold 10 MiB of headers and 4 MiB of body that is not read yet.
		MaxResponseHeaderBytes: 64 << 10,
		HTTP2:                  &http.HTTP2Config{MaxReceiveBufferPerStream: 256 << 10},
	}
	// A redirect would carry Azure's key header to another host.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client{
		service:  service,
		endpoint: base.JoinPath(path),
		large:    make(chan struct{}, largeResponses),
		http:     &http.Client{Transport: transport, CheckRedirect: stay},
		gate:     gate{requestsPerMinute: service.RequestsPerMinute, tokensPerMinute: service.TokensPerMinute},
	}, nil
}

// addressAzure takes the resource's address, or a deployment's.
func addressAzure(base *url.URL, service Service) {
	if !strings.Contains(base.Path, "/deployments/") && !strings.HasSuffix(strings.TrimRight(base.Path, "/"), "/v1") {
		base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/openai") + "/openai/deployments/" + service.Model
	}
	query := base.Query()
	query.Set("api-version", service.APIVersion)
	base.RawQuery = query.Encode()
}

// describe names the service in an error, without the query, which may hold a key.
func (c *client) describe(err error) error {
	return fmt.Errorf("model %q at %s://%s: %w", c.service.Model, c.endpoint.Scheme, c.endpoint.Host, err)
}

// request is one call, which may take several tries.
type request struct {
	budget *Budget
	// cost is read before each try, so adapt may lower it.
	cost *cost
	// body is given the output tokens that the budget allows.
	body func(maxOutput int) ([]byte, error)
	// adapt reports whether the next body will avoid a fault.
	adapt   func(*fault) bool
	retries retries
	// read is given the body of a success, which may have limit bytes.
	read  func(body []byte) error
	limit int
}

// retries says how a call meets faults that may pass. The zero value tries maxTries times.
type retries struct {
	tries int
	// except is a status that ends the call at once, with errFailsOnText.
	except int
}

// response has its tokens set even beside an error.
type response struct {
	usage  usage
	tokens int
}

func (c *client) call(ctx context.Context, req request) (response, error) {
	spent, failures, seen := 0, 0, c.answers.Load()
	for tries := 1; ; tries++ {
		res, err := c.try(ctx, req)
		spent += res.tokens
		res.tokens = spent
		f, failed := errors.AsType[*fault](err)
		if !failed {
			return res, err
		}
		if tries < maxLimitedTries && req.adapt(f) {
			continue
		}
		if err := f.verdict(c.service.Key); err != nil {
			return res, err
		}
		if f.status != 0 && f.status == req.retries.except {
			return res, fmt.Errorf("%w: %w", errFailsOnText, f)
		}
		if now := c.answers.Load(); f.status == http.StatusTooManyRequests && now != seen {
			failures, seen = 0, now
		}
		if failures++; failures >= cmp.Or(req.retries.tries, maxTries) || tries >= maxLimitedTries || c.down.Load() {
			c.down.Store(c.answers.Load() == seen)
			c.gate.pause(f.retryAfter)
			return res, fmt.Errorf("%w: %w; check the server and run again", fact.ErrUnavailable, f)
		}
		pause := c.service.Backoff << (failures - 1)
		if f.status == http.StatusTooManyRequests && f.retryAfter == 0 {
			pause *= 8 // the tries must outlast a limit counted by the minute
		} else if f.retryAfter > 0 {
			pause = f.retryAfter
		}
		c.gate.pause(pause)
	}
}

func (c *client) try(ctx context.Context, req request) (res response, err error) {
	meter, metered := ctx.Value(meterKey{}).(*Meter)
	if metered {
		req.budget = meter.budget
	}
	input := withMargin(req.cost.input)
	granted, err := req.budget.reserve(ctx, input+req.cost.output, input+req.cost.maxOutput)
	if err != nil {
		return res, err
	}
	defer func() { req.budget.settle(granted, res.tokens) }()
	// OpenAI and Azure charge max_tokens against the token rate, however short the reply is.
	room := granted - input
	charged := req.cost.input + room
	if metered {
		err = meter.enter(ctx, charged)
	}
	if err := cmp.Or(err, c.gate.enter(ctx, charged)); err != nil {
		return res, err
	}
	defer func() { c.gate.charge(0, max(0, res.tokens-charged)) }()
	body, err := req.body(room)
	if err != nil {
		return res, err
	}
	limited, cancel := context.WithTimeout(ctx, c.service.Timeout)
	defer cancel()
	head, err := c.post(limited, body)
	if err == nil {
		defer func() { _ = head.Body.Close() }()
		var flaw error
		if err = c.receive(limited, head.Body, req.limit, func(data []byte) { res, flaw = c.decode(req, room, head, data) }); err == nil {
			return res, flaw
		}
	}
	if limited.Err() != nil || head != nil {
		res.tokens = req.cost.input // the server may have worked, and will not say how much
	}
	return res, c.explain(ctx, limited, err)
}

// decode reads a whole response to a request that allowed room tokens of output.
func (c *client) decode(req request, room int, head *http.Response, body []byte) (response, error) {
	var envelope struct {
		Usage usage           `json:"usage"`
		Error json.RawMessage `json:"error"`
	}
	_ = json.Unmarshal(body, &envelope) // req.read reports a body that is not JSON
	res := response{usage: envelope.Usage, tokens: envelope.Usage.tokens()}
	if head.StatusCode != http.StatusOK || len(envelope.Error) > len("null") {
		return res, newFault(head.StatusCode, head.Header, body, c.service.Key.Secret)
	}
	if res.tokens == 0 {
		// The server reports no usage, and the cap must still hold.
		res.tokens = req.cost.input + min(estimateTokens(string(body)), room)
	}
	c.answers.Add(1)
	c.down.Store(false)
	c.responsive.Store(true)
	return res, req.read(body)
}

func (c *client) post(ctx context.Context, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "graph-sync")
	if key := c.service.Key.Secret; key != "" && c.service.APIVersion != "" {
		req.Header.Set("Api-Key", key)
	} else if key != "" {
		req.Header.Set("Authorization", "Bearer "+key)
	}
	return c.http.Do(req)
}

// explain says whose fault it is that a request got no whole response.
func (c *client) explain(ctx, limited context.Context, err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // it quotes the whole address
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	excess, oversized := errors.AsType[*http.MaxBytesError](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		// It is not retried, since it may have been paid for. A lone timeout
		// among answers is the passage's; several in a row are the server's.
		err = fmt.Errorf("no answer within %s; raise timeout or lower workers", c.service.Timeout)
		if c.responsive.Swap(false) {
			return err
		}
		return fmt.Errorf("%w: %w", fact.ErrUnavailable, err)
	case untrusted || errors.Is(err, http.ErrSchemeMismatch):
		return fmt.Errorf("%w: %w; check base_url", fact.ErrRefused, err)
	case oversized:
		return fmt.Errorf("the response is over the limit of %d KiB, far more than was asked for; check base_url and model", excess.Limit>>10)
	}
	return &fault{message: quotable(err.Error(), c.service.Key.Secret)}
}
