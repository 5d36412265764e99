package main

import (
	"context"
	"strings"

	"github.com/urfave/cli/v2"

	"graphsync/internal/render"
	"graphsync/sync"
)

func (t *terminal) deleteCommand() *cli.Command {
	return &cli.Command{
		Name: "delete", ArgsUsage: "[ID...]",
		Usage: "preview or confirm the deletion of held or named documents",
		Description: "With no ID, it takes the documents that the guard holds, except those that have come back. " +
			"A document that you name stays out of the graph until you restore it, even while its source has it.",
		Flags: []cli.Flag{
			switchFlag("confirm", "apply the deletion"),
			switchFlag("purge", "erase the text from the graph and the state folder, with no way to restore it"),
			&cli.StringFlag{Name: "source", Usage: "delete all documents of the source `NAME`"},
			&cli.StringFlag{Name: "expect", Usage: "exit 2 unless the documents are those of the preview that printed `DIGEST`"},
		},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			options := sync.DeleteOptions{
				Names: c.Args().Slice(), Source: c.String("source"), Confirm: c.Bool("confirm"), Purge: c.Bool("purge"), Expect: c.String("expect"),
			}
			t.AllNotices = options.Purge // they list all else that a purge erases
			report, err := engine.Delete(ctx, options)
			return t.conclude(report, err, func(r sync.Report) { t.renderDelete(r, options) })
		}),
	}
}

func (t *terminal) renderDelete(r sync.Report, options sync.DeleteOptions) {
	switch {
	case len(r.Steps) == 0:
	case !r.Preview:
		t.SayOperation(r)
		if !options.Purge && r.Documents.Deleted+r.Documents.Changed > 0 {
			t.Advise("To undo this:  graph-sync restore --run %d", r.Run)
		}
	default:
		t.Say("preview: %s; nothing was done", render.DocumentCounts(r.Documents))
		for i, step := range r.Steps {
			if strings.HasPrefix(step.Reason, "an operator") && (len(options.Names) > 0 || options.Source != "") {
				r.Steps[i].Reason = "you named it" // the engine's reason is for the log, and in the past tense
			}
		}
		t.SayGroups(r.Steps)
		t.SayEffect(r.Graph, true)
		if options.Purge {
			t.Say("A purge also removes cached work that belongs to no version of a document. It cannot be undone.")
		}
		flags := []string{"--confirm"}
		if options.Expect == "" {
			flags = append(flags, "--expect", r.Digest)
		}
		t.Say("To apply exactly this:  %s", t.commandWith(flags...))
	}
}
