package sync

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"graphsync/internal/expect"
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
	expect.Same(w.t, "the links", got, want)
}

func TestDeadLinksFollowTheirTargets(t *testing.T) {
	w := newLinkedWorld(t)
	w.write("guides/a.md", "[b](../b/) ![c](c.png) <https://example.org/>")
	expect.Same(t, "the count", w.expect(Counts{Added: 1}).DeadLinks, 1)
	w.requireLinks("docs/guides/a.md has dead ../b/")

	w.write("guides/01-b.md", "Here.")
	expect.Same(t, "the count", w.expect(Counts{Added: 1, Relinked: 1}).DeadLinks, 0)
	w.requireLinks("docs/guides/a.md to docs/guides/01-b.md")

	w.rename("guides/01-b.md", "b2.md")
	w.expect(Counts{Moved: 1, Relinked: 1})
	w.requireLinks("docs/guides/a.md has dead ../b/")
	w.requireFresh()

	w.must(os.RemoveAll(w.state()))
	w.expect(Counts{Unchanged: 2})
	w.requireLinks("docs/guides/a.md has dead ../b/")
}

func TestAnEditReadsNoRowButThoseOfItsNewLinks(t *testing.T) {
	w := newLinkedWorld(t)
	const links = "[[B]] [gone](gone.md) <https://example.org/>"
	w.write("a.md", links)
	w.write("deep/b.md", "Here.")
	w.write("c.md", "There.")
	w.write("z.md", "Unrelated.")
	w.refresh()
	// Reading this row would make the refresh recover the ledger, and say so.
	w.damage("manifest.db", `UPDATE documents SET record = '{' WHERE id = 'docs/z.md'`)
	w.write("a.md", links, "And [c](c.md).")
	expect.Same(t, "the notices", w.expect(Counts{Changed: 1, Unchanged: 3}).Notices, nil)

	w.write("a.md", links, "And [c](c.md), and [[Z]].")
	contains(t, "the notices after a link that needs all names", fmt.Sprint(w.refresh().Notices), "manifest.db was damaged")
	w.requireLinks("docs/a.md to docs/c.md", "docs/a.md to docs/deep/b.md", "docs/a.md to docs/z.md", "docs/a.md has dead gone.md")
	w.requireFresh()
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
	expect.Same(t, "the warnings of a rebuild for links", w.expect(Counts{Added: 1, Relinked: 1}).Warnings, nil)
}

func TestLinksFollowTheNamesThatDocumentsGiveThemselves(t *testing.T) {
	w := newLinkedWorld(t)
	w.write("a.md", "See [[Big Pump]].")
	w.write("b.md", "See [it](/pumps/).")
	w.writeBytes("z.md", []byte("---\naliases: [Big Pump]\n---\nA pump, and all that there is to say of it.\n"))
	w.expect(Counts{Added: 3})
	w.requireLinks("docs/a.md to docs/z.md", "docs/b.md has dead /pumps/")

	w.writeBytes("z.md", []byte("---\npermalink: /pumps/\n---\nA pump, and all that there is to say of it.\n"))
	expect.Same(t, "the preview", w.refresh(RefreshOptions{DryRun: true}).Documents, Counts{Changed: 1, Relinked: 2})
	w.expect(Counts{Changed: 1, Relinked: 2})
	w.requireLinks("docs/b.md to docs/z.md", "docs/a.md has dead [[Big Pump]]")

	w.rename("z.md", "y/x.md")
	w.expect(Counts{Moved: 1, Relinked: 1, Unchanged: 1})
	w.requireLinks("docs/b.md to docs/y/x.md", "docs/a.md has dead [[Big Pump]]")
	w.requireFresh()
}

func TestLinksFollowTargetsInOtherSources(t *testing.T) {
	const address = "https://example.org/book/seals/"
	const linked, dead = "notes/a.md to site/seals.md", "notes/a.md has dead " + address
	w := newLinkedWorld(t)
	publishAt := func(url string) {
		w.settings["sources"] = fmt.Sprintf("[{name: notes, path: %q}, {name: site, path: %q, public_url: %q}]", w.docs+"/notes", w.docs+"/site", url)
	}
	onlySite := RefreshOptions{Paths: []string{filepath.Join(w.docs, "site", "index.md"), filepath.Join(w.docs, "site", "seals.md")}}
	w.write("notes/a.md", "Some words first. See [seals]("+address+").")
	w.write("site/index.md", "The start.")
	w.write("site/seals.md", "Seals.")
	publishAt("")
	w.expect(Counts{Added: 3})
	w.requireLinks()

	publishAt("https://example.org/book")
	w.expect(Counts{Relinked: 1, Unchanged: 2})
	w.requireLinks(linked)
	w.requireFresh()
	why, err := w.engine().Why(t.Context(), WhyOptions{Name: "notes/a.md", Type: "LINKS_TO", Other: "site/seals.md"})
	w.must(err)
	if quoted := why.Facts[0].Passages[0]; quoted.PassageOnly || !strings.Contains(quoted.Words, address) {
		t.Fatalf("quoted %+v", quoted)
	}

	w.remove("site/seals.md")
	w.refresh(onlySite)
	w.requireLinks(dead)
	w.write("site/seals.md", "Seals again.")
	w.refresh(onlySite)
	w.requireLinks(linked)

	w.delete(DeleteOptions{Names: []string{"site/seals.md"}, Confirm: true})
	w.requireLinks(dead)
	w.restore(RestoreOptions{Names: []string{"site/seals.md"}})
	w.requireLinks(linked)

	publishAt("https://example.org/manual")
	w.refresh(onlySite)
	w.requireLinks()
	w.expect(Counts{Unchanged: 3})
	w.requireFresh()
}
