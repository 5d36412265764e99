package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"graphsync/internal/ask"
	"graphsync/sync"
)

func (t *terminal) changesCommand() *cli.Command {
	return &cli.Command{
		Name: "changes", ArgsUsage: "[NAME]",
		Usage: "show the facts and sentences that were added, changed and withdrawn",
		Description: "NAME is a document, a folder, a glob or an entity, even one that has been deleted. " +
			"A change that was undone within the period is left out.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "since", Usage: "start after the run or at the date `WHEN`, such as 12, 2026-01-31 or 30d", DefaultText: "the start of the history"},
			&cli.StringFlag{Name: "until", Usage: "end after the run or at the date `WHEN`", DefaultText: "now"},
			switchFlag("entity", "treat NAME as an entity, even if a document has that name"),
			&cli.IntFlag{Name: "limit", Usage: "print up to `N` documents", DefaultText: "all"},
			offsetFlag(),
		},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if err := expectArguments(c, 0, 1); err != nil {
				return err
			}
			period := ask.Period{Since: c.String("since"), Until: c.String("until"), Name: c.Args().First(), Entity: c.Bool("entity")}
			options, err := period.Changes(ask.Part{Offset: c.Int("offset"), Limit: c.Int("limit")})
			if err != nil {
				return err
			}
			changes, err := engine.Changes(ctx, options)
			return show(t, changes, err, func(changes sync.Changes) {
				t.SayChanges(changes)
				t.sayRest(changes.Total, options.Offset+len(changes.Documents), "document")
			})
		}),
	}
}
