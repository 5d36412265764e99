package history

import (
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/manifest"
)

func TestARealNameGoesBeforeAGlob(t *testing.T) {
	ledger, err := manifest.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer ledger.Close()
	for _, path := range []string{"plan[1].md", "plan[12].md", "plan1.md", "plan2.md", "plan3.md", "[old]/a.md", "d/a.md", "why?.md", "whys.md"} {
		if err := ledger.Update("test", func(l *manifest.Ledger) error {
			return l.Save(manifest.Document{ID: "docs/" + path, Published: fact.Pointer{Generation: "g"}})
		}); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]string{
		"plan[1].md": "docs/plan[1].md", "plan[12].md": "docs/plan[12].md", "why?.md": "docs/why?.md",
		"[old]": "docs/[old]/a.md", "docs/[old]/*.md": "docs/[old]/a.md",
		"plan[2-3].md": "docs/plan2.md docs/plan3.md", "plan[3].md": "",
	} {
		rows, err := History{Ledger: ledger}.Find([]string{name})
		var ids []string
		for _, row := range rows {
			ids = append(ids, row.ID)
		}
		if got := strings.Join(ids, " "); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
