package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"graphsync/internal/render"
	"graphsync/sync"
)

func (t *terminal) backfillCommand() *cli.Command {
	return &cli.Command{
		Name: "backfill", ArgsUsage: "[DIR]",
		Usage: "preview or confirm the adoption of a graph that another tool built",
		Description: "It ties the existing facts to the passages that state them. It calls no model, and deletes nothing unless told to prune. " +
			"With DIR, that folder becomes a source.",
		Flags: []cli.Flag{
			switchFlag("confirm", "apply the changes"),
			switchFlag("undo", "remove what backfill added"),
			switchFlag("prune-unattributed", "also archive and remove the nodes and relationships that no document supports"),
			&cli.StringFlag{Name: "manifest", Usage: "import a MERGE-per-page pipeline's manifest.json from `FILE`", TakesFile: true},
		},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if err := expectArguments(c, 0, 1); err != nil {
				return err
			}
			result, err := engine.Backfill(ctx, sync.BackfillOptions{
				Dir: c.Args().First(), Manifest: c.String("manifest"), Confirm: c.Bool("confirm"),
				PruneUnattributed: c.Bool("prune-unattributed"), Undo: c.Bool("undo"),
			})
			if err = show(t, result, err, func(b sync.Backfilled) { t.renderBackfill(b, c.Bool("undo")) }); err == nil && len(result.Problems) > 0 {
				return outcome(sync.OutcomePartial)
			}
			return err
		}),
	}
}

func (t *terminal) renderBackfill(b sync.Backfilled, undo bool) {
	work := b.Documents + b.Repaired + b.Released
	if b.Pruned != nil {
		work += b.Pruned.Nodes + b.Pruned.Relationships + b.Pruned.Records
	}
	if !t.Quiet || b.Preview {
		if undo {
			t.SayHeadline(render.Plural(b.Released, "node")+" given back, from "+render.Plural(b.Documents, "document"), b.Preview, b.Run)
		} else {
			t.SayHeadline(render.Plural(b.Documents, "document")+" adopted", b.Preview, b.Run)
			t.sayAttributions(b)
		}
	}
	t.SayTrouble(sync.Report{Problems: b.Problems, Notices: b.Notices})
	if b.Preview && work > 0 {
		t.Say("To apply this:  %s", t.commandWith("--confirm"))
	}
}

func (t *terminal) sayAttributions(b sync.Backfilled) {
	const examples = 3
	sayNames := func(names []string) {
		for _, name := range names[:min(len(names), examples)] {
			t.Say("  %-16s %s", "", name)
		}
	}
	if len(b.Recognized) > 0 {
		t.Say("  %-14s %s", "records", render.Tallies(b.Recognized))
	}
	for i, all := range [][]sync.Attribution{b.Nodes, b.Relationships} {
		label := []string{"nodes", "relationships"}[i]
		for _, a := range all {
			t.Say("  %-14s %s: %s", label, a.Verdict, render.Number(a.Count))
			sayNames(a.Names)
			label = ""
		}
	}
	if len(b.Unmatched) > 0 {
		t.Say("  %-14s %s in the graph and in no source", "unmatched", render.Plural(len(b.Unmatched), "document"))
		sayNames(b.Unmatched)
	}
	if b.Repaired > 0 {
		t.Say("  %-14s %s that had lost the label Source", "repaired", render.Plural(b.Repaired, "page"))
	}
	if b.Duplicates > 0 {
		t.Say("  %-14s %s with the type and name of another; dedup merges them only before they are adopted", "duplicates", render.Plural(b.Duplicates, "node"))
	}
	if b.Unextracted > 0 {
		t.Say("  %-14s %s that the graph shows no sign of, for the next refresh", "to extract", render.Plural(b.Unextracted, "passage"))
	}
	if p := b.Pruned; p != nil {
		t.Say("  %-14s %s, %s and %s of unmatched documents, saved to the archive", "pruned", render.Plural(p.Nodes, "node"), render.Plural(p.Relationships, "relationship"), render.Plural(p.Records, "record"))
		if !b.Preview && *p != (sync.Pruned{}) {
			t.Advise("To put that back:  graph-sync restore --run %d", b.Run)
		}
	}
}
