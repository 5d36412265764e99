package simulator

import (
	"encoding/json"
	"net/http"
	"sync"
	"testing"

	"graphsync/fact"
	"graphsync/internal/model/modeltest"
	"graphsync/internal/saytest"
)

// call is one input that a model or an embedder was paid for.
type call struct {
	service string
	input
}

// services stand in for the paid models and embedders.
type services struct {
	url string

	mu     sync.Mutex
	calls  []call
	broken map[passage]bool
	down   bool
}

func newServices(t *testing.T) *services {
	server := modeltest.New(t)
	s := &services{url: server.URL, broken: map[passage]bool{}}
	server.OnChat(s.extract)
	server.OnEmbed(s.embed)
	return s
}

func (s *services) extract(request modeltest.Request) modeltest.Response {
	s.mu.Lock()
	defer s.mu.Unlock()
	in := inputOf(request.Text)
	p := in.passage
	reply, err := saytest.Extract(request.Text)
	if err != nil || s.down || s.broken[p] {
		return modeltest.Error(http.StatusBadRequest, "invalid_request", "cannot read "+p.word())
	}
	s.calls = append(s.calls, call{request.Model, in})
	if request.Model == blindModel {
		reply.Entities, reply.Relationships = reply.Entities[:0], reply.Relationships[:0]
	}
	for _, entity := range reply.Entities {
		entity.Properties["by"] = fact.String(request.Model)
	}
	answer, _ := json.Marshal(reply) // text always encodes
	return modeltest.Response{Content: string(answer)}
}

func (s *services) embed(request modeltest.Request) (response modeltest.Response) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, text := range request.Inputs {
		in := inputOf(text)
		if in.passage != 0 {
			s.calls = append(s.calls, call{request.Model, in})
		}
		response.Vectors = append(response.Vectors, in.passage.vector(request.Model))
	}
	return response
}

func (s *services) change(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// takeCalls returns the calls that were answered since it was last asked.
func (s *services) takeCalls() (calls []call) {
	s.change(func() { calls, s.calls = s.calls, nil })
	return calls
}
