package sync

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"graphsync/manifest"
)

// LogOptions choose a part of the log: the last runs, one run, or one document.
type LogOptions struct {
	Run      int64
	Document string
	// Limit bounds the runs or events, and the facts in each event's lists. It defaults to 20.
	Limit int
}

// Log is the record of past runs.
type Log struct {
	Version int `json:"version"`
	// Runs are the newest first.
	Runs []RunRecord `json:"runs"`
	// Events are a run's first of each action, or a document's last, of EventCount in all.
	Events     []Event `json:"events,omitempty"`
	EventCount int     `json:"event_count,omitempty"`
}

// RunRecord is one run. One that was killed has no counts.
type RunRecord struct {
	ID        int64     `json:"id"`
	Operation string    `json:"operation"`
	Command   string    `json:"command"`
	Who       string    `json:"who"`
	Started   time.Time `json:"started"`
	Finished  time.Time `json:"finished,omitzero"`
	Outcome   Outcome   `json:"outcome"`
	Error     string    `json:"error,omitempty"`
	Documents Counts    `json:"documents"`
	Graph     Effect    `json:"graph"`
	Work      Work      `json:"work"`
}

// Event is what one run did to one document.
type Event struct {
	Run      int64     `json:"run"`
	At       time.Time `json:"at"`
	Document string    `json:"document"`
	Action   Action    `json:"action"`
	Reason   string    `json:"reason"`
	// Added and Withdrawn are the first of what the document began and ceased to
	// say. The graph keeps a withdrawn fact that another document also says.
	Added          []Statement `json:"added,omitempty"`
	Withdrawn      []Statement `json:"withdrawn,omitempty"`
	AddedCount     int         `json:"added_count"`
	WithdrawnCount int         `json:"withdrawn_count"`
	// Expired says that gc or a purge has removed the versions to compare.
	Expired bool `json:"expired,omitempty"`
}

// Log reads the ledger. It works while a refresh runs and when Neo4j is down.
func (e *Engine) Log(options LogOptions) (Log, error) {
	log, limit := Log{Version: jsonVersion, Runs: []RunRecord{}}, cmp.Or(options.Limit, 20)
	if limit < 0 {
		return log, usagef("--limit %d: give a number above 0", limit)
	}
	err := e.inspect(func(ledger *manifest.Store) (err error) {
		var events []manifest.Event
		switch {
		case options.Document != "":
			events, log.EventCount, err = e.documentEvents(ledger, options.Document, limit)
		case options.Run != 0:
			if log.Runs, err = e.runRecords(ledger, options.Run, 1); err == nil && (len(log.Runs) == 0 || log.Runs[0].ID != options.Run) {
				return usagef("the log has no run %d: graph-sync log lists the runs", options.Run)
			}
			if err == nil {
				events, log.EventCount, err = ledger.RunEvents(options.Run, limit)
			}
		default:
			log.Runs, err = e.runRecords(ledger, 0, limit)
		}
		for _, each := range events {
			event, err := describeEvent(ledger, each, limit)
			if err != nil {
				return err
			}
			log.Events = append(log.Events, event)
		}
		return err
	})
	return log, err
}

func (e *Engine) documentEvents(ledger *manifest.Store, name string, limit int) ([]manifest.Event, int, error) {
	home, err := manifest.ReadHome(e.settings.State)
	if err != nil {
		return nil, 0, err
	}
	rows, err := e.newSelection(ledger, home).rows([]string{name})
	if err != nil {
		return nil, 0, err
	}
	if len(rows) > 1 {
		return nil, 0, usagef("%q names %d documents, such as %s: give one", name, len(rows), strings.Join(idsOf(rows[:2]), " and "))
	}
	return ledger.DocumentEvents(rows[0].ID, limit)
}

func (e *Engine) runRecords(ledger *manifest.Store, upTo int64, limit int) ([]RunRecord, error) {
	runs, err := ledger.Runs(upTo, limit)
	if err != nil {
		return nil, err
	}
	newest, err := ledger.Runs(0, 1)
	records := make([]RunRecord, len(runs))
	for i, run := range runs {
		var s summary
		_ = json.Unmarshal(run.Summary, &s) // without it the counts are 0
		records[i] = RunRecord{run.ID, s.Operation, run.Command, run.Who, run.Started, run.Finished, Outcome(run.Outcome), run.Error, s.Documents, s.Graph, s.Work}
		if run.Finished.IsZero() {
			records[i].Outcome = OutcomeKilled
			if err == nil && run.ID == newest[0].ID && manifest.Holder(e.settings.State) != "" {
				records[i].Outcome = OutcomeRunning
			}
		}
	}
	return records, err
}
