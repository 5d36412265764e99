package symbol

import "testing"

func TestCharacter(t *testing.T) {
	for _, c := range []struct {
		font       string
		code, want rune
	}{
		{"symbol", 'm', 'µ'}, {"symbol", 0xf0a3, '≤'}, {"symbol", 'Ω', 'Ω'}, {"symbol", '\n', '\n'},
		{"wingdings", 0xfe, '☑'}, {"marlett", 'a', '\ufffd'}, {"arial", 'm', 'm'},
	} {
		if got := Character(c.font, c.code); got != c.want {
			t.Errorf("%U in %s: got %c, want %c", c.code, c.font, got, c.want)
		}
	}
}
