package main

import (
	"context"
	"strconv"
	"time"

	"github.com/urfave/cli/v2"

	"graphsync/sync"
)

func (t *terminal) changesCommand() *cli.Command {
	return &cli.Command{
		Name: "changes", ArgsUsage: "[NAME]",
		Usage:       "show the facts and sentences that were added, changed and withdrawn",
		Description: "NAME is a document, a folder, a glob or an entity, present or gone. What came and went again is left out.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "since", Usage: "start after the run or at the date `WHEN`, such as 12, 2026-01-31 or 30d", DefaultText: "the start of the history"},
			&cli.StringFlag{Name: "until", Usage: "end after the run or at the date `WHEN`", DefaultText: "now"},
			switchFlag("entity", "take NAME for an entity's, even if a document has it"),
		},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) (err error) {
			if err := expectArguments(c, 0, 1); err != nil {
				return err
			}
			options := sync.ChangesOptions{Name: c.Args().First(), Entity: c.Bool("entity")}
			if options.SinceRun, options.Since, err = parseWhen(c, "since"); err != nil {
				return err
			}
			if options.UntilRun, options.Until, err = parseWhen(c, "until"); err != nil {
				return err
			}
			if c.IsSet("until") && options.UntilRun == 0 && options.Until.IsZero() { // the engine would take it for the default
				return usagef("--until %s: give a run above 0; graph-sync log lists the runs", c.String("until"))
			}
			changes, err := engine.Changes(ctx, options)
			return show(t, changes, err, t.SayChanges)
		}),
	}
}

// parseWhen reads a flag that is a run's id, or else what parseTime takes.
func parseWhen(c *cli.Context, flag string) (run int64, at time.Time, err error) {
	if run, err := strconv.ParseInt(c.String(flag), 10, 64); err == nil {
		return run, at, nil
	}
	at, err = parseTime(flag, c.String(flag), time.Now())
	return 0, at, err
}
