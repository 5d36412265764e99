package sync

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"graphsync/fact"
	"graphsync/manifest"
)

// Status is the state folder's view of its sources. It needs neither the lock
// nor the graph.
type Status struct {
	Version    int    `json:"version"`
	Collection string `json:"collection"`
	// Server is a URI, or empty for the local server.
	Server string `json:"server"`
	// Running describes the run that holds the state folder, if one does.
	Running string `json:"running,omitempty"`
	// LastRefresh is the last refresh that has ended, however it did.
	LastRefresh *RunRecord     `json:"last_refresh,omitempty"`
	Sources     []SourceStatus `json:"sources"`
}

// SourceStatus is one source.
type SourceStatus struct {
	Name string `json:"name"`
	// Foreign sources are another state folder's.
	Foreign bool `json:"foreign,omitempty"`
	// LastGood is the end of the last refresh that listed the source whole and
	// held nothing. Single documents may have failed in it.
	LastGood time.Time `json:"last_good,omitzero"`
	// Documents counts by state: pending, processed, failed, parked, ambiguous,
	// conflict, held and excluded.
	Documents map[string]int `json:"documents"`
	HeldSince time.Time      `json:"held_since,omitzero"`
	// Problems are the first failures, conflicts and gaps, of Troubled in all.
	Problems []Problem `json:"problems"`
	Troubled int       `json:"troubled"`
}

const maxStatusProblems = 1000

// Status reads the ledger. It works while a refresh runs and when Neo4j is down.
func (e *Engine) Status() (Status, error) {
	status := Status{Version: jsonVersion, Running: manifest.Holder(e.settings.State), Sources: []SourceStatus{}}
	err := e.inspect(func(ledger *manifest.Store) error {
		home, err := manifest.ReadHome(e.settings.State)
		if err != nil {
			return err
		}
		status.Collection, status.Server = cmp.Or(home.Collection, e.settings.Collection), home.Server
		known, err := ledger.Sources()
		if err != nil {
			return err
		}
		names, err := ledger.SourcesInUse()
		if err != nil {
			return err
		}
		configured := e.definitions(home)
		for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(names, maps.Keys(configured))))) {
			source, err := sourceStatus(ledger, name, known[name])
			if err != nil {
				return err
			}
			source.Foreign = known[name].Name == "" && configured[name].Name == ""
			status.Sources = append(status.Sources, source)
		}
		const lookBack = 100
		runs, err := e.runRecords(ledger, 0, lookBack)
		if at := slices.IndexFunc(runs, func(r RunRecord) bool { return r.Operation == "refresh" && r.Outcome != OutcomeRunning }); at >= 0 {
			status.LastRefresh = &runs[at]
		}
		return err
	})
	return status, err
}

func sourceStatus(ledger *manifest.Store, name string, record manifest.Source) (SourceStatus, error) {
	s := SourceStatus{Name: name, LastGood: record.LastGood, Documents: map[string]int{}, Problems: []Problem{}}
	add := func(p Problem) {
		if s.Troubled++; len(s.Problems) < maxStatusProblems {
			s.Problems = append(s.Problems, p)
		}
	}
	counts, err := ledger.Counts(name)
	if err != nil {
		return s, err
	}
	for _, state := range manifest.States() {
		s.Documents[string(state)] = counts[state]
	}
	for _, gap := range record.Gaps {
		add(Problem{Action: Unknown, Subject: fact.DocumentID(name, gap.Path), Reason: gap.Reason, Since: gap.Since})
	}
	err = ledger.Documents(name, manifest.Troubled(), func(row manifest.Document) error {
		switch state := row.State(); state { // the others are only counted
		case manifest.Held:
			if s.HeldSince.IsZero() || row.Hold.Since.Before(s.HeldSince) {
				s.HeldSince = row.Hold.Since
			}
		case manifest.Conflict:
			add(Problem{Action: Conflict, Subject: row.ID, Reason: cmp.Or(row.Failure.Error, conflictReason), Since: row.Conflict})
		case manifest.Failed, manifest.Parked:
			add(Problem{Action: Action(state), Subject: row.ID, Reason: row.Failure.Error, Since: row.Failure.Since})
		}
		return nil
	})
	return s, err
}
