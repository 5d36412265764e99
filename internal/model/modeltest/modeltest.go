// Package modeltest is a scripted OpenAI-compatible server on loopback. It
// stands in for a paid service in tests.
package modeltest

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Request is one call to the server.
type Request struct {
	// Prompt and Text are a chat's system message and its passage.
	Prompt, Text string
	// Inputs are the texts to embed.
	Inputs []string
	Model  string
	// Fields is the whole JSON body.
	Fields map[string]json.RawMessage
	// HTTP's context ends when the client gives up.
	HTTP *http.Request
}

// Response is what a handler answers. The zero value is an empty chat reply,
// or the usual vectors.
type Response struct {
	// Content and FinishReason, by default "stop", make a chat's reply.
	Content, FinishReason string
	// Vectors replace the bag-of-words ones.
	Vectors [][]float32
	// The usage defaults to a token for every four bytes.
	PromptTokens, CompletionTokens int
	// Status defaults to 200.
	Status int
	Header http.Header
	// Body, if set, is sent as it is.
	Body string
	// Hang holds the request until the client gives up or the test ends.
	Hang bool
}

// Error is a failure in OpenAI's shape.
func Error(status int, code, message string) Response {
	body, _ := json.Marshal(map[string]map[string]string{"error": {"code": code, "message": message}})
	return Response{Status: status, Body: string(body)}
}

// Server answers chats with no facts and embeds in 16 dimensions, until told
// otherwise. Handlers run concurrently, and may be replaced at any time.
type Server struct {
	// URL is the base URL, ending in /v1.
	URL string

	closing chan struct{}

	mu                sync.Mutex
	chat, embed       func(Request) Response
	dimensions        int
	seed              uint64
	chats, embeddings []Request
	tokens            int
	connections       int
}

// New starts a server that stops with the test.
func New(t testing.TB) *Server {
	s := &Server{closing: make(chan struct{}), dimensions: 16}
	s.chat = func(Request) Response { return Response{Content: `{"entities": [], "relationships": []}`} }
	s.embed = func(Request) Response { return Response{} }
	server := httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.locked(func() { s.connections++ })
		}
	}
	server.Start()
	s.URL = server.URL + "/v1"
	t.Cleanup(func() {
		close(s.closing)
		server.Close()
	})
	return s
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// OnChat sets the handler of chat requests.
func (s *Server) OnChat(handler func(Request) Response) { s.locked(func() { s.chat = handler }) }

// OnEmbed sets the handler of embedding requests.
func (s *Server) OnEmbed(handler func(Request) Response) { s.locked(func() { s.embed = handler }) }

// SetEmbedding chooses the vectors' size. Another seed is another model.
func (s *Server) SetEmbedding(dimensions int, seed uint64) {
	s.locked(func() { s.dimensions, s.seed = dimensions, seed })
}

// Chats returns the chat requests so far, in order of arrival.
func (s *Server) Chats() (requests []Request) {
	s.locked(func() { requests = slices.Clone(s.chats) })
	return requests
}

// Embeddings returns the embedding requests so far, in order of arrival.
func (s *Server) Embeddings() (requests []Request) {
	s.locked(func() { requests = slices.Clone(s.embeddings) })
	return requests
}

// ChatCalls counts the chat requests, failed ones too.
func (s *Server) ChatCalls() int { return len(s.Chats()) }

// EmbedCalls counts the embedding requests, failed ones too.
func (s *Server) EmbedCalls() int { return len(s.Embeddings()) }

// EmbeddedTexts counts the texts in all embedding requests.
func (s *Server) EmbeddedTexts() (n int) {
	for _, request := range s.Embeddings() {
		n += len(request.Inputs)
	}
	return n
}

// Tokens is the sum of the usage that the server has reported.
func (s *Server) Tokens() (n int) {
	s.locked(func() { n = s.tokens })
	return n
}

// Connections counts the TCP connections accepted.
func (s *Server) Connections() (n int) {
	s.locked(func() { n = s.connections })
	return n
}

// Reset zeroes the counts and keeps the handlers.
func (s *Server) Reset() {
	s.locked(func() { s.chats, s.embeddings, s.tokens, s.connections = nil, nil, 0, 0 })
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	request, err := readRequest(r)
	isChat := strings.HasSuffix(r.URL.Path, "/chat/completions")
	if err != nil || !isChat && !strings.HasSuffix(r.URL.Path, "/embeddings") {
		http.Error(w, "not a chat or embedding request", http.StatusNotFound)
		return
	}
	var handler func(Request) Response
	s.locked(func() {
		if isChat {
			handler, s.chats = s.chat, append(s.chats, request)
		} else {
			handler, s.embeddings = s.embed, append(s.embeddings, request)
		}
	})
	response := handler(request)
	if response.Hang {
		select {
		case <-r.Context().Done():
		case <-s.closing:
		}
		return
	}
	maps.Copy(w.Header(), response.Header)
	w.Header().Set("Content-Type", "application/json")
	status := cmp.Or(response.Status, http.StatusOK)
	w.WriteHeader(status)
	if response.Body != "" || status != http.StatusOK {
		_, _ = io.WriteString(w, response.Body)
		return
	}
	_ = json.NewEncoder(w).Encode(s.answer(request, response, isChat))
}
