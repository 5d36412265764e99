package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"graphsync/sync"
)

func (t *terminal) restoreCommand() *cli.Command {
	return &cli.Command{
		Name: "restore", ArgsUsage: "ID...",
		Usage:       "undo a deletion from the archive",
		Description: "A restored document that is gone upstream stays until upstream has it again or it is deleted.",
		Flags:       []cli.Flag{&cli.Int64Flag{Name: "run", Usage: "undo all that the run `ID` deleted or pruned", DefaultText: "none"}},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			report, err := engine.Restore(ctx, sync.RestoreOptions{Names: c.Args().Slice(), Run: c.Int64("run")})
			return t.conclude(report, err, t.SayOperation)
		}),
	}
}
