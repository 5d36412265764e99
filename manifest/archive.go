package manifest

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"graphsync/fact"
)

// Archived is a deleted document that can be restored. It is written before the
// deletion commits, so the document may still be live.
type Archived struct {
	// Pointer is the document as it was. Its id follows the document's moves.
	Pointer fact.Pointer `json:"pointer"`
	Run     int64        `json:"run"`
	At      time.Time    `json:"at"`
	Reason  string       `json:"reason"`
	// ReplacedBy is the digest of the version that took its place, if the document was not deleted.
	ReplacedBy string `json:"replaced_by,omitempty"`
}

// Archive records a deletion.
func (l *Ledger) Archive(a Archived) error {
	record, err := json.Marshal(a)
	if err != nil {
		return fmt.Errorf("archive %q: %w", a.Pointer.ID, err)
	}
	return l.exec(`INSERT OR REPLACE INTO archive VALUES (?, ?, ?, ?, ?, ?)`,
		string(a.Pointer.Generation), a.Pointer.ID, a.Run, a.At.UnixNano(), a.Pointer.SHA256, string(record))
}

// Unarchive forgets one archived version.
func (l *Ledger) Unarchive(generation fact.Token) error {
	return l.exec(`DELETE FROM archive WHERE generation = ?`, string(generation))
}

// ArchivedVersions returns a document's archived versions, the newest first.
func (s *Store) ArchivedVersions(id string) ([]Archived, error) {
	return collect(s.ledger, scanRecord[Archived], `SELECT record FROM archive WHERE document = ? ORDER BY at DESC`, id)
}

// EachArchived visits all archived versions, the oldest generation first.
func (s *Store) EachArchived(visit func(Archived) error) error {
	return traverse(s.ledger, scanRecord[Archived], func(a Archived) string { return string(a.Pointer.Generation) }, visit,
		`SELECT record FROM archive WHERE generation > ?1 ORDER BY generation LIMIT ?2`)
}

// ForeignRecord is something that others wrote, as it was before a command changed or removed it.
type ForeignRecord struct {
	// Kind says what the record is, and Subject which one.
	Kind, Subject string
	// Document is the one whose change removed it, if any.
	Document string
	Run      int64
	At       time.Time
	Record   json.RawMessage
}

// ArchiveForeign archives what is about to leave the graph.
func (l *Ledger) ArchiveForeign(s ForeignRecord) error {
	return l.exec(`INSERT OR REPLACE INTO salvage VALUES (?, ?, ?, ?, ?, ?)`, s.Kind, s.Subject, s.Document, s.Run, s.At.UnixNano(), string(s.Record))
}

// DropForeign forgets a record that went back into the graph.
func (l *Ledger) DropForeign(s ForeignRecord) error {
	return l.exec(`DELETE FROM salvage WHERE kind = ? AND subject = ? AND run = ?`, s.Kind, s.Subject, s.Run)
}

// DropAllForeign forgets the records of a kind.
func (l *Ledger) DropAllForeign(kind string) error {
	return l.exec(`DELETE FROM salvage WHERE kind = ?`, kind)
}

// EachForeign visits the records of a kind that wanted takes, in order of subject and run.
// Wanted gets them without their Record, which is read only if it is wanted.
func (s *Store) EachForeign(kind string, wanted func(ForeignRecord) bool, visit func(ForeignRecord) error) error {
	keys, err := collect(s.ledger, func(rows *sql.Rows, r *ForeignRecord) error {
		var at int64
		err := rows.Scan(&r.Subject, &r.Document, &r.Run, &at)
		r.Kind, r.At = kind, time.Unix(0, at)
		return err
	}, `SELECT subject, document, run, at FROM salvage WHERE kind = ? ORDER BY subject, run`, kind)
	if err != nil {
		return err
	}
	for _, r := range slices.DeleteFunc(keys, func(r ForeignRecord) bool { return !wanted(r) }) {
		var data []byte
		if _, err := s.ledger.get([]any{&data}, `SELECT record FROM salvage WHERE kind = ? AND subject = ? AND run = ?`, kind, r.Subject, r.Run); err != nil {
			return err
		}
		if r.Record = data; !json.Valid(data) {
			return fileError(s.ledger.path, errDamaged)
		}
		if err := visit(r); err != nil {
			return err
		}
	}
	return nil
}

// HasForeign reports whether anything that others wrote is archived.
func (s *Store) HasForeign() (bool, error) {
	return s.ledger.get([]any{new(int)}, `SELECT 1 FROM salvage LIMIT 1`)
}
