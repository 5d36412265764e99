// Package page turns one run of the log into a self-contained HTML page, whose size is bounded however large the run.
package page

import (
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/render"
	"graphsync/internal/result"
)

// How much of each list is shown.
const (
	// MaxRuns and MaxDocuments are what to ask of the log. Of the documents, MaxDetailed get their changes.
	MaxRuns      = 20
	MaxDocuments = 20_000
	MaxDetailed  = 3_000

	// maxBytes bounds the text of the changes and their passages.
	maxBytes    = 24 << 20
	maxProblems = 10 // of a source
	maxEntities = 20
	maxLinks    = 28
	maxFacts    = 40 // of a drawn entity

	maxLineChars = 300
)

// Report is all that the page shows.
type Report struct {
	Version    int              `json:"version"`
	Collection string           `json:"collection"`
	Run        result.RunRecord `json:"run"`
	// ChangesOf is the run whose changes are listed. It is an earlier one if Run is the newest and changed nothing.
	ChangesOf result.RunRecord `json:"changes_of"`
	// Runs are the last ones, the newest first, and Work is their sum.
	Runs []result.RunRecord `json:"runs"`
	Work result.Work        `json:"work"`

	Documents     []Document `json:"documents"`
	DocumentCount int        `json:"document_count"`
	Drawing       Drawing    `json:"drawing"`

	// Sources and Next describe the present, whichever run is shown.
	Sources []result.SourceStatus `json:"sources"`
	Next    []Advice              `json:"next"`

	alerts []alert
}

// Advice is a next step, with its command if it has one.
type Advice struct {
	Text    string `json:"text"`
	Command string `json:"command,omitempty"`
}

// alert is something that wants the operator now.
type alert struct{ Label, Subject, Text string }

// Input is what a Report is made from.
type Input struct {
	Run result.RunRecord
	// Newest says that Run is, so that the documents which are held or failing now are listed with it.
	Newest bool
	// Log has the run whose Changes are listed, with its events.
	Log     result.Log
	Changes []result.DocumentChange
	Runs    []result.RunRecord
	Status  result.Status
}

// New describes one run, beside the last runs and the present status.
func New(in Input) Report {
	r := Report{
		Version: in.Log.Version, Collection: in.Status.Collection, Run: in.Run, ChangesOf: in.Log.Runs[0], Runs: in.Runs,
		Documents: listDocuments(in), Sources: slices.Clone(in.Status.Sources), alerts: alerts(in.Status),
	}
	r.DocumentCount = len(r.Documents) + in.Log.EventCount - len(in.Log.Events)
	r.Drawing = newDrawing(r.Documents)
	shorten(r.Documents)
	for _, step := range render.NextSteps(in.Status) {
		text, command, _ := strings.Cut(step, ":  ")
		r.Next = append(r.Next, Advice{Text: text, Command: command})
	}
	for _, run := range in.Runs {
		r.Work = addWork(r.Work, run.Work)
	}
	for i, source := range r.Sources {
		problems := slices.Clone(top(source.Problems, maxProblems))
		for j := range problems {
			problems[j].Reason = fact.Clip(problems[j].Reason, maxLineChars)
		}
		r.Sources[i].Problems = problems
	}
	return r
}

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

func addWork(a, b result.Work) result.Work {
	return result.Work{
		Parsed: a.Parsed + b.Parsed, Recognized: a.Recognized + b.Recognized, Extracted: a.Extracted + b.Extracted,
		Enriched: a.Enriched + b.Enriched, Embedded: a.Embedded + b.Embedded, Reused: a.Reused + b.Reused,
		TokensSpent: a.TokensSpent + b.TokensSpent, TokensSaved: a.TokensSaved + b.TokensSaved,
	}
}

func top[T any](items []T, limit int) []T { return items[:min(len(items), limit)] }
