package manifest

import (
	"database/sql"
	"encoding/json"
	"fmt"
)

// Save writes a row, or removes one that has nothing left to remember.
func (l *Ledger) Save(d Document) error {
	state := d.State()
	if state == Gone && d.Tip == "" && d.Published.Generation == "" && d.Decision.At == "" {
		return l.exec(`DELETE FROM documents WHERE id = ?`, d.ID)
	}
	record, err := json.Marshal(d)
	if err != nil {
		return fmt.Errorf("record %q: %w", d.ID, err)
	}
	// These two columns are the roots of garbage collection.
	generation, snapshot := "", ""
	if d.Published.Live() {
		generation = string(d.Published.Generation)
	}
	if !d.Decision.Excludes() {
		snapshot = d.Seen.SHA256
	}
	return l.exec(`INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		d.ID, string(state), d.proof(), d.Hold.Kind != "", len(d.Published.Links) > 0, generation, snapshot, string(record))
}

func scanRecord[T any](rows *sql.Rows, into *T) error {
	var record sql.RawBytes
	if err := rows.Scan(&record); err != nil {
		return err
	}
	if err := json.Unmarshal(record, into); err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	return nil
}

// Document reads a row. An id that has none gives a row with only the id.
func (s *Store) Document(id string) (Document, error) {
	found, err := collect(s.ledger, scanRecord[Document], `SELECT record FROM documents WHERE id = ?`, id)
	if len(found) == 0 {
		return Document{ID: id}, err
	}
	return found[0], nil
}

// Filter chooses rows of the ledger.
type Filter struct{ condition string }

// All takes every row, tombstones too.
func All() Filter { return Filter{"TRUE"} }

// Unsettled takes the rows whose last commit has no known outcome.
func Unsettled() Filter { return Filter{"state = 'ambiguous'"} }

// Unproven takes the rows that may need work whatever upstream says.
func Unproven() Filter { return Filter{"proof = ''"} }

// OnHold takes the rows whose deletion is held.
func OnHold() Filter { return Filter{"held"} }

// Linked takes the rows whose claims depend on what else is listed.
func Linked() Filter { return Filter{"linked"} }

// Troubled takes the rows that want the operator's attention.
func Troubled() Filter {
	return Filter{"state IN ('failed', 'parked', 'ambiguous', 'conflict', 'held')"}
}

// Documents visits rows in order of id, in bounded memory. An empty source means all.
func (s *Store) Documents(source string, filter Filter, visit func(Document) error) error {
	from, to := idRange(source)
	return traverse(s.ledger, scanRecord[Document], func(d Document) string { return d.ID }, visit,
		`SELECT record FROM documents WHERE id > max(?1, ?3) AND id < ?4 AND `+filter.condition+` ORDER BY id LIMIT ?2`, from, to)
}

// idRange bounds the ids of a source: "0" follows "/".
func idRange(source string) (from, to string) {
	if source == "" {
		return "", "\U0010FFFF"
	}
	return source + "/", source + "0"
}

// Proofs visits the id and the proof of each row of a source, in order of id.
func (s *Store) Proofs(source string, visit func(id, proof string) error) error {
	from, to := idRange(source)
	return traverse(s.ledger,
		func(rows *sql.Rows, row *[2]string) error { return rows.Scan(&row[0], &row[1]) },
		func(row [2]string) string { return row[0] },
		func(row [2]string) error { return visit(row[0], row[1]) },
		`SELECT id, proof FROM documents INDEXED BY documents_proof WHERE id > max(?1, ?3) AND id < ?4 ORDER BY id LIMIT ?2`, from, to)
}

// Counts returns how many of a source's documents are in each state.
func (s *Store) Counts(source string) (map[State]int, error) {
	type count struct {
		state State
		n     int
	}
	from, to := idRange(source)
	all, err := collect(s.ledger, func(rows *sql.Rows, c *count) error { return rows.Scan(&c.state, &c.n) },
		`SELECT state, count(*) FROM documents WHERE id > ? AND id < ? AND state != 'gone' GROUP BY state`, from, to)
	counts := map[State]int{}
	for _, c := range all {
		counts[c.state] = c.n
	}
	return counts, err
}

// SourcesInUse names the sources that have rows, this folder's or not. It
// skips from one source to the next, so its cost does not grow with their size.
func (s *Store) SourcesInUse() ([]string, error) {
	var names []string
	for after := ""; ; {
		var name string
		found, err := s.ledger.get([]any{&name},
			`SELECT substr(id, 1, instr(id, '/') - 1) FROM documents WHERE id > ? AND proof != ? ORDER BY id LIMIT 1`, after, ProofOfAbsence)
		if !found || name == "" {
			return names, err
		}
		names = append(names, name)
		_, after = idRange(name)
	}
}
