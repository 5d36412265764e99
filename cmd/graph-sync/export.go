package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"graphsync/sync"
)

func (t *terminal) exportCommand() *cli.Command {
	return &cli.Command{
		Name:  "export",
		Usage: "print the collection as sorted JSON Lines, to compare with diff",
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if err := expectArguments(c, 0); err != nil {
				return err
			}
			return engine.Export(ctx, t)
		}),
	}
}
