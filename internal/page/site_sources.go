package page

import (
	"strconv"

	"graphsync/internal/render"
	"graphsync/internal/result"
)

type sourcesContent struct {
	result.Status
	Attention attention
	Watched   string
	// Held are the first of HeldCount documents.
	Held      []link
	HeldCount int
	Runs      []runRow
}

// Sources shows each source's state, what is held, and the commands to run. Flags are those that the commands need.
func Sources(status result.Status, runs []result.RunRecord, flags string) View {
	const maxHeld = 100
	c := sourcesContent{Status: status, Attention: attention{Alerts: alerts(status), Next: nextSteps(status, flags)}, Runs: runRows(runs, 0)}
	if c.Sources = briefSources(status); status.Watch != nil {
		c.Watched = render.Watch(*status.Watch)
	}
	for _, source := range status.Sources {
		c.HeldCount += source.Documents["held"]
		for _, held := range top(source.Held, maxHeld-len(c.Held)) {
			c.Held = append(c.Held, link{result.Mention{Type: held.Reason, Name: held.Subject}, documentAddress(held.Subject)})
		}
	}
	for i, run := range runs {
		c.Runs[i].Href = address("/changes", "since", strconv.FormatInt(run.ID-1, 10), "until", strconv.FormatInt(run.ID, 10))
	}
	return View{Template: "sources", Title: "Sources", Content: c}
}
