package main

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"graphsync/fact"
	"graphsync/internal/render"
	"graphsync/sync"
)

func (t *terminal) dedupCommand() *cli.Command {
	return &cli.Command{
		Name:        "dedup",
		Usage:       "preview, or with --confirm apply, relabelling and merging of nodes that others wrote",
		Description: "For the collection's own entities it only suggests aliases, which can be taken back.",
		Flags:       []cli.Flag{switchFlag("confirm", "apply it, and save what changes to the archive")},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if err := expectArguments(c, 0); err != nil {
				return err
			}
			result, err := engine.Dedup(ctx, c.Bool("confirm"))
			return show(t, result, err, t.renderDedup)
		}),
	}
}

func (t *terminal) renderDedup(d sync.Deduplicated) {
	if t.Quiet && !d.Preview {
		return
	}
	t.SayHeadline(fmt.Sprintf("%s relabelled, %s merged into others", render.Plural(d.Relabelled, "node"), render.Number(d.Merged)), d.Preview, d.Run)
	render.List(t.Printer, d.Changes, len(d.Changes), render.Shown, func(change string) { t.Say("  %s", change) })
	if d.Preview && len(d.Changes) > 0 {
		t.Say("To apply this:  %s", t.commandWith("--confirm"))
	}
	t.SayNotices(d.Notices)
	if len(d.Aliases) == 0 {
		return
	}
	t.Say("These entities may be the same. Copy the lines that are right into the settings, and refresh:")
	t.Say("schema:")
	t.Say("  aliases:")
	for _, a := range d.Aliases {
		t.Say("    %s: %s  # %s, %s", fact.String(a.Alias), fact.String(a.Name), a.Type, a.Reason) // JSON strings are YAML too
	}
}
