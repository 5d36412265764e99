package main

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/urfave/cli/v2"

	"graphsync/internal/render"
	"graphsync/sync"
)

func (t *terminal) refreshCommand() *cli.Command {
	return &cli.Command{
		Name: "refresh", ArgsUsage: "[PATH...]",
		Usage: "bring the graph up to date with the documents",
		Description: "With no PATH, it refreshes every source. A PATH inside a source refreshes only that file or folder. " +
			"Any other folder, or the address of a git repository, becomes a source and is remembered. " +
			"A document that fails keeps its old facts and does not stop the others.",
		Flags: []cli.Flag{
			switchFlag("watch", "keep running, and refresh whenever a document changes"),
			switchFlag("dry-run", "print the plan and its cost; call no model and change nothing"),
			switchFlag("full", "read every document again, whatever its timestamp or ETag says"),
			switchFlag("retry-failed", "try parked documents again"),
			switchFlag("accept-recipe", "agree to pay for extracting or embedding again after an upgrade or a change of model or prompt; also impose this host's settings on a shared collection"),
			switchFlag("reextract", "replace the facts that backfill adopted with newly extracted ones"),
			switchFlag("ignore-unadopted", "extract even though the database holds another tool's graph that backfill could adopt"),
			switchFlag("switch-folder", "let a source's name point to another folder, with different documents"),
			&cli.IntFlag{Name: "max-tokens", Usage: "stop calling models after `N` tokens", DefaultText: "budget.max_tokens"},
			&cli.StringFlag{Name: "metrics-file", Usage: "write Prometheus metrics to `FILE`, on failure too", TakesFile: true},
			onTroubleFlag(),
		},
		Action: func(c *cli.Context) error {
			var m metrics
			err := t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) (err error) {
				options := sync.RefreshOptions{
					Paths: c.Args().Slice(), DryRun: c.Bool("dry-run"), Full: c.Bool("full"), RetryFailed: c.Bool("retry-failed"),
					AcceptRecipe: c.Bool("accept-recipe"), Reextract: c.Bool("reextract"), IgnoreUnadopted: c.Bool("ignore-unadopted"),
					SwitchFolder: c.Bool("switch-folder"),
				}
				if c.Bool("watch") {
					return t.watch(ctx, c, engine, options)
				}
				m.report, err = engine.Refresh(ctx, options)
				if c.IsSet("metrics-file") {
					m.status, _ = engine.Status() // the run's own error says what is wrong
				}
				return t.conclude(m.report, err, t.renderRefresh)
			})(c)
			if c.String("metrics-file") == "" || c.Bool("dry-run") || c.Bool("watch") && err == nil {
				return err
			}
			unwritten := m.write(c.String("metrics-file"), exitCode(c.Context, err))
			if errors.As(err, new(outcome)) {
				return cmp.Or(unwritten, err)
			}
			return errors.Join(err, unwritten)
		},
	}
}

func (t *terminal) renderRefresh(r sync.Report) {
	line := render.DocumentCounts(r.Documents)
	if render.Idle(r.Documents) {
		line = "no changes: " + cmp.Or(line, "no documents")
	}
	if r.Preview {
		t.Say("plan: %s", line)
		t.SaySteps(r.Steps, math.MaxInt)
		if r.Estimate != nil {
			t.SayEstimate(*r.Estimate)
		}
		t.SayWork(sync.Report{Skipped: r.Skipped, SkippedFiles: r.SkippedFiles})
		return
	}
	t.Say("%s (run %d, %.2f s)", line, r.Run, r.Seconds["total"])
	t.SayEffect(r.Graph, false)
	t.SayWork(r)
}
