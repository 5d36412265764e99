package source

import (
	"testing"

	"graphsync/fact"
	"graphsync/manifest"
)

func TestRereadingLastsUntilTheDocumentChanges(t *testing.T) {
	row := manifest.Document{Seen: manifest.Version{Stamp: "a", SHA256: "A"}, Published: fact.Pointer{SHA256: "A"}}
	for _, step := range []struct{ name, published, stamp, rereads, digest, want string }{
		{"an upgrade", "A", "b", "a", "B", "A"},
		{"the next run", "A", "b", "", "B", "A"},
		{"another upgrade, before consent", "A", "c", "b", "C", "A"},
		{"another upgrade, after consent", "C", "d", "c", "D", "C"},
		{"an edit", "C", "e", "", "E", ""},
		{"a proof about another version", "E", "f", "a", "F", ""},
	} {
		row.Published.SHA256 = step.published
		row.Seen = observeListed(row, fact.Entry{Stamp: step.stamp, Rereads: step.rereads}, true).Version
		if row.Seen.SHA256 = step.digest; row.Seen.Rereads != step.want {
			t.Errorf("%s: rereads %q, want %q", step.name, row.Seen.Rereads, step.want)
		}
	}
}
