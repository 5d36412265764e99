package sync

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"graphsync/internal/expect"
)

// correct saves the corrections outside the state folder's parent, where a first build finds them too.
func (w *world) correct(entries ...string) {
	w.t.Helper()
	if w.settings["corrections"] == "" {
		w.settings["corrections"] = filepath.Join(w.t.TempDir(), "corrections.yaml")
	}
	w.must(os.WriteFile(w.settings["corrections"], []byte(strings.Join(entries, "\n")), 0o600))
}

const (
	setBorn  = `- {entity: {type: Person, name: ada}, set: {born: 1985}, unset: [title], reason: the handbook is wrong}`
	denyJob  = `- {deny: {from: {type: Person, name: Ada}, type: WORKS_AT, to: {type: Company, name: Tellick}}}`
	denyFirm = `- {deny: {type: Company, name: The Company}}`
	addJob   = `- {add: {from: {type: Person, name: Ada}, type: WORKS_AT, to: {type: Company, name: Norvane}}}`
)

func withWrongFacts(t *testing.T) modelRig {
	w := newModelRig(t)
	w.useChat("m")
	w.useEmbedder("e", 16)
	w.write("a.md", `Person "Ada" has born "1958". Person "Ada" has title "Dr".`, `Person "Ada" WORKS_AT Company "Tellick".`)
	w.write("b.md", `Person "Bo" WORKS_AT Company "The Company".`)
	w.write("c.md", owns)
	w.refresh()
	w.model.Reset()
	return w
}

func TestCorrectionsOverruleAndCanBeTakenBack(t *testing.T) {
	w := withWrongFacts(t)
	before := w.export()
	w.correct(setBorn, denyJob, denyFirm, addJob)
	report := w.expect(Counts{Added: 1, Changed: 2, Unchanged: 1})
	expect.Same(t, "the notices", report.Notices, nil)
	contains(t, "what is withdrawn", fmt.Sprint(report.Graph.Withdrawn), `Person "Ada" WORKS_AT Company "Tellick"`)
	corrected := w.export()
	contains(t, "the export", corrected, `"properties":{"born":1985,"name":"Ada"}`, `"key":"ada"},"type":"WORKS_AT","to":{"type":"Company","key":"norvane"}`)
	lacks(t, "the export", corrected, `"key":"the company"`, `"type":"WORKS_AT","to":{"type":"Company","key":"tellick"}`)
	w.expect(Counts{Unchanged: 3})
	w.requireSound()

	w.query(`MATCH (n {collection: $c}) DETACH DELETE n`)
	w.refresh()
	expect.Same(t, "the export after a refill", w.export(), corrected)

	w.must(os.RemoveAll(w.state()))
	delete(w.settings, "corrections")
	w.expect(Counts{Changed: 2, Deleted: 1, Unchanged: 1})
	expect.Same(t, "the export without them", w.export(), before)
	w.sent(0, 0)
	w.requireSound()
}

func TestCorrectionsOutliveEditsMovesAndRestores(t *testing.T) {
	w := withWrongFacts(t)
	w.remove("b.md")
	deleted := w.refresh()
	w.correct(setBorn, denyFirm)
	w.refresh()
	w.write("new.md", `Person "Ada" has born "1850".`)
	w.rename("a.md", "moved.md")
	w.refresh()
	w.requireFresh()
	w.restore(RestoreOptions{Run: deleted.Run})
	contains(t, "the export", w.export(), `"key":"bo"`, `"properties":{"born":1985,"name":"Ada"}`)
	lacks(t, "the export", w.export(), `"key":"the company"`)
	w.requireSound()
}

func TestWhyShowsACorrectionAndWhatTheDocumentsSay(t *testing.T) {
	w := withWrongFacts(t)
	w.correct(setBorn, denyJob, denyFirm)
	w.refresh()
	told := func(e Explanation) (lines []string) {
		for _, c := range e.Corrections {
			lines = append(lines, fmt.Sprintf("%d %s (%s)", c.Lines[0], c.Says, c.Reason))
			for _, o := range c.Overruled {
				lines = append(lines, fmt.Sprintf("%s %s: %s", o.Document, o.Property, o.Words))
			}
		}
		return lines
	}
	job := []string{`2 deny Person "Ada" WORKS_AT Company "Tellick" ()`, `docs/a.md : Person "Ada" WORKS_AT Company "Tellick".`}
	ada := w.explain("Ada")
	expect.Same(t, "Ada", told(ada), append([]string{
		`1 Person "ada": set born = 1985, unset title (the handbook is wrong)`,
		`docs/a.md born: Person "Ada" has born "1958".`, `docs/a.md title: Person "Ada" has title "Dr".`,
	}, job...))
	expect.Same(t, "who states the value", ada.Facts[0].Values[0].From[0].By, []string{"corrections"})
	expect.Same(t, "where it is stated", ada.Facts[0].Values[0].From[0].Title, "the corrections")
	expect.Same(t, "a denied relationship", told(w.explain("Ada", "WORKS_AT", "Tellick")), job)
	expect.Same(t, "a denied entity", told(w.explain("the company")), []string{`3 deny Company "The Company" ()`, `docs/b.md : Person "Bo" WORKS_AT Company "The Company".`})
}

func TestACorrectionThatChangesNothingIsReported(t *testing.T) {
	w := withWrongFacts(t)
	w.correct(denyFirm, addJob, `- {entity: {type: Person, name: Ada}, set: {born: "1985"}}`, `- {entity: {type: Person, name: Adda}, set: {born: 1}}`)
	notices := w.refresh().Notices
	expect.Same(t, "the notices", len(notices), 1)
	contains(t, "the notice", notices[0], "corrections.yaml:4: no document mentions")
	w.write("a.md", `Person "Ada" has born "1985".`, `Person "Ada" WORKS_AT Company "Norvane".`)
	w.write("b.md", `Person "Bo" WORKS_AT Company "Norvane".`)
	contains(t, "the notices", fmt.Sprint(w.refresh().Notices), ":1: this correction changes nothing", ":2: this correction changes nothing", ":3: this correction changes nothing")
}

func TestABrokenFileOfCorrectionsChangesNothing(t *testing.T) {
	w := withWrongFacts(t)
	w.correct(denyFirm)
	w.refresh()
	before := w.export()
	w.write("new.md", owns)
	w.settings["redact"] = "[{phrase: Dana Holt}]"
	for entry, want := range map[string]string{
		`- {deny: {type: Company`:                                     "not valid YAML",
		`- {denny: {type: Company, name: A}}`:                         `:2: [1]: unknown key "denny": did you mean deny?`,
		`- {deny: {type: Company}}`:                                   ":2: an entity needs a type and a name",
		`- {entity: {type: Person, name: Ada}}`:                       ":2: it changes nothing",
		`- {entity: {type: Person, name: Ada}, set: {name: B}}`:       ":2: the property \"name\" cannot be corrected",
		`- {entity: {type: Person, name: Ada}, set: {born: null}}`:    ":2: the property \"born\" has no value",
		`- {entity: {type: Company, name: the company}, set: {a: 1}}`: ":2: it contradicts the correction on line 1",
		`- {add: {from: {type: Person, name: Ada}, type: KNOWS}}`:     ":2: give from, type and to",
		`- {add: {type: Person, name: Dana Holt}}`:                    ":2: the correction holds a credential or a phrase",
	} {
		w.correct(denyFirm, entry)
		_, err := w.engine().Refresh(t.Context(), RefreshOptions{})
		if !errors.As(err, new(*UsageError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", entry, err, want)
		}
	}
	w.must(os.Remove(w.settings["corrections"]))
	_, err := w.engine().Refresh(t.Context(), RefreshOptions{})
	contains(t, "the error", fmt.Sprint(err), "there is no file")
	expect.Same(t, "the export", w.export(), before)
}

func TestAPurgeTakesWhatACorrectionHides(t *testing.T) {
	w := withWrongFacts(t)
	w.correct(setBorn)
	w.refresh()
	w.delete(DeleteOptions{Names: []string{"docs/a.md"}, Purge: true, Confirm: true})
	lacks(t, "the graph", fmt.Sprint(w.query(`MATCH (n {collection: $c}) RETURN n._shares AS shares, n.born AS born`)), "1958")
	_, err := w.engine().Delete(t.Context(), DeleteOptions{Names: []string{"~corrections/all"}, Confirm: true})
	contains(t, "the refusal", fmt.Sprint(err), "take them out of their file")
}
