package manifest

import (
	"database/sql"
	"encoding/json"
	"time"

	"graphsync/fact"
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

// Event is what one run did to one document. What it added and withdrew is the
// difference between two generations, so the log itself holds no facts.
type Event struct {
	Run                      int64
	At                       time.Time
	Document, Action, Reason string
	Before, After            fact.Token
	// Live says that After is a generation and not a tombstone.
	Live bool
}

// Log records an event.
func (l *Ledger) Log(e Event) error {
	return l.exec(`INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, e.Run, e.At.UnixNano(), e.Document, e.Action, e.Reason, string(e.Before), string(e.After), e.Live)
}

// Unlog removes the event of a commit that turned out not to have happened.
func (l *Ledger) Unlog(document string, after fact.Token) error {
	return l.exec(`DELETE FROM events WHERE document = ? AND after = ?`, document, string(after))
}

// RunEvents returns some events of a run, in their order, and how many it has.
// The actions share the limit: a run deletes last, so its first events alone
// would hide every deletion behind the additions.
func (s *Store) RunEvents(run int64, limit int) ([]Event, int, error) {
	return s.events(`run = ?1`, run, limit, `rowid IN (
		SELECT rowid FROM events WHERE run = ?1 ORDER BY row_number() OVER (PARTITION BY action ORDER BY rowid), rowid LIMIT ?2
	) ORDER BY rowid`)
}

// RunChanges visits the events of a run that changed the graph, in order of document.
func (s *Store) RunChanges(run int64, visit func(document, action string) error) error {
	return traverse(s.ledger, scanPair, func(row [2]string) string { return row[0] }, func(row [2]string) error { return visit(row[0], row[1]) },
		`SELECT document, max(action) FROM events WHERE document > ?1 AND run = ?3 AND after != '' AND (live OR before != '') GROUP BY document ORDER BY document LIMIT ?2`, run)
}

// DocumentEvents returns the last events of a document, the newest first, and how many it has.
func (s *Store) DocumentEvents(id string, limit int) ([]Event, int, error) {
	return s.events(`document = ?1`, id, limit, `document = ?1 ORDER BY rowid DESC LIMIT ?2`)
}

func (s *Store) events(all string, subject any, limit int, chosen string) ([]Event, int, error) {
	var total int
	if _, err := s.ledger.get([]any{&total}, `SELECT count(*) FROM events WHERE `+all, subject); err != nil {
		return nil, 0, err
	}
	events, err := collect(s.ledger, func(rows *sql.Rows, e *Event) error {
		var at int64
		err := rows.Scan(&e.Run, &at, &e.Document, &e.Action, &e.Reason, &e.Before, &e.After, &e.Live)
		e.At = time.Unix(0, at)
		return err
	}, `SELECT run, at, document, action, reason, before, after, live FROM events WHERE `+chosen, subject, limit)
	return events, total, err
}
