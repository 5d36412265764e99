package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"graphsync/sync"
)

func (t *terminal) verifyCommand() *cli.Command {
	return &cli.Command{
		Name: "verify", Usage: "check the graph against the checkpoints and its own claims",
		Flags: []cli.Flag{switchFlag("repair", "mend the differences, with no extraction")},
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
	if t.quiet && v.Found == 0 {
		return
	}
	list(t, v.Differences, v.Found, len(v.Differences), func(d sync.Difference) { t.say("%s: %s", d.Subject, d.Problem) })
	checked := plural(v.Documents, "document") + ", " + plural(v.Passages, "passage") + ", " +
		plural(v.Entities, "entity") + " and " + plural(v.Relationships, "relationship")
	switch {
	case v.Found == 0:
		t.say("no differences in %s", checked)
	case repaired:
		t.say("%s found in %s; repaired, and %d left", plural(v.Found, "difference"), checked, v.Remaining)
	default:
		t.say("%s in %s", plural(v.Found, "difference"), checked)
		t.advise("To mend them:  graph-sync verify --repair")
	}
	t.sayNotices(v.Notices)
}
