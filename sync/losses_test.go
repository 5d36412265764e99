package sync

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/saytest"
)

// damage runs SQL on a file of the state folder, which must change some row.
func (w *world) damage(file, statement string) {
	w.t.Helper()
	db, err := sql.Open("sqlite3", filepath.Join(w.state(), file))
	w.must(err)
	defer db.Close()
	result, err := db.ExecContext(w.t.Context(), statement)
	w.must(err)
	if n, _ := result.RowsAffected(); n == 0 {
		w.t.Fatalf("%s changed nothing", statement)
	}
}

func TestADamagedCheckpointIsAMiss(t *testing.T) {
	w := newWorld(t)
	service := w.fullRecipe()
	w.write("a.md", owns)
	w.refresh()
	want, round := w.export(), 0
	for stage, calls := range map[string]map[string]int{"parse": {}, "extract": {"extract": 1}, "enrich": {"first": 1, "second": 1}, "embed": {"embed": 1}} {
		for _, harm := range []string{
			`UPDATE checkpoints SET data = substr(data, 1, length(data) - 4)`,
			`UPDATE checkpoints SET data = CAST(substr(data, 1, length(data) - 5) || 'x' || substr(data, -4) AS BLOB)`,
			`DELETE FROM checkpoints`,
		} {
			w.stageCalls(service)
			w.damage("checkpoints.db", harm+` WHERE stage = '`+stage+`'`)
			// An alias that nothing uses makes the document go through every stage.
			round++
			w.settings["schema"] = fmt.Sprintf("{aliases: {unused: other%d}}", round)
			report := w.expect(Counts{Changed: 1})
			expect.Same(t, stage+" after "+harm, w.stageCalls(service), calls)
			expect.Same(t, "parsed again", report.Work.Parsed == 1, stage == "parse")
			expect.Same(t, "the export", w.export(), want)
		}
	}
}

func TestCollidingIDsFailAndAreNotCached(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", owns)
	script := `while read -r line; do echo '{"entities": [{"id": 1, "type": "A", "name": "a"}, {"id": "1", "type": "A", "name": "b"}]}'; done`
	w.settings["extract"] = fmt.Sprintf("{kind: command, command: [sh, -c, %q]}", script)
	contains(t, "the reason", w.expect(Counts{Failed: 1}).Problems[0].Reason, "id")

	delete(w.settings, "extract")
	w.extract = func(context.Context, string) (fact.Reply, error) {
		return fact.Reply{Entities: []fact.Entity{{Type: "A", Name: "a"}}}, nil
	}
	contains(t, "the reason", w.expect(Counts{Failed: 1}).Problems[0].Reason, "no id")
	w.extract = nil
	w.expect(Counts{Added: 1})
	expect.Same(t, "calls", w.calls(), 2)
}

func TestAFileThatChangesMidRunIsPublishedAsItWasRead(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", `File "a" has version "1".`)
	want := w.firstBuild()
	changeAfterSnapshot := func(version string, loseSnapshot bool) {
		w.failpoint = func(step string) error {
			if step != "after snapshot" {
				return nil
			}
			if w.write("a.md", `File "a" has version "`+version+`".`); loseSnapshot {
				return os.RemoveAll(filepath.Join(w.state(), "staging"))
			}
			return nil
		}
	}
	changeAfterSnapshot("2", false)
	w.expect(Counts{Added: 1})
	expect.Same(t, "the export", w.export(), want)

	changeAfterSnapshot("3", true)
	contains(t, "the reason", w.expect(Counts{Failed: 1}).Problems[0].Reason, "changed during the run")
	expect.Same(t, "the export", w.export(), want)
	w.failpoint = nil
	w.expect(Counts{Changed: 1})
	w.requireFresh()
}

func TestALostStateFolderIsRebuiltFromTheGraph(t *testing.T) {
	w := newWorld(t)
	service := w.fullRecipe()
	w.writeMany("a", 3)
	garbage := func(file string) func() {
		return func() { w.must(os.WriteFile(filepath.Join(w.state(), file), make([]byte, 9000), 0o600)) }
	}
	for i, lose := range []func(){
		func() { w.must(os.RemoveAll(w.state())) },
		garbage("manifest.db"), garbage("checkpoints.db"),
		func() { w.must(os.Truncate(filepath.Join(w.state(), "manifest.db"), 20000)) },
		func() { w.damage("manifest.db", `UPDATE documents SET record = '{', proof = ''`) },
		func() {
			w.damage("manifest.db", `UPDATE generations SET data = CAST('[]' AS BLOB)`)
			w.must(errors.Join(os.Remove(filepath.Join(w.state(), "checkpoints.db")), os.RemoveAll(filepath.Join(w.state(), "staging"))))
		},
	} {
		kept := fmt.Sprintf(`Company "Norvane" has round "%d".`, i)
		w.write("edited.md", kept, owns)
		w.refresh()
		w.stageCalls(service)
		lose()
		w.write("edited.md", kept, fmt.Sprintf(`Company "Tellick" has round "%d".`, i))
		w.expect(Counts{Changed: 1, Unchanged: 3})
		calls := w.stageCalls(service)
		expect.Same(t, fmt.Sprint("calls after loss ", i), []int{calls["extract"], calls["first"], calls["second"]}, []int{1, 1, 1})
		w.requireSound()
	}
	w.requireFresh()
}

func TestARowWithNoCheckpointsRunsAsUncachedWork(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", owns)
	w.refresh()
	w.calls()
	w.damage("manifest.db", `DELETE FROM generations`)
	w.must(errors.Join(os.Remove(filepath.Join(w.state(), "checkpoints.db")), os.RemoveAll(filepath.Join(w.state(), "staging"))))
	w.restoreGraph(graphDump{})
	w.refresh()
	expect.Same(t, "calls", w.calls(), 1)
	w.requireFresh()
}

func TestARestoredOrEmptiedGraphIsRefilled(t *testing.T) {
	w := newWorld(t)
	service := w.fullRecipe()
	w.writeMany("held", 8)
	w.writeMany("a", 4)
	w.write("secret.md", `Company "Xyzzy" has code "1".`)
	w.refresh()
	yesterday := w.backUpGraph()

	w.write("a/00.md", owns)
	w.remove("a/01.md")
	w.write("new.md", `Company "New" has code "1".`)
	w.refresh()
	w.delete(DeleteOptions{Names: []string{"secret.md"}, Confirm: true, Purge: true})
	w.remove("held")
	w.writeBytes("a/00.md", []byte{0})
	w.expect(Counts{Held: 8, Failed: 1, Unchanged: 3, Excluded: 1})
	today := w.export()
	w.stageCalls(service)

	for _, backup := range []graphDump{yesterday, {}} {
		w.restoreGraph(backup)
		expect.Same(t, "refills", w.refresh().Documents.Refilled > 0, true)
		expect.Same(t, "the export", w.export(), today)
		expect.Same(t, "calls", w.stageCalls(service), map[string]int{})
		w.requireNoTrace("xyzzy")
		w.requireSound()
	}
}

func TestGCSparesWhatIsActiveArchivedOrUnfinished(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", owns, `File "a" has version "1".`)
	w.write("archived.md", `File "archived" has version "1".`)
	w.refresh()
	w.write("a.md", owns, `File "a" has version "2".`)
	w.write("unfinished.md", `File "unfinished" has version "1".`, "POISON")
	w.remove("archived.md")
	w.refresh()
	collect := func(after time.Duration, dryRun bool) [4]int {
		w.tune = func(e *Engine) { e.options.Now = func() time.Time { return time.Now().Add(after) } }
		defer func() { w.tune = nil }()
		c, err := w.engine().GC(t.Context(), GCOptions{DryRun: dryRun})
		w.must(err)
		return [4]int{c.Generations, c.Checkpoints, c.Snapshots, c.Archived}
	}
	const day = 24 * time.Hour
	expect.Same(t, "within the retention period", collect(6*day, false), [4]int{})
	// The first version of a.md: its generation, its parse and one reply, and its snapshot.
	expect.Same(t, "a dry run", collect(8*day, true), [4]int{1, 2, 1, 0})
	expect.Same(t, "after the retention period", collect(8*day, false), [4]int{1, 2, 1, 0})
	expect.Same(t, "a second time", collect(8*day, false), [4]int{})

	rewind := w.saved()
	w.calls()
	w.restore(RestoreOptions{Names: []string{"archived.md"}})
	w.settings["schema"] = "{aliases: {unused: other}}"
	w.extract = func(_ context.Context, text string) (fact.Reply, error) { return saytest.Extract(text[1:]) }
	w.expect(Counts{Added: 1, Changed: 2})
	expect.Same(t, "calls, for the poisoned passage alone", w.calls(), 1)

	rewind()
	expect.Same(t, "after the archive's period", collect(31*day, false), [4]int{1, 2, 1, 1})
}

func TestAnotherCollectionsDeletionsAreNotRepeatedWholesale(t *testing.T) {
	w := newWorld(t)
	w.writeMany("a", 20)
	w.refresh()
	production, want := w.collection, w.export()
	w.tune = func(e *Engine) { e.options.SwitchServer = true }
	w.collection = w.server.Collection(t)
	w.delete(DeleteOptions{Source: "docs", Confirm: true})
	w.collection = production
	w.requireRefusal(RefreshOptions{}, "20 of the 20 documents")
	expect.Same(t, "the first collection", w.export(), want)
}
