package manifest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"graphsync/fact"
)

// Versions returns the tokens of all generations that documents have had, also before they moved to those ids.
// If another document had one of the ids and moved away, its generations are not among them.
func (s *Store) Versions(ids []string) (map[fact.Token]bool, error) {
	list, _ := json.Marshal(ids) // strings always encode
	found, err := collect(s.ledger, scanText, `
		WITH RECURSIVE ids AS (SELECT value FROM json_each(?)),
		reused AS MATERIALIZED (
			SELECT document, max(rowid) AS event, max(at) AS at FROM events AS move
			WHERE document IN ids AND NOT live AND `+isMove+`
				AND EXISTS (SELECT 1 FROM events WHERE document = move.document AND rowid > move.rowid AND live)
			GROUP BY document),
		own AS (SELECT before, after FROM events LEFT JOIN reused USING (document) WHERE document IN ids AND events.rowid > coalesce(event, 0)),
		versions (token) AS (
			SELECT generation FROM documents WHERE id IN ids
			UNION SELECT generation FROM archive LEFT JOIN reused USING (document) WHERE document IN ids AND coalesce(archive.at > reused.at, TRUE)
			UNION SELECT before FROM own UNION SELECT after FROM own
			UNION SELECT before FROM events JOIN versions ON after = token AND token != '')
		SELECT token FROM versions WHERE token != ''`, string(list))
	tokens := map[fact.Token]bool{}
	for _, token := range found {
		tokens[fact.Token(token)] = true
	}
	return tokens, err
}

// UnerasedVersions returns the Versions of the purged documents whose text may still be in the folder.
func (s *Store) UnerasedVersions() (map[fact.Token]bool, error) {
	ids, err := collect(s.ledger, scanText, `SELECT id FROM documents WHERE `+Unerased().condition)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	return s.Versions(ids)
}

// DropGenerations removes those of some generations that are not published, also from the history, and the
// archive's records of them. Call Detach first.
func (l *Ledger) DropGenerations(tokens []fact.Token) (err error) {
	list, _ := json.Marshal(tokens) // strings always encode
	const dropped = `(SELECT value FROM json_each(?) EXCEPT SELECT generation FROM documents)`
	for _, rows := range []string{"archive WHERE generation", "generations WHERE token", "history WHERE token"} {
		err = cmp.Or(err, l.exec(`DELETE FROM `+rows+` IN `+dropped, string(list)))
	}
	return err
}

// BlankErrors erases the messages in the log that wanted takes, since a service's error can quote the passage
// that it failed on. A run's own error has no document. It returns how many there were.
func (s *Store) BlankErrors(wanted func(document, message string) bool) (blanked int, err error) {
	const blank = "the error was erased by a purge"
	ofDocuments, err := collect(s.ledger, scanPair, `SELECT DISTINCT document, reason FROM events WHERE action IN ('failed', 'parked') AND reason != ?`, blank)
	if err != nil {
		return 0, err
	}
	ofRuns, err := collect(s.ledger, scanPair, `SELECT DISTINCT '', error FROM runs WHERE error NOT IN ('', ?)`, blank)
	if err != nil {
		return 0, err
	}
	messages := slices.DeleteFunc(append(ofDocuments, ofRuns...), func(m [2]string) bool { return !wanted(m[0], m[1]) })
	return len(messages), s.Update("forget", func(l *Ledger) (err error) {
		for _, m := range messages {
			err = cmp.Or(err, l.exec(`UPDATE events SET reason = ? WHERE document = ? AND reason = ?`, blank, m[0], m[1]),
				l.exec(`UPDATE runs SET error = ? WHERE error = ?`, blank, m[1]))
		}
		return err
	})
}

// Erase sweeps, however young, all work that belongs to no version that the ledger has: what
// failed attempts and previews left cannot be traced to a document. Then it rewrites
// the databases, so that no free page or journal keeps a copy of what was removed.
func (s *Store) Erase(ctx context.Context) error {
	return s.outsideLedger("erase", func() error { return s.erase(ctx) })
}

func (s *Store) erase(ctx context.Context) error {
	// What a recovery left cannot be searched for the purged text.
	damaged, err := s.DamagedFiles()
	if err = errors.Join(err, remove(damaged)); err != nil {
		return err
	}
	always := time.Unix(0, 1<<63-1)
	garbage, err := s.Mark(ctx, Retention{Work: always, ArchivedBytes: always, AnyRecipe: true, Logged: true})
	if err != nil {
		return err
	}
	if err := garbage.sweep(ctx); err != nil {
		return err
	}
	for _, db := range []*database{s.ledger, garbage.cache} {
		if err := db.rewrite(ctx); err != nil {
			return err
		}
	}
	return fileError(s.dir, errors.Join(os.RemoveAll(Scratch(s.dir)), os.RemoveAll(Clones(s.dir))))
}

func (db *database) rewrite(ctx context.Context) error {
	if _, err := db.pool.ExecContext(ctx, `VACUUM`); err != nil {
		return fileError(db.path, err)
	}
	var busy, frames, moved int
	if _, err := db.get([]any{&busy, &frames, &moved}, `PRAGMA wal_checkpoint(TRUNCATE)`); err != nil || busy == 0 {
		return err
	}
	return fileError(db.path, errors.New("another process is reading it, so its journal cannot be emptied: close that program and run the purge again"))
}
