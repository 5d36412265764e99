package suggest

import (
	"strings"
	"testing"
)

func TestHint(t *testing.T) {
	long := strings.Repeat("x", 201)
	for _, c := range []struct {
		name, typed string
		// Each candidate is its spellings, separated by "=". The first is the one that is shown.
		candidates, want string
	}{
		{"a slip is corrected", "refersh", "refresh restore", "refresh"},
		{"case and diacritics do not count", "ZOLC", "żółć", "żółć"},
		{"a short name may be two edits away", "abcd", "abxx axxx", "abxx"},
		{"a long name may differ by a third", "abcdefghi", "abcdefxxx abcdexxxx", "abcdefxxx"},
		{"a part of a name finds it", "pump", "products/tarn-pump.md", "products/tarn-pump.md"},
		{"the nearest three come first, and ties in order of text", "cat", "cow cut bat cat", "cat, or bat, or cut"},
		{"any spelling finds a name", "bill", "William=Bill", "William"},
		{"a name is offered once", "ada", "Ada=Adah Ada", "Ada"},
		{"nothing is near", "refresh", "delete", ""},
		{"very long names are not compared", long, long, ""},
	} {
		nearest := To(c.typed)
		for candidate := range strings.FieldsSeq(c.candidates) {
			spellings := strings.Split(candidate, "=")
			nearest.Consider(spellings[0], spellings...)
		}
		want := "; see the list"
		if c.want != "" {
			want = "; did you mean " + c.want + "?"
		}
		if got := nearest.Hint("; see the list"); got != want {
			t.Errorf("%s: got %q, want %q", c.name, got, want)
		}
	}
}
