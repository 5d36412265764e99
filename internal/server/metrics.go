package server

import (
	"context"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"graphsync/internal/render"
)

// traffic holds the metrics of the server's own process.
type traffic struct {
	registry *prometheus.Registry
	seconds  *prometheus.HistogramVec
}

func newTraffic() traffic {
	t := traffic{prometheus.NewRegistry(), prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "graph_sync_request_duration_seconds", Help: "How long requests took, by route and status.", Buckets: []float64{0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30},
	}, []string{"route", "code"})}
	t.registry.MustRegister(t.seconds, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return t
}

// measure labels a request by the pattern that it matched, since its path is a stranger's text.
func (t traffic) measure(next http.Handler) http.Handler {
	type routeKey struct{}
	noting := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r)
		*r.Context().Value(routeKey{}).(*string) = strings.TrimSuffix(r.Pattern, "{$}")
	})
	measuring := promhttp.InstrumentHandlerDuration(t.seconds, noting, promhttp.WithLabelFromCtx("route", func(ctx context.Context) string {
		return *ctx.Value(routeKey{}).(*string)
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		measuring(w, r.WithContext(context.WithValue(r.Context(), routeKey{}, new(string))))
	})
}

// metrics answers while Neo4j is away too, since that is when it is needed.
func (s *server) metrics(w http.ResponseWriter, r *http.Request) {
	status, _ := s.Asker.Status(r.Context()) // a host that only reads has no state folder, and so no sources to describe
	all := prometheus.Gatherers{s.traffic.registry, render.ServedMetrics(status, s.isUp(r.Context()))}
	promhttp.HandlerFor(all, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}
