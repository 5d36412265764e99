package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"graphsync/internal/config"
	"graphsync/internal/render"
	"graphsync/sync"
)

func (t *terminal) gcCommand() *cli.Command {
	return &cli.Command{
		Name:        "gc",
		Usage:       "remove old data from the state folder",
		Description: "The retention settings say what is old. Whatever a published or archived document needs is kept.",
		Flags: []cli.Flag{
			switchFlag("dry-run", "count what would go, and remove nothing"),
			&cli.StringFlag{Name: "retention", Usage: "keep unneeded work for `DURATION`, such as 0s or 7d", DefaultText: "retention.work"},
			onTroubleFlag(),
		},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if err := expectArguments(c, 0); err != nil {
				return err
			}
			options := sync.GCOptions{DryRun: c.Bool("dry-run")}
			if c.IsSet("retention") {
				retention, err := config.ParseDuration(c.String("retention"))
				if err != nil {
					return usagef("--retention: %w", err)
				}
				options.Retention = &retention
			}
			collected, err := engine.GC(ctx, options)
			return show(t, collected, err, t.renderGC)
		}),
	}
}

func (t *terminal) renderGC(c sync.Collected) {
	verb := "removed"
	if c.Preview {
		verb = "would remove"
	}
	switch {
	case t.Quiet:
	case c.Generations+c.Checkpoints+c.Snapshots+c.Archived+c.Others+c.Runs+c.Store == 0:
		t.Say("nothing to remove")
	default:
		t.Say("%s %s, %s, %s, %s and %s (%s)", verb, render.Plural(c.Generations, "generation"), render.Plural(c.Checkpoints, "checkpoint"),
			render.Plural(c.Snapshots, "snapshot"), render.Plural(c.Archived, "archived document"), render.Plural(c.Runs, "logged run"), render.Size(c.Bytes))
	}
	if c.Others > 0 && !t.Quiet {
		t.Say("%s %s of what others wrote, which outlasted retention.archive", verb, render.Plural(c.Others, "archived record"))
	}
	if c.Store > 0 && !t.Quiet {
		t.Say("%s %s from the workers' store", verb, render.Plural(c.Store, "object"))
	}
	t.SayTrouble(sync.Report{Notices: c.Notices})
}
