package main

import (
	"cmp"
	"slices"

	"graphsync/sync"
)

// conclude prints a report and turns it into the command's outcome. A run that
// failed halfway still says what it got done.
func (t *terminal) conclude(report sync.Report, err error, render func(sync.Report)) error {
	if err != nil && idle(report.Documents) {
		return err
	}
	switch {
	case t.json:
		result := struct {
			sync.Report
			Error string `json:"error,omitempty"`
		}{Report: report}
		if err != nil {
			result.Error = err.Error()
		}
		printJSON(t, result)
	case t.quiet && !report.Preview:
		t.sayTrouble(report)
	default:
		render(report)
		t.sayTrouble(report)
	}
	return cmp.Or[error](err, outcome(report.Outcome()))
}

func idle(c sync.Counts) bool { return c == sync.Counts{Unchanged: c.Unchanged, Excluded: c.Excluded} }

func documentCounts(c sync.Counts) string {
	return counts(
		count{c.Added, "added"}, count{c.Changed, "changed"}, count{c.Moved, "moved"}, count{c.Deleted, "deleted"},
		count{c.Restored, "restored"}, count{c.Refilled, "refilled"}, count{c.Spared, "spared"},
		count{c.Held, "held"}, count{c.Failed, "failed"}, count{c.Conflict, "in conflict"}, count{c.Waiting, "waiting"},
		count{c.Unknown, "unknown"}, count{c.Superseded, "changed by another run"}, count{c.Excluded, "kept out"},
		count{c.Unchanged, "unchanged"},
	)
}

func (t *terminal) sayEffect(e sync.Effect, preview bool) {
	added, changed, removed, label := "added", "changed", "removed", "withdrawn"
	if preview {
		added, changed, removed, label = "would come", "would change", "would go", "for example"
	}
	for _, row := range []struct {
		name  string
		tally sync.Tally
	}{{"entities", e.Entities}, {"relationships", e.Relationships}, {"values", e.Values}} {
		if line := counts(count{row.tally.Added, added}, count{row.tally.Changed, changed}, count{row.tally.Removed, removed}); line != "" {
			t.say("  %-14s %s", row.name, line)
		}
	}
	if e.Foreign > 0 {
		t.say("  %-14s %s that others wrote %s with their entities", "also", plural(e.Foreign, "relationship"), removed)
	}
	for _, example := range e.Withdrawn {
		t.say("  %-14s %s", label, example)
		label = ""
	}
}

func (t *terminal) sayWork(r sync.Report) {
	w := r.Work
	for _, row := range [][2]string{
		{"passages", counts(count{w.Extracted, "extracted"}, count{w.Enriched, "enriched"}, count{w.Embedded, "embedded"}, count{w.Reused, "reused"})},
		{"scans", counts(count{w.Recognized, "pages recognised"})},
		{"tokens", counts(count{w.TokensSpent, "spent"}, count{w.TokensSaved, "saved by checkpoints"})},
		{"from replies", tallies(r.Dropped)},
		{"skipped files", tallies(r.Skipped)},
	} {
		if row[1] != "" {
			t.say("  %-14s %s", row[0], row[1])
		}
	}
}

func (t *terminal) sayEstimate(e sync.Estimate) {
	t.say("  %-14s %s", "to do", cmp.Or(counts(
		count{e.Parse, "to parse"}, count{e.OCR, "pages to recognise"}, count{e.Extract, "passages to extract"},
		count{e.Enrich, "enricher calls"}, count{e.Embed, "passages to embed"},
	), "nothing to compute"))
	if tokens := counts(count{e.InputTokens, "in"}, count{e.OutputTokens, "out"}, count{e.EmbedTokens, "to embed"}); tokens != "" {
		t.say("  %-14s about %s", "tokens", tokens)
	}
	if e.Cost > 0 {
		t.say("  %-14s about %.4f at the prices in the settings", "cost", e.Cost)
	}
}

// saySteps lists up to limit steps of each action, so that many of one kind hide no other.
func (t *terminal) saySteps(steps []sync.Step, limit int) {
	for len(steps) > 0 {
		var some, rest []sync.Step
		for _, s := range steps {
			if s.Action == steps[0].Action {
				some = append(some, s)
			} else {
				rest = append(rest, s)
			}
		}
		list(t, some, len(some), limit, func(s sync.Step) { t.say("  %-9s %s: %s", s.Action, s.Document, s.Reason) })
		steps = rest
	}
}

// sayTrouble prints what wants attention. With --quiet that is only what is
// new, so that one unreadable file does not send mail every night.
func (t *terminal) sayTrouble(r sync.Report) {
	problems := slices.DeleteFunc(slices.Clone(r.Problems), func(p sync.Problem) bool { return t.quiet && !p.New })
	slices.SortStableFunc(problems, func(a, b sync.Problem) int { return b.Since.Compare(a.Since) })
	list(t, problems, len(problems), shown, func(p sync.Problem) {
		when := "new"
		if !p.New {
			when = "for " + age(p.Since)
		}
		t.say("%s: %s: %s (%s)", p.Action, p.Subject, p.Reason, when)
	})
	if r.Estimate != nil && !r.Preview {
		t.sayEstimate(*r.Estimate)
	}
	for _, advice := range adviceFor(problems) {
		t.advise("%s", advice)
	}
	for _, h := range r.Holds {
		t.say("held: %d of %s in %q would be deleted (%s; limit %d); they keep their facts",
			h.Count, plural(h.Of, "document"), h.Source, tallies(h.Reasons), h.Limit)
	}
	if len(r.Holds) > 0 {
		t.advise("If the source is all there and this is right, review and confirm:  graph-sync delete")
	}
	if !t.quiet {
		t.sayNotices(r.Notices)
	}
}

func adviceFor(problems []sync.Problem) []string {
	var advice []string
	if slices.ContainsFunc(problems, func(p sync.Problem) bool { return p.Action == sync.Parked }) {
		advice = append(advice, "Parked documents are tried again when they change, or with:  graph-sync refresh --retry-failed")
	}
	if at := slices.IndexFunc(problems, func(p sync.Problem) bool { return p.Action == sync.Conflict }); at >= 0 {
		advice = append(advice, "Settle each conflict with --replace or --new-document:  graph-sync resolve "+shellQuote(problems[at].Subject)+" --replace")
	}
	return advice
}

func (t *terminal) sayNotices(notices []string) {
	list(t, notices, len(notices), shown, func(notice string) { t.say("note: %s", notice) })
}

// renderSteps is the result of an operator's command.
func (t *terminal) renderSteps(r sync.Report) {
	if len(r.Steps) == 0 {
		return
	}
	t.say("%s (run %d)", documentCounts(r.Documents), r.Run)
	t.saySteps(r.Steps, shown)
	t.sayEffect(r.Graph, false)
	t.sayWork(sync.Report{Work: r.Work})
}
