package main

import (
	"context"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"graphsync/internal/config"
	"graphsync/internal/render"
	"graphsync/sync"
)

func (t *terminal) searchCommand() *cli.Command {
	return &cli.Command{
		Name: "search", ArgsUsage: "QUERY", Usage: "find published passages, with citations",
		Description: "The query is plain text, with no operators. Put -- before one that starts with a hyphen.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "mode", Usage: "search by `MODE`: graph, keyword, vector or hybrid", DefaultText: "graph"},
			hopsFlag(),
			&cli.StringSliceFlag{Name: "source", Usage: "search only the source `NAME`; repeat it for several"},
			&cli.StringSliceFlag{Name: "path", Usage: "search only the documents that match `GLOB`; repeat it for several"},
			&cli.StringSliceFlag{Name: "where", Usage: "search only the documents whose front matter or metadata has `FIELD=VALUE`"},
			&cli.StringFlag{Name: "since", Usage: "search only the documents that changed since `DATE`, such as 2026-01-31 or 30d"},
			&cli.IntFlag{Name: "limit", Value: 10, Usage: "print up to `N` passages"},
		},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			since, err := parseTime("since", c.String("since"), time.Now())
			if err != nil {
				return err
			}
			result, err := engine.Search(ctx, sync.SearchOptions{
				Query: strings.Join(c.Args().Slice(), " "), Mode: sync.SearchMode(c.String("mode")), Limit: c.Int("limit"), Hops: c.Int("hops"),
				Sources: c.StringSlice("source"), Paths: c.StringSlice("path"), Where: c.StringSlice("where"), Since: since,
			})
			return show(t, result, err, t.renderSearch)
		}),
	}
}

func hopsFlag() cli.Flag {
	return &cli.IntFlag{Name: "hops", Usage: "take `N` steps through the graph: 1 or 2", DefaultText: "1", Action: func(_ *cli.Context, hops int) error {
		if hops == 0 { // the engine would take it for the default
			return usagef("--hops 0: give 1 or 2, or another --mode to take no steps")
		}
		return nil
	}}
}

// parseTime reads the value of a flag: a date in this machine's time zone, a time with its zone, or an age.
func parseTime(flag, text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if since, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return since, nil
		}
	}
	if age, err := config.ParseDuration(text); err == nil {
		return now.Add(-age), nil
	}
	return time.Time{}, usagef("--%s %s: give a date such as 2026-01-31, a time such as 2026-01-31T09:00:00Z, or an age such as 30d", flag, text)
}

func (t *terminal) renderSearch(result sync.SearchResult) {
	if len(result.Hits) == 0 {
		t.Say("no passage matches")
	}
	for i, hit := range result.Hits {
		if i > 0 {
			t.Say("")
		}
		t.Say("%d. %s (passage %s, score %.3g, changed %s)",
			i+1, render.Place(hit.Document, hit.Page), strings.TrimPrefix(hit.SourceID, hit.Document), hit.Score, render.Day(hit.Date))
		t.SayMarked("   ", hit.Excerpt, hit.Marks)
		t.Say("   in %s", render.Location(hit.Location))
		if hit.Via != nil {
			t.Say("   via %s", render.Via(*hit.Via, hit.Document))
		}
		const mentions = 6
		var names []string
		for _, entity := range hit.Entities[:min(len(hit.Entities), mentions)] {
			names = append(names, entity.String())
		}
		if more := len(hit.Entities) - mentions; more > 0 {
			names = append(names, render.Number(more)+" more")
		}
		if len(names) > 0 {
			t.Say("   states: %s", strings.Join(names, ", "))
		}
	}
	t.SayNotices(result.Notices)
}
