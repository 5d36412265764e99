package render

import (
	"strings"
	"testing"
)

func TestMarksAreTheOnlyStylesThatReachATerminal(t *testing.T) {
	for bold, want := range map[bool]string{true: "> é\\x1b[2J \x1b[1mpump\x1b[0m.\n", false: "> é\\x1b[2J pump.\n"} {
		var out strings.Builder
		Printer{Out: &out, Bold: bold}.SayMarked("> ", "é\x1b[2J pump.", [][2]int{{6, 10}})
		if out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}
