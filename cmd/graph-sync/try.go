package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"graphsync/internal/diff"
	"graphsync/internal/render"
	"graphsync/internal/result"
	"graphsync/sync"
)

func (t *terminal) tryCommand() *cli.Command {
	return &cli.Command{
		Name: "try", ArgsUsage: "PATH...",
		Usage: "show how the current settings would change the facts of some documents",
		Description: "It publishes nothing. It does call the extractors, and a later refresh reuses their replies. " +
			"It also estimates what a refresh of everything would cost.",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "limit", Value: 200, Usage: "print up to `N` lines of each list"},
			&cli.IntFlag{Name: "max-tokens", Usage: "stop calling models after `N` tokens", DefaultText: "budget.max_tokens"},
		},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			trial, err := engine.Try(ctx, sync.TryOptions{Paths: c.Args().Slice()})
			err = show(t, trial, err, func(trial sync.Trial) { t.renderTrial(trial, c.Int("limit")) })
			return cmp.Or[error](err, outcome(trial.Outcome()))
		}),
	}
}

func (t *terminal) renderTrial(trial sync.Trial, limit int) {
	counts := map[sync.Action]int{}
	for _, change := range trial.Facts {
		counts[change.Action]++
	}
	t.Say("tried %s: %s would come, %s would change and %s would go; nothing was published", render.Plural(trial.Tried, "document"),
		render.Plural(counts[sync.Added], "fact"), render.Number(counts[sync.Changed]), render.Number(counts[sync.Deleted]))
	render.List(t.Printer, trial.Facts, len(trial.Facts), limit, func(c sync.FactChange) { t.Say("  %s", factChange(c)) })
	if len(trial.Drops) > 0 {
		t.Say("dropped or rewritten:")
	}
	render.List(t.Printer, trial.Drops, len(trial.Drops), limit, func(d sync.Drop) {
		t.Say("  %s: %s: %s", d.Document, cmp.Or(d.Item, render.Plural(d.Count, "item")), d.Reason)
	})
	t.SayWork(sync.Report{Work: trial.Work, Omitted: trial.Omitted})
	t.Say("a refresh of the whole collection would still take:")
	t.SayEstimate(trial.Projected)
	t.SayTrouble(trial.Report)
}

func factChange(c sync.FactChange) string {
	line := render.Sign(c.Action) + " " + result.Subject(c.Entity, c.Relationship, c.To)
	switch {
	case c.Property == "":
		return line
	case c.Action == sync.Changed:
		was, is := diff.BriefValues(c.Was, c.Is)
		return fmt.Sprintf("%s %s = %s, was %s", line, c.Property, is, was)
	}
	return fmt.Sprintf("%s %s = %s", line, c.Property, cmp.Or(c.Is, c.Was).Brief())
}
