package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/urfave/cli/v2"

	"graphsync/internal/render"
	"graphsync/sync"
)

func (t *terminal) dropCommand() *cli.Command {
	return &cli.Command{
		Name:        "drop",
		Usage:       "preview or confirm the removal of the whole collection and its indexes",
		Description: "Other collections, and nodes that others wrote, stay. So does the state folder, from which a refresh builds the collection again.",
		Flags:       []cli.Flag{switchFlag("confirm", "remove the collection")},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if c.NArg() > 0 {
				return usagef("drop takes no name: it removes the collection that the settings name")
			}
			dropped, err := engine.Drop(ctx, sync.DropOptions{Confirm: c.Bool("confirm")})
			if err != nil {
				return err
			}
			if t.json || !t.Quiet || dropped.Preview {
				err = show(t, dropped, err, t.renderDrop)
			}
			return cmp.Or[error](err, outcome(dropped.Outcome()))
		}),
	}
}

func (t *terminal) renderDrop(d sync.Dropped) {
	if !d.Existed && len(d.Indexes) == 0 {
		t.Say("%s has no collection %s", cmp.Or(d.Server, "the local server"), d.Collection)
		return
	}
	what := "collection " + d.Collection + " on " + cmp.Or(d.Server, "the local server") + ", with " + render.Plural(d.Documents.Deleted, "document")
	if d.Preview {
		t.SayHeadline("would drop "+what, true, 0)
	} else {
		t.SayHeadline("dropped "+what, false, d.Run)
	}
	d.Graph.Withdrawn = nil
	t.SayEffect(d.Graph, d.Preview)
	t.Say("  %-14s %s", "indexes", cmp.Or(strings.Join(d.Indexes, ", "), "none"))
	t.SayNotices(d.Notices)
	if d.Preview {
		t.Say("To apply this:  %s", t.commandWith("--confirm"))
	} else {
		t.Advise("To build it again from what upstream has:  graph-sync refresh")
		t.Advise("To undo this:  graph-sync restore --run %d", d.Run)
	}
}
