package sync

import (
	"fmt"
	"strings"
	"testing"

	"graphsync/internal/expect"
)

// Documents and nodes that resemble each other, and must not be taken for each other.

const agreement = "The parties agree to keep in confidence all that they learn of each other, to use it for no purpose but this one, " +
	"to return every copy on request, and to answer for their staff as for themselves."

func TestADocumentFromTheSameTemplateIsAnotherDocument(t *testing.T) {
	w := newWorld(t)
	w.write("ada.md", agreement+" Signed by Ada.")
	w.refresh()
	w.query(`MATCH (d:SourceDocument {collection: $c}) SET d.approved = true`)
	w.remove("ada.md")
	w.write("bob.md", agreement+" Signed by Bob.")
	w.expect(Counts{Added: 1, Deleted: 1})
	expect.Same(t, "what is approved", w.query(`MATCH (d {collection: $c, approved: true}) RETURN d.id`), nil)
	expect.Same(t, "what a purge of the first takes", w.delete(DeleteOptions{Names: []string{"docs/ada.md"}, Purge: true}).Documents, Counts{Deleted: 1})
}

func TestAPurgeSparesWhatOnlyLooksRelated(t *testing.T) {
	w := newWorld(t)
	w.writeMany("keep", 30)
	w.write("draft.md", `Company "Final" has code "1".`)
	w.write("one.md", `Company "One" has code "1".`)
	w.write("two.md", `Company "Two" has code "2".`)
	w.write("staff.md", `Person "Ada" has code "3".`)
	w.write("secret.md", `Person "Ada" has salary "4".`)
	w.refresh()
	w.query(`MATCH (ada {collection: $c, key: 'ada'}) SET ada.phone = '555'`)
	w.rename("draft.md", "final.md")
	w.writeBytes("one.md", []byte("Withdrawn."))
	w.writeBytes("two.md", []byte("Withdrawn."))
	w.refresh()
	w.write("draft.md", `Company "Draft" has code "5".`)
	w.remove("final.md")
	w.remove("staff.md")
	w.refresh()
	for _, name := range []string{"docs/draft.md", "docs/one.md", "docs/secret.md"} {
		expect.Same(t, "what the purge of "+name+" takes", w.purge(name).Documents, Counts{Deleted: 1})
	}

	restored := w.restore(RestoreOptions{Names: []string{"docs/final.md", "docs/two.md", "docs/staff.md"}})
	expect.Same(t, "the documents that had the name, the stub and the entity", restored.Documents, Counts{Restored: 3})
	expect.Same(t, "her phone", w.query(`MATCH (ada {collection: $c, key: 'ada'}) RETURN ada.phone AS phone`), []string{`{"phone":"555"}`})
}

func TestCollapseIsSeenThroughSmallDifferences(t *testing.T) {
	w := newWorld(t)
	names := strings.Fields("ash birch cedar elm fir hazel larch")
	write := func(text func(i int, name string) string) {
		for i, name := range names {
			w.writeBytes(name+".md", []byte(text(i, name)))
		}
	}
	cutTo := func(sentences int) {
		write(func(i int, _ string) string {
			return strings.Repeat("The "+names[(i+1)%len(names)]+" grows. ", sentences)
		})
	}
	w.writeMany("keep", 3)
	cutTo(16)
	w.refresh()
	write(func(i int, name string) string {
		return fmt.Sprintf("Error 403: access to %s.md was denied. Ask your administrator, and quote the request %d.", name, 7000+i)
	})
	w.expect(Counts{Held: 7, Unchanged: 3})
	cutTo(6)
	w.expect(Counts{Changed: 7, Unchanged: 3})
	cutTo(2)
	w.expect(Counts{Held: 7, Unchanged: 3})
}

func TestTemplatedDocumentsMoveByTheirNames(t *testing.T) {
	w := newWorld(t)
	for _, folder := range []string{"old", "new"} {
		w.remove("old")
		for i := range 8 {
			w.write(fmt.Sprintf("%s/%d.md", folder, i), fmt.Sprintf("%s Number %d. See %s.", agreement, i, folder))
		}
		expect.Same(t, "the holds", w.refresh().Holds, nil)
	}
}
