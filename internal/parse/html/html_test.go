package html_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"graphsync/fact"
	"graphsync/internal/parse/html"
)

func read(t *testing.T, source, contentType string) html.Page {
	t.Helper()
	base := &url.URL{Scheme: "https", User: url.UserPassword("u", "secret"), Host: "example.org", Path: "/docs/a.html"}
	page, err := html.Read([]byte(source), contentType, base, false)
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func TestMainText(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"landmarks": {`<header>Site</header><nav>Home</nav><p>Advert</p><main><h1>Pump</h1><script nonce="1">x()</script><p>Text</p><footer>12:01</footer></main>`, "# Pump|Text"},
		"no main":   {`<div id="header">Site</div><div class="sidebar">More</div><p>Text</p><div class="x footer">12:01</div>`, "Text"},
		"article":   {`<header>Site</header><article><header><h1>Pump</h1></header>Text<footer>By Ada</footer></article><footer>12:01</footer>`, "# Pump|Text|By Ada"},
		"H1 apart":  {`<header><h1>Pump</h1>12:01</header><main>Text</main>`, "# Pump|Text"},
		"section":   {`<div class="section" id="navigation"><h2>Navigation<a href="#navigation">¶</a></h2>By stars</div>`, "## Navigation|By stars"},
		"index": {`<main><h1>Index</h1><nav><ul><li><a href="b.html">B</a><ol><li><p>C</ol></ul></nav></main>`,
			"# Index|- [B](https://example.org/docs/b.html)|  - C"},
		"card":           {`<a href="/b"><h2>B</h2><p>About</p></a>`, "## [B](https://example.org/b)|[About](https://example.org/b)"},
		"own characters": {"<p>a_b *c*  <b>[d]</b>\n&lt;e&gt;&nbsp;1. f<br>10<sup>3</sup> <del>9</del>", "a_b *c* [d] <e> 1. f\n10^3 ~~9~~"},
		"code":           {"<pre><span># a</span>\n  ```</pre>", "````\n# a\n  ```\n````"},
		"hidden":         {`<p hidden>a<p style="display: none">b</p><noscript>c</noscript><button>Copy</button><div role="tabpanel" hidden>Tab</div>`, "Tab"},
		"table": {`<table><caption>Staff</caption><tr><th rowspan="2">Name<th colspan="2">Pay<tr><th>Base<th>Bonus<tr><td rowspan="2">Ada<td>1<td>2<tr><td>3<td>4</table>`,
			"Staff|Name: Ada; Pay / Base: 1; Pay / Bonus: 2|Name: Ada; Pay / Base: 3; Pay / Bonus: 4"},
		"bold header":  {`<table><tr><td><b>Name</b><td><b>Born</b><tr><td>Ada<td>1985</table>`, "Name: Ada; Born: 1985"},
		"facts table":  {`<table><tr><th>Name<td>Ada<tr><th>Born:<td>1985</table>`, "Name: Ada|Born: 1985"},
		"layout table": {`<table><tr><td><p>One<p>Two<td>Three</table>`, "One|Two|Three"},
	} {
		if got := strings.ReplaceAll(read(t, c.source, "").Text, "\n\n", "|"); got != c.want {
			t.Errorf("%s:\ngot  %q\nwant %q", name, got, c.want)
		}
	}
}

func TestWhatACrawlerNeeds(t *testing.T) {
	got := read(t, `<title>A &amp; B</title><base href="/v2/"><link rel="Canonical" href="a">
		<meta name="ROBOTS" content="noindex, nofollow"><meta http-equiv="refresh" content="0; URL='next?a=1'">
		<nav><a href=" b.html#top ">B</a><a href="javascript:x()">X</a><a href="100%.pdf">C</a><a name="d"></a></nav>
		<iframe src="//other.example/e"></iframe><input type="PASSWORD"><svg><title>Icon</title></svg>`, "")
	want := html.Page{
		Title: "A & B", Canonical: "https://example.org/v2/a", Refresh: "https://example.org/v2/next?a=1",
		Links: []string{"https://example.org/v2/b.html#top", "https://example.org/v2/100%25.pdf", "https://other.example/e"},
		Text:  "Icon", Omitted: fact.Drops{"unread frames": 1},
		NoIndex: true, NoFollow: true, HasPassword: true,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	got = read(t, `<meta name="robots" content="max-image-preview: none"><meta http-equiv="refresh" content="300">
		<noscript><meta http-equiv="refresh" content="0;url=/no-script"></noscript>`, "")
	if diff := cmp.Diff(html.Page{}, got); diff != "" {
		t.Error(diff)
	}
}

func TestEncodings(t *testing.T) {
	padding := "<!--" + strings.Repeat(" ", 2000) + "-->"
	for name, c := range map[string]struct{ source, contentType string }{
		"header wins":       {"<meta charset=utf-8>Zo\xeb", "text/html; charset=ISO-8859-1"},
		"mark wins":         {"\xef\xbb\xbfZoë", "text/html; charset=ISO-8859-1"},
		"late declaration":  {padding + "<meta http-equiv=Content-Type content='text/html; charset=macintosh'>Zo\x91", ""},
		"undeclared UTF-8":  {padding + "Zoë", "text/html"},
		"undeclared legacy": {"Zo\xeb", "text/html"},
		"stray byte unseen": {"Zoë<footer>\xa9</footer>", "text/html; charset=utf-8"},
	} {
		if got := read(t, c.source, c.contentType).Text; got != "Zoë" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	var unclosed strings.Builder
	for i := range 400 {
		fmt.Fprintf(&unclosed, "<b id=%d>", i)
	}
	var streamed strings.Builder // each part belongs within the next
	for i := range 5000 {
		fmt.Fprintf(&streamed, `<div hidden id="S:%d"><template id="P:%d"></template></div>`, i+1, i)
	}
	for want, source := range map[string]string{
		"512 deep":             streamed.String(),
		"nested more than 512": strings.Repeat("<div>", 100_000),
		"2 million":            "<p>" + unclosed.String() + strings.Repeat("<p>a", 100_000),
		"8 MiB":                `<a href="` + strings.Repeat("a", 1<<20) + `">` + strings.Repeat("<div>a</div>", 1000),
		"not valid utf-8":      "<p>Zo\xeb",
		"binary":               "\x00\x01",
		"32 MiB of links":      `<base href="/` + strings.Repeat("a", 1<<20) + `">` + strings.Repeat(`<a href="#a">a</a>`, 1000),
	} {
		if _, err := html.Read([]byte(source), "text/html; charset=utf-8", &url.URL{Scheme: "https", Host: "example.org"}, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
