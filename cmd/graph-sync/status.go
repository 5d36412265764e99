package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"graphsync/sync"
)

func (t *terminal) statusCommand() *cli.Command {
	return &cli.Command{
		Name: "status", Usage: "show each source's state, and what to do next",
		Description: "It works while a refresh runs and when Neo4j is down.",
		Action: t.action(func(_ context.Context, c *cli.Context, engine *sync.Engine) error {
			if err := expectArguments(c, 0); err != nil {
				return err
			}
			status, err := engine.Status()
			return show(t, status, err, t.renderStatus)
		}),
	}
}

func (t *terminal) renderStatus(s sync.Status) {
	t.say("collection %s on %s", s.Collection, cmp.Or(s.Server, "the local server"))
	if s.Running != "" {
		t.say("running now: %s", s.Running)
	}
	if last := s.LastRefresh; last != nil {
		t.say("last refresh: run %d, %s ago, %s", last.ID, age(last.Started), last.Outcome)
		if last.Error != "" {
			t.say("  %s", last.Error)
		}
	}
	for _, source := range s.Sources {
		t.say("")
		t.renderSource(source)
	}
	t.say("")
	for _, next := range nextSteps(s) {
		t.advise("%s", next)
	}
}

func (t *terminal) renderSource(s sync.SourceStatus) {
	good := "no good refresh yet"
	switch {
	case s.Foreign:
		good = "another state folder's source"
	case !s.LastGood.IsZero():
		good = "last good refresh " + moment(s.LastGood) + ", " + age(s.LastGood) + " ago"
	}
	t.say("%s: %s", s.Name, good)
	t.say("  %s", cmp.Or(tallies(s.Documents), "no documents"))
	if held := s.Documents["held"]; held > 0 {
		t.say("  held: %s, for %s", plural(held, "deletion"), age(s.HeldSince))
	}
	const oneScreen = 10
	list(t, s.Problems, s.Troubled, oneScreen, func(p sync.Problem) {
		t.say("  %s: %s: %s (for %s)", p.Action, p.Subject, p.Reason, age(p.Since))
	})
}

// nextSteps says what to run, the most pressing first.
func nextSteps(s sync.Status) []string {
	total := map[string]int{}
	var problems []sync.Problem
	for _, source := range s.Sources {
		for state, n := range source.Documents {
			total[state] += n
		}
		problems = append(problems, source.Problems...)
	}
	var steps []string
	if total["held"] > 0 {
		steps = append(steps, "Review the held deletions:  graph-sync delete")
	}
	steps = append(steps, adviceFor(problems)...)
	unseen := slices.ContainsFunc(problems, func(p sync.Problem) bool { return p.Action == sync.Unknown })
	whole := []sync.Outcome{sync.OutcomeDone, sync.OutcomePartial, sync.OutcomeHeld}
	switch {
	case s.Running != "":
		steps = append(steps, "Wait for the run to end.")
	case total["failed"] > 0 || unseen:
		steps = append(steps, "Mend the causes above, then:  graph-sync refresh")
	case s.LastRefresh != nil && s.LastRefresh.Documents.Waiting > 0:
		steps = append(steps, "Some documents wait for budget or for --accept-recipe. See why:  graph-sync refresh --dry-run")
	case total["pending"]+total["ambiguous"] > 0 || s.LastRefresh == nil || !slices.Contains(whole, s.LastRefresh.Outcome):
		steps = append(steps, "Finish the work:  graph-sync refresh")
	case len(steps) == 0:
		steps = append(steps, "Nothing to do.")
	}
	return steps
}
