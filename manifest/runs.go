package manifest

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"time"
)

// Run is one command that could change something.
type Run struct {
	ID           int64
	Command, Who string
	// Finished is zero while the run goes on, and for good if it was killed.
	Started, Finished time.Time
	Outcome, Error    string
	// Summary holds counts only, never a document's words.
	Summary json.RawMessage
}

// StartRun logs a run and returns its id. A preview has the id 0, and is not logged.
func (s *Store) StartRun(r Run) (id int64, err error) {
	if s.ledger.preview {
		return 0, nil
	}
	_, err = s.ledger.get([]any{&id}, `INSERT INTO runs (command, who, started, summary) VALUES (?, ?, ?, ?) RETURNING id`,
		r.Command, r.Who, r.Started.UnixNano(), string(r.Summary))
	return id, err
}

// FinishRun logs how a run ended.
func (s *Store) FinishRun(r Run) error {
	return s.ledger.exec(`UPDATE runs SET finished = ?, outcome = ?, error = ?, summary = ? WHERE id = ?`,
		r.Finished.UnixNano(), r.Outcome, r.Error, string(r.Summary), r.ID)
}

// DropRun takes a run out of the log, unless it has events. The next run then gets its id.
func (s *Store) DropRun(id int64) (dropped bool, _ error) {
	hasEvents, err := s.ledger.get([]any{&id}, `SELECT run FROM events WHERE run = ? LIMIT 1`, id)
	if err != nil || hasEvents {
		return false, err
	}
	err = s.Update("drop run", func(l *Ledger) error {
		return cmp.Or(l.exec(`DELETE FROM runs WHERE id = ?`, id), l.exec(`UPDATE sqlite_sequence SET seq = ? WHERE name = 'runs'`, id-1))
	})
	return err == nil, err
}

// Runs returns up to limit runs, the newest first, from the id upTo down; 0 means the last.
func (s *Store) Runs(upTo int64, limit int) ([]Run, error) {
	return collect(s.ledger, func(rows *sql.Rows, r *Run) error {
		var started, finished int64
		var summary []byte
		err := rows.Scan(&r.ID, &r.Command, &r.Who, &started, &finished, &r.Outcome, &r.Error, &summary)
		r.Started, r.Summary = time.Unix(0, started), summary
		if finished != 0 {
			r.Finished = time.Unix(0, finished)
		}
		return err
	}, `SELECT id, command, who, started, finished, outcome, error, summary FROM runs WHERE ?1 = 0 OR id <= ?1 ORDER BY id DESC LIMIT ?2`, upTo, limit)
}

// FirstRun returns the id of the oldest run in the log, or 0 if it has none.
func (s *Store) FirstRun() (id int64, err error) {
	_, err = s.ledger.get([]any{&id}, `SELECT coalesce(min(id), 0) FROM runs`)
	return id, err
}

// RunBefore returns the id of the last run that had done all its work before a time.
func (s *Store) RunBefore(at time.Time) (id int64, err error) {
	_, err = s.ledger.get([]any{&id}, `SELECT coalesce(min(id) - 1, (SELECT max(id) FROM runs), 0) FROM runs
		WHERE max(started, finished) >= ?1 OR finished = 0 AND EXISTS (SELECT 1 FROM events WHERE run = id AND at >= ?1)`, nanoseconds(at))
	return id, err
}
