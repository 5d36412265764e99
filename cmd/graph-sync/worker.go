package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"graphsync/sync"
)

func (t *terminal) workerCommand() *cli.Command {
	return &cli.Command{
		Name:        "worker",
		Usage:       "parse, extract and embed for a refresh that runs on another machine",
		Description: "It needs the distribute setting. On SIGTERM or Ctrl-C it finishes the calls that it has begun, and exits 0.",
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if err := expectArguments(c, 0); err != nil {
				return err
			}
			return engine.Work(ctx)
		}),
	}
}
