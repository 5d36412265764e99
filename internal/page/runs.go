package page

import (
	"time"

	"graphsync/internal/result"
)

// runRow is a line of the table of runs.
type runRow struct {
	result.RunRecord
	Bar     []segment
	Current bool
	Href    string
}

func runRows(runs []result.RunRecord, current int64) (rows []runRow) {
	longest := 1.0
	for _, run := range runs {
		_, total := segments(run.Documents)
		longest = max(longest, total)
	}
	for _, run := range runs {
		rows = append(rows, runRow{RunRecord: run, Bar: bar(run.Documents, longest), Current: run.ID == current})
	}
	return rows
}

// segment is a part of a run's bar, in hundredths of the longest.
type segment struct {
	Class    string
	X, Width float64
}

func segments(c result.Counts) (all []segment, total float64) {
	all = []segment{
		{Class: "added", Width: float64(c.Added + c.Restored + c.Refilled)}, {Class: "changed", Width: float64(c.Changed + c.Moved + c.Relinked)},
		{Class: "withdrawn", Width: float64(c.Deleted)}, {Class: "trouble", Width: float64(c.Held + c.Failed + c.Conflict)},
	}
	for _, s := range all {
		total += s.Width
	}
	return all, total
}

func bar(c result.Counts, longest float64) (bar []segment) {
	all, _ := segments(c)
	x := 0.0
	for _, s := range all {
		if s.Width > 0 {
			// One document beside a first build of thousands must still be seen.
			const least, rest = 1.5, 94
			s.X, s.Width = x, least+rest*s.Width/longest
			bar, x = append(bar, s), x+s.Width
		}
	}
	return bar
}

func took(run result.RunRecord) time.Duration {
	d := run.Finished.Sub(run.Started)
	if d < 10*time.Second {
		return d.Round(10 * time.Millisecond)
	}
	return d.Round(time.Second)
}
