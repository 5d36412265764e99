package sync

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/expect"
)

const teamsMapping = `{kind: records, match: [docs/teams.*], records: [{each: "$.teams[*]", label: Team, name: "${name}", properties: {chat: "${chat}"},
  related: [{each: "$.leads[*]", label: Person, name: "${.}", relationship: LEADS, reverse: true}]}]}`

func team(name, chat, lead string) string {
	return fmt.Sprintf("  - name: %s\n    chat: %s\n    leads: [%s]\n", name, chat, lead)
}

func (w *world) writeTeams(teams ...string) {
	w.writeBytes("teams.yaml", []byte("teams:\n"+strings.Join(teams, "")))
}

// factsIn leaves the documents out of an export.
func factsIn(export string) string {
	return export[max(0, strings.Index(export, `{"kind":"passage"`)):]
}

func TestRecordsAreWithdrawnExactlyAndCiteTheirLines(t *testing.T) {
	w := newModelRig(t)
	w.useExtractors("{kind: rules}", teamsMapping)
	w.useEmbedder("e", 16)
	pumps, seals, valves := team("Pumps", "p", "Ada"), team("Seals", "s", "Bo"), team("Valves", "v", "Ada")
	w.writeTeams(pumps, seals, valves)
	w.writeBytes("a.md", []byte("---\nauthor: ADA\n---\nHello."))
	w.writeBytes("other.yaml", []byte("a: 1"))
	w.expect(Counts{Added: 2})
	w.sent(0, 4)
	expect.Same(t, "the passages that state Ada", w.explain("Ada").Facts[0].Claims, 3)
	cited := func() Citation { return w.explain("Bo", "LEADS", "Seals").Facts[0].Passages[0] }
	expect.Same(t, "the citation", fmt.Sprint(cited().Lines, cited().By), "[5 7] [records]")
	expect.Same(t, "its words", cited().Words, "- Bo … name: Seals")

	w.writeTeams(valves, team("Pumps", "p", "Cy"), "\n  # A comment.\n", seals)
	report := w.expect(Counts{Changed: 1, Unchanged: 1})
	w.sent(0, 1)
	expect.Same(t, "the relationships", report.Graph.Relationships, Tally{Added: 1, Removed: 1})
	expect.Same(t, "the lines", cited().Lines, fact.Lines{10, 12})
	w.requireFresh()

	before := w.export()
	w.writeBytes("teams.yaml", []byte(`{"teams": [{"leads": ["Ada"], "chat": "v", "name": "Valves"}, {chat: s, name: Seals, leads: [Bo]}, {name: Pumps, chat: p, leads: [Cy]}]}`))
	w.expect(Counts{Changed: 1, Unchanged: 1})
	expect.Same(t, "the facts after reformatting", factsIn(w.export()), factsIn(before))
}

func TestTwoEqualRowsAreRemovedOneAtATime(t *testing.T) {
	w := newWorld(t)
	w.useExtractors(`{kind: records, records: [{label: Person, name: "${name}", related: [{label: Site, name: "${site}", relationship: AT}]}]}`)
	write := func(rows ...string) Tally {
		w.writeBytes("a.csv", []byte("name,site\nBo,Turku\nCy,Turku\n"+strings.Join(rows, "")))
		return w.refresh().Graph.Relationships
	}
	expect.Same(t, "both", write("Ada,Oslo\n", "Ada,Oslo\n"), Tally{Added: 3})
	expect.Same(t, "one", write("Ada,Oslo\n"), Tally{})
	expect.Same(t, "none", write(), Tally{Removed: 1})
	w.requireFresh()
}

func TestAFileOfRecordsThatGoesWrongKeepsItsFacts(t *testing.T) {
	w := newWorld(t)
	w.useExtractors("{kind: rules}", teamsMapping)
	teams := []string{team("A", "a", "Ada"), team("B", "b", "Bo"), team("C", "c", "Cy"), team("D", "d", "Di"), team("E", "e", "Ed")}
	w.writeTeams(teams...)
	w.refresh()
	before := w.export()

	w.writeTeams(teams[0], "  - name: [B\n")
	contains(t, "the reason", reasonGiven(t, w.expect(Counts{Failed: 1}), "docs/teams.yaml"), "line ")
	w.writeBytes("teams.yaml", []byte("groups:\n"+strings.Join(teams, "")))
	w.expect(Counts{Held: 1})
	w.writeTeams(strings.ReplaceAll(strings.Join(teams, ""), "name:", "title:"))
	w.expect(Counts{Held: 1})
	w.writeTeams(teams[:2]...)
	w.expect(Counts{Held: 1})
	expect.Same(t, "the export", w.export(), before)
	w.writeTeams(teams[:3]...)
	w.expect(Counts{Changed: 1})
}

func TestOneFileThatLosesManyRecordsIsHeldAmongOtherDocuments(t *testing.T) {
	w := newWorld(t)
	w.useExtractors("{kind: rules}", `{kind: records, match: [docs/a.csv, docs/b.csv], records: [{label: Part, name: "${id}"}]}`)
	rows := "id\n1\n2\n3\n4\n5\n6\n7\n8\n"
	w.writeBytes("a.csv", []byte(rows))
	w.writeBytes("b.csv", []byte("id\n9\n"))
	w.refresh()
	before := w.export()
	for _, cut := range []string{"", "id\n1\n2\n", strings.Replace(rows, "id", "code", 1)} {
		w.writeBytes("a.csv", []byte(cut))
		w.expect(Counts{Held: 1, Unchanged: 1})
		w.expect(Counts{Held: 1, Unchanged: 1})
		w.writeBytes("a.csv", []byte(rows))
		w.expect(Counts{Unchanged: 2})
	}
	w.rename("a.csv", "c.csv")
	w.expect(Counts{Held: 1, Unchanged: 1})
	w.rename("c.csv", "a.csv")
	w.expect(Counts{Unchanged: 2})
	expect.Same(t, "the export", w.export(), before)

	w.writeBytes("a.csv", []byte("id\n1\n"))
	w.expect(Counts{Held: 1, Unchanged: 1})
	w.delete(DeleteOptions{Confirm: true})
	w.requireFresh()
}

func TestAHoldOrATrialNamesTheMappingThatFindsNothing(t *testing.T) {
	w := newWorld(t)
	w.useExtractors(teamsMapping)
	w.writeTeams(team("Pumps", "p", "Ada"))
	w.refresh()
	w.writeBytes("teams.yaml", []byte("groups:\n"+team("Pumps", "p", "Ada")))
	contains(t, "the refresh's warnings", fmt.Sprint(w.expect(Counts{Held: 1}).Warnings), "$.teams[*]", `"groups"`)
	trial := w.try("teams.yaml")
	contains(t, "the trial's warnings", fmt.Sprint(trial.Warnings), "$.teams[*]", `"groups"`)
	expect.Same(t, "what would go", changesOf(trial), []string{"deleted Ada", "deleted Ada LEADS Pumps", "deleted Pumps"})
}

func TestEachGlobThatMatchesNothingIsReported(t *testing.T) {
	w := newWorld(t)
	w.useExtractors(`{kind: rules, match: [docs/a.md, docs/typo.md, guides/*]}`)
	w.writeBytes("a.md", []byte("Hello."))
	warnings := w.refresh().Warnings
	expect.Same(t, "the number of warnings", len(warnings), 2)
	contains(t, "the first", warnings[0].Reason, `"docs/typo.md"`)
	lacks(t, "the first", warnings[0].Reason, "source's name")
	contains(t, "the second", warnings[1].Reason, `"guides/*"`, "source's name")
}

func TestWhatAMappingDoesNotFindIsReportedOnce(t *testing.T) {
	w := newWorld(t)
	w.useExtractors(`{kind: records, records: [{label: Person, name: "${name}", properties: {site: "${site}", age: "${agee}"}}]}`)
	w.writeBytes("a.csv", []byte("name,age\nAda,3\n,4\nBo,5\n"))
	w.writeBytes("b.jsonl", []byte(`{"name": "Cy", "site": "Oslo"}`))
	warnings := w.refresh().Warnings
	expect.Same(t, "the number of warnings", len(warnings), 2)
	contains(t, "the warnings", fmt.Sprint(warnings), "docs/a.csv 3 ", "agee", `["age" "name" "site"]`)
	expect.Same(t, "the next run's", len(w.refresh().Warnings), 0)
}

func TestASecretInARecordReachesNoProperty(t *testing.T) {
	w := newWorld(t)
	w.useExtractors(teamsMapping)
	w.settings["redact"] = `[{match: 'chat: s\w+'}]`
	w.writeTeams(team("Pumps", madeUpToken(), "Ada"), team("Seals", "sesame", "Bo"))
	w.refresh()
	lacks(t, "the graph", fmt.Sprint(w.query(`MATCH (n {collection: $c}) RETURN properties(n)`)), madeUpToken(), "sesame")
	contains(t, "the export", w.export(), `"key":"seals"`)
}

func TestAMappingThatSelectsNothingIsReportedWithoutItsParts(t *testing.T) {
	w := newWorld(t)
	w.useExtractors(teamsMapping)
	w.writeBytes("teams.yaml", []byte("groups:\n"+team("Pumps", "p", "Ada")))
	warnings := w.refresh().Warnings
	expect.Same(t, "the number of warnings", len(warnings), 1)
	contains(t, "the warning", warnings[0].Reason, "$.teams[*]", `"groups"`)
}

func TestALargeFileOfRecordsEqualsAFirstBuildAfterEachChange(t *testing.T) {
	w := newWorld(t)
	w.useExtractors(`{kind: records, records: [{label: Part, name: "${id}", properties: {size: "${size}"},
  related: [{label: Site, name: "${site}", relationship: AT}]}]}`)
	const n = fact.ManyPassages + 100
	rows := make([]string, n)
	for i := range rows {
		rows[i] = fmt.Sprintf("p%d,%d,site%d\n", i, i, i%7)
	}
	write := func(name string) { w.writeBytes(name, []byte("id,size,site\n"+strings.Join(rows, ""))) }
	write("a.csv")
	w.writeBytes("b.csv", []byte("id,size,site\nq,1,site0\n"))
	expect.Same(t, "the entities of the load", w.refresh().Graph.Entities, Tally{Added: n + 8})

	rows[5], rows[n-1] = "p5,0,site9\n", ""
	slices.Reverse(rows)
	write("a.csv")
	effect := w.expect(Counts{Changed: 1, Unchanged: 1}).Graph
	expect.Same(t, "the entities", effect.Entities, Tally{Added: 1, Changed: 1, Removed: 1})
	expect.Same(t, "the relationships", effect.Relationships, Tally{Added: 1, Removed: 2})
	expect.Same(t, "the lines of the first row", w.explain("p0").Facts[0].Passages[0].Lines, fact.Lines{n, n})
	w.requireFresh()

	w.rename("a.csv", "c.csv")
	expect.Same(t, "the entities of a move", w.expect(Counts{Moved: 1, Unchanged: 1}).Graph.Entities, Tally{})
	w.requireFresh()

	before := w.export()
	deletion := w.delete(DeleteOptions{Names: []string{"docs/c.csv"}, Confirm: true})
	expect.Same(t, "the entities of a deletion", deletion.Graph.Entities, Tally{Removed: n + 6})
	w.restore(RestoreOptions{Run: deletion.Run})
	expect.Same(t, "the facts after restoring", factsIn(w.export()), factsIn(before))
}

func TestAFileThatLosesItsMappingIsLeftOutByTheSettings(t *testing.T) {
	w := newWorld(t)
	w.useExtractors("{kind: rules}", teamsMapping)
	w.writeTeams(team("Pumps", "p", "Ada"))
	w.writeBytes("a.md", []byte("Hello."))
	w.refresh()
	w.useExtractors("{kind: rules}")
	report, err := w.engine().Refresh(t.Context(), RefreshOptions{DryRun: true})
	w.must(err)
	contains(t, "the plan", fmt.Sprint(report.Steps), "docs/teams.yaml", "left out by your settings")
}

func TestAFilterFindsItsFieldInAnyCase(t *testing.T) {
	w := newWorld(t)
	w.useExtractors(`{kind: records, records: [{each: "$[?@.name != 'Total']", label: Part, name: "${name}"}]}`)
	w.writeBytes("a.csv", []byte("Name,n\nSeal,1\nTotal,1\n"))
	expect.Same(t, "the entities", w.refresh().Graph.Entities, Tally{Added: 1})
}
