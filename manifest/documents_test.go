package manifest

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/expect"
)

func save(t *testing.T, s *Store, rows ...Document) {
	t.Helper()
	for _, row := range rows {
		expect.NoError(t, s.Update("test", func(l *Ledger) error { return l.Save(row) }))
	}
}

func publishedRow(id string, generation fact.Token, digest string) Document {
	return Document{ID: id, Seen: Version{SHA256: digest}, GraphGeneration: generation, Published: fact.Pointer{ID: id, Generation: generation, SHA256: digest}}
}

func movedRow(id, to string) Document {
	return Document{ID: id, GraphGeneration: "t", Published: fact.Pointer{ID: id, Generation: "t", Deleted: true, MovedTo: to}}
}

func TestMergingHolds(t *testing.T) {
	s := open(t)
	expect.NoError(t, s.SaveGeneration(Generation{Token: "g2"}, time.Now()))
	pointer := func(generation fact.Token, digest string, kind fact.HoldKind, revision fact.Token) fact.Pointer {
		return fact.Pointer{Generation: generation, SHA256: digest, Hold: fact.Hold{Kind: kind}, HoldRevision: revision}
	}
	row := func(kind fact.HoldKind, p fact.Pointer) Document {
		return Document{Published: p, GraphGeneration: p.Generation, Hold: fact.Hold{Kind: kind}}
	}
	plain, held := pointer("g2", "x", "", ""), pointer("g2", "x", fact.Missing, "r2")
	shared, recovered := row(fact.Missing, held), row(fact.Missing, pointer("", "x", "", ""))
	for _, c := range []struct {
		name     string
		row      Document
		graph    fact.Pointer
		want     fact.HoldKind
		unshared bool
	}{
		{"a new state folder learns a hold", Document{}, held, fact.Missing, false},
		{"so does one that has the generation", row("", plain), held, fact.Missing, false},
		{"another host ends a hold", shared, pointer("g2", "x", "", "r3"), "", false},
		{"so does a newer generation", shared, pointer("g3", "x", "", ""), "", false},
		{"a hold that the graph never had stands", row(fact.Missing, plain), plain, fact.Missing, true},
		{"so does the end of one", row("", held), held, "", true},
		{"an older backup does not end a hold", shared, plain, fact.Missing, true},
		{"nor does it bring one back", row("", pointer("g2", "x", "", "r3")), held, "", true},
		{"the hold of an older generation is ignored", shared, pointer("g1", "w", fact.Emptied, "r1"), fact.Missing, false},
		{"a recovered row keeps its hold", recovered, plain, fact.Missing, true},
		{"unless the graph has ended it", recovered, pointer("g2", "x", "", "r3"), "", false},
		{"or has other bytes", recovered, pointer("g3", "y", "", ""), "", false},
	} {
		got, err := s.Merged(c.row, c.graph)
		if expect.NoError(t, err); got.Hold.Kind != c.want || got.HoldUnshared() != c.unshared {
			t.Errorf("%s: the hold is %q, unshared %v; want %q, %v", c.name, got.Hold.Kind, got.HoldUnshared(), c.want, c.unshared)
		}
	}
}

func TestTheEndOfAHoldIsReadUntilItIsShared(t *testing.T) {
	row := publishedRow("s/a", "g", "x")
	if row.Seen.Stamp = "1"; row.changeKey() == "" {
		t.Fatal("a settled row must be read")
	}
	if row.Published.Hold.Kind = fact.Missing; row.changeKey() != "" {
		t.Fatal("the row is skipped while the graph still has its hold")
	}
}

func TestCopiesArePublishedFromTheBytesInOneSource(t *testing.T) {
	s, waiting := open(t), publishedRow("s/waiting", "g", "old")
	waiting.Seen.SHA256 = "x"
	save(t, s, publishedRow("s/a", "g", "x"), publishedRow("s/b", "g", "x"), publishedRow("s/c", "g", "y"), publishedRow("s2/a", "g", "x"), waiting)
	if count, err := s.Copies("s", "x"); count != 2 || err != nil {
		t.Fatalf("got %d, %v", count, err)
	}
}

func expectNames(t *testing.T, s *Store, chains ...string) {
	t.Helper()
	for _, chain := range chains {
		want := strings.Fields(chain)
		if got, err := s.Names(want[0]); !slices.Equal(got, want) || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestNamesFollowMoves(t *testing.T) {
	s := open(t)
	save(t, s, movedRow("s/a", "s/b"), movedRow("s/b", "s/c"), publishedRow("s/c", "g", "x"), movedRow("s/x", "s/y"), movedRow("s/y", "s/x"))
	expectNames(t, s, "s/a s/b s/c", "s/c", "s/unknown", "s/x s/y")
}

func TestTheSecondFormatTakesMovesFromTheLog(t *testing.T) {
	dir := t.TempDir()
	db, err := openDatabase(filepath.Join(dir, ledgerFile), ledgerMigrations()[:1])
	expect.NoError(t, err)
	for _, old := range []struct {
		id, reason, after string
		live              bool
	}{
		{"s/a", "to s/b", "t", false},
		{"s/b", "to s/c", "t", false},
		{"s/reused", "to s/b", "an earlier tombstone", false},
		{"s/deleted", "no longer upstream", "t", false},
		{"s/live", "to be sure", "t", true},
	} {
		record := fmt.Sprintf(`{"id":%q,"tip":"t","published":{"id":%[1]q,"generation":"t","deleted":%t}}`, old.id, !old.live)
		expect.NoError(t, db.exec(`INSERT INTO documents VALUES (?, 'gone', 'gone', 0, 0, '', '', ?)`, old.id, record))
		expect.NoError(t, db.exec(`INSERT INTO events VALUES (1, 0, ?, 'moved', ?, '', ?, ?)`, old.id, old.reason, old.after, old.live))
	}
	expect.NoError(t, db.exec(`INSERT INTO documents VALUES ('s/damaged', 'gone', 'gone', 0, 0, '', '', '{"id');
		INSERT INTO events VALUES (1, 0, 's/damaged', 'moved', 'to s/b', '', 't', 0)`))
	expect.NoError(t, db.close())

	s, err := Open(dir)
	expect.NoError(t, err)
	defer s.Close()
	expectNames(t, s, "s/a s/b s/c", "s/reused", "s/deleted", "s/live")
}

func TestVersionsReachBackThroughMoves(t *testing.T) {
	s := open(t)
	save(t, s, publishedRow("s/new", "g3", "x"), publishedRow("s/old", "h1", "y"), publishedRow("s/unlogged", "u2", "z"))
	for _, e := range []Event{
		{Document: "s/old", After: "g1"},
		{Document: "s/old", Before: "g1", After: "g2"},
		{Document: "s/new", Before: "g2", After: "g3"},
		{Document: "s/new", Action: "failed"},
		{Document: "s/old", After: "t", Reason: "to s/new"},
		{Document: "s/old", After: "h1", Live: true}, // another document takes the name
		{Document: "s/other", Before: "h0"},
	} {
		expect.NoError(t, s.Update("test", func(l *Ledger) error { return l.Log(e) }))
	}
	expect.NoError(t, s.Update("test", func(l *Ledger) error {
		return l.Archive(Archived{Pointer: fact.Pointer{ID: "s/unlogged", Generation: "u1"}})
	}))
	for ids, want := range map[string]string{"s/new": "[g1 g2 g3]", "s/old": "[h1]", "s/unlogged s/unknown": "[u1 u2]", "": "[]"} {
		tokens, err := s.Versions(strings.Fields(ids))
		if got := fmt.Sprint(slices.Sorted(maps.Keys(tokens))); got != want || err != nil {
			t.Errorf("%q: got %s, %v; want %s", ids, got, err, want)
		}
	}
}
