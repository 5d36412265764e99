package page

import "graphsync/internal/result"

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

// Report is one run of the log, as a page whose size is bounded however large the run.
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
		Documents: listDocuments(in), Sources: briefSources(in.Status), Next: nextSteps(in.Status, ""), alerts: alerts(in.Status),
	}
	r.DocumentCount = len(r.Documents) + in.Log.EventCount - len(in.Log.Events)
	r.Drawing = newDrawing(r.Documents)
	shorten(r.Documents)
	for _, run := range in.Runs {
		r.Work = addWork(r.Work, run.Work)
	}
	return r
}

func addWork(a, b result.Work) result.Work {
	return result.Work{
		Parsed: a.Parsed + b.Parsed, Recognized: a.Recognized + b.Recognized, Extracted: a.Extracted + b.Extracted,
		Enriched: a.Enriched + b.Enriched, Embedded: a.Embedded + b.Embedded, Reused: a.Reused + b.Reused,
		TokensSpent: a.TokensSpent + b.TokensSpent, TokensSaved: a.TokensSaved + b.TokensSaved,
	}
}

func top[T any](items []T, limit int) []T { return items[:min(len(items), limit)] }
