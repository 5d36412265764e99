package render

import (
	"fmt"
	"slices"
	"time"

	"graphsync/internal/result"
)

// NextSteps says what to run, the most pressing first.
func NextSteps(s result.Status) []string {
	total, waits := map[string]int{}, map[result.Wait]int{}
	var problems []result.Problem
	outdated := false
	for _, source := range s.Sources {
		for state, n := range source.Documents {
			total[state] += n
		}
		for wait, n := range source.Waiting {
			waits[wait] += n
		}
		problems, outdated = append(problems, source.Problems...), outdated || source.Outdated
	}
	var steps []string
	if total["held"] > 0 {
		steps = append(steps, "Review the held deletions:  graph-sync delete")
	}
	steps = append(steps, adviceFor(problems)...)
	if waits[result.ForConsent] > 0 {
		steps = append(steps, "See what the waiting documents would cost with --dry-run, and agree to it:  graph-sync refresh --accept-recipe")
	}
	unseen := slices.ContainsFunc(problems, func(p result.Problem) bool { return p.Action == result.Unknown })
	whole := []result.Outcome{result.OutcomeDone, result.OutcomePartial, result.OutcomeHeld}
	switch {
	case s.Running != "":
		steps = append(steps, "Wait for the run to end.")
	case s.Unfinished == result.BackfillUnfinished:
		steps = append(steps, "Finish the backfill, or take it back with --undo:  graph-sync backfill --confirm")
	case total["failed"] > 0 || unseen || waits[result.ForService] > 0 || s.SettingsError != "":
		steps = append(steps, "Mend the causes above, then:  graph-sync refresh")
	case waits[result.ForBudget] > 0 && s.Watch != nil:
		steps = append(steps, "The watch has spent its tokens for a day, and goes on by itself. To have it go on now, raise budget.max_tokens.")
	case waits[result.ForBudget] > 0:
		steps = append(steps, "Each run has a token budget of its own, so run another:  graph-sync refresh")
	case total["pending"]+total["ambiguous"] > 0 || s.Unfinished != "" || s.LastRefresh == nil || !slices.Contains(whole, s.LastRefresh.Outcome):
		steps = append(steps, "Finish the work:  graph-sync refresh")
	case outdated:
		steps = append(steps, "Apply today's settings and corrections:  graph-sync refresh")
	case len(steps) == 0 && total["parked"]+total["conflict"] == 0:
		steps = append(steps, "Nothing to do.")
	}
	return steps
}

func adviceFor(problems []result.Problem) []string {
	var advice []string
	if slices.ContainsFunc(problems, func(p result.Problem) bool { return p.Action == result.Parked }) {
		advice = append(advice, "Parked documents are tried again when they change, or with:  graph-sync refresh --retry-failed")
	}
	if at := slices.IndexFunc(problems, func(p result.Problem) bool { return p.Action == result.Conflict }); at >= 0 {
		advice = append(advice, "Settle each conflict with --replace or --new-document:  graph-sync resolve "+ShellQuote(problems[at].Subject)+" --replace")
	}
	return advice
}

// Remarks tells what a source's counts leave unsaid: why documents are held, wait or are kept.
func Remarks(s result.SourceStatus) (remarks []Remark) {
	if held := s.Documents["held"]; held > 0 {
		why := Tallies(s.HeldReasons)
		if len(s.HeldReasons) == 1 {
			why = s.Held[0].Reason
		}
		remarks = append(remarks, Remark{"held", Plural(held, "deletion") + " (" + why + ")", s.HeldSince, true})
	}
	if line := counts(
		count{s.Waiting[result.ForBudget], "for budget"}, count{s.Waiting[result.ForConsent], "for --accept-recipe"},
		count{s.Waiting[result.ForService], "for a service or a worker"},
	); line != "" {
		remarks = append(remarks, Remark{"waiting", line, time.Time{}, true})
	}
	if kept := s.Documents["kept"]; len(s.Kept) > 0 {
		remarks = append(remarks, Remark{Label: "kept", Text: Plural(kept, "document") + " that an operator restored and upstream lacks, such as " + s.Kept[0]})
	}
	if s.Polled != "" {
		remarks = append(remarks, Remark{Label: "only polled", Text: s.Polled})
	}
	if s.Outdated {
		remarks = append(remarks, Remark{Label: "outdated", Text: "no refresh has covered it under today's settings, corrections and release"})
	}
	return remarks
}

// Remark is a line about a source. Trouble says that it keeps the graph from being up to date until someone acts.
type Remark struct {
	Label, Text string
	Since       time.Time
	Trouble     bool
}

// Watch describes a watch that runs.
func Watch(w result.WatchStatus) string {
	return fmt.Sprintf("process %d, since %s; it lists everything every %s", w.PID, Moment(w.Since), Duration(time.Duration(w.PollSeconds*float64(time.Second))))
}
