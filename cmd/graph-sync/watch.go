package main

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"graphsync/sync"
)

// watch treats each pass that has news as a refresh of its own, except that it goes on whatever the outcome.
func (t *terminal) watch(ctx context.Context, c *cli.Context, engine *sync.Engine, refresh sync.RefreshOptions) error {
	options := sync.WatchOptions{RefreshOptions: refresh}
	for _, stream := range []io.Writer{t.stdout, t.stderr} {
		if file, ok := stream.(*os.File); ok {
			if info, err := file.Stat(); err == nil {
				options.Output = append(options.Output, info)
			}
		}
	}
	options.Passed = func(pass sync.Pass) {
		t.progress.Clear()
		code := exitCode(ctx, cmp.Or[error](pass.Err, outcome(pass.Report.Outcome())))
		if path := c.String("metrics-file"); path != "" {
			m := metrics{report: pass.Report}
			m.status, _ = engine.Status() // the pass's own error says what is wrong
			if err := m.write(path, code); err != nil && pass.News {
				t.sayError(err, code)
			}
		}
		if !pass.News {
			return
		}
		t.concluded = reportJSON{}
		if _ = t.conclude(pass.Report, pass.Err, t.renderRefresh); pass.Err != nil {
			t.sayError(pass.Err, code)
		}
		t.reportTrouble(ctx, code, pass.Err)
	}
	return engine.Watch(ctx, options)
}
