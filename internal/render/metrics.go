package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"graphsync/internal/result"
)

// exposition builds Prometheus's text format. Every metric is a gauge.
type exposition struct {
	text       strings.Builder
	collection string
	name       string
}

func (e *exposition) gauge(name, help string) {
	e.name = "graph_sync_" + name
	fmt.Fprintf(&e.text, "# HELP %s %s\n# TYPE %s gauge\n", e.name, help, e.name)
}

// sample takes label names and values in turn.
func (e *exposition) sample(value float64, labels ...string) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	fmt.Fprintf(&e.text, `%s{collection="%s"`, e.name, escape.Replace(e.collection))
	for pair := range slices.Chunk(labels, 2) {
		fmt.Fprintf(&e.text, `,%s="%s"`, pair[0], escape.Replace(pair[1]))
	}
	fmt.Fprintf(&e.text, "} %v\n", value)
}

// Metrics describes a refresh that has just ended with the given exit code.
func Metrics(report result.Report, status result.Status, exit int) []byte {
	e := exposition{collection: status.Collection}
	e.gauge("last_run_timestamp_seconds", "When the last refresh ended.")
	e.sample(float64(time.Now().Unix()))
	e.gauge("exit_code", "The exit code of the last refresh.")
	e.sample(float64(exit))
	e.describeSources(status)
	e.describeRun(report)
	return []byte(e.text.String())
}

func (e *exposition) describeSources(status result.Status) {
	sources := slices.DeleteFunc(slices.Clone(status.Sources), func(s result.SourceStatus) bool { return s.Foreign })
	e.gauge("last_success_timestamp_seconds", "When a refresh last listed the source whole and held nothing, or 0.")
	for _, s := range sources {
		e.sample(float64(max(0, s.LastGood.Unix())), "source", s.Name)
	}
	e.gauge("documents", "Documents by state.")
	for _, s := range sources {
		for _, state := range slices.Sorted(maps.Keys(s.Documents)) {
			e.sample(float64(s.Documents[state]), "source", s.Name, "state", state)
		}
	}
	e.gauge("held_deletions", "Deletions that wait for an operator.")
	for _, s := range sources {
		e.sample(float64(s.Documents["held"]), "source", s.Name)
	}
}

func (e *exposition) describeRun(report result.Report) {
	fresh := len(slices.DeleteFunc(slices.Clone(report.Problems), func(p result.Problem) bool { return !p.New }))
	e.gauge("problems", "Failures, gaps and conflicts in the last refresh, by whether an earlier one had them.")
	e.sample(float64(fresh), "age", "new")
	e.sample(float64(len(report.Problems)-fresh), "age", "known")
	w := report.Work
	e.gauge("calls", "Pages and passages that the last refresh sent to each stage.")
	for _, c := range []count{{w.Recognized, "ocr"}, {w.Extracted, "extract"}, {w.Enriched, "enrich"}, {w.Embedded, "embed"}} {
		e.sample(float64(c.n), "stage", c.word)
	}
	e.gauge("tokens", "Tokens that the last refresh spent, and that checkpoints saved it.")
	e.sample(float64(w.TokensSpent), "kind", "spent")
	e.sample(float64(w.TokensSaved), "kind", "saved")
	e.gauge("duration_seconds", "How long each phase of the last refresh took.")
	for _, phase := range slices.Sorted(maps.Keys(report.Seconds)) {
		e.sample(report.Seconds[phase], "phase", phase)
	}
}
