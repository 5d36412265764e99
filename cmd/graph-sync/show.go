package main

import (
	"context"
	"strings"

	"github.com/urfave/cli/v2"

	"graphsync/internal/render"
	"graphsync/sync"
)

func (t *terminal) showCommand() *cli.Command {
	return &cli.Command{
		Name: "show", ArgsUsage: "NAME | DOCUMENT",
		Usage: "print an entity's values and relationships, or a document's passages",
		Flags: []cli.Flag{
			switchFlag("entity", "given a document's id, show its Page entity instead of its text"),
			&cli.IntFlag{Name: "limit", Usage: "print up to `N` relationships or passages", DefaultText: "50 relationships, all passages"},
			offsetFlag(),
		},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			options := sync.ShowOptions{Name: strings.Join(c.Args().Slice(), " "), Entity: c.Bool("entity"), Limit: c.Int("limit"), Offset: c.Int("offset")}
			result, err := engine.Show(ctx, options)
			return show(t, result, err, func(shown sync.Shown) {
				if shown.Document != nil {
					t.renderDocument(*shown.Document, options.Offset)
				}
				for i, e := range shown.Entities {
					if i > 0 {
						t.Say("")
					}
					t.renderEntity(e, options.Offset)
				}
			})
		}),
	}
}

func offsetFlag() cli.Flag {
	return &cli.IntFlag{Name: "offset", Usage: "skip the first `N` items", DefaultText: "none"}
}

func (t *terminal) renderDocument(d sync.ShownDocument, offset int) {
	t.Say("%s (%s, changed %s)", d.ID, render.Plural(d.Total, "passage"), render.Day(d.Date))
	t.Say("%s", render.Location(d.Location))
	for _, p := range d.Passages {
		t.Say("")
		t.Say("[%s: %s]", render.Place("passage "+strings.TrimPrefix(p.SourceID, d.ID), p.Page), render.Position(p.Location))
		for line := range strings.SplitSeq(p.Text, "\n") {
			t.Say("%s", strings.ReplaceAll(line, "\t", "    "))
		}
	}
	t.sayRest(d.Total, offset+len(d.Passages), "passage")
}

func (t *terminal) renderEntity(e sync.ShownEntity, offset int) {
	t.renderExplained(e.Explained)
	for _, r := range e.Relationships {
		t.Say("")
		t.renderExplained(r)
	}
	t.sayRest(e.Total, offset+len(e.Relationships), "relationship")
}

func (t *terminal) sayRest(total, shown int, noun string) {
	if total > shown {
		t.Say("")
		t.Say("… and %s: add --offset %d", render.Plural(total-shown, "more "+noun), shown)
	}
}
