package manifest

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// Forget drops a document's archived versions and what others wrote that left the graph with it.
func (l *Ledger) Forget(id string) error {
	return l.exec(`DELETE FROM archive WHERE document = ?; DELETE FROM salvage WHERE document = ?`, id, id)
}

// ArchivedTwins returns the archived versions of other documents that hold a
// passage which some version of ids held and which no other live document holds.
func (s *Store) ArchivedTwins(ids []string) ([]Archived, error) {
	list, err := json.Marshal(ids)
	if err != nil {
		return nil, err
	}
	return collect(s.ledger, scanRecord[Archived], `
		WITH ids AS (SELECT value FROM json_each(?)),
		passages AS NOT MATERIALIZED (
			SELECT token, value AS input FROM generations, json_each('["' || replace(inputs, ' ', '","') || '"]') WHERE value != ''),
		purged AS (SELECT input FROM passages WHERE token IN (
			SELECT before FROM events WHERE document IN ids UNION SELECT after FROM events WHERE document IN ids
			UNION SELECT generation FROM documents WHERE id IN ids UNION SELECT generation FROM archive WHERE document IN ids)),
		shared AS MATERIALIZED (SELECT token, input FROM passages
			WHERE token IN (SELECT generation FROM archive WHERE document NOT IN ids) AND input IN purged)
		SELECT record FROM archive WHERE generation IN (SELECT token FROM shared WHERE input NOT IN (
			SELECT input FROM passages WHERE token IN (SELECT generation FROM documents WHERE id NOT IN ids)))
		ORDER BY document`, string(list))
}

// Erase leaves in the folder only what its live and archived documents say now.
// It sweeps all else, however young, because text cannot be traced through every
// earlier version, failed attempt and former name of a purged document. Then it
// rewrites the databases, so that no free page or journal keeps a copy.
func (s *Store) Erase(ctx context.Context) error {
	return s.outsideLedger("erase", func() error { return s.erase(ctx) })
}

func (s *Store) erase(ctx context.Context) error {
	// A service's error can quote the passage that it failed on.
	err := s.ledger.exec(`
		UPDATE events SET reason = 'the error was erased by a purge' WHERE action = 'failed';
		UPDATE runs SET error = 'the error was erased by a purge' WHERE error != ''`)
	if err != nil {
		return err
	}
	// What a recovery left cannot be searched for the purged text.
	damaged, err := s.DamagedFiles()
	if err = errors.Join(err, remove(damaged)); err != nil {
		return err
	}
	always := time.Unix(0, 1<<63-1)
	garbage, err := s.Mark(ctx, Retention{Work: always, ArchivedBytes: always, AnyRecipe: true})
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
	return fileError(s.dir, os.RemoveAll(filepath.Join(s.dir, scratchFolder)))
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
