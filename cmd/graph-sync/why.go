package main

import (
	"context"
	"strings"

	"github.com/urfave/cli/v2"

	"graphsync/fact"
	"graphsync/internal/diff"
	"graphsync/internal/render"
	"graphsync/internal/result"
	"graphsync/sync"
)

func (t *terminal) whyCommand() *cli.Command {
	return &cli.Command{
		Name: "why", ArgsUsage: "NAME [TYPE NAME]",
		Usage: "quote the passages that state an entity and its values, or a relationship",
		Description: "For a relationship, give three arguments: graph-sync why 'Tarn pump' LINKS_TO Tellick. Case does not matter. " +
			"For a fact that is no longer in the graph, it says when and why the fact was withdrawn.",
		Flags: []cli.Flag{&cli.IntFlag{Name: "limit", Value: 5, Usage: "cite up to `N` passages in each list"}, offsetFlag()},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if c.NArg() != 1 && c.NArg() != 3 {
				return usagef(`give a name, or a name, a type and a name, with quotes around several words: graph-sync why "Norvane Ltd" OWNS Tellick`)
			}
			result, err := engine.Why(ctx, sync.WhyOptions{Name: c.Args().Get(0), Type: c.Args().Get(1), Other: c.Args().Get(2), Limit: c.Int("limit"), Offset: c.Int("offset")})
			return show(t, result, err, t.renderWhy)
		}),
	}
}

func (t *terminal) renderWhy(result sync.Explanation) {
	for i, f := range result.Facts {
		if i > 0 {
			t.Say("")
		}
		t.renderExplained(f)
	}
	for i, c := range result.Corrections {
		if i+len(result.Facts) > 0 {
			t.Say("")
		}
		t.renderCorrection(c)
	}
	t.SayWithdrawals(result.Withdrawn)
}

func (t *terminal) renderExplained(f sync.Explained) {
	subject := result.Subject(f.Entity, f.Relationship, f.To)
	if f.Claims == 0 {
		t.Say("%s is not from any passage: someone else added it", subject)
	} else {
		t.Say("%s is stated by %s", subject, render.Plural(f.Claims, "passage"))
	}
	render.List(t.Printer, f.Passages, f.Claims, len(f.Passages), func(c sync.Citation) {
		t.Say("  %s", citation(c))
		t.Say("    in %s", render.Location(c.Location))
	})
	for _, v := range f.Values {
		t.Say("%s = %s", v.Property, v.Value.Brief())
		if len(v.From) == 0 {
			t.Say("  not from any passage: someone else wrote it")
		}
		for _, c := range v.From {
			t.Say("  from %s", citation(c))
		}
		render.List(t.Printer, v.Lost, v.Losers, len(v.Lost), func(c sync.Citation) {
			_, lost := diff.BriefValues(v.Value, c.Value)
			t.Say("  lost: %s from %s", lost, citation(c))
		})
	}
}

func (t *terminal) renderCorrection(c sync.Correction) {
	t.Say("correction: %s", c.Says)
	t.Say("  in %s", render.Location(c.Location))
	if c.Reason != "" {
		t.Say("  because %s", c.Reason)
	}
	if c.Documents > 0 {
		t.Say("  overrules %s", render.Plural(c.Documents, "document"))
	}
	for _, o := range c.Overruled {
		if o.Property == "" {
			t.Say("    %s", citation(o.Citation))
		} else {
			t.Say("    %s = %s from %s", o.Property, o.Value.Brief(), citation(o.Citation))
		}
	}
}

func citation(c sync.Citation) string {
	where := render.Place(c.Document, c.Page)
	if c.Inferred {
		where += " (inferred)"
	}
	if len(c.By) > 0 && c.Document != fact.CorrectionsID {
		where += " (by " + strings.Join(c.By, ", ") + ")"
	}
	if !c.PassageOnly {
		return where + ": " + c.Words
	}
	return where + " (passage only): " + render.PassageStart(c.Words)
}
