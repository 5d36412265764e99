package manifest

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/expect"
)

const filledRows = 400

// filled returns a closed state folder whose documents are all held, and all archived too.
func filled(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	s, err := Open(dir)
	expect.NoError(t, err)
	expect.NoError(t, s.Update("test", func(l *Ledger) error {
		for i := range filledRows {
			p := fact.Pointer{ID: fmt.Sprintf("docs/%03d.csv", i), Generation: fact.Token(fmt.Sprint("g", i)), SHA256: "abc"}
			expect.NoError(t, l.Save(Document{ID: p.ID, Published: p, GraphGeneration: p.Generation, Hold: fact.Hold{Kind: fact.Emptied}}))
			expect.NoError(t, l.Archive(Archived{Pointer: p, Run: 7, Reason: fmt.Sprintf("reason %03d", i)}))
		}
		return l.SetNote(Revision, "r")
	}))
	expect.NoError(t, s.Close())
	return dir
}

func recovered(t *testing.T, dir string) (*Store, Recovery) {
	t.Helper()
	recovery, err := (&Error{Path: filepath.Join(dir, ledgerFile)}).Recover()
	expect.NoError(t, err)
	s, err := Open(dir)
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, s.Close()) })
	expect.NoError(t, s.ledger.check())
	if revision, err := s.Note(Revision); revision != "" || err != nil {
		t.Fatalf("the ledger still trusts the revision %q: %v", revision, err)
	}
	return s, recovery
}

func countHeldAndArchived(t *testing.T, s *Store) (held, archived int) {
	t.Helper()
	expect.NoError(t, s.Documents("", OnHold(), func(Document) error { held++; return nil }))
	expect.NoError(t, s.EachArchived(func(Archived) error { archived++; return nil }))
	return held, archived
}

func TestADamagedPageCostsOnlyItsRows(t *testing.T) {
	const page, rowsOnAPage = 4096, 30
	for _, marker := range []string{"reason 000", "reason 200", "reason 399"} {
		dir := filled(t)
		path := filepath.Join(dir, ledgerFile)
		data, err := os.ReadFile(path)
		expect.NoError(t, err)
		for at := 0; at < len(data); at += page {
			// A page that has split can keep a copy of a row that it no longer holds.
			if isLeaf := data[at] == 0x0d; isLeaf && bytes.Contains(data[at:at+page], []byte(marker)) {
				copy(data[at:], bytes.Repeat([]byte{0xff}, page))
			}
		}
		expect.NoError(t, os.WriteFile(path, data, 0o600))
		s, recovery := recovered(t, dir)
		if held, archived := countHeldAndArchived(t, s); held != filledRows || archived == filledRows || archived < filledRows-rowsOnAPage {
			t.Fatalf("without the page of %s, %d holds and %d archived documents are left", marker, held, archived)
		}
		if kept, _ := os.ReadFile(recovery.Kept); !bytes.Equal(kept, data) {
			t.Fatalf("%s is not the damaged file", recovery.Kept)
		}
	}
}

func TestALedgerThatWasCutShortKeepsItsFirstRows(t *testing.T) {
	dir := filled(t)
	info, err := os.Stat(filepath.Join(dir, ledgerFile))
	expect.NoError(t, err)
	expect.NoError(t, os.Truncate(filepath.Join(dir, ledgerFile), info.Size()*3/4))
	s, _ := recovered(t, dir)
	if held, archived := countHeldAndArchived(t, s); held < filledRows/2 || archived < filledRows/2 {
		t.Fatalf("%d holds and %d archived documents are left", held, archived)
	}
}

func TestARecordThatDoesNotParseIsRebuiltFromItsRow(t *testing.T) {
	dir := filled(t)
	// This connection stays open, so its changes are only in the journal.
	db, err := sql.Open("sqlite3", filepath.Join(dir, ledgerFile))
	expect.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(`UPDATE documents SET record = '{' WHERE id = 'docs/005.csv';
		UPDATE archive SET record = '[]' WHERE generation = 'g5'; INSERT INTO notes VALUES ('scrub', 'due')`)
	expect.NoError(t, err)
	crashed := t.TempDir()
	expect.NoError(t, os.CopyFS(crashed, os.DirFS(dir)))

	s, recovery := recovered(t, crashed)
	if held, archived := countHeldAndArchived(t, s); held != filledRows || archived != filledRows {
		t.Fatalf("%d holds and %d archived documents are left", held, archived)
	}
	versions, err := s.ArchivedVersions("docs/005.csv")
	if expect.NoError(t, err); fmt.Sprint(versions[0].Pointer) != fmt.Sprint(fact.Pointer{ID: "docs/005.csv", Generation: "g5", SHA256: "abc", Format: fact.CSV}) {
		t.Fatalf("the archive has %+v", versions)
	}
	if due, err := s.Note(EraseDue); due != "due" || err != nil {
		t.Fatalf("what was in the journal is lost: %q, %v", due, err)
	}
	if _, err := os.Stat(recovery.Kept + journalSuffix); err != nil {
		t.Fatal("the journal is not kept:", err)
	}
	if id, err := s.StartRun(Run{}); id != 8 || err != nil {
		t.Fatalf("the next run is %d, and the archive has run 7: %v", id, err)
	}
}

func TestEachRecoveryKeepsItsOwnFileAndGCSparesTheArchivedBytes(t *testing.T) {
	dir := filled(t)
	for _, garbage := range []string{"first", "second"} {
		expect.NoError(t, os.WriteFile(filepath.Join(dir, ledgerFile), []byte(strings.Repeat(garbage, 2000)), 0o600))
		_, err := Open(dir)
		damage, ok := errors.AsType[*Error](err)
		if !ok || !damage.Corrupt {
			t.Fatalf("the error is %v", err)
		}
		_, err = damage.Recover()
		expect.NoError(t, err)
	}
	s, err := Open(dir)
	expect.NoError(t, err)
	defer s.Close()
	digest := fact.Digest([]byte("the only copy"))
	expect.NoError(t, s.Stage(digest, []byte("the only copy")))
	expect.NoError(t, os.Chtimes(s.snapshotPath(stagingFolder, digest), time.Time{}, time.Now().AddDate(-1, 0, 0)))
	expect.NoError(t, s.ArchiveSnapshot(digest))
	garbage := func(archivedBefore time.Duration) int {
		g, err := s.Mark(t.Context(), Retention{Work: time.Now().Add(time.Hour), ArchivedBytes: time.Now().Add(archivedBefore)})
		expect.NoError(t, err)
		return g.Snapshots
	}
	kept, err := s.DamagedFiles()
	if expect.NoError(t, err); len(kept) != 2 {
		t.Fatalf("%v are kept", kept)
	}
	if young, old := garbage(-time.Hour), garbage(time.Hour); young != 0 || old != 1 {
		t.Fatalf("gc takes %d snapshots within the archive's period, and %d after it", young, old)
	}
}

func TestADamagedHeaderCostsNothing(t *testing.T) {
	for _, at := range []int{3, 16, 18, 21, 28, 56, 63} {
		dir := filled(t)
		path := filepath.Join(dir, ledgerFile)
		data, err := os.ReadFile(path)
		expect.NoError(t, err)
		data[at] = 0x7f
		expect.NoError(t, os.WriteFile(path, data, 0o600))
		s, recovery := recovered(t, dir)
		if held, archived := countHeldAndArchived(t, s); held != filledRows || archived != filledRows {
			t.Errorf("with byte %d damaged, %d holds and %d archived documents are left", at, held, archived)
		}
		if kept, _ := os.ReadFile(recovery.Kept); !bytes.Equal(kept, data) {
			t.Errorf("with byte %d damaged, the kept file has changed", at)
		}
	}
}

func TestOpeningFinishesARecoveryThatCrashed(t *testing.T) {
	dir := filled(t)
	expect.NoError(t, os.Rename(filepath.Join(dir, ledgerFile), filepath.Join(dir, ledgerFile+recoveredSuffix)))
	s, err := Open(dir)
	expect.NoError(t, err)
	defer s.Close()
	if held, _ := countHeldAndArchived(t, s); held != filledRows {
		t.Fatalf("%d holds are left", held)
	}
}
