package html_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"graphsync/fact"
	"graphsync/internal/parse/html"
)

// meanings has pairs of a page and its text, with | between paragraphs.
func meanings() [][2]string {
	const square = `<math><semantics><msup><mi>x</mi><mn>2</mn></msup><annotation encoding="application/x-tex">x^{2}</annotation></semantics></math>`
	return [][2]string{
		{`2<sup>n</sup> H<sub>2</sub>O 101<sub>2</sub> x<sub>i</sub>y 3<sup>rd</sup> fact<sup>[1]</sup>`, "2^n H₂O 101₂ x_(i)y 3rd fact[1]"},
		{`10<sup>-</sup><span><sup>3</sup></span> e<sup>x<sup>2</sup></sup> m<span style="Vertical-Align: super">2</span>`, "10^-3 e^(x^2) m^2"},
		{`1<sup>1</sup>&frasl;<sub>2</sub> in, <sup>a+b</sup>/<sub>c</sub>`, "1 1/2 in, (a+b)/c"},
		{`may<s> not </s>sell <strike>a</strike><del>b <s>c</s></del> <span style="text-decoration:underline line-through">9</span><s></s>`, "may ~~not~~ sell ~~ab c~~ ~~9~~"},
		{`<del><p>One<p><a href="x">Two</a></p></del><ul><li style="text-decoration-line:line-through">Three</ul>`, "~~One~~|~~[Two](x)~~|- ~~Three~~"},
		{`<table><tr><th>A<th>B<tr style="text-decoration:line-through"><td>x<td>1<tr><td>y<td style="vertical-align:sub">2</table>`, "A: ~~x~~; B: ~~1~~|A: y; B: 2"},
		{`<style>/* a */ .c1{text-decoration:line-through}@media print{.c2{color:red}.c3{vertical-align:sub}}span.c4,.c5{vertical-align:super}</style>` +
			`<span class="c0 c1">not</span> <span class=c3>a</span> m<span class=c4>2</span>`, "~~not~~ a m^2"},
		{`<pre>a = <del>1</del>2</pre>`, "```\na = ~~1~~2\n```"},
		{`50 <span style='font-family:Symbol'><span style='mso-char-type:symbol'>m</span><span style='font:7pt "Times"'>g</span></span> <font face=Wingdings>&#xF0FE;</font> <span style="font-family:'Segoe UI Symbol'">m</span>`, "50 µg ☑ m"},
		{`<ul><li><input type=checkbox checked disabled> Tested<li><input type=CHECKBOX><p>Sealed</ul><input type=radio checked>Sea <button role=checkbox aria-checked=false></button>Air`, "- ☑ Tested|- ☐ Sealed|☑ Sea ☐ Air"},
		{`Name:<input value=Ada>Port:<select><option>Oslo<option selected>Bergen</select><select><option>None</select><textarea>By sea</textarea>`, "Name: Ada Port: Bergen By sea"},
		{`A<input type=hidden value=1><input type=password value=2><input type=search value=3><input name=q value=4><input type=submit value=5><input type=checkbox class=md-toggle>`, "A"},
		{`<h2>Step 1</h2><ol type=1 start=1><li>Drain<li>Lift</ol>`, "## Step 1|- Drain|- Lift"},
		{`<ol><li>Drain<li>Lift<li>Repeat step&nbsp;2</ol><ol><li>Other</ol>`, "1. Drain|2. Lift|3. Repeat step 2|- Other"},
		{`<ol start=4><li>A<ol type=a><li>B<li value=27>C</ol></ol><ol reversed style="list-style-type:upper-roman" start=4><li>D<li>E</ol>`, "4. A|  a. B|  aa. C|IV. D|III. E"},
		{`<p>So<sup><a href="#fn1">1</a></sup></p><ol><li id=fn1>Note</ol>`, "So^1|1. Note"},
		{`<span class=katex><span class=katex-mathml>` + square + `</span><span aria-hidden=true>x2</span></span>`, "$x^{2}$"},
		{`<span class=mwe-math-element><span style="display:none"><math alttext="{\displaystyle x^{2}}"></math></span><img aria-hidden=true alt=x></span>`, "$x^{2}$"},
		{`<span class=MathJax_Preview>x</span><span class=MathJax id=MathJax-Element-1-Frame>x2` + square + `</span><script type="math/tex">x^2</script>`, "$x^2$"},
		{`<mjx-container><mjx-math aria-hidden=true>x</mjx-math><mjx-assistive-mml><math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>2</mn></mfrac><msub><mi>y</mi><mn>0</mn></msub><mo>=</mo><msqrt><mi>b</mi></msqrt></math></mjx-assistive-mml></mjx-container>`, "(a+1)/2 y_0=√(b)"},
		{`Seal:<svg><title>Passed</title><style>a{}</style><text>8 bar</text></svg><svg aria-hidden=true><title>Icon</title></svg>`, "Seal: Passed 8 bar"},
		{"main&shy;tenance re&#8209;sign", "maintenance re‑sign"},
		{`<aside>Advert</aside><p>Open.</p><aside>Slowly.</aside><aside class="admonition warning">Never.</aside><p>Shut.</p><aside><ul><li>More</ul></aside>`, "Open.|Slowly.|Never.|Shut."},
		{`<p>Text<a class=msocomanchor href="#_msocom_1">[D1]</a><p class=MsoCommentText>Really?`, "Text|[Comment: Really?]"},
		{`<main><!--$?--><template id="B:0"></template><p>Loading...</p><!--/$--><p>End</main><div hidden id="S:0"><p>Body</p><template id="P:1"></template></div><div hidden id="S:1"><p>More</div>`, "Body|More|End"},
		{`<div hidden id="S:0"><main>Body</main></div>`, "Body"},
		{`<div role=tablist><button role=tab id=a>Linux</button><button role=tab>Windows</button></div><div><div role=tabpanel aria-labelledby=a>apt</div><div role=tabpanel hidden>winget</div></div><p hidden=until-found>Found`, "Linux|apt|Windows|winget|Found"},
		{`<table><tr><td><b>Supplier</b><td>Norvane<tr><td><b>Contact</b><td>Dana</table>`, "Supplier: Norvane|Contact: Dana"},
		{`<table><tr><th>Supplier<td>Norvane<th>City<td>Oslo</table>`, "Supplier: Norvane; City: Oslo"},
		{`<table><tr><th>Command<th>Use<tr><td><b>prune</b><td>Excludes</table>`, "Command: prune; Use: Excludes"},
		{`<table><tr><td><th>2023<th>2024<tr><th>Pumps<td>1<td>2</table>`, "Pumps; 2023: 1; 2024: 2"},
	}
}

func TestMeaning(t *testing.T) {
	for _, c := range meanings() {
		page, err := html.ReadFile(t.Context(), []byte(c[0]), "", false)
		if got := strings.ReplaceAll(page.Text, "\n\n", "|"); err != nil || got != c[1] || page.Omitted != nil {
			t.Errorf("%s:\ngot  %q, %v, %v\nwant %q", c[0], got, page.Omitted, err, c[1])
		}
	}
}

func TestWhatIsLeftOutIsCounted(t *testing.T) {
	const source = `<nav><p hidden>Menu</p><img src=logo></nav><p>Shown<p hidden>One<p style="visibility: hidden">Two<p hidden></p>
		<table><tr><th>A<th>B<tr><td>1<td>2<tr style="display:none !important"><td>3<td>4</table>
		<iframe src=a></iframe><object data=b></object><video></video><img src=c><img src=d alt=""><img src=e width=16>
		<span class=katex><span aria-hidden=true>x2</span></span>`
	omitted := fact.Drops{"unread frames": 1, "unread embedded objects": 1, "unread recordings": 1, "unread pictures": 1, "unread equations": 1}
	page, err := html.ReadFile(t.Context(), []byte(source), "", true)
	if err != nil || page.Text != "Shown\n\nOne\n\nTwo\n\nA: 1; B: 2\n\nA: 3; B: 4" || !cmp.Equal(page.Omitted, omitted) {
		t.Errorf("with hidden: got %q, %v, %v", page.Text, page.Omitted, err)
	}
	omitted["hidden elements"] = 3
	page, err = html.ReadFile(t.Context(), []byte(source), "", false)
	if err != nil || page.Text != "Shown\n\nA: 1; B: 2" || !cmp.Equal(page.Omitted, omitted) {
		t.Errorf("got %q, %v, %v", page.Text, page.Omitted, err)
	}
}

func TestPointersAreRefused(t *testing.T) {
	for source, refusal := range map[string]string{
		`<meta http-equiv=refresh content="0; url=new.html"><p>Redirecting…`:                 "only redirects",
		`<title>App</title><body><noscript>Enable it</noscript><div></div><script src=a.js>`: "until its scripts run",
		`<div id=root>Loading...</div><script src=a.js></script>`:                            "until its scripts run",
		`<frameset><frame src=sheet1.htm></frameset>`:                                        "only frames",
		`<title>Emptied</title><p></p>`:                                                      "",
		`<meta http-equiv=refresh content=60><p>Pump 1 runs.</p><script src=a></script>`:     "",
	} {
		page, err := html.ReadFile(t.Context(), []byte(source), "", false)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := page.Content(); (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("%s: got %v, want %q", source, err, refusal)
		}
	}
}

func FuzzHTML(f *testing.F) {
	for i, c := range meanings() {
		f.Add([]byte(c[0]), i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, data []byte, hidden bool) {
		page, err := html.Read(data, "", nil, hidden)
		if err == nil && (!utf8.ValidString(page.Title+page.Text) || len(page.Text) > fact.MaxTextBytes) {
			t.Errorf("got %d bytes: %.200q", len(page.Text), page.Text)
		}
	})
}
