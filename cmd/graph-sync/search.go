package main

import (
	"context"
	"strings"

	"github.com/urfave/cli/v2"

	"graphsync/internal/render"
	"graphsync/sync"
)

func (t *terminal) searchCommand() *cli.Command {
	return &cli.Command{
		Name: "search", ArgsUsage: "QUERY", Usage: "find published passages, with citations",
		Description: "The query is plain text, with no operators. Put -- before one that starts with a hyphen.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "mode", Usage: "search by `MODE`: keyword, vector or hybrid", DefaultText: "the best that is set up"},
			&cli.IntFlag{Name: "limit", Value: 10, Usage: "print up to `N` passages"},
		},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			result, err := engine.Search(ctx, sync.SearchOptions{
				Query: strings.Join(c.Args().Slice(), " "), Mode: sync.SearchMode(c.String("mode")), Limit: c.Int("limit"),
			})
			return show(t, result, err, t.renderSearch)
		}),
	}
}

func (t *terminal) renderSearch(result sync.SearchResult) {
	if len(result.Hits) == 0 {
		t.Say("no passage matches")
	}
	for i, hit := range result.Hits {
		if i > 0 {
			t.Say("")
		}
		t.Say("%d. %s (passage %s, score %.3g)", i+1, render.Place(hit.Document, hit.Page), strings.TrimPrefix(hit.SourceID, hit.Document), hit.Score)
		t.Say("   %s", hit.Excerpt)
		t.Say("   in %s", render.Location(hit.Location))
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
