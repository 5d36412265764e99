package server

import (
	"encoding/json"
	"errors"
	"net/http"

	"graphsync/internal/ask"
	"graphsync/internal/result"
	"graphsync/sync"
)

// failure is the body of every answer of the API but 200.
type failure struct {
	Version int    `json:"version"`
	Error   string `json:"error"`
}

// statusGone is what proxies log for a client that left before its answer.
const statusGone = 499

// statusOf also logs the errors that are neither the asker's fault nor an outage.
func (s *server) statusOf(w http.ResponseWriter, r *http.Request, err error) int {
	switch {
	case r.Context().Err() != nil:
		return statusGone
	case errors.Is(err, sync.ErrNotFound):
		return http.StatusNotFound
	case errors.As(err, new(*sync.UsageError)):
		return http.StatusBadRequest
	case errors.Is(err, ask.ErrBusy):
		w.Header().Set("Retry-After", "1")
		return http.StatusTooManyRequests
	case ask.IsUnavailable(err):
		w.Header().Set("Retry-After", "5")
		return http.StatusServiceUnavailable
	}
	s.Log.Error("a request failed", "path", r.URL.Path, "error", err)
	return http.StatusInternalServerError
}

func (s *server) fail(w http.ResponseWriter, r *http.Request, err error) {
	refuse(w, s.statusOf(w, r, err), ask.Explain(err))
}

func refuse(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, failure{result.Version, message})
}

// writeJSON writes the bytes that a command prints with --json.
func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // only the connection can fail, and then nobody is left to tell
}
