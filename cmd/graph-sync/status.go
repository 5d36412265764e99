package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"graphsync/internal/render"
	"graphsync/internal/result"
	"graphsync/sync"
)

func (t *terminal) statusCommand() *cli.Command {
	return &cli.Command{
		Name:  "status",
		Usage: "show each source's state and problems, and the command to run next",
		Description: "It also lists dead links, and content that was hidden or could not be read. " +
			"It exits 0 whatever it finds. It does not look at the sources: for that, run graph-sync refresh --dry-run.",
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if err := expectArguments(c, 0); err != nil {
				return err
			}
			distribution, err := engine.Distribution(ctx)
			if err != nil {
				return err
			}
			status, err := engine.Status()
			if distribution != nil && errors.As(err, new(*sync.UsageError)) { // a worker's machine has no state folder
				status = sync.Status{Version: result.Version, Distribution: distribution, Sources: []sync.SourceStatus{}}
				return show(t, status, nil, func(sync.Status) { t.renderDistribution(*distribution) })
			}
			status.Distribution = distribution
			return show(t, status, err, t.renderStatus)
		}),
	}
}

func (t *terminal) renderStatus(s sync.Status) {
	t.Say("collection %s on %s", s.Collection, cmp.Or(s.Server, "the local server"))
	if s.Watch != nil {
		t.Say("watched by %s", render.Watch(*s.Watch))
	}
	if s.Running != "" {
		t.Say("running now: %s", s.Running)
	}
	if last := s.LastRefresh; last != nil {
		t.Say("last refresh: run %d, %s ago, %s", last.ID, render.Age(last.Started), last.Outcome)
		if last.Error != "" {
			t.Say("  %s", last.Error)
		}
	}
	if s.Unfinished != "" {
		t.Say("unfinished: %s", s.Unfinished)
	}
	if s.SettingsError != "" {
		t.Say("no refresh can run: %s", s.SettingsError)
	}
	if s.Distribution != nil {
		t.Say("")
		t.renderDistribution(*s.Distribution)
	}
	for _, source := range s.Sources {
		t.Say("")
		t.renderSource(source)
	}
	t.Say("")
	for _, next := range render.NextSteps(s) {
		t.Advise("%s", next)
	}
}

func (t *terminal) renderSource(s sync.SourceStatus) {
	good := "no good refresh yet"
	switch {
	case s.Foreign:
		good = "another state folder's source"
	case !s.LastGood.IsZero():
		good = "last good refresh " + render.Moment(s.LastGood) + ", " + render.Age(s.LastGood) + " ago"
	}
	t.Say("%s: %s", s.Name, good)
	t.Say("  %s", cmp.Or(render.Tallies(s.Documents), "no documents"))
	for _, remark := range render.Remarks(s) {
		if !remark.Since.IsZero() {
			remark.Text += ", for " + render.Age(remark.Since)
		}
		t.Say("  %s: %s", remark.Label, remark.Text)
	}
	const oneScreen = 10
	render.List(t.Printer, s.Problems, s.Troubled, oneScreen, func(p sync.Problem) {
		t.Say("  %s: %s: %s (for %s)", p.Action, p.Subject, p.Reason, render.Age(p.Since))
	})
	render.List(t.Printer, s.DeadLinks, s.DeadLinkCount, oneScreen, func(l result.DeadLink) {
		t.Say("  dead link: %s: %s", l.Document, l.Link)
	})
	t.SayOmitted(s.Omitted, s.OmittedCount)
}

func (t *terminal) renderDistribution(d sync.Distribution) {
	t.Say("queue %s: %s", d.Queue, cmp.Or(d.Error, render.Plural(len(d.Workers), "worker")))
	for _, w := range d.Workers {
		line := fmt.Sprintf("%s now, %s so far, %s", render.Plural(w.Tasks, "task"), render.Plural(w.Calls, "call"), render.Plural(w.Slots, "slot"))
		if len(w.Lacks) > 0 {
			line += "; cannot do " + strings.Join(w.Lacks, ", ")
		}
		if w.Stopping {
			line += "; stopping"
		}
		t.Say("  %s: %s", w.Name, line)
	}
	for _, queued := range d.Queued {
		t.Say("  %s", queued)
	}
}
