package main

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/page"
	"graphsync/manifest"
	"graphsync/sync"
)

func (p pastRuns) data(args ...string) (r page.Report) {
	p.must(json.Unmarshal([]byte(p.report(exitDone, append(args, "--json")...)), &r))
	return r
}

func TestReportLeadsWithTheNewestRunAndListsTheLastChanges(t *testing.T) {
	p := newPastRuns(t)
	if got := p.report(exitUsage); !strings.Contains(got, "no run yet") {
		t.Errorf("an empty log: %s", got)
	}
	old := employment("Ada cooks at Norvane.", "Ada", "cook", "Norvane")
	p.add("first", sync.Work{}, pastEdit{id: "docs/ada.md", after: old})
	p.add("second", sync.Work{TokensSpent: 70},
		pastEdit{id: "docs/ada.md", before: old, after: employment("ADA runs Tellick.", "ADA", "chief", "Tellick")},
		pastEdit{id: "docs/bo.md", before: employment("Bo left.", "Bo", "clerk", "Norvane")})
	for range page.MaxRuns {
		p.add("quiet", sync.Work{TokensSaved: 2}, pastEdit{id: "docs/bad.pdf", failure: "it is encrypted"}, pastEdit{id: "docs/gone.md", held: true})
	}

	r := p.data()
	if r.Run.ID != 2+page.MaxRuns || r.ChangesOf.ID != 2 || r.ChangesOf.Work.TokensSpent != 70 || len(r.Runs) != page.MaxRuns || r.Work != (sync.Work{TokensSaved: 2 * page.MaxRuns}) {
		t.Errorf("run %+v, beside %d runs with the work %+v", r.Run, len(r.Runs), r.Work)
	}
	var listed []string
	for _, d := range r.Documents {
		listed = append(listed, string(d.Action)+" "+d.ID)
	}
	if want := []string{"failed docs/bad.pdf", "held docs/gone.md", "deleted docs/bo.md", "changed docs/ada.md"}; !slices.Equal(listed, want) {
		t.Fatalf("listed %q", listed)
	}
	ada := r.Documents[3]
	role := slices.IndexFunc(ada.Facts, func(f page.Fact) bool { return f.Property == "role" })
	if first := ada.Facts[role]; ada.Added != 2 || ada.Changed != 2 || ada.Withdrawn != 2 || first.Was != "cook" || first.Value != "chief" {
		t.Errorf("ada.md: %+v", ada)
	}
	var drawn []string
	for _, e := range r.Drawing.Entities {
		drawn = append(drawn, fmt.Sprintf("%s %s", e.Change, strings.ToLower(e.Name)))
	}
	for _, l := range r.Drawing.Links {
		drawn = append(drawn, strings.ToLower(fmt.Sprintf("%s %s to %s", l.Change, r.Drawing.Entities[l.From].Name, r.Drawing.Entities[l.To].Name)))
	}
	if slices.Sort(drawn); !slices.Equal(drawn, []string{
		"added ada to tellick", "added tellick", "changed ada", "withdrawn ada to norvane", "withdrawn bo", "withdrawn bo to norvane", "withdrawn norvane",
	}) {
		t.Errorf("drawn:\n%s", strings.Join(drawn, "\n"))
	}

	shown, file := p.report(exitDone), filepath.Join(t.TempDir(), "run.html")
	for _, want := range []string{"it is encrypted", "1 deletion", `"command">graph-sync delete<`, `"command">graph-sync refresh<`, "<del>cook</del><ins>chief</ins>", "<h1>Run 22 "} {
		if !strings.Contains(shown, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	p.report(exitDone, "--output", file)
	if saved, err := os.ReadFile(file); string(saved) != shown {
		t.Errorf("--output differs from stdout: %v", err)
	}
	if got := p.report(exitDone, "--run", "3"); !strings.Contains(got, "no changed facts to draw") {
		t.Error("a run without facts does not say so")
	}
	for _, args := range [][]string{{"--run", "99"}, {"--run", "0"}, {"--output", ""}, {"2"}} {
		p.report(exitUsage, args...)
	}
	if got := p.report(exitFailed, "--output", filepath.Join(file, "below")); !strings.Contains(got, file) {
		t.Errorf("the error does not name the file: %s", got)
	}
}

func TestReportShowsAKilledRunWhoseVersionsAreGone(t *testing.T) {
	p := newPastRuns(t)
	id, err := p.store.StartRun(manifest.Run{Started: time.Now()})
	p.must(err)
	p.must(p.store.Update("test", func(l *manifest.Ledger) error {
		return l.Log(manifest.Event{Run: id, Document: "docs/a.md", Action: string(sync.Added), After: "collected", Live: true})
	}))
	p.add("quiet", sync.Work{})
	got := p.report(exitDone)
	for _, want := range []string{"<h1>Run 2 ", "What run 1 changed", "killed", "lacks some of its versions"} {
		if !strings.Contains(got, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestReportCitesTheFirstPassageThatSaysAFact(t *testing.T) {
	p := newPastRuns(t)
	twice := slices.Concat(employment("Ada joined Norvane.", "Ada", "cook", "Norvane"), employment("Ada is still at Norvane.", "Ada", "cook", "Norvane"))
	p.add("refresh", sync.Work{}, pastEdit{id: "docs/ada.md", after: twice})
	facts := p.data().Documents[0].Facts
	if link := facts[slices.IndexFunc(facts, func(f page.Fact) bool { return f.Relationship != "" })]; link.After.Words != "Ada joined Norvane." {
		t.Errorf("cited %+v", link.After)
	}
}

func TestReportKeepsHostileTextAsText(t *testing.T) {
	p, markup := hostileRun(t, "/trap")
	got := p.report(exitDone)
	if strings.Contains(got, "<img") || strings.Count(got, "<script") != 1 || strings.ContainsAny(got, "\x1b\u202e") {
		t.Errorf("markup or a control character got through:\n%s", got)
	}
	if !strings.Contains(html.UnescapeString(got), "docs/bad"+markup) {
		t.Error("the failed document's name is not shown as written")
	}
}

// largeRun adds documents and then, as a refresh does, deletes a few last.
func largeRun(tb testing.TB, documents int) pastRuns {
	var edits []pastEdit
	for i := range documents {
		name := fmt.Sprint("Person ", i)
		e := pastEdit{id: fmt.Sprintf("docs/%06d.md", i), after: employment(name+strings.Repeat(" works here.", 160), name, "clerk", fmt.Sprint("Company ", i%7))}
		if i >= documents-3 {
			e.before, e.after = e.after, nil
		} else if i%10 == 0 {
			e.after, e.failure = nil, "the model refused"
		}
		edits = append(edits, e)
	}
	p := newPastRuns(tb)
	p.add("refresh", sync.Work{}, edits...)
	return p
}

func TestReportListsEveryDocumentAndTheTopOfItsOtherLists(t *testing.T) {
	r := largeRun(t, 400).data()
	listed := map[sync.Action]int{}
	for _, d := range r.Documents {
		listed[d.Action]++
	}
	if r.DocumentCount != 400 || listed[sync.Deleted] != 3 || listed[sync.Failed] != 40 || listed[sync.Added] != 357 {
		t.Errorf("listed %v of %d", listed, r.DocumentCount)
	}
	if source := r.Sources[0]; len(source.Problems) != 10 || source.Troubled != 40 {
		t.Errorf("%d of %d problems", len(source.Problems), source.Troubled)
	}
	if d := r.Drawing; len(d.Entities) != 20 || d.EntityCount != 360+7 {
		t.Errorf("%d of %d entities", len(d.Entities), d.EntityCount)
	}
}

func TestReportNamesTheDocumentsThatItHasNoRoomToDetail(t *testing.T) {
	edits := make([]pastEdit, page.MaxDetailed+1)
	for i := range edits {
		edits[i] = pastEdit{id: fmt.Sprintf("docs/%06d.md", i), after: []fact.Passage{{Text: "Pumps."}}}
	}
	p := newPastRuns(t)
	p.add("refresh", sync.Work{}, edits...)
	if got := p.report(exitDone); strings.Count(got, "graph-sync changes --since 0 --until 1") != 1 || !strings.Contains(got, "-- docs/003000.md<") {
		t.Error("the page does not say how to get the last document's changes")
	}
}

func BenchmarkReportOf100000Documents(b *testing.B) {
	p := largeRun(b, 100_000)
	var written int
	for b.Loop() {
		written = len(p.report(exitDone))
	}
	b.ReportMetric(float64(written), "page-bytes")
}
