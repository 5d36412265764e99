package model_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/model"
	"graphsync/internal/model/modeltest"
)

func limited(retryAfter string) response {
	r := modeltest.Error(429, "rate_limit_exceeded", "Rate limit reached")
	r.Header = http.Header{"Retry-After": {retryAfter}}
	return r
}

func TestWhoseFaultItIs(t *testing.T) {
	for name, c := range map[string]struct {
		response response
		sentinel error
		words    string
		calls    int
	}{
		"bad key":          {modeltest.Error(401, "invalid_api_key", "Incorrect API key provided: "+key[:12]+"***"), fact.ErrRefused, "OPENAI_API_KEY", 1},
		"forbidden":        {modeltest.Error(403, "", "no access"), fact.ErrRefused, "no access", 1},
		"quota":            {modeltest.Error(429, "insufficient_quota", "You exceeded your current quota"), fact.ErrRefused, "quota is exhausted", 1},
		"quota in a 200":   {response{Body: `{"error": {"code": 402, "message": "no credit"}}`}, fact.ErrRefused, "no credit", 1},
		"unknown model":    {response{Status: 404, Body: `{"error": "model 'm' not found"}`}, fact.ErrRefused, "model 'm' not found", 1},
		"redirect":         {response{Status: 307, Header: http.Header{"Location": {"/v2/chat/completions"}}}, fact.ErrRefused, "final address", 1},
		"outage":           {modeltest.Error(503, "", "Loading model"), fact.ErrUnavailable, "Loading model", 6},
		"endless 429":      {limited("0"), fact.ErrUnavailable, "429", 6},
		"a rate as quota":  {modeltest.Error(429, "", "Quota exceeded. Please retry in 2s."), fact.ErrUnavailable, "429", 6},
		"a pause of hours": {limited("7200"), fact.ErrUnavailable, "pause of 2h", 1},
		"a pause by date":  {limited(time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)), fact.ErrUnavailable, "pause of", 1},
		"bad request":      {modeltest.Error(400, "", "unreadable"), nil, "unreadable", 1},
	} {
		t.Run(name, func(t *testing.T) {
			server, settings := scripted(t, always(c.response))
			_, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Text: passage})
			wantError(t, err, c.sentinel, c.words)
			if server.ChatCalls() != c.calls || settings.Budget.Spent() != 0 {
				t.Errorf("%d calls, want %d; %d tokens", server.ChatCalls(), c.calls, settings.Budget.Spent())
			}
		})
	}
}

func TestAClosedPortIsAnOutage(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	_, err := newExtractor(t, model.Extraction{Service: serviceAt(server.URL + "/v1?key=" + key)}).Extract(t.Context(), fact.Input{Text: passage})
	wantError(t, err, fact.ErrUnavailable, server.URL)
}

func TestAnOutageCostsLaterPassagesOneTryUntilItEnds(t *testing.T) {
	server, settings := scripted(t, always(response{Status: 500}))
	extractor := newExtractor(t, settings)
	for range 5 {
		wantError(t, extractAtOnce(t, extractor, 1)[0], fact.ErrUnavailable, "500")
	}
	if server.ChatCalls() != 6+4 {
		t.Errorf("%d calls", server.ChatCalls())
	}
	server.OnChat(func(request) response {
		if server.ChatCalls() == 12 {
			return response{Status: 502}
		}
		return response{Content: answer}
	})
	for range 2 {
		if err := extractAtOnce(t, extractor, 1)[0]; err != nil {
			t.Error(err)
		}
	}
}

func TestRetryAfterSlowsEveryWorker(t *testing.T) {
	var calls atomic.Int32
	var pushedBack atomic.Pointer[time.Time]
	_, settings := scripted(t, func(request) response {
		if calls.Add(1) == 1 {
			pushedBack.Store(new(time.Now()))
			return limited("1")
		}
		if early := time.Second - time.Since(*pushedBack.Load()); early > 0 {
			t.Errorf("a request came %s early", early)
		}
		return response{Content: answer}
	})
	extractor := newExtractor(t, settings)
	// The call that met the 429 gives up; the others never saw it.
	ctx, cancel := context.WithTimeout(t.Context(), 700*time.Millisecond)
	defer cancel()
	if _, err := extractor.Extract(ctx, fact.Input{Text: passage}); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatal(err)
	}
	if err := errors.Join(extractAtOnce(t, extractor, 8)...); err != nil {
		t.Error(err)
	}
}

func TestWorkersFinishUnderASteadyLimit(t *testing.T) {
	var calls atomic.Int32
	_, settings := scripted(t, func(request) response {
		if calls.Add(1)%4 != 0 {
			return limited("0.01")
		}
		return response{Content: answer}
	})
	if err := errors.Join(extractAtOnce(t, newExtractor(t, settings), 8)...); err != nil {
		t.Error(err)
	}
}

func TestTimeouts(t *testing.T) {
	server, settings := scripted(t, always(response{Content: answer}))
	settings.Timeout = 500 * time.Millisecond
	extractor := newExtractor(t, settings)
	if err := extractAtOnce(t, extractor, 1)[0]; err != nil {
		t.Fatal(err)
	}
	server.OnChat(always(response{Hang: true}))
	wantError(t, extractAtOnce(t, extractor, 1)[0], nil, "no answer within 500ms")
	wantError(t, extractAtOnce(t, extractor, 1)[0], fact.ErrUnavailable, "no answer within 500ms")
	if server.ChatCalls() != 3 || settings.Budget.Spent() <= server.Tokens() {
		t.Errorf("%d calls; %d tokens counted, %d reported", server.ChatCalls(), settings.Budget.Spent(), server.Tokens())
	}
}

func TestCancelEndsEveryWait(t *testing.T) {
	for _, change := range []func(*model.Extraction){
		func(*model.Extraction) {},
		func(s *model.Extraction) { s.RequestsPerMinute = 1 },
		func(s *model.Extraction) { s.Budget = model.NewBudget(5000) },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		_, settings := scripted(t, func(request) response {
			time.AfterFunc(20*time.Millisecond, cancel)
			return response{Hang: true}
		})
		change(&settings)
		extractor := newExtractor(t, settings)
		var all sync.WaitGroup
		for range 3 {
			all.Go(func() {
				if _, err := extractor.Extract(ctx, fact.Input{Text: passage}); !errors.Is(err, context.Canceled) {
					t.Error(err)
				}
			})
		}
		all.Wait()
	}
}

func TestSixtyFourWorkersKeepTheirConnections(t *testing.T) {
	const workers = 64
	server, settings := scripted(t, nil)
	extractor := newExtractor(t, settings)
	for range 4 {
		var arrived sync.WaitGroup
		arrived.Add(workers)
		server.OnChat(func(request) response {
			arrived.Done()
			arrived.Wait()
			return response{Content: answer}
		})
		if err := errors.Join(extractAtOnce(t, extractor, workers)...); err != nil {
			t.Fatal(err)
		}
	}
	if n := server.Connections(); n >= 2*workers {
		t.Errorf("%d connections for %d workers", n, workers)
	}
}

func TestParallelCallsUseTheBudgetAndNeverPassIt(t *testing.T) {
	for _, limit := range []int{100, 1000, 6000} {
		server, settings := scripted(t, always(response{Content: answer}))
		settings.Budget = model.NewBudget(limit)
		extractor := newExtractor(t, settings)
		paid := 0
		for _, err := range extractAtOnce(t, extractor, 64) {
			if err == nil {
				paid++
			} else {
				wantError(t, err, fact.ErrBudget, "budget.max_tokens")
			}
		}
		input, output := extractor.Estimate(fact.Input{Text: passage})
		if spent := settings.Budget.Spent(); spent != server.Tokens() || paid != server.ChatCalls() || spent > limit || spent < limit-2*(input+output) {
			t.Errorf("cap %d: %d tokens counted, %d reported; %d of %d calls kept", limit, spent, server.Tokens(), paid, server.ChatCalls())
		}
	}
}

func TestAzure(t *testing.T) {
	for _, path := range []string{"", "/openai/", "/openai/deployments/m"} {
		server, settings := scripted(t, always(response{Content: answer}))
		settings.BaseURL, settings.APIVersion = strings.TrimSuffix(server.URL, "/v1")+path, "2024-10-21"
		if _, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Text: passage}); err != nil {
			t.Fatal(err)
		}
		sent := server.Chats()[0].HTTP
		if sent.RequestURI != "/openai/deployments/m/chat/completions?api-version=2024-10-21" || sent.Header.Get("Api-Key") != key {
			t.Errorf("%q: sent to %s", path, sent.RequestURI)
		}
	}
}
