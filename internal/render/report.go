package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"graphsync/fact"
	"graphsync/internal/result"
)

// Idle reports whether every document was unchanged or kept out.
func Idle(c result.Counts) bool {
	return c == result.Counts{Unchanged: c.Unchanged, Excluded: c.Excluded}
}

func DocumentCounts(c result.Counts) string {
	return counts(
		count{c.Added, "added"}, count{c.Changed, "changed"}, count{c.Moved, "moved"}, count{c.Deleted, "deleted"},
		count{c.Relinked, "relinked"}, count{c.Restored, "restored"}, count{c.Refilled, "refilled"}, count{c.Spared, "spared"},
		count{c.Held, "held"}, count{c.Failed, "failed"}, count{c.Conflict, "in conflict"}, count{c.Waiting, "waiting"},
		count{c.Unknown, "unknown"}, count{c.Superseded, "changed by another run"}, count{c.Excluded, "kept out"},
		count{c.Unchanged, "unchanged"},
	)
}

func (p Printer) SayEffect(e result.Effect, preview bool) {
	added, changed, removed, label := "added", "changed", "removed", "withdrawn"
	if preview {
		added, changed, removed, label = "would come", "would change", "would go", "for example"
	}
	for _, row := range []struct {
		name  string
		tally result.Tally
	}{{"entities", e.Entities}, {"relationships", e.Relationships}, {"values", e.Values}} {
		if line := counts(count{row.tally.Added, added}, count{row.tally.Changed, changed}, count{row.tally.Removed, removed}); line != "" {
			p.Say("  %-14s %s", row.name, line)
		}
	}
	p.SayOthers(e.Others, preview)
	for _, example := range e.Withdrawn {
		p.Say("  %-14s %s", label, example)
		label = ""
	}
}

// SayOthers counts the labels, properties, relationships and nodes that others wrote.
func (p Printer) SayOthers(o result.Others, preview bool) {
	would := ""
	if preview {
		would = "would be "
	}
	line := counts(
		count{o.Archived, would + "archived"}, count{o.PutBack, would + "put back"}, count{o.Purged, would + "purged"},
		count{o.Credentials, would + "dropped as credentials"},
	)
	if line != "" {
		p.Say("  %-14s %s", "others' data", line)
	}
}

func (p Printer) SayWork(r result.Report) {
	w := r.Work
	for _, row := range [][2]string{
		{"passages", counts(count{w.Extracted, "extracted"}, count{w.Enriched, "enriched"}, count{w.Embedded, "embedded"}, count{w.Reused, "reused"})},
		{"scans", counts(count{w.Recognized, "pages recognised"})},
		{"tokens", counts(count{w.TokensSpent, "spent"}, count{w.TokensSaved, "saved by checkpoints"})},
		{"links", counts(count{r.DeadLinks, "leading nowhere, which graph-sync status lists"})},
	} {
		if row[1] != "" {
			p.Say("  %-14s %s", row[0], row[1])
		}
	}
	droppedIn := map[string][]string{}
	for _, id := range slices.Sorted(maps.Keys(r.DroppedFrom)) {
		for reason := range r.DroppedFrom[id] {
			droppedIn[reason] = append(droppedIn[reason], id)
		}
	}
	p.sayTraced("dropped", r.Dropped, droppedIn)
	p.sayTraced("skipped files", r.Skipped, r.SkippedFiles)
	p.SayOmitted(r.Omitted, len(r.Omitted))
}

// sayTraced prints some counts, and then the first files of each kind.
func (p Printer) sayTraced(label string, counts fact.Drops, files map[string][]string) {
	if len(counts) == 0 {
		return
	}
	const examples = 3
	p.Say("  %-14s %s", label, Tallies(counts))
	kinds := slices.SortedFunc(maps.Keys(files), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	List(p, kinds, len(kinds), Shown, func(kind string) {
		names := strings.Join(files[kind][:min(len(files[kind]), examples)], ", ")
		if more := len(files[kind]) - examples; more > 0 {
			names += ", and " + Number(more) + " more in --json"
		}
		p.Say("  %-14s %s: %s", "", kind, names)
	})
}

// SayOmitted lists the first documents that lack something, of total in all.
func (p Printer) SayOmitted(omitted []result.Omission, total int) {
	label := "left out"
	List(p, omitted, total, Shown, func(o result.Omission) {
		var kinds []string
		for _, kind := range slices.Sorted(maps.Keys(o.Kinds)) {
			kinds = append(kinds, kind+" ("+Number(o.Kinds[kind])+")")
		}
		p.Say("  %-14s %s: %s", label, o.Document, strings.Join(kinds, ", "))
		label = ""
	})
}

func (p Printer) SayEstimate(e result.Estimate) {
	p.Say("  %-14s %s", "to do", cmp.Or(counts(
		count{e.Parse, "to parse"}, nouns(e.OCR, "page", " to recognise"), nouns(e.Extract, "passage", " to extract"),
		nouns(e.Enrich, "enricher call", ""), nouns(e.Embed, "passage", " to embed"),
	), "nothing to compute"))
	if tokens := counts(count{e.InputTokens, "in"}, count{e.OutputTokens, "out"}, count{e.EmbedTokens, "to embed"}); tokens != "" {
		p.Say("  %-14s about %s", "tokens", tokens)
	}
	if e.Cost > 0 {
		p.Say("  %-14s about %.4f at the prices in the settings", "cost", e.Cost)
	}
}

// SaySteps lists up to limit steps of each action, so that many of one kind hide no other.
func (p Printer) SaySteps(steps []result.Step, limit int) {
	for len(steps) > 0 {
		action := steps[0].Action
		some := slices.DeleteFunc(slices.Clone(steps), func(s result.Step) bool { return s.Action != action })
		List(p, some, len(some), limit, func(s result.Step) { p.Say("  %-9s %s: %s", s.Action, s.Document, s.Reason) })
		steps = slices.DeleteFunc(slices.Clone(steps), func(s result.Step) bool { return s.Action == action })
	}
}

// SayTrouble prints what wants attention. With --quiet that is only what is
// new, so that one unreadable file does not send mail every night.
func (p Printer) SayTrouble(r result.Report) {
	problems := slices.DeleteFunc(slices.Clone(r.Problems), func(problem result.Problem) bool { return p.Quiet && !problem.New })
	slices.SortStableFunc(problems, func(a, b result.Problem) int { return b.Since.Compare(a.Since) })
	List(p, problems, len(problems), Shown, func(problem result.Problem) {
		when := "new"
		if !problem.New {
			when = "for " + Age(problem.Since)
		}
		p.Say("%s: %s: %s (%s)", problem.Action, problem.Subject, problem.Reason, when)
	})
	List(p, r.Warnings, len(r.Warnings), Shown, func(w result.Warning) {
		place := w.Document
		if w.Line > 0 {
			place += ":" + strconv.Itoa(w.Line)
		}
		p.Say("warning: %s: %s", place, w.Reason)
	})
	if r.Estimate != nil && !r.Preview {
		p.SayEstimate(*r.Estimate)
	}
	for _, advice := range adviceFor(problems) {
		p.Advise("%s", advice)
	}
	p.sayLosses(r)
	for _, h := range r.Holds {
		why := Tallies(h.Reasons)
		if h.Count+h.Earlier > h.Limit { // otherwise another rule of the guard holds them
			why += "; limit " + Number(h.Limit)
		}
		p.Say("held: %d of %s in %q would be deleted (%s); they keep their facts", h.Count, Plural(h.Of, "document"), h.Source, why)
		if h.Earlier > 0 {
			p.Say("  the limit also counts %s that went within guard.window", Plural(h.Earlier, "document"))
		}
		List(p, h.EmptyFolders, len(h.EmptyFolders), Shown, func(folder string) { p.Say("  %s is still there and empty: is it a mount that dropped?", folder) })
	}
	if len(r.Holds) > 0 {
		p.Advise("If the source is all there and this is right, review and confirm:  graph-sync delete")
	}
	if !p.Quiet {
		p.SayNotices(r.Notices)
	}
}

// Losses says in words what a run lost.
func Losses(l result.Losses) (lines []string) {
	for _, f := range l.Folders {
		lines = append(lines, fmt.Sprintf("the folder %s went, with its %s", f.Folder, Plural(f.Documents, "document")))
	}
	if l.Facts > 0 {
		lines = slices.Insert(lines, 0, fmt.Sprintf("%s of the graph's %s (%.0f%%) were withdrawn", Number(l.Facts), Plural(l.Of, "fact"), 100*l.Share()))
	}
	return lines
}

func (p Printer) sayLosses(r result.Report) {
	lines := Losses(r.Losses)
	if len(lines) == 0 {
		return
	}
	List(p, lines, len(lines), Shown, func(line string) { p.Say("lost: %s", line) })
	p.Advise("To see what went:  graph-sync changes --since %d --until %d", r.Run-1, r.Run)
	if r.Documents.Deleted > 0 {
		p.Advise("To bring the deleted documents back:  graph-sync restore --run %d", r.Run)
	}
}

func (p Printer) SayNotices(notices []string) {
	limit := Shown
	if p.AllNotices {
		limit = len(notices)
	}
	List(p, notices, len(notices), limit, func(notice string) { p.Say("note: %s", notice) })
}

// SayOperation prints the result of an operator's command.
func (p Printer) SayOperation(r result.Report) {
	if len(r.Steps) == 0 {
		return
	}
	p.Say("%s (run %d)", DocumentCounts(r.Documents), r.Run)
	p.SayGroups(r.Steps)
	p.SayEffect(r.Graph, false)
	p.SayWork(result.Report{Work: r.Work})
}
