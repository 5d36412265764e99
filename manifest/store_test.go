package manifest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/expect"
)

func open(t *testing.T) *Store {
	t.Helper()
	s, err := Open(filepath.Join(t.TempDir(), "odd ?#% name"))
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, s.Close()) })
	return s
}

func TestMigrationsAreAllOrNothingAndANewerFormatIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	migrate := func(steps ...string) error {
		db, err := openDatabase(path, steps)
		if err != nil {
			return err
		}
		return db.close()
	}
	const first, second = `CREATE TABLE a (x)`, `CREATE TABLE b (x)`
	expect.NoError(t, migrate(first))
	if migrate(first, second, `not SQL`) == nil {
		t.Fatal("a bad step went through")
	}
	expect.NoError(t, migrate(first, second)) // it would fail had the table stayed
	err := migrate(first)
	var fault *Error
	if !errors.As(err, &fault) || fault.Corrupt || !strings.Contains(err.Error(), "format 2, and this graph-sync reads up to 1") {
		t.Fatalf("the error is %v", err)
	}
}

func TestATraversalVisitsOneSourceInOrderAndMayWrite(t *testing.T) {
	s := open(t)
	const rows = 2*pageSize + 1
	expect.NoError(t, s.Update("test", func(l *Ledger) error {
		for i := range rows {
			for _, source := range []string{"doc", "docs", "docs-2", "docs0"} {
				expect.NoError(t, l.Save(Document{ID: fmt.Sprintf("%s/%05d", source, i), Seen: Version{SHA256: "x"}}))
			}
		}
		return nil
	}))
	visited := 0
	expect.NoError(t, s.Documents("docs", All(), func(d Document) error {
		if want := fmt.Sprintf("docs/%05d", visited); d.ID != want {
			t.Fatalf("got %s, want %s", d.ID, want)
		}
		visited++
		return s.Update("test", func(l *Ledger) error { return l.Save(d) })
	}))
	names, err := s.SourcesInUse()
	if expect.NoError(t, err); visited != rows || fmt.Sprint(names) != "[doc docs-2 docs docs0]" {
		t.Fatalf("visited %d, sources %v", visited, names)
	}
}

func TestNewBytesDoNotInheritAState(t *testing.T) {
	d := Document{ID: "a/b", Seen: Version{SHA256: "old", Stamp: "1"}, Published: fact.Pointer{Generation: "g", SHA256: "old"}, GraphGeneration: "g"}
	if d.State() != Processed || d.changeKey() == "" {
		t.Fatalf("a published row is %s", d.State())
	}
	if d.Seen.SHA256 = "new"; d.State() != Pending || d.changeKey() != "" {
		t.Fatalf("a changed row is %s", d.State())
	}
}

func TestACheckpointIsBoundToItsKey(t *testing.T) {
	s := open(t)
	a, b := Key{Stage: Extract, Input: "a"}, Key{Stage: Extract, Input: "b"}
	expect.NoError(t, s.SaveCheckpoint(a, []byte("for a"), nil, time.Now()))
	expect.NoError(t, s.checkpoints.exec(`UPDATE checkpoints SET key = ?`, b.Name()))
	if data, err := s.Checkpoint(b); data != nil || err != nil {
		t.Fatalf("got %q, %v", data, err)
	}
}

func TestAnAlteredSnapshotIsAMiss(t *testing.T) {
	s := open(t)
	digest := fact.Digest([]byte("text"))
	expect.NoError(t, s.Stage(digest, []byte("text")))
	expect.NoError(t, s.ArchiveSnapshot(digest))
	if data, _ := s.Snapshot(digest); string(data) != "text" {
		t.Fatalf("got %q", data)
	}
	expect.NoError(t, os.WriteFile(s.snapshotPath(archiveFolder, digest), []byte("tex"), 0o600))
	if data, found := s.Snapshot(digest); found {
		t.Fatalf("got %q", data)
	}
}

func TestTheLockNamesItsHolder(t *testing.T) {
	dir := t.TempDir()
	lock, err := Acquire(dir, "the first run")
	expect.NoError(t, err)
	var held *HeldError
	if _, err := Acquire(dir, "the second"); !errors.As(err, &held) || held.Holder != "the first run" || Holder(dir) != held.Holder {
		t.Fatalf("the error is %v", err)
	}
	if lock.Release(); Holder(dir) != "" {
		t.Fatalf("%s still holds it", Holder(dir))
	}
}

func TestAPreviewReadsItsOwnWritesAndKeepsNone(t *testing.T) {
	for _, dir := range []string{filled(t), t.TempDir()} {
		before, _ := os.ReadFile(filepath.Join(dir, ledgerFile))
		s, err := Preview(dir)
		expect.NoError(t, err)
		expect.NoError(t, s.Update("test", func(l *Ledger) error { return l.SetNote(EraseDue, "due") }))
		undone := errors.New("undone")
		if err := s.Update("test", func(l *Ledger) error { return errors.Join(l.SetNote(EraseDue, "other"), undone) }); !errors.Is(err, undone) {
			t.Fatal(err)
		}
		if note, err := s.Note(EraseDue); note != "due" || err != nil {
			t.Fatalf("the note is %q: %v", note, err)
		}
		// SQLite rolls back by itself after some errors.
		if expect.NoError(t, s.ledger.exec(`ROLLBACK`)); s.Update("test", func(l *Ledger) error { return l.SetNote(EraseDue, "due") }) == nil {
			t.Fatal("a write after the end of the transaction was committed")
		}
		expect.NoError(t, s.Close())
		if after, _ := os.ReadFile(filepath.Join(dir, ledgerFile)); string(after) != string(before) || Exists(dir) != (before != nil) {
			t.Fatal("the ledger has changed")
		}
	}
}

func TestADurableUpdateSyncsItsCommitBesideAReader(t *testing.T) {
	s := open(t)
	reader, err := Preview(s.dir)
	expect.NoError(t, err)
	defer reader.Close()
	_, err = reader.Note(EraseDue)
	expect.NoError(t, err)
	level := func(update func(string, func(*Ledger) error) error) (level int) {
		expect.NoError(t, update("test", func(l *Ledger) error {
			return errors.Join(l.SetNote(EraseDue, "due"), l.conn.QueryRowContext(t.Context(), `PRAGMA synchronous`).Scan(&level))
		}))
		return level
	}
	const normal, full = 1, 2
	if durable, plain := level(s.UpdateDurably), level(s.Update); durable != full || plain != normal {
		t.Fatalf("synchronous is %d in a durable update, and %d after it", durable, plain)
	}
}

func TestOnlyTheOwnerCanReadTheDatabases(t *testing.T) {
	for _, dir := range []string{t.TempDir(), filled(t)} {
		_ = os.Chmod(filepath.Join(dir, ledgerFile), 0o644) // the first folder has none yet
		s, err := Open(dir)
		expect.NoError(t, err)
		expect.NoError(t, s.SaveCheckpoint(Key{}, []byte("text"), nil, time.Now()))
		expect.NoError(t, s.Update("test", func(l *Ledger) error { return l.SetNote(EraseDue, "due") }))
		entries, err := os.ReadDir(dir)
		expect.NoError(t, err)
		for _, entry := range entries {
			if info, err := entry.Info(); err != nil || info.Mode().Perm() != 0o600 {
				t.Errorf("%s has the mode %v: %v", entry.Name(), info.Mode(), err)
			}
		}
		expect.NoError(t, s.Close())
	}
}

func TestAnInputFindsItsGenerationsThroughAMigrationARecoveryAndADrop(t *testing.T) {
	const beforeTheIndex = 4
	dir, shared := t.TempDir(), fact.Passage{Text: "shared"}
	save := func(s *Store, token fact.Token, fingerprint string) {
		passages := []fact.Passage{shared, shared, {Text: string(token)}}
		expect.NoError(t, s.SaveGeneration(Generation{Token: token, Passages: passages, Fingerprints: []string{"parser", fingerprint}}, time.Now()))
	}
	require := func(s *Store, text string, want ...fact.Token) {
		t.Helper()
		if got, err := s.GenerationsWith(fact.Input{Text: text}, []string{"", "ours"}); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%q is in %v, want %v: %v", text, got, want, err)
		}
	}
	older, err := openDatabase(filepath.Join(dir, ledgerFile), ledgerMigrations()[:beforeTheIndex])
	expect.NoError(t, err)
	save(&Store{ledger: older}, "g1", "ours")
	expect.NoError(t, older.close())

	s, err := Open(dir)
	expect.NoError(t, err)
	save(s, "g2", "ours")
	save(s, "g2", "ours")
	save(s, "g3", "theirs")
	require(s, "shared", "g1", "g2")
	require(s, "g2", "g2")
	require(s, "new")
	expect.NoError(t, s.Close())

	s, _ = recovered(t, dir)
	require(s, "shared", "g1", "g2")
	expect.NoError(t, s.Update("test", func(l *Ledger) error { return l.DropGenerations([]fact.Token{"g1", "g3"}) }))
	left, err := collect(s.ledger, scanText, `SELECT token FROM inputs`)
	if !slices.Equal(left, []string{"g2", "g2"}) {
		t.Fatalf("the index still has %v: %v", left, err)
	}
}
