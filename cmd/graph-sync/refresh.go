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
		Usage:       "bring the graph up to date with the documents",
		Description: "With PATH, refreshes only those files and folders; a folder that is in no source, or a git repository's address, becomes one. Without, refreshes every source.",
		Flags: []cli.Flag{
			switchFlag("watch", "stay, and keep the graph in step"),
			switchFlag("dry-run", "print the plan and its cost; call no model and change nothing"),
			switchFlag("full", "read every byte and trust no timestamp or ETag"),
			switchFlag("retry-failed", "try parked documents again"),
			switchFlag("accept-recipe", "pay again after an upgrade or a change of model or prompt; overrule the collection's settings"),
			switchFlag("reextract", "replace adopted claims by extracting their passages"),
			switchFlag("ignore-unadopted", "extract although another pipeline's graph is there to adopt"),
			switchFlag("switch-folder", "let a folder take the place of another with the same name and other documents"),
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
