package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"time"
)

const (
	modelDelay   = 200 * time.Millisecond
	modelWorkers = 64
)

// slowModel is a scripted OpenAI-compatible service on loopback. It answers rightly, after its delay.
type slowModel struct {
	*httptest.Server
	callsFile string
	delay     time.Duration

	mu          sync.Mutex
	first, last time.Time
}

func startSlowModel(callsFile string, delay time.Duration) *slowModel {
	m := &slowModel{callsFile: callsFile, delay: delay}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		if err := m.complete(w, r); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	})
	m.Server = httptest.NewServer(routes)
	return m
}

// busyPercent counts only the scripted delay as work, so time lost in this server is held against graph-sync.
func busyPercent(calls, seconds float64) float64 {
	return 100 * calls * modelDelay.Seconds() / (modelWorkers * seconds)
}

// span runs from the first request to the last answer.
func (m *slowModel) span() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.last.Sub(m.first)
}

func (m *slowModel) complete(w http.ResponseWriter, r *http.Request) error {
	arrived := time.Now()
	var request struct{ Messages []struct{ Content string } }
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return err
	}
	promptBytes, passage := 0, ""
	for _, message := range request.Messages {
		promptBytes, passage = promptBytes+len(message.Content), message.Content
	}
	answer, err := json.Marshal(asReply(stated(passage)))
	if err != nil {
		return err
	}
	time.Sleep(m.delay - time.Since(arrived))
	if err := m.count(arrived); err != nil {
		return err
	}
	// A count that is near a usual size of context would make graph-sync check, with another call, that the prompt was not cut.
	promptTokens := promptBytes/24*8 + 4
	w.Header().Set("Content-Type", "application/json")
	_, err = fmt.Fprintf(w, `{"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": %q}}],
		"usage": {"prompt_tokens": %d, "completion_tokens": %d}}`, answer, promptTokens, len(answer)/3)
	return err
}

func (m *slowModel) count(arrived time.Time) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.first.IsZero() || arrived.Before(m.first) {
		m.first = arrived
	}
	m.last = time.Now()
	calls, err := os.OpenFile(m.callsFile, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer calls.Close()
	_, err = calls.WriteString(".")
	return err
}

func asReply(f facts) map[string][]map[string]any {
	entities, relationships := []map[string]any{}, []map[string]any{}
	for _, e := range f.entities {
		properties := map[string]string{}
		for _, v := range f.values {
			if v.of == e {
				properties["code"] = v.code
			}
		}
		entities = append(entities, map[string]any{"id": e.name, "type": e.kind, "name": e.name, "properties": properties})
	}
	for _, l := range f.links {
		relationships = append(relationships, map[string]any{"from": l.from.name, "type": l.kind, "to": l.to.name})
	}
	return map[string][]map[string]any{"entities": entities, "relationships": relationships}
}
