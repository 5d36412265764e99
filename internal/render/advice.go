package render

import (
	"slices"

	"graphsync/internal/result"
)

// NextSteps says what to run, the most pressing first.
func NextSteps(s result.Status) []string {
	total := map[string]int{}
	var problems []result.Problem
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
	unseen := slices.ContainsFunc(problems, func(p result.Problem) bool { return p.Action == result.Unknown })
	whole := []result.Outcome{result.OutcomeDone, result.OutcomePartial, result.OutcomeHeld}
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
