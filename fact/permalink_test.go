package fact

import "testing"

func TestLinksMarkLinesAsEachForgeDoes(t *testing.T) {
	for _, c := range []struct {
		permalink Permalink
		lines     Lines
		want      string
	}{
		{"https://github.com/o/r/blob/c0ffee/{path}", Lines{3, 5}, "https://github.com/o/r/blob/c0ffee/d/a%20%231.md?plain=1#L3-L5"},
		{"https://github.com/o/r/blob/c0ffee/{path}", Lines{}, "https://github.com/o/r/blob/c0ffee/d/a%20%231.md"},
		{"https://gitlab.com/o/r/-/blob/c0ffee/{path}", Lines{3, 5}, "https://gitlab.com/o/r/-/blob/c0ffee/d/a%20%231.md?plain=1#L3-5"},
		{"https://example.org/o/blob/src/commit/c0ffee/{path}", Lines{3, 3}, "https://example.org/o/blob/src/commit/c0ffee/d/a%20%231.md?display=source#L3"},
		{"https://example.org/r/tree/{path}?id=c0ffee", Lines{3, 5}, "https://example.org/r/tree/d/a%20%231.md?id=c0ffee"},
		{"", Lines{3, 5}, "git://example.org/r"},
	} {
		p := Pointer{ID: "docs/d/a #1.md", URI: "git://example.org/r", Permalink: c.permalink}
		if got := p.Link(nil, nil, c.lines); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
