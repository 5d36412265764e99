package render

import (
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"graphsync/internal/result"
)

// metrics holds gauges that have the label collection.
type metrics struct {
	*prometheus.Registry
	collection string
}

// gauge returns the function that sets it, given a value for each label.
func (m metrics) gauge(name, help string, labels ...string) func(value float64, labelValues ...string) {
	vector := prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Namespace: "graph_sync", Name: name, Help: help, ConstLabels: prometheus.Labels{"collection": m.collection},
	}, labels)
	m.MustRegister(vector)
	return func(value float64, labelValues ...string) { vector.WithLabelValues(labelValues...).Set(value) }
}

// Metrics describes a refresh that has just ended with the given exit code.
func Metrics(report result.Report, status result.Status, exit int) prometheus.Gatherer {
	m := metrics{prometheus.NewRegistry(), status.Collection}
	m.gauge("last_run_timestamp_seconds", "When the last refresh ended.")(float64(time.Now().Unix()))
	m.gauge("exit_code", "The exit code of the last refresh.")(float64(exit))
	m.describeSources(status)
	m.describeChanges(report)
	m.describeProblems(report.Problems)
	m.describeWork(report)
	return m
}

// ServedMetrics describes the sources now, and the last refresh that the log has. Up says that the collection can be read.
func ServedMetrics(status result.Status, up bool) prometheus.Gatherer {
	m, truth := metrics{prometheus.NewRegistry(), status.Collection}, map[bool]float64{true: 1}
	m.gauge("up", "Whether the collection can be read.")(truth[up])
	m.gauge("watching", "Whether a watch keeps the graph in step.")(truth[status.Watch != nil])
	m.describeSources(status)
	if last := status.LastRefresh; last != nil {
		report := result.Report{Documents: last.Documents, Graph: last.Graph, Work: last.Work, Losses: last.Losses}
		m.gauge("last_run_timestamp_seconds", "When the last refresh ended.")(float64(max(last.Started.Unix(), last.Finished.Unix())))
		m.describeChanges(report)
		m.describeWork(report)
	}
	return m
}

func (m metrics) describeSources(status result.Status) {
	lastGood := m.gauge("last_success_timestamp_seconds", "When a refresh last listed the source whole and held nothing, or 0.", "source")
	documents := m.gauge("documents", "Documents by state.", "source", "state")
	held := m.gauge("held_deletions", "Deletions that wait for an operator.", "source")
	for _, s := range slices.DeleteFunc(slices.Clone(status.Sources), func(s result.SourceStatus) bool { return s.Foreign }) {
		name := strings.ToValidUTF8(s.Name, "\uFFFD") // the library panics on other labels
		lastGood(float64(max(0, s.LastGood.Unix())), name)
		held(float64(s.Documents["held"]), name)
		for state, n := range s.Documents {
			documents(float64(n), name, state)
		}
	}
}

func (m metrics) describeChanges(report result.Report) {
	documents := m.gauge("last_run_documents", "Documents by what the last refresh did to them.", "action")
	for action, n := range report.Documents.ByAction() {
		documents(float64(*n), string(action))
	}
	facts := m.gauge("last_run_facts", "Entities, relationships and values by what the last refresh did to them.", "kind", "action")
	for kind, tally := range map[string]result.Tally{"entity": report.Graph.Entities, "relationship": report.Graph.Relationships, "value": report.Graph.Values} {
		facts(float64(tally.Added), kind, string(result.Added))
		facts(float64(tally.Changed), kind, string(result.Changed))
		facts(float64(tally.Removed), kind, string(result.Withdrawn))
	}
	m.gauge("last_run_lost_folders", "Folders that lost all their documents in the last refresh.")(float64(len(report.Losses.Folders)))
	m.gauge("last_run_lost_facts_ratio", "The share of the facts that the last refresh withdrew if that was large, and else 0.")(report.Losses.Share())
}

func (m metrics) describeProblems(all []result.Problem) {
	fresh := len(slices.DeleteFunc(slices.Clone(all), func(p result.Problem) bool { return !p.New }))
	problems := m.gauge("problems", "Failures, gaps and conflicts in the last refresh, by whether an earlier one had them.", "age")
	problems(float64(fresh), "new")
	problems(float64(len(all)-fresh), "known")
}

func (m metrics) describeWork(report result.Report) {
	w := report.Work
	calls := m.gauge("calls", "Pages and passages that the last refresh sent to each stage.", "stage")
	for _, c := range []count{{w.Recognized, "ocr"}, {w.Extracted, "extract"}, {w.Enriched, "enrich"}, {w.Embedded, "embed"}} {
		calls(float64(c.n), c.word)
	}
	tokens := m.gauge("tokens", "Tokens that the last refresh spent, and that checkpoints saved it.", "kind")
	tokens(float64(w.TokensSpent), "spent")
	tokens(float64(w.TokensSaved), "saved")
	duration := m.gauge("duration_seconds", "How long each phase of the last refresh took.", "phase")
	for phase, seconds := range report.Seconds {
		duration(seconds, phase)
	}
}
