package sync

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"graphsync/internal/expect"
	"graphsync/internal/render"
)

// changes returns a line for each document and each fact, with the document that a fact's passage is in.
func (w *world) changes(options ChangesOptions) (lines []string) {
	w.t.Helper()
	all, err := w.engine().Changes(w.t.Context(), options)
	w.must(err)
	for _, d := range all.Documents {
		lines = append(lines, fmt.Sprint(d.Action, " ", d.ID, map[bool]string{true: " (incomplete)"}[d.Incomplete]))
		for _, c := range d.Facts {
			line := render.Fact(c, "")
			if c.After != nil && c.After.Document != d.ID {
				line += " in " + c.After.Document
			}
			lines = append(lines, line)
		}
	}
	return append(lines, all.Notices...)
}

func TestChangesAreTheGraphsAndNotOneDocuments(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", `Company "Norvane" has city "Oslo". Person "Ada" WORKS_AT Company "Norvane".`)
	w.write("b.md", `Company "Norvane" has city "Bergen". Person "Ada" WORKS_AT Company "Norvane".`)
	first := w.refresh().Run
	w.remove("a.md")
	w.refresh()
	want := []string{"deleted docs/a.md", `~ Company "Norvane" city: "Oslo" → "Bergen" in docs/b.md`}
	expect.Same(t, "the changes", w.changes(ChangesOptions{SinceRun: first}), want)
	expect.Same(t, "the changes from the state folder alone", w.changes(ChangesOptions{SinceRun: first, WithoutGraph: true}), want)

	// A later change of the other document leaves that stretch as it was.
	w.write("b.md", `Company "Norvane" has city "Turku".`)
	w.refresh()
	expect.Same(t, "the changes until then", w.changes(ChangesOptions{SinceRun: first, UntilRun: first + 1}), want)
	expect.Same(t, "the changes of an entity", w.changes(ChangesOptions{SinceRun: first, Name: "ADA"}),
		[]string{"changed docs/b.md", `- Person "Ada"`, `- Person "Ada" WORKS_AT Company "Norvane"`})
}

func TestChangesFollowADocumentThroughItsMoves(t *testing.T) {
	w := newLinkedWorld(t)
	write := func(name, author string) { w.writeBytes(name, []byte("---\nauthor: "+author+"\n---\nPumps.\n")) }
	write("stays.md", "Bo")
	write("a.md", "Ada")
	first := w.refresh().Run
	for _, move := range [][2]string{{"a.md", "b.md"}, {"b.md", "c.md"}} {
		w.rename(move[0], move[1])
		w.refresh()
	}
	write("b.md", "Bo")
	reused := w.refresh().Run
	expect.Same(t, "the changes", w.changes(ChangesOptions{SinceRun: first, Name: "a.md"}), []string{"moved docs/c.md"})
	contains(t, "the changes under a later name", w.changes(ChangesOptions{UntilRun: first, Name: "c.md"})[0], "added docs/a.md")
	_, err := w.engine().Why(t.Context(), WhyOptions{Name: "docs/a.md"})
	contains(t, "why", fmt.Sprint(err), "has moved to docs/c.md")

	w.remove("c.md")
	last := w.refresh().Run
	all, err := w.engine().Changes(t.Context(), ChangesOptions{SinceRun: first})
	w.must(err)
	var got []string
	for _, d := range all.Documents {
		got = append(got, fmt.Sprint(d.Action, " ", d.ID, " in run ", d.Facts[0].Run))
	}
	expect.Same(t, "the documents", got, []string{fmt.Sprint("deleted docs/a.md in run ", last), fmt.Sprint("added docs/b.md in run ", reused)})
	why, err := w.engine().Why(t.Context(), WhyOptions{Name: "Ada"})
	w.must(err)
	expect.Same(t, "the withdrawals", len(why.Withdrawn), 2)
}

func TestAFactIsListedUnderADocumentThatIsThere(t *testing.T) {
	w := newWorld(t)
	w.write("passing.md", `Company "Norvane" has city "Oslo".`)
	w.refresh()
	w.write("stays.md", `Company "Norvane" has city "Oslo". So it is said.`)
	w.refresh()
	w.remove("passing.md")
	w.refresh()
	expect.Same(t, "the changes", w.changes(ChangesOptions{}), []string{"added docs/stays.md", `+ Company "Norvane"`, `+ Company "Norvane" city = "Oslo"`})
}

func TestChangesIncludeThoseOfOtherHosts(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", `Company "Norvane" has city "Oslo".`)
	w.refresh()
	other := w.host()
	first := other.refresh().Run
	expect.Same(t, "a new state folder's history", other.changes(ChangesOptions{}), nil)

	w.write("a.md", `Company "Norvane" has city "Bergen".`)
	w.refresh()
	contains(t, "the changes before a refresh", fmt.Sprint(other.changes(ChangesOptions{})), "has not seen")
	other.expect(Counts{Unchanged: 1})
	expect.Same(t, "the changes", other.changes(ChangesOptions{SinceRun: first}), []string{"changed docs/a.md", `~ Company "Norvane" city: "Oslo" → "Bergen"`})
}

func TestChangesMaskWhatANewRuleMasks(t *testing.T) {
	w := newWorld(t)
	w.settings["extract"] = "{kind: rules}"
	w.writeBytes("a.md", []byte("---\nauthor: Dana Holt\nDana Holt: lead\n---\n# Dana Holt\n\nDana Holt leads.\n"))
	first := w.refresh().Run
	w.settings["redact"] = "[{phrase: Dana Holt}]"
	report := w.refresh()
	all, err := w.engine().Changes(t.Context(), ChangesOptions{SinceRun: first})
	w.must(err)
	log, err := w.engine().Log(LogOptions{Run: report.Run})
	w.must(err)
	told, err := json.Marshal([]any{all, report, log})
	w.must(err)
	contains(t, "the changes", string(told), "AUTHORED_BY")
	lacks(t, "the changes", string(told), "Dana", "dana")
}

func TestAPurgeReachesIntoTheHistory(t *testing.T) {
	w := newWorld(t)
	const secret = `Person "Xyzzy" has code "X-1".`
	w.write("secret.md", secret)
	var runs []int64
	for _, passages := range [][]string{{`Company "A" has city "Oslo".`}, {`Company "A" has city "Bergen".`, secret}, {`Company "A" has city "Turku".`}} {
		w.write("a.md", append(passages, `Company "A" has code "1".`, `Company "A" has size "2".`)...)
		runs = append(runs, w.refresh().Run)
	}
	_, err := w.engine().GC(t.Context(), GCOptions{Retention: new(time.Duration)})
	w.must(err)
	w.delete(DeleteOptions{Names: []string{"secret.md"}, Confirm: true, Purge: true})
	expect.Same(t, "the changes", w.changes(ChangesOptions{SinceRun: runs[0]}),
		[]string{"changed docs/a.md (incomplete)", `~ Company "A" city: "Oslo" → "Turku"`, "deleted docs/secret.md (incomplete)"})
}

func TestTheHistoryHidesAPurgeThatWasCutShort(t *testing.T) {
	w := newWorld(t)
	w.write("secret.md", `Person "Xyzzy" has code "X-1".`)
	w.refresh()
	w.failpoint = func(step string) error {
		if step == "after confirm" {
			return errors.New("cut short")
		}
		return nil
	}
	_, err := w.engine().Delete(w.context(), DeleteOptions{Names: []string{"secret.md"}, Confirm: true, Purge: true})
	contains(t, "the purge's error", fmt.Sprint(err), "cut short")
	log, err := w.engine().Log(LogOptions{Document: "secret.md"})
	w.must(err)
	expect.Same(t, "the events", len(log.Events), 2)
	lacks(t, "the history", fmt.Sprint(log, w.changes(ChangesOptions{UntilRun: 1})), "Xyzzy")
}

func (w *world) advice() string {
	w.t.Helper()
	status, err := w.engine().Status()
	w.must(err)
	return fmt.Sprint(render.Tallies(status.Sources[0].Documents), render.NextSteps(status))
}

func TestNothingToDoIsTrue(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", `Company "Norvane" has city "Oslo".`)
	w.write("b.md", `Company "Tellick" has city "Turku".`)
	w.refresh()
	w.remove("b.md")
	w.refresh()
	_, err := w.engine().Restore(t.Context(), RestoreOptions{Names: []string{"b.md"}})
	w.must(err)
	expect.Same(t, "with a restored document", w.advice(), "1 kept, 1 processed[Nothing to do.]")

	corrections := filepath.Join(w.dir, "corrections.yaml")
	w.settings["corrections"] = corrections
	w.must(os.WriteFile(corrections, []byte("- {deny: [}"), 0o600))
	contains(t, "with faulty corrections", w.advice(), "Mend the causes")
	w.must(os.WriteFile(corrections, []byte("- {deny: {type: Company, name: Tellick}}"), 0o600))
	contains(t, "with new corrections", w.advice(), "Apply today's settings and corrections")
	w.refresh()
	w.settings["schema"] = "{aliases: {Norvane Ltd: Norvane}}"
	contains(t, "with a new alias", w.advice(), "Apply today's settings")
	w.refresh(RefreshOptions{Paths: []string{w.path("a.md")}})
	contains(t, "after a refresh of one file", w.advice(), "Apply today's settings")
	w.refresh()
	contains(t, "after a refresh", w.advice(), "Nothing to do.")
	w.settings["redact"] = "[{phrase: Oslo}]"
	w.refresh(RefreshOptions{Paths: []string{w.path("a.md")}})
	delete(w.settings, "redact")
	contains(t, "after a setting was tried on one file and taken back", w.advice(), "Apply today's settings")
}
