package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"graphsync/sync"
)

func (t *terminal) resolveCommand() *cli.Command {
	return &cli.Command{
		Name: "resolve", ArgsUsage: "ID... --replace | --new-document",
		Usage: "publish an edited document that on_change: hold has kept waiting",
		Flags: []cli.Flag{
			switchFlag("replace", "publish the new version in place of the old"),
			switchFlag("new-document", "publish the new version, and keep the old as a document of its own"),
		},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if c.Bool("replace") == c.Bool("new-document") {
				return usagef("give one of --replace, which drops the old version, and --new-document, which keeps it")
			}
			report, err := engine.Resolve(ctx, sync.ResolveOptions{Names: c.Args().Slice(), NewDocument: c.Bool("new-document")})
			return t.conclude(report, err, t.SayOperation)
		}),
	}
}
