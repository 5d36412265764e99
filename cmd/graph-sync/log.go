package main

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"graphsync/internal/render"
	"graphsync/sync"
)

func (t *terminal) logCommand() *cli.Command {
	return &cli.Command{
		Name: "log", ArgsUsage: "[RUN | DOCUMENT]",
		Usage: "list past runs, or show what one run did or what happened to one document",
		Flags: []cli.Flag{
			&cli.Int64Flag{Name: "run", Usage: "show the run `ID`, as a number given alone does", DefaultText: "none"},
			&cli.IntFlag{Name: "limit", Value: render.Shown, Usage: "print up to `N` items in each list"},
		},
		Action: t.action(func(_ context.Context, c *cli.Context, engine *sync.Engine) error {
			if err := expectArguments(c, 0, 1); err != nil {
				return err
			}
			if c.IsSet("run") && c.NArg() > 0 {
				return usagef("give --run or an argument, not both")
			}
			options := sync.LogOptions{Run: c.Int64("run"), Document: c.Args().First(), Limit: c.Int("limit")}
			if id, err := strconv.ParseInt(options.Document, 10, 64); err == nil && id != 0 {
				options.Run, options.Document = id, ""
			}
			log, err := engine.Log(options)
			return show(t, log, err, t.renderLog)
		}),
	}
}

func (t *terminal) renderLog(log sync.Log) {
	if len(log.Runs)+len(log.Events) == 0 {
		t.Say("the log has nothing on that")
	}
	for _, r := range log.Runs {
		t.Say("run %d  %s  %s  %s", r.ID, render.Moment(r.Started), r.Who, r.Command)
		line := string(r.Outcome)
		if detail := cmp.Or(r.Error, render.DocumentCounts(r.Documents)); detail != "" {
			line += ": " + detail
		}
		t.Say("  %s", line)
	}
	render.List(t.Printer, log.Events, log.EventCount, len(log.Events), func(e sync.Event) {
		if len(log.Runs) == 0 {
			t.Say("run %d  %s  %s %s: %s", e.Run, render.Moment(e.At), e.Action, e.Document, e.Reason)
		} else {
			t.Say("%s %s: %s", e.Action, e.Document, e.Reason)
		}
		t.SayEvent(e)
	})
	if slices.ContainsFunc(log.Events, func(e sync.Event) bool { return e.WithdrawnCount > 0 }) {
		t.Say("A - marks what the document stopped saying. The graph keeps it if another document says it too.")
	}
}
