package page

import (
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/result"
)

func TestPassagesAreReadableAndStayText(t *testing.T) {
	for _, c := range []struct {
		text, marked, want string
		format             fact.Format
		context            fact.Context
	}{
		{text: "# Pumps\n\nA *fast* \\*pump\\* &amp; `a<b`", want: `<h2 dir="auto">Pumps</h2><p dir="auto">A <em>fast</em> *pump* &amp; <code>a&lt;b</code></p>`},
		{text: "---\nby: Ada\n---\nAda wrote.", marked: "Ada w", want: "<pre>---\nby: Ada\n---\n</pre>" + `<p dir="auto"><mark title="a fact"><a href="#f">Ada w</a></mark>rote.</p>`},
		{text: "[Ada](https://example.org/?a&b)", marked: "Ada", want: `<p dir="auto"><a href="https://example.org/?a&amp;b" rel="noreferrer"><mark title="a fact">Ada</mark></a></p>`},
		{text: "[a](javascript:alert(1)) <javascript:b> ![c](https://example.org/c.png)", want: `<p dir="auto">a javascript:b <span class="quiet">picture: c</span></p>`},
		{text: "<script>\na()\n</script>\n\nb <img src=x>", want: "<pre>&lt;script&gt;\na()\n&lt;/script&gt;\n</pre>" + `<p dir="auto">b &lt;img src=x&gt;</p>`},
		{text: "[a]: https://example.org", want: "<pre>[a]: https://example.org</pre>"},
		{text: "# code\n```\nprose", marked: "code", context: fact.Context{InCode: true}, want: `<pre># <mark title="a fact"><a href="#f">code</a></mark>` + "\n</pre>" + `<p dir="auto">prose</p>`},
		{text: "| 1 |", context: fact.Context{Columns: "| n |"}, want: `<div class="wide" tabindex="0"><table><tr><th>n</th></tr><tr><td>1</td></tr></table></div>`},
		{text: "# not *Markdown*", format: fact.Plain, want: "<pre># not *Markdown*</pre>"},
	} {
		at := strings.Index(c.text, c.marked)
		marks := []mark{{at, at + len(c.marked), anchor{"a fact", "#f"}}}
		if got := readable(result.ShownPassage{Text: c.text, Context: c.context}, c.format, c.context.IsZero(), marks); string(got) != "<div>"+c.want+"</div>" {
			t.Errorf("%q gives\n%s, want\n%s", c.text, got, c.want)
		}
	}
}
