package sync

import (
	"os"
	"strings"
	"testing"
)

func newLinkedWorld(t *testing.T) *world {
	w := newWorld(t)
	w.settings["extract"], w.settings["guard"] = "{kind: rules}", "{always_allow: 10}"
	return w
}

// requireLinks checks the links in the graph, and then the dead ones in the status.
func (w *world) requireLinks(want ...string) {
	w.t.Helper()
	var got []string
	for _, row := range w.query(`MATCH (s:Source {collection: $c})<-[:FROM_SOURCE]-(a)-[:LINKS_TO]->(b) RETURN DISTINCT a.name + ' to ' + b.name AS link`) {
		got = append(got, strings.TrimSuffix(strings.TrimPrefix(row, `{"link":"`), `"}`))
	}
	status, err := w.engine().Status()
	w.must(err)
	for _, source := range status.Sources {
		for _, dead := range source.DeadLinks {
			got = append(got, dead.Document+" has dead "+dead.Link)
		}
	}
	same(w.t, "the links", got, want)
}

func TestDeadLinksFollowTheirTargets(t *testing.T) {
	w := newLinkedWorld(t)
	w.write("guides/a.md", "[b](../b/) ![c](c.png) <https://example.org/>")
	same(t, "the count", w.expect(Counts{Added: 1}).DeadLinks, 1)
	w.requireLinks("docs/guides/a.md has dead ../b/")

	w.write("guides/01-b.md", "Here.")
	same(t, "the count", w.expect(Counts{Added: 1, Changed: 1}).DeadLinks, 0)
	w.requireLinks("docs/guides/a.md to docs/guides/01-b.md")

	w.rename("guides/01-b.md", "b2.md")
	w.expect(Counts{Moved: 1, Changed: 1})
	w.requireLinks("docs/guides/a.md has dead ../b/")
	w.requireFresh()

	w.must(os.RemoveAll(w.state()))
	w.expect(Counts{Unchanged: 2})
	w.requireLinks("docs/guides/a.md has dead ../b/")
}

func TestAFaultInFrontMatterIsNamedOnce(t *testing.T) {
	w := newLinkedWorld(t)
	w.writeBytes("a.md", []byte("---\nauthor: Dana Holt\ntitle: Pumps: a guide\n---\n[[b]]\n"))
	warnings := w.expect(Counts{Added: 1}).Warnings
	if len(warnings) != 1 || warnings[0].Document != "docs/a.md" || warnings[0].Line != 3 {
		t.Fatalf("warnings %+v", warnings)
	}
	contains(t, "the export", w.export(), "Dana Holt", `"title":"Pumps: a guide"`)

	w.write("b.md", "Here.")
	same(t, "the warnings of a rebuild for links", w.expect(Counts{Added: 1, Changed: 1}).Warnings, nil)
}
