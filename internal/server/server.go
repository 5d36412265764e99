// Package server serves a collection over HTTP: the pages, the API, the assistants' tools, metrics and a health check.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/netutil"

	"graphsync/internal/ask"
	"graphsync/internal/assistant"
	"graphsync/internal/page"
)

const (
	// maxRequestBytes bounds a request's head, and its body too.
	maxRequestBytes = 64 << 10
	maxConnections  = 512
	// readLimit is for a whole request, and writeLimit for its answer once the question has ended.
	readLimit, writeLimit = 10 * time.Second, 15 * time.Second
	idleLimit             = time.Minute
)

// Settings describe a server.
type Settings struct {
	Asker *ask.Asker
	Token string
	// PublicURL is the address under which a proxy offers the server, or nil.
	PublicURL *url.URL
	Version   string
	// Flags are added to each command that the pages suggest.
	Flags string
	Log   *slog.Logger
}

type server struct {
	Settings
	site    page.Site
	health  health
	traffic traffic
}

// New returns the handler of all routes.
func New(settings Settings) (http.Handler, error) {
	site, err := page.NewSite()
	if err != nil {
		return nil, err
	}
	s := &server{Settings: settings, site: site, traffic: newTraffic()}
	tools := assistant.New(s.Asker, s.Version)

	private := http.NewServeMux()
	s.routePages(private)
	s.routeAPI(private)
	private.HandleFunc("GET /metrics", s.metrics)
	streamable := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, &mcp.StreamableHTTPOptions{
		// With no sessions, a client outlasts a restart. The library's check of the host would refuse a proxy, so guard does that.
		Stateless: true, JSONResponse: true, DisableLocalhostProtection: true, PropagateRequestCancellation: true, MaxRequestBodyBytes: maxRequestBytes,
	})
	for _, method := range []string{http.MethodPost, http.MethodGet} {
		private.Handle(method+" /mcp", streamable)
	}

	public := http.NewServeMux()
	public.HandleFunc("GET /healthz", s.checkHealth)
	public.HandleFunc("GET /signin", func(w http.ResponseWriter, _ *http.Request) { s.render(w, http.StatusOK, page.SignIn(false)) })
	public.HandleFunc("POST /signout", s.signOut)
	for _, path := range append(pagePaths(), "/signin") {
		public.HandleFunc("POST "+path, s.signIn)
	}
	public.Handle("/", s.requireToken(private))
	return s.traffic.measure(s.guard(public)), nil
}

// Serve answers requests until ctx ends. It then takes no more, and returns once those under way are answered.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler: handler, MaxHeaderBytes: maxRequestBytes, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelError),
		ReadTimeout: readLimit, WriteTimeout: ask.TimeLimit + writeLimit, IdleTimeout: idleLimit,
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(netutil.LimitListener(listener, maxConnections)) }()
	select {
	case err := <-ended:
		return fmt.Errorf("serve: %w", err)
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), server.WriteTimeout)
	defer cancel()
	if err := server.Shutdown(draining); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
