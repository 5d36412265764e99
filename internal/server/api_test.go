package server

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"graphsync/fact"
	"graphsync/internal/ask"
	"graphsync/internal/expect"
	"graphsync/internal/neo4jtest"
	"graphsync/sync"
)

func asJSON[T any](value T, err error) string { return fmt.Sprint(fact.CompactJSON(value), "\n", err) }

// questions returns some addresses within the API, each with what the engine answers.
func (r rig) questions(ctx context.Context) map[string]string {
	return map[string]string{
		"search?q=pump&limit=3&where=status%3Dfinal&path=*.md&source=docs&since=1d&mode=": asJSON(r.engine.Search(ctx, sync.SearchOptions{Query: "pump", Where: []string{"status=final"}, Limit: 3})),
		"show?name=docs/long.md&offset=7&limit=2":                                         asJSON(r.engine.Show(ctx, sync.ShowOptions{Name: "docs/long.md", Offset: 7, Limit: 2})),
		"show?name=docs/pump.md&entity=true":                                              asJSON(r.engine.Show(ctx, sync.ShowOptions{Name: "docs/pump.md", Entity: true})),
		"why?name=hub&offset=9":                                                           asJSON(r.engine.Why(ctx, sync.WhyOptions{Name: "hub", Offset: 9})),
		"why?name=Ada+Holt":                                                               asJSON(r.engine.Why(ctx, sync.WhyOptions{Name: "Ada Holt"})),
		"changes?since=1":                                                                 asJSON(r.engine.Changes(ctx, sync.ChangesOptions{SinceRun: 1})),
		"schema":                                                                          asJSON(r.engine.Schema(ctx)),
		"status":                                                                          asJSON(r.engine.Status()),
	}
}

func (r rig) testAPI(t *testing.T) {
	for path, want := range r.questions(t.Context()) {
		if got := r.get(t, apiPrefix+path, http.StatusOK) + "<nil>"; got != want {
			t.Errorf("%s gives\n%s, want\n%s", path, got, want)
		}
	}
	requireText(t, r.get(t, "/metrics", http.StatusOK), "graph_sync_up{", `source="docs",state="processed"} 133`, `code="200",route="GET /api/v1/why"} 2`)
}

func (r rig) testDescription(t *testing.T) {
	var d description
	expect.NoError(t, json.Unmarshal([]byte(r.get(t, apiPrefix+"openapi.json", http.StatusOK)), &d))
	for path := range r.questions(t.Context()) {
		route, _, _ := strings.Cut(apiPrefix+path, "?")
		name := strings.TrimPrefix(d.Paths[route]["get"].Responses["200"].Content["application/json"].Schema.Ref, "#/components/schemas/")
		schema, err := d.Components.Schemas[name].Resolve(&jsonschema.ResolveOptions{})
		expect.NoError(t, err)
		var answer map[string]any
		expect.NoError(t, json.Unmarshal([]byte(r.get(t, apiPrefix+path, http.StatusOK)), &answer))
		expect.NoError(t, schema.Validate(answer))
		if delete(answer, "version"); schema.Validate(answer) == nil {
			t.Errorf("the schema of %s takes an answer with no version", path)
		}
	}
}

func (r rig) testWrongQuestions(t *testing.T) {
	for path, want := range map[string]string{
		"search":                    "400 give the words",
		"search?q=a&limit=1001":     "400 limit 1001: give a number from 1 to 1000",
		"search?q=a&limit=-1":       "400 limit=-1: give a whole number",
		"search?q=a&q=b":            "400 q is given 2 times",
		"search?q=a&sources=docs":   `400 search has no parameter \"sources\"`,
		"search?q=%zz":              "400 the address is malformed",
		"search?q=a&since=tomorrow": "400 since tomorrow: give a date",
		"show?name=a&entity=yes":    "400 entity=yes: give true or false",
		"why?name=a&type=B":         "400 give both type and other",
		"changes?until=0":           "400 until 0: give a run above 0",
		"show?name=%00%ff":          "404 no entity is named",
		"changes?name=nobody":       "404 no entity in the graph or its history",
		"shw":                       "404 there is no such route",
	} {
		got := r.send(t, http.MethodGet, apiPrefix+path, "", "Authorization", "Bearer "+token)
		requireText(t, fmt.Sprint(got.status, " ", strings.TrimPrefix(got.body, `{"version":1,"error":"`)), want)
	}
	r.get(t, apiPrefix+"search?q=%00%ff+AND+(%22*:", http.StatusOK)
	for _, route := range []string{"show", "why", "changes"} {
		r.get(t, apiPrefix+route+"?name=hub&offset=2147483647&limit=2147483647", http.StatusOK)
	}
}

func (r rig) testToken(t *testing.T) {
	for _, path := range []string{"/", "/entity?name=hub", "/sources", apiPrefix + "status", apiPrefix + "openapi.json", "/mcp", "/metrics", "/other"} {
		for _, authorization := range []string{"", "Bearer ", "Bearer " + token + "x", "Basic " + token} {
			if got := r.send(t, http.MethodGet, path, "", "Authorization", authorization); got.status != http.StatusUnauthorized || strings.Contains(got.body, "docs") {
				t.Errorf("%s with %q: status %d\n%s", path, authorization, got.status, got.body)
			}
		}
	}
	for _, path := range []string{"/healthz", "/signin"} {
		if got := r.send(t, http.MethodGet, path, ""); got.status != http.StatusOK {
			t.Errorf("%s with no token: status %d", path, got.status)
		}
	}
}

func (r rig) testSignIn(t *testing.T) {
	const address = "/entity?name=hub&offset=40"
	post := func(path, guess string, headers ...string) reply {
		return r.send(t, http.MethodPost, path, "token="+guess, append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
	}
	if got := post(address, "wrong"); got.status != http.StatusUnauthorized || got.header.Get("Set-Cookie") != "" {
		t.Fatalf("a wrong token gives %d and %v", got.status, got.header)
	}
	got := post(address, token, "Origin", "https://graph.example.org")
	cookie, err := http.ParseSetCookie(got.header.Get("Set-Cookie"))
	if expect.NoError(t, err); got.header.Get("Location") != address || !cookie.HttpOnly || !cookie.Secure || strings.Contains(cookie.Raw, token) {
		t.Fatalf("the token gives %v", got.header)
	}
	expired := (&server{Settings: Settings{Token: token}}).cookie(&http.Request{}, time.Now().Add(-time.Second))
	for value, want := range map[string]int{cookie.Value: http.StatusOK, "9" + cookie.Value: http.StatusUnauthorized, expired.Value: http.StatusUnauthorized} {
		if got := r.send(t, http.MethodGet, address, "", "Cookie", cookie.Name+"="+value); got.status != want {
			t.Errorf("the cookie %q gives %d, want %d", value, got.status, want)
		}
	}
	if got := post("/signin?next=//elsewhere.example.org", token); got.header.Get("Location") != "/" {
		t.Errorf("signing in leads to %q", got.header.Get("Location"))
	}
}

func (r rig) testHostsAndOrigins(t *testing.T) {
	for _, path := range []string{"/sources", apiPrefix + "status", "/metrics"} {
		for _, headers := range [][]string{
			nil, {"Origin", r.URL}, {"Host", "localhost:9000"}, {"Host", "[::1]:7878"}, {"Host", "graph.example.org"}, {"Host", "graph.example.org", "Origin", "https://graph.example.org"},
		} {
			r.get(t, path, http.StatusOK, headers...)
		}
		for _, headers := range [][]string{
			{"Host", "other.example.org"}, {"Host", "192.0.2.1"}, {"Origin", "https://other.example.org"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"},
			{"Host", "graph.example.org", "Origin", "http://graph.example.org"},
		} {
			r.get(t, path, http.StatusForbidden, headers...)
		}
	}
	r.get(t, "/healthz", http.StatusOK, "Host", "192.0.2.1:7878")
	r.get(t, "/healthz", http.StatusForbidden, "Host", "other.example.org")
	for host, want := range map[string]int{"graph.example.org": http.StatusOK, "other.example.org": http.StatusForbidden} {
		if got := r.post(t, `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`, "Host", host); got.status != want {
			t.Errorf("/mcp under %s: status %d, want %d", host, got.status, want)
		}
	}
	if got := r.post(t, strings.Repeat(" ", maxRequestBytes+1)); got.status != http.StatusRequestEntityTooLarge {
		t.Errorf("a large body: status %d", got.status)
	}
}

func TestTooManyQuestionsAreRefusedAtOnce(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	defer silent.Close()
	r := newRig(t, neo4jtest.Server{URI: "bolt://" + silent.Addr().String()}, "default")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	statuses := make(chan int, 2*ask.MaxPending)
	for range cap(statuses) {
		go func() {
			request, _ := http.NewRequestWithContext(ctx, http.MethodGet, r.URL+apiPrefix+"schema", nil)
			request.Header.Set("Authorization", "Bearer "+token)
			if response, err := r.Client().Do(request); err == nil {
				statuses <- response.StatusCode
				response.Body.Close()
			}
		}()
	}
	for status := <-statuses; status != http.StatusTooManyRequests; status = <-statuses {
		if status != http.StatusServiceUnavailable {
			t.Fatalf("status %d", status)
		}
	}
}

func TestServeAnswersWhatItHasBegunBeforeItEnds(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		ended <- Serve(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			stop()
			for { // until the server takes no more connections
				other, err := net.Dial("tcp", listener.Addr().String())
				if err != nil {
					break
				}
				other.Close()
			}
			if r.Context().Err() == nil {
				w.WriteHeader(http.StatusAccepted)
			}
		}), slog.New(slog.DiscardHandler))
	}()
	response, err := http.Get("http://" + listener.Addr().String())
	expect.NoError(t, err)
	defer response.Body.Close()
	if expect.NoError(t, <-ended); response.StatusCode != http.StatusAccepted {
		t.Errorf("status %d", response.StatusCode)
	}
}
