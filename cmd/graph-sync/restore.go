package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"graphsync/sync"
)

func (t *terminal) restoreCommand() *cli.Command {
	return &cli.Command{
		Name: "restore", ArgsUsage: "ID...",
		Usage:       "bring deleted documents back from the archive",
		Description: "A restored document that its source lacks stays until the source has it again or you delete it.",
		Flags:       []cli.Flag{&cli.Int64Flag{Name: "run", Usage: "restore everything that the run `ID` deleted or pruned", DefaultText: "none"}},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			report, err := engine.Restore(ctx, sync.RestoreOptions{Names: c.Args().Slice(), Run: c.Int64("run")})
			return t.conclude(report, err, t.SayOperation)
		}),
	}
}
