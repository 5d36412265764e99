package main

import (
	"context"
	"strings"

	"github.com/urfave/cli/v2"

	"graphsync/internal/ask"
	"graphsync/internal/render"
	"graphsync/sync"
)

func (t *terminal) searchCommand() *cli.Command {
	return &cli.Command{
		Name: "search", ArgsUsage: "QUERY",
		Usage:       "find the passages that best match a query, with citations",
		Description: "The query is plain text, with no operators. Put -- before one that starts with a hyphen. Finding nothing exits 0.",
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
			options, err := ask.Filters{
				Mode: c.String("mode"), Limit: c.Int("limit"), Hops: c.Int("hops"),
				Source: c.StringSlice("source"), Path: c.StringSlice("path"), Where: c.StringSlice("where"), Since: c.String("since"),
			}.Search(strings.Join(c.Args().Slice(), " "))
			if err != nil {
				return err
			}
			result, err := engine.Search(ctx, options)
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
