package main

import (
	"cmp"
	"context"

	"github.com/urfave/cli/v2"

	"graphsync/sync"
)

// watch treats each pass that has news as a refresh of its own, except that it goes on whatever the outcome.
func (t *terminal) watch(ctx context.Context, c *cli.Context, engine *sync.Engine, refresh sync.RefreshOptions) error {
	metricsFile := c.String("metrics-file")
	var m metrics
	passed := func(pass sync.Pass) {
		t.progress.Clear()
		code := exitCode(ctx, cmp.Or[error](pass.Err, outcome(pass.Report.Outcome())))
		if pass.News {
			t.concluded, m.report = reportJSON{}, pass.Report
			if _ = t.conclude(pass.Report, pass.Err, t.renderRefresh); pass.Err != nil {
				t.sayError(pass.Err, code)
			}
			t.reportTrouble(ctx, code, pass.Err)
		}
		if metricsFile == "" {
			return
		}
		if m.status, _ = engine.Status(); pass.Err == nil { // otherwise the pass's own error says what is wrong
			code = standingCode(m.status)
		}
		if err := m.write(metricsFile, code); err != nil && pass.News {
			t.sayError(err, code)
		}
	}
	return engine.Watch(ctx, sync.WatchOptions{RefreshOptions: refresh, Output: []string{"/dev/stdout", "/dev/stderr", metricsFile}, Passed: passed})
}

// standingCode is the exit code that a refresh of everything would have, since a pass covers only what has changed.
func standingCode(status sync.Status) int {
	code := exitDone
	for _, source := range status.Sources {
		if source.Documents["held"] > 0 {
			return exitHeld
		}
		if source.Troubled+source.Waiting[sync.ForBudget] > 0 {
			code = exitPartial
		}
	}
	return code
}
