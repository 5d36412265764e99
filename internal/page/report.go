// Package page turns one run of the log into a self-contained HTML page. Every
// list is cut to its top, so the page's size does not grow with the collection.
package page

import (
	"cmp"
	"slices"
	"strings"

	"graphsync/internal/render"
	"graphsync/internal/result"
)

// How much of each list is shown.
const (
	// MaxRuns and MaxDocuments are what to ask of the log.
	MaxRuns      = 20
	MaxDocuments = 60

	maxFacts    = 12 // of a document, or of a passage
	maxProblems = 10 // of a source
	maxEntities = 20
	maxLinks    = 28
	maxPassages = 4 // of an entity

	maxLineChars    = 300
	maxPassageChars = 2000
)

// Report is all that the page shows.
type Report struct {
	Version    int              `json:"version"`
	Collection string           `json:"collection"`
	Run        result.RunRecord `json:"run"`
	// Runs are the last ones, the newest first, and Work is their sum.
	Runs []result.RunRecord `json:"runs"`
	Work result.Work        `json:"work"`

	Documents     []Document `json:"documents"`
	DocumentCount int        `json:"document_count"`
	Drawing       Drawing    `json:"drawing"`

	// Sources and Next describe the present, whichever run is shown.
	Sources []result.SourceStatus `json:"sources"`
	Next    []Advice              `json:"next"`
}

// Advice is a next step, with its command if it has one.
type Advice struct {
	Text    string `json:"text"`
	Command string `json:"command,omitempty"`
}

// Document is what the run did to one document.
type Document struct {
	ID        string        `json:"id"`
	Action    result.Action `json:"action"`
	Reason    string        `json:"reason"`
	Expired   bool          `json:"expired,omitempty"`
	Added     int           `json:"added"`
	Changed   int           `json:"changed"`
	Withdrawn int           `json:"withdrawn"`
	Facts     []Fact        `json:"facts"`

	// known holds all the facts that the log gave, for the drawing to choose from.
	known []Fact
}

// More counts the facts that are not listed.
func (d Document) More() int { return d.Added + d.Changed + d.Withdrawn - len(d.Facts) }

// New describes the one run of log, beside the last runs and the present status.
func New(log result.Log, runs []result.RunRecord, status result.Status) Report {
	r := Report{
		Version: log.Version, Collection: status.Collection, Run: log.Runs[0], Runs: runs,
		Documents: []Document{}, DocumentCount: log.EventCount, Sources: slices.Clone(status.Sources),
	}
	for _, step := range render.NextSteps(status) {
		text, command, _ := strings.Cut(step, ":  ")
		r.Next = append(r.Next, Advice{Text: text, Command: command})
	}
	for _, run := range runs {
		r.Work = addWork(r.Work, run.Work)
	}
	for _, event := range log.Events {
		r.Documents = append(r.Documents, newDocument(event))
	}
	slices.SortStableFunc(r.Documents, func(a, b Document) int {
		return cmp.Or(rank(a.Action)-rank(b.Action), b.Withdrawn+b.Changed-a.Withdrawn-a.Changed, b.Added-a.Added, cmp.Compare(a.ID, b.ID))
	})
	r.Drawing = newDrawing(r.Documents)
	for i, source := range r.Sources {
		problems := slices.Clone(top(source.Problems, maxProblems))
		for j := range problems {
			problems[j].Reason = clip(problems[j].Reason, maxLineChars)
		}
		r.Sources[i].Problems = problems
	}
	return r
}

func newDocument(e result.Event) Document {
	facts := factsOf(e)
	changed := 0
	for _, f := range facts {
		if f.Change == Changed {
			changed++
		}
	}
	return Document{
		ID: e.Document, Action: e.Action, Reason: clip(e.Reason, maxLineChars), Expired: e.Expired,
		Added: e.AddedCount - changed, Changed: changed, Withdrawn: e.WithdrawnCount - changed,
		Facts: top(facts, maxFacts), known: facts,
	}
}

// rank puts first the actions that can take facts away.
func rank(action result.Action) int {
	order := []result.Action{result.Deleted, result.Changed, result.Added, result.Restored, result.Refilled, result.Moved}
	if at := slices.Index(order, action); at >= 0 {
		return at
	}
	return len(order)
}

func addWork(a, b result.Work) result.Work {
	return result.Work{
		Parsed: a.Parsed + b.Parsed, Recognized: a.Recognized + b.Recognized, Extracted: a.Extracted + b.Extracted,
		Enriched: a.Enriched + b.Enriched, Embedded: a.Embedded + b.Embedded, Reused: a.Reused + b.Reused,
		TokensSpent: a.TokensSpent + b.TokensSpent, TokensSaved: a.TokensSaved + b.TokensSaved,
	}
}

func top[T any](items []T, limit int) []T { return items[:min(len(items), limit)] }

func clip(text string, chars int) string {
	for at := range text {
		if chars--; chars < 0 {
			return strings.TrimSpace(text[:at]) + "…"
		}
	}
	return text
}
