package distribute

import (
	"context"
	"encoding/pem"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"graphsync/internal/config"
)

// The server here is no Temporal. It only shows what a client sends, and so refuses it.
func TestTheClientTakesTLSAndItsKeyFromTemporalsVariables(t *testing.T) {
	const key = "the-api-key"
	sent := make(chan string, 100)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent <- r.Header.Get("Authorization")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	server.EnableHTTP2 = true
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	server.StartTLS()
	defer server.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	env := map[string]string{"TEMPORAL_API_KEY": key, "TEMPORAL_CONFIG_FILE": filepath.Join(t.TempDir(), "none.toml"), "TEMPORAL_ADDRESS": "127.0.0.1:1"}
	connect := func(ctx context.Context) error {
		s := Settings{Distribute: config.Distribute{Temporal: server.Listener.Addr().String()}, Getenv: func(name string) string { return env[name] }}
		_, err := dial(ctx, s, slog.New(slog.DiscardHandler))
		if err == nil || strings.Contains(err.Error(), key) {
			t.Fatalf("got %v, want an error without the key", err)
		}
		return err
	}
	if err := connect(t.Context()); len(sent) > 0 || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("a server that is not trusted got %d requests: %v", len(sent), err)
	}
	env["TEMPORAL_TLS_SERVER_CA_CERT_PATH"] = authority
	if err := connect(t.Context()); len(sent) == 0 || <-sent != "Bearer "+key {
		t.Errorf("a trusted server did not get the key: %v", err)
	}
}
