package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

func (c cost) String() string {
	return fmt.Sprintf("%.3f s, %.0f calls, %.0f MB", c.Seconds, c.Calls, c.PeakMB)
}

// table renders Markdown: the median of each figure, and the worst audit.
func table(results []series, phases []phase) string {
	var out strings.Builder
	row := func(title string, cell func(series) string) {
		fmt.Fprintf(&out, "| %s |", title)
		for _, s := range results {
			fmt.Fprintf(&out, " %s |", cmp.Or(cell(s), "-"))
		}
		out.WriteString("\n")
	}
	row("", func(s series) string { return fmt.Sprintf("%s, %d documents", s.Contender, s.Documents) })
	out.WriteString(strings.Repeat("|---", len(results)+1) + "|\n")
	for _, p := range phases {
		row(p.name, func(s series) string { return s.medianCost(p.name) })
	}

	extras := map[string]float64{}
	for _, s := range results {
		for _, run := range s.Runs {
			maps.Copy(extras, run.Extra)
		}
	}
	for _, title := range slices.Sorted(maps.Keys(extras)) {
		row(title, func(s series) string { return s.medianExtra(title) })
	}

	for i, title := range []string{"passages", "entities", "relationships", "values"} {
		row(title, func(s series) string {
			worst := s.worstAudit()
			if worst == nil {
				return ""
			}
			t := worst.tallies()[i]
			return fmt.Sprintf("%d: %d stale, %d missing", t.Held, t.Stale, t.Missing)
		})
	}
	return out.String()
}

func (s series) medianCost(phase string) string {
	var seconds, calls, peaks []float64
	for _, run := range s.Runs {
		if c, ok := run.Phases[phase]; ok {
			seconds, calls, peaks = append(seconds, c.Seconds), append(calls, c.Calls), append(peaks, c.PeakMB)
		}
	}
	if len(seconds) == 0 {
		return ""
	}
	return cost{Seconds: median(seconds), Calls: median(calls), PeakMB: median(peaks)}.String()
}

func (s series) medianExtra(title string) string {
	var figures []float64
	for _, run := range s.Runs {
		if figure, ok := run.Extra[title]; ok {
			figures = append(figures, figure)
		}
	}
	if len(figures) == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f", median(figures))
}

func (s series) worstAudit() (worst *findings) {
	for _, run := range s.Runs {
		if run.Audit != nil && (worst == nil || run.Audit.faults() > worst.faults()) {
			worst = run.Audit
		}
	}
	return worst
}

func median(figures []float64) float64 {
	slices.Sort(figures)
	return (figures[(len(figures)-1)/2] + figures[len(figures)/2]) / 2
}
