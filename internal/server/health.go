package server

import (
	"context"
	"net/http"
	"sync"
	"time"
)

// health remembers the last answer of Neo4j for a moment, since anyone may ask for it.
type health struct {
	mu      sync.Mutex // guards what follows
	checked time.Time
	up      bool
}

func (s *server) isUp(ctx context.Context) bool {
	const goodFor, timeLimit = time.Second, 4 * time.Second
	s.health.mu.Lock()
	defer s.health.mu.Unlock()
	if time.Since(s.health.checked) > goodFor {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeLimit)
		defer cancel()
		s.health.up = s.Asker.Ping(ctx) == nil
		s.health.checked = time.Now()
	}
	return s.health.up
}

// checkHealth gives no reason, because it needs no token.
func (s *server) checkHealth(w http.ResponseWriter, r *http.Request) {
	if !s.isUp(r.Context()) {
		refuse(w, http.StatusServiceUnavailable, "the collection cannot be read now")
		return
	}
	writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
}
