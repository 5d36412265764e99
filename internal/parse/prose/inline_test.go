package prose

import "testing"

func TestInlineMarks(t *testing.T) {
	for _, c := range [][2]string{
		{Raised("10", "3", " m"), "^3"},
		{Raised("2", "n+1", ""), "^(n+1)"},
		{Raised("x", "2", "y"), "^(2)"},
		{Raised("1", "st", ""), "st"},
		{Raised("Fell", "™", ""), "™"},
		{Lowered("2", "O"), "₂"},
		{Lowered("max", ""), "_max"},
		{Struck(" not "), " ~~not~~ "},
		{Struck(" "), " "},
		{Box(true) + Box(false), "☑☐"},
		{Comment("Dana", "Too\nlow"), "[Comment by Dana: Too low]"},
		{Comment("", "Why?"), "[Comment: Why?]"},
		{Comment("Dana", " "), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
