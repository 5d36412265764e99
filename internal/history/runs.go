package history

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"graphsync/internal/result"
	"graphsync/manifest"
)

// summary is what the log keeps of a report: counts, and none of a document's words.
type summary struct {
	Operation string        `json:"operation"`
	Documents result.Counts `json:"documents"`
	Graph     result.Effect `json:"graph"`
	Work      result.Work   `json:"work"`
	Losses    result.Losses `json:"losses,omitzero"`
}

func summarize(operation string, report result.Report) json.RawMessage {
	report.Graph.Withdrawn = nil
	data, _ := json.Marshal(summary{operation, report.Documents, report.Graph, report.Work, report.Losses}) // numbers and names always encode
	return data
}

// Start logs a run, and returns its id.
func (h History) Start(operation string, run manifest.Run) (int64, error) {
	run.Summary = summarize(operation, result.Report{})
	return h.Ledger.StartRun(run)
}

// Finish logs how the run of a report ended.
func (h History) Finish(operation string, report result.Report, failure error, now time.Time) error {
	run := manifest.Run{ID: report.Run, Finished: now, Outcome: string(report.Outcome()), Summary: summarize(operation, report)}
	switch {
	case errors.Is(failure, context.Canceled):
		run.Outcome = string(result.OutcomeInterrupted)
	case failure != nil:
		run.Outcome, run.Error = string(result.OutcomeFailed), failure.Error()
	}
	return h.Ledger.FinishRun(run)
}

// Run returns one run of the log.
func (h History) Run(id int64) (result.RunRecord, error) {
	runs, err := h.runs(id, 1)
	if err != nil || len(runs) == 0 || runs[0].ID != id {
		return result.RunRecord{}, cmp.Or(err, result.Usagef("the log has no run %d: graph-sync log lists the runs", id))
	}
	return runs[0], nil
}

func (h History) runs(upTo int64, limit int) ([]result.RunRecord, error) {
	runs, err := h.Ledger.Runs(upTo, limit)
	if err != nil {
		return nil, err
	}
	newest, err := h.Ledger.Runs(0, 1)
	records := make([]result.RunRecord, len(runs))
	for i, run := range runs {
		var s summary
		_ = json.Unmarshal(run.Summary, &s) // without a summary the counts are 0
		records[i] = result.RunRecord{
			ID: run.ID, Operation: s.Operation, Command: run.Command, Who: run.Who, Started: run.Started, Finished: run.Finished,
			Outcome: result.Outcome(run.Outcome), Error: run.Error, Documents: s.Documents, Graph: s.Graph, Work: s.Work, Losses: s.Losses,
		}
		if run.Finished.IsZero() {
			records[i].Outcome = result.OutcomeKilled
			if err == nil && run.ID == newest[0].ID && manifest.Holder(h.Dir) != "" {
				records[i].Outcome = result.OutcomeRunning
			}
		}
	}
	return records, err
}
