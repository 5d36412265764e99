package manifest

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"graphsync/fact"
)

// Save writes a row, or removes one that has nothing left to remember.
func (l *Ledger) Save(d Document) error {
	state := d.State()
	if state == Gone && d.GraphGeneration == "" && d.Published.Generation == "" && d.Decision.At == "" {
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
	if !d.Decision.Excludes() && d.Seen.CopyOf == "" {
		snapshot = d.Seen.SHA256
	}
	return l.exec(`INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		d.ID, string(state), d.changeKey(), d.Hold.Kind != "", len(d.Published.Links) > 0, generation, snapshot, string(record))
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

// WithoutKey takes the rows that may need work whatever upstream says.
func WithoutKey() Filter { return Filter{"proof = ''"} }

// Published takes the rows whose documents are published.
func Published() Filter { return Filter{"generation != ''"} }

// Purged takes the rows of purged documents.
func Purged() Filter {
	return Filter{"proof = '' AND state = 'excluded' AND record ->> '$.decision.verdict' = 'purged'"}
}

// Unerased takes the rows of purged documents whose text may still be in the folder.
func Unerased() Filter { return Filter{Purged().condition + " AND record ->> '$.erased' IS NULL"} }

// OnHold takes the rows whose deletion is held.
func OnHold() Filter { return Filter{"held"} }

// Linked takes the rows whose claims depend on what else is listed.
func Linked() Filter { return Filter{"linked"} }

// Incomplete takes the rows of published documents that have dead links, or that omit something.
func Incomplete() Filter {
	return Filter{Published().condition + ` AND (instr(record, '"dead_links":') OR instr(record, '"omitted":'))`}
}

// Corrected takes the rows of documents in which a correction overrules something.
func Corrected() Filter { return Filter{`instr(record, '"corrections":')`} }

// Troubled takes the rows that status tells more of than their number.
func Troubled() Filter {
	return Filter{"state IN ('failed', 'parked', 'ambiguous', 'conflict', 'held', 'waiting', 'kept')"}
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

// ChangeKeys visits the id and the change key of each row of a source, in order of id.
func (s *Store) ChangeKeys(source string, visit func(id, key string) error) error {
	from, to := idRange(source)
	return traverse(s.ledger, scanPair,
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
			`SELECT substr(id, 1, instr(id, '/') - 1) FROM documents WHERE id > ? AND proof != ? ORDER BY id LIMIT 1`, after, AbsentKey)
		if !found || name == "" {
			return names, err
		}
		names = append(names, name)
		_, after = idRange(name)
	}
}

// SaveRows writes rows in transactions of bounded size.
func (s *Store) SaveRows(step string, rows []Document) error {
	for some := range slices.Chunk(rows, 2000) {
		err := s.Update(step, func(l *Ledger) error {
			for _, row := range some {
				if err := l.Save(row); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// First returns the first row that a filter takes, or else the zero row.
func (s *Store) First(filter Filter) (Document, error) {
	found, err := collect(s.ledger, scanRecord[Document], `SELECT record FROM documents WHERE `+filter.condition+` ORDER BY id LIMIT 1`)
	return append(found, Document{})[0], err
}

// Rows returns all rows that a filter takes, in order of id. An empty source means all.
func (s *Store) Rows(source string, filter Filter) (rows []Document, err error) {
	err = s.Documents(source, filter, func(row Document) error {
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

// Merged returns a row as it is once the graph was seen to have the pointer p. Tokens
// sort by time, so a pointer older than Published means that the graph lost something.
// Published then stays, if this folder has the generation to publish it again.
func (s *Store) Merged(row Document, p fact.Pointer) (Document, error) {
	row.Pending, row.GraphGeneration = "", p.Generation
	if p.Decision.At > row.Decision.At {
		row.Decision = p.Decision
	}
	switch {
	case p.Generation > row.Published.Generation:
		replaced := p.Deleted || p.SHA256 != row.Published.SHA256
		if replaced {
			row.Conflict = time.Time{}
		}
		// A row that was recovered from damage has no generation, and may have a hold that the graph lacks.
		if replaced || row.Published.Generation != "" || p.HoldRevision != "" {
			row.Hold = p.Hold
		}
		if p.SHA256 == row.Seen.SHA256 {
			row.Failure = Failure{}
		}
		row.Published, row.Answers, row.Waiting = p, nil, ""
	case !row.Behind():
		// After an older backup was restored, the row's hold stands and is shared again.
		if p.HoldRevision > row.Published.HoldRevision {
			row.Hold = p.Hold
		}
		row.Published.Hold, row.Published.HoldRevision = p.Hold, p.HoldRevision
	case row.Published.Live():
		if kept, err := s.HasGeneration(row.Published.Generation); err != nil {
			return row, err
		} else if !kept {
			row.Published = p
		}
	}
	return row, nil
}

// Copies counts the documents of a source that are published from the bytes with a digest.
func (s *Store) Copies(source, digest string) (count int, err error) {
	from, to := idRange(source)
	_, err = s.ledger.get([]any{&count}, `SELECT count(*) FROM documents INDEXED BY documents_snapshot
		WHERE snapshot = ? AND id > ? AND id < ? AND state = 'processed'`, digest, from, to)
	return count, err
}

// Names returns an id, and after it each id that its document has moved to since.
func (s *Store) Names(id string) (names []string, _ error) {
	for id != "" && !slices.Contains(names, id) {
		row, err := s.Document(id)
		if err != nil {
			return nil, err
		}
		names, id = append(names, id), row.Published.MovedTo
	}
	return names, nil
}

// HasUnder reports whether a row has the id, or lies in the folder of that name.
func (s *Store) HasUnder(id string) (bool, error) {
	from, to := idRange(id)
	return s.ledger.get([]any{new(int)}, `SELECT 1 FROM documents WHERE id = ? OR id > ? AND id < ? LIMIT 1`, id, from, to)
}

// PublishesUnder reports whether a published document lies in a folder.
func (s *Store) PublishesUnder(folder string) (bool, error) {
	from, to := idRange(folder)
	return s.ledger.get([]any{new(int)}, `SELECT 1 FROM documents WHERE id > ? AND id < ? AND `+Published().condition+` LIMIT 1`, from, to)
}
