package main

import (
	"context"
	"strings"

	"github.com/urfave/cli/v2"

	"graphsync/sync"
)

func (t *terminal) deleteCommand() *cli.Command {
	return &cli.Command{
		Name: "delete", ArgsUsage: "[ID...]",
		Usage: "preview, or with --confirm apply, the held deletions or the named documents",
		Description: "A document is named by its id, its path, its URL, a folder or a glob. " +
			"One that is still upstream stays out until it is restored.",
		Flags: []cli.Flag{
			switchFlag("confirm", "apply the deletion"),
			switchFlag("purge", "keep no copy in the archive, the checkpoints or the log"),
			&cli.StringFlag{Name: "source", Usage: "take all documents of the source `NAME`"},
			&cli.StringFlag{Name: "expect", Usage: "refuse any set but the one whose preview printed `DIGEST`"},
		},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			for _, flag := range []string{"source", "expect"} {
				// An unset variable in a script must not widen what is deleted.
				if c.IsSet(flag) && c.String(flag) == "" {
					return usagef("--%s is empty: give it a value, or leave it out", flag)
				}
			}
			options := sync.DeleteOptions{
				Names: c.Args().Slice(), Source: c.String("source"), Confirm: c.Bool("confirm"), Purge: c.Bool("purge"), Expect: c.String("expect"),
			}
			report, err := engine.Delete(ctx, options)
			return t.conclude(report, err, func(r sync.Report) { t.renderDelete(r, options) })
		}),
	}
}

func (t *terminal) renderDelete(r sync.Report, options sync.DeleteOptions) {
	switch {
	case len(r.Steps) == 0:
	case !r.Preview:
		t.renderSteps(r)
		if !options.Purge && r.Documents.Deleted+r.Documents.Changed > 0 {
			t.say("To undo this:  graph-sync restore --run %d", r.Run)
		}
	default:
		t.say("preview: %s; nothing was changed", documentCounts(r.Documents))
		t.saySteps(r.Steps, shown)
		t.sayEffect(r.Graph, true)
		if options.Purge {
			t.say("A purge cannot be undone.")
		}
		again := t.command
		if options.Expect == "" {
			again = strings.Replace(again, " delete", " delete --expect "+r.Digest, 1)
		}
		t.say("To apply exactly this:  %s", strings.Replace(again, " delete", " delete --confirm", 1))
	}
}
