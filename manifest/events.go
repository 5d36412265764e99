package manifest

import (
	"database/sql"
	"strings"
	"time"

	"graphsync/fact"
)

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

// The reason of an event that ends a document's old id is one of these, and then the new id.
const (
	// MovedWhole is for a move in one commit. The event of the new id comes just before, and has the old generation.
	MovedWhole = "to "
	// MovedAnew is for a document that was added under the new id, and then deleted under the old one.
	MovedAnew = "it moved to "

	isMove = `(reason LIKE '` + MovedWhole + `%' OR reason LIKE '` + MovedAnew + `%')`
)

// MovedTo returns the new id, if the event ends a document's old one.
func (e Event) MovedTo() string {
	for _, start := range []string{MovedWhole, MovedAnew} {
		if id, moved := strings.CutPrefix(e.Reason, start); moved && e.After != "" && !e.Live {
			return id
		}
	}
	return ""
}

// Log records an event.
func (l *Ledger) Log(e Event) error {
	return l.exec(`INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, e.Run, e.At.UnixNano(), e.Document, e.Action, e.Reason, string(e.Before), string(e.After), e.Live)
}

// Unlog removes the event of a commit that turned out not to have happened.
func (l *Ledger) Unlog(document string, after fact.Token) error {
	return l.exec(`DELETE FROM events WHERE document = ? AND after = ?`, document, string(after))
}

// RunEvents returns some events of a run, in their order, and how many it has. A move in one commit counts
// once. The actions share the limit: a run deletes last, so its first events alone would hide every deletion.
func (s *Store) RunEvents(run int64, limit int) ([]Event, int, error) {
	const ofRun = `run = ?1 AND NOT (after != '' AND NOT live AND reason LIKE '` + MovedWhole + `%')`
	return s.countedEvents(ofRun, run, limit, `rowid IN (
		SELECT rowid FROM events WHERE `+ofRun+` ORDER BY row_number() OVER (PARTITION BY action ORDER BY rowid), rowid LIMIT ?2
	) ORDER BY rowid`)
}

// RunMoves returns the events of a run that end a document's old id.
func (s *Store) RunMoves(run int64) ([]Event, error) {
	return s.events(`run = ? AND after != '' AND NOT live AND `+isMove+` ORDER BY rowid`, run)
}

// RunChanges visits the events of a run that changed the graph, in order of document.
func (s *Store) RunChanges(run int64, visit func(document, action string) error) error {
	return traverse(s.ledger, scanPair, func(row [2]string) string { return row[0] }, func(row [2]string) error { return visit(row[0], row[1]) },
		`SELECT document, max(action) FROM events WHERE document > ?1 AND run = ?3 AND after != '' AND (live OR before != '') GROUP BY document ORDER BY document LIMIT ?2`, run)
}

// CommitsAfter returns the events that moved a pointer in the runs after one, in their order. The last
// of a document may be of a commit whose outcome is not known yet.
func (s *Store) CommitsAfter(run int64) ([]Event, error) {
	return s.events(`run > ? AND after != '' ORDER BY run, rowid`, run)
}

// DocumentEvents returns the last events of a document, the newest first, and how many it has.
func (s *Store) DocumentEvents(id string, limit int) ([]Event, int, error) {
	return s.countedEvents(`document = ?1`, id, limit, `document = ?1 ORDER BY rowid DESC LIMIT ?2`)
}

func (s *Store) countedEvents(all string, subject any, limit int, chosen string) ([]Event, int, error) {
	var total int
	if _, err := s.ledger.get([]any{&total}, `SELECT count(*) FROM events WHERE `+all, subject); err != nil {
		return nil, 0, err
	}
	events, err := s.events(chosen, subject, limit)
	return events, total, err
}

func (s *Store) events(condition string, args ...any) ([]Event, error) {
	return collect(s.ledger, func(rows *sql.Rows, e *Event) error {
		var at int64
		err := rows.Scan(&e.Run, &at, &e.Document, &e.Action, &e.Reason, &e.Before, &e.After, &e.Live)
		e.At = time.Unix(0, at)
		return err
	}, `SELECT run, at, document, action, reason, before, after, live FROM events WHERE `+condition, args...)
}
