package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"graphsync/sync"
)

func (t *terminal) workerCommand() *cli.Command {
	return &cli.Command{
		Name: "worker", Usage: "do the costly stages for whoever runs refresh, through Temporal",
		Description: "It needs the setting distribute. On SIGTERM or Ctrl-C it takes no more work, finishes the calls that it has begun, and exits 0.",
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if err := expectArguments(c, 0); err != nil {
				return err
			}
			return engine.Work(ctx)
		}),
	}
}
