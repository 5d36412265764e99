package page

import (
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/render"
	"graphsync/internal/result"
)

// attention is what wants the operator now, and what to run.
type attention struct {
	Alerts []alert
	Losses []string
	Next   []Advice
}

// Advice is a next step, with its command if it has one.
type Advice struct {
	Text    string `json:"text"`
	Command string `json:"command,omitempty"`
}

// alert is something that wants the operator now.
type alert struct{ Label, Subject, Text string }

// alerts gives one line for each kind of trouble in a source, so that they fit a phone's first screen.
func alerts(status result.Status) (all []alert) {
	const width = 160
	if status.SettingsError != "" {
		all = append(all, alert{Label: "settings", Text: fact.Clip(status.SettingsError, width)})
	}
	if status.Unfinished != "" {
		all = append(all, alert{Label: "unfinished", Text: status.Unfinished})
	}
	for _, source := range status.Sources {
		for _, remark := range render.Remarks(source) {
			if remark.Trouble {
				all = append(all, alert{remark.Label, source.Name, remark.Text})
			}
		}
		told := map[result.Action]bool{}
		for _, p := range source.Problems {
			if !told[p.Action] {
				a := alert{string(p.Action), fact.Clip(p.Subject, width), fact.Clip(p.Reason, width)}
				if more := source.Documents[string(p.Action)] - 1; more > 0 {
					a.Subject += " and " + render.Number(more) + " more"
				}
				all, told[p.Action] = append(all, a), true
			}
		}
	}
	return all
}

// nextSteps adds flags to each command.
func nextSteps(status result.Status, flags string) (all []Advice) {
	for _, step := range render.NextSteps(status) {
		text, command, hasCommand := strings.Cut(step, ":  ")
		if hasCommand {
			command += flags
		}
		all = append(all, Advice{Text: text, Command: command})
	}
	return all
}

// briefSources keeps only the first problems of each source.
func briefSources(status result.Status) []result.SourceStatus {
	sources := slices.Clone(status.Sources)
	for i, source := range sources {
		problems := slices.Clone(top(source.Problems, maxProblems))
		for j := range problems {
			problems[j].Reason = fact.Clip(problems[j].Reason, maxLineChars)
		}
		sources[i].Problems = problems
	}
	return sources
}
