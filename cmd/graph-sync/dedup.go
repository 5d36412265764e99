package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"graphsync/internal/render"
	"graphsync/sync"
)

func (t *terminal) dedupCommand() *cli.Command {
	return &cli.Command{
		Name:        "dedup",
		Usage:       "find duplicate entities, and merge those that another tool wrote",
		Description: "For the collection's own entities, it only suggests lines for schema.aliases.",
		Flags:       []cli.Flag{switchFlag("confirm", "relabel and merge the other tool's nodes, and archive them as they were")},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if err := expectArguments(c, 0); err != nil {
				return err
			}
			result, err := engine.Dedup(ctx, c.Bool("confirm"))
			return show(t, result, err, t.renderDedup)
		}),
	}
}

func (t *terminal) renderDedup(d sync.Deduplicated) {
	if t.Quiet && !d.Preview {
		return
	}
	t.SayHeadline(fmt.Sprintf("%s relabelled, %s merged into others", render.Plural(d.Relabelled, "node"), render.Number(d.Merged)), d.Preview, d.Run)
	render.List(t.Printer, d.Changes, len(d.Changes), render.Shown, func(change string) { t.Say("  %s", change) })
	if d.Preview && len(d.Changes) > 0 {
		t.Say("To apply this:  %s", t.commandWith("--confirm"))
	}
	t.SayNotices(d.Notices)
	t.renderAliases(d.Aliases)
	t.renderNamesakes(d.Namesakes)
}

// renderAliases prints YAML. Go's quoted strings are YAML too, and keep a line break in a name from ending a comment.
func (t *terminal) renderAliases(aliases []sync.Alias) {
	if len(aliases) == 0 {
		return
	}
	t.Say("These entities may be the same. Copy the lines that are right into the settings, and refresh:")
	t.Say("schema:")
	t.Say("  aliases:")
	for _, a := range aliases {
		t.Say("    %q: %q  # %s, %s", a.Alias, a.Name, a.Type, a.Reason)
		t.Say("      # %q: %s", a.Alias, stated(a.AliasStated))
		t.Say("      # %q: %s", a.Name, stated(a.NameStated))
		if len(a.Shared) > 0 {
			t.Say("      # both are related to %s", quoteAll(a.Shared))
		}
		for _, other := range a.AlsoRenames {
			t.Say("      # this line also renames the %s %q", other, a.Alias)
		}
	}
}

// renderNamesakes prints only comments, because no setting changes the type of one entity.
func (t *terminal) renderNamesakes(namesakes []sync.Namesake) {
	if len(namesakes) == 0 {
		return
	}
	t.Say("# These names have several types, and may still be different things.")
	t.Say("# schema.label_aliases, as in {Firm: Company}, merges a whole type into another: use it only if the two mean the same.")
	t.Say("# For one name, change the document, rule or prompt that gives it the wrong type.")
	for _, n := range namesakes {
		t.Say("#   %q", n.Name)
		for _, each := range n.Types {
			t.Say("#     %s (%s of this type): %s", each.Type, render.Number(each.Entities), stated(each.Stated))
		}
		if len(n.Shared) > 0 {
			t.Say("#     each is related to %s", quoteAll(n.Shared))
		}
	}
}

func stated(s sync.Stated) string {
	return fmt.Sprintf("%s, as in %q", render.Plural(s.Passages, "passage"), s.Document)
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return strings.Join(quoted, ", ")
}
