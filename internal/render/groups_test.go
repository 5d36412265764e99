package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"graphsync/internal/result"
)

// held returns n held documents, whose ids have their number in them.
func held(n int, idFormat, reason string) (steps []result.Step) {
	for i := range n {
		steps = append(steps, result.Step{Action: result.Held, Document: fmt.Sprintf(idFormat, i), Reason: reason})
	}
	return steps
}

func grouped(steps ...[]result.Step) []string {
	var out strings.Builder
	Printer{Out: &out}.SayGroups(slices.Concat(steps...))
	return strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
}

func TestSayGroups(t *testing.T) {
	withdrawn := held(3, "docs/legal/old/%d.md", "gone")
	for _, c := range []struct {
		name      string
		got, want []string
	}{
		{"a few documents are each named", grouped(withdrawn[:2]), []string{
			"  held      docs/legal/old/0.md: gone",
			"  held      docs/legal/old/1.md: gone",
		}},
		{"a small folder shows among many other documents", grouped(held(400, "docs/archive/%d.md", "gone"), withdrawn), []string{
			"  held      400 documents in docs/archive/: gone (0.md, 1.md, 2.md, …)",
			"  held      3 documents in docs/legal/old/: gone (0.md, 1.md, 2.md)",
		}},
		{"it still shows when they are in many subfolders", grouped(held(400, "docs/archive/%d/a.md", "gone"), withdrawn), []string{
			"  held      400 documents in docs/archive/: gone (0/a.md, 1/a.md, 2/a.md, …)",
			"  held      3 documents in docs/legal/: gone (old/0.md, old/1.md, old/2.md)",
		}},
		{"another reason is another group", grouped(held(400, "docs/%d.md", "gone"), held(1, "docs/z%d.md", "emptied")), []string{
			"  held      docs/z0.md: emptied",
			"  held      400 documents in docs/: gone (0.md, 1.md, 2.md, …)",
		}},
	} {
		if diff := cmp.Diff(c.want, c.got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
	if lines := grouped(held(400, "docs/%d/a.md", "gone"), withdrawn); len(lines) != 401 || !strings.Contains(lines[400], "3 documents in docs/legal/") {
		t.Errorf("of 401 folders at the top of a source, %d are listed, and the last is %q", len(lines), lines[len(lines)-1])
	}
}
