package sync

import (
	"strings"
	"testing"

	"graphsync/internal/expect"
)

func TestPatternsFollowFoldersAndHeadings(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.settings["extract"] = `{rules: {patterns: [
		{under: Owners, match: '(?m)^- (.+)$', label: Person, from: {label: Team, name: "${folder}"}, relationship: OWNED_BY},
		{under: Duties, match: '(?m)^(\w+) checks', label: Person, from: {label: Duty, name: "${title}: ${heading}"}, relationship: DONE_BY}]}}`
	stated := func(want ...string) {
		t.Helper()
		var got []string
		for _, row := range w.server.Query(t, `MATCH (a {collection: $c})-[:OWNED_BY|DONE_BY]->(b) RETURN a.name + ' > ' + b.name AS pair ORDER BY pair`, map[string]any{"c": w.collection}) {
			got = append(got, row["pair"].(string))
		}
		expect.Same(t, "the relationships", got, want)
		w.requireFresh()
	}
	// The lists share the first passage. The last passage has its heading only in its context.
	page := "# The *Fell* pump\n\n## Users\n\n- ADA\n- Cy\n\n## Owners\n\n- Ada\n\n### Deputies\n\n- Bo\n\n## Duties\n\n### Seals\n\n" +
		paragraph("They wear.") + "\n\n" + paragraph("Di is new.\n\nDi checks them weekly.") + "\n"
	w.writeBytes("pumps/team.md", []byte(page))
	w.expect(Counts{Added: 1})
	const duty = "The Fell pump: Seals > Di"
	stated(duty, "pumps > Ada", "pumps > Bo")
	expect.Same(t, "the words for an owner", quotations(w.why("pumps", "OWNED_BY", "Ada").Passages), "- Ada")
	expect.Same(t, "the words for a duty", quotations(w.why("The Fell pump: Seals", "DONE_BY", "Di").Passages), "Di checks them weekly.")

	w.rename("pumps/team.md", "valves/team.md")
	w.expect(Counts{Moved: 1})
	stated(duty, "valves > Ada", "valves > Bo")

	page = strings.NewReplacer("## Users", "## Owners", "## Owners", "## Alumni", "### Seals", "### Bolts").Replace(page)
	w.writeBytes("valves/team.md", []byte(page))
	w.refresh()
	stated("The Fell pump: Bolts > Di", "valves > ADA", "valves > Cy")
	expect.Same(t, "the words after the headings changed", quotations(w.why("valves", "OWNED_BY", "Ada").Passages), "- ADA")
	w.expect(Counts{Unchanged: 1})
}
