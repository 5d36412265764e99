package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"graphsync/internal/render"
	"graphsync/sync"
)

func (t *terminal) verifyCommand() *cli.Command {
	return &cli.Command{
		Name:        "verify",
		Usage:       "check the graph against the state folder and the passages' claims",
		Description: "It names each difference, such as an edit that someone made by hand, and exits 3 if any remains.",
		Flags:       []cli.Flag{switchFlag("repair", "repair the differences, with no extraction")},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if err := expectArguments(c, 0); err != nil {
				return err
			}
			v, err := engine.Verify(ctx, c.Bool("repair"))
			if err = show(t, v, err, func(v sync.Verification) { t.renderVerify(v, c.Bool("repair")) }); err == nil && v.Remaining > 0 {
				return outcome(sync.OutcomePartial)
			}
			return err
		}),
	}
}

func (t *terminal) renderVerify(v sync.Verification, repaired bool) {
	if t.Quiet && v.Found == 0 {
		return
	}
	render.List(t.Printer, v.Differences, v.Found, len(v.Differences), func(d sync.Difference) { t.Say("%s: %s", d.Subject, d.Problem) })
	checked := render.Plural(v.Documents, "document") + ", " + render.Plural(v.Passages, "passage") + ", " +
		render.Plural(v.Entities, "entity") + " and " + render.Plural(v.Relationships, "relationship")
	switch {
	case v.Found == 0:
		t.Say("no differences in %s", checked)
	case repaired:
		t.Say("%s found in %s; repaired, and %d left", render.Plural(v.Found, "difference"), checked, v.Remaining)
	default:
		t.Say("%s in %s", render.Plural(v.Found, "difference"), checked)
		t.Advise("To mend them:  graph-sync verify --repair")
	}
	t.SayNotices(v.Notices)
}
