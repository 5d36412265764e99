package pandoc

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"graphsync/fact"
)

func zipped(t testing.TB, pairs ...string) []byte {
	t.Helper()
	var parts []part
	for i := 0; i < len(pairs); i += 2 {
		parts = append(parts, part{pairs[i], []byte(pairs[i+1])})
	}
	data, err := pack(parts)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func odtFile(t testing.TB, body string) []byte {
	return zipped(t, "meta.xml", "<m><meta><title>Pumps</title></meta></m>",
		"styles.xml", `<s><style name="Gone"><text-properties text-line-through-style="solid"/></style></s>`,
		"content.xml", `<d><automatic-styles><style name="P" parent-style-name="Gone"/><style name="H"><text-properties display="none"/></style>
<style name="U"><text-properties text-position="super 58%"/></style><style name="Y"><text-properties font-name="Symbol"/></style>
<style name="Bare" list-style-name=""/><outline-style><outline-level-style level="3" num-format="I" num-prefix="Part "/></outline-style>
<list-style name="Steps"><list-level-style-number level="1" num-format="1" num-suffix="."/><list-level-style-bullet level="2"/></list-style>
<list-style name="Clauses"><list-level-style-number level="1" num-format="1"/><list-level-style-number level="2" num-format="1" display-levels="2"/>
<list-level-style-number level="3" num-format="a" num-letter-sync="true" num-list-format="(%3%)"/></list-style>
</automatic-styles><body><text>`+body+"</text></body></d>")
}

func epubFile(t testing.TB, sheet, body string) []byte {
	return zipped(t, "mimetype", "application/epub+zip", "a.css", sheet,
		"META-INF/container.xml", `<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles><rootfile full-path="a.opf"/></rootfiles></container>`,
		"a.opf", `<package xmlns="http://www.idpf.org/2007/opf"><metadata><title>Pumps</title></metadata><manifest>
<item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest><spine><itemref idref="a" linear="no"/></spine></package>`,
		"a.xhtml", `<html xmlns="http://www.w3.org/1999/xhtml"><body>`+body+"</body></html>")
}

func rtfFile(body string) []byte {
	return []byte(`{\rtf1\ansi\ansicpg1251{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 05} Symbol;}{\f2\fcharset128 Mincho;}}{\info{\title Pumps}{\author A}}` + body + "}")
}

const (
	odtBody = `<tracked-changes><p>30</p></tracked-changes><h outline-level="2">Terms</h><section><p style-name="P">Free.</p></section>
<p>Due <date>3/1/24</date><span style-name="H"> or never</span>: 10<span style-name="U">3</span> <span style-name="Y">m</span>g<note><note-citation>1</note-citation><note-body><p>Dry.</p></note-body></note><annotation><creator>Dana</creator><date>x</date><p>Why?</p></annotation></p>
<p><frame><text-box><p>One.</p><p>Two.</p></text-box></frame><frame><image/></frame></p>
<table><table-header-rows><table-row><table-cell><p>Item</p></table-cell><table-cell><p>Debit</p></table-cell><table-cell><p>Credit</p></table-cell></table-row></table-header-rows>
<table-row><table-cell><p>Total</p></table-cell><covered-table-cell/><table-cell><p>41</p></table-cell></table-row></table>`
	rtfBody = `\pard\outlinelevel1 Terms\par\pard{\strike Free.}\par
Due {\deleted 30}{\field{\*\fldinst DATE}{\fldrslt 3/1/24}}{\v  or never}: 10{\super 3} {\f1 m}g{\super\chftn{\*\footnote Dry.}}{\*\atnauthor Dana}{\*\annotation Why?}\par
{\shp{\*\shpinst{\sp{\sn a}}{\shptxt One.\par Two.}}}{\*\shppict{\pict\bin2 }}}}\par
\trowd\trhdr\cellx100\cellx200\cellx300\intbl Item\cell Debit\cell Credit\cell\row\trowd\cellx200\cellx300\intbl Total\cell 41\cell\row\pard`
)

func TestMeaningSurvivesPandoc(t *testing.T) {
	const want = "## Terms\n\n~~Free.~~\n\nDue 3/1/24: 10^3 µg [Footnote: Dry.] [Comment by Dana: Why?]\n\nOne. Two.\n\nItem: Total; Credit: 41"
	for format, data := range map[fact.Format][]byte{fact.ODT: odtFile(t, odtBody), fact.RTF: rtfFile(rtfBody)} {
		got, err := Read(t.Context(), data, format, false)
		if err != nil || got.Title != "Pumps" || !strings.HasPrefix(got.Pages[0].Text, want) ||
			!maps.Equal(got.Omitted, fact.Drops{"hidden pieces of text": 1, "unread pictures": 1}) {
			t.Errorf("%s: got %#v, %v", format, got, err)
		}
		if got, err := Read(t.Context(), data, format, true); err != nil || !strings.Contains(got.Pages[0].Text, "3/1/24 or never:") {
			t.Errorf("%s with hidden: got %#v, %v", format, got, err)
		}
	}
}

func TestAnODTKeepsTheNumbersThatMayBeCited(t *testing.T) {
	markup := strings.NewReplacer("[", "<list-item>", "]", "</list-item>", "{", "<p>", "}", "</p>")
	const steps = `<list style-name="Steps" id="s">[{Open}][{Shut}]</list>`
	for body, want := range map[string]string{
		steps:                      "- Open|- Shut",
		steps + "{Repeat step 2.}": "1. Open|2. Shut|Repeat step 2.",
		steps + `<list style-name="Steps">[{Fill}<list>[{Oil}]</list>]</list><list style-name="Steps" continue-list="s">[{Lock}]</list>{See 3.}`: "1. Open|2. Shut|1. Fill|- Oil|3. Lock|See 3.",
		`<list style-name="Clauses">[<h>Terms</h><list>[{Pay}{Soon}<list><list-item start-value="28">{Cash}]</list>]</list>]</list>{Aside}
<list style-name="Clauses" continue-numbering="true">[<list><list-header>{Also}</list-header>[<p style-name="H">Old</p>][{Ship}]</list>][{End}<list>[{Sign}]</list>]</list>`: "# 1 Terms|1.1 Pay|Soon|(bb) Cash|Aside|Also|1.3 Ship|2 End|2.1 Sign",
		`<h outline-level="3"><number>Part I</number>One</h><h outline-level="3" style-name="Bare">Note</h><h outline-level="3">Two</h><h>Top</h>`: "### Part I One|### Note|### Part II Two|# Top",
	} {
		got, err := Read(t.Context(), odtFile(t, markup.Replace(body)), fact.ODT, false)
		if err != nil || strings.NewReplacer("\n\n", "|", "\n", "|").Replace(got.Pages[0].Text) != want {
			t.Errorf("got %#v, %v, want %q", got, err, want)
		}
	}
}

func TestAnRTFKeepsItsNumbers(t *testing.T) {
	got, err := Read(t.Context(), rtfFile(`{\listtext IV\tab}Terms\par{\listtext (a)\tab}Pay\par{\listtext o\tab}Cash`), fact.RTF, false)
	if err != nil || got.Pages[0].Text != "IV Terms\n\n(a) Pay\n\n- Cash" {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestAnUnmarkedRowOfWordsIsAHeader(t *testing.T) {
	const row = `\trowd\cellx100\cellx200\cellx300\intbl %s\cell %s\cell %s\cell\row `
	for first, want := range map[string]string{"Credit": "Item: Seal; Credit: 40", "12.5": "Seal; 40"} {
		got, err := Read(t.Context(), rtfFile(fmt.Sprintf(row+row, "Item", "Debit", first, "Seal", "", "40")), fact.RTF, false)
		if err != nil || !strings.Contains(got.Pages[0].Text, want) {
			t.Errorf("got %#v, %v", got, err)
		}
	}
}

func TestRTFCharactersAndLinks(t *testing.T) {
	got, err := Read(t.Context(), rtfFile(`{\listtext 1.2\tab}\'e4\'e0 {\f2\'93\'fa} \u-10179?\u-8704? \uc2\u8364\'80? \{a\}\_b {\field{\*\fldinst HYPERLINK "https://example.org/"}{\fldrslt site}}`), fact.RTF, false)
	if err != nil || got.Pages[0].Text != "1.2 да 日 😀 € {a}-b [site](https://example.org/)" {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestAnEPUBsStyleSheetIsHeeded(t *testing.T) {
	data := epubFile(t, "/* a */ .s, p.t { text-decoration: line-through } .h { display: none } .u { vertical-align: super } @media print { .a { color: red } .p { display: none } }",
		`<h1>Terms</h1><p class="p">May <span class="x s">not</span> sell 10<span class="u">3</span>.</p><p class="t">Free.</p><p class="h">Secret.</p>`)
	got, err := Read(t.Context(), data, fact.EPUB, false)
	if err != nil || got.Title != "Pumps" || got.Pages[0].Text != "# Terms\n\nMay ~~not~~ sell 10^3.\n\n~~Free.~~" || got.Omitted["hidden elements"] != 1 {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestAnEPUBsRulesMayNameTagsAndStandInAChapter(t *testing.T) {
	data := epubFile(t, "\ufeffspan.a, /* b, {c} */ p.b,\nli.b { text-decoration: line-through /* ; display: none */ }",
		`<style><!-- span.c, span.d { vertical-align: super } --></style><p class="a"><span class="a">No</span> 10<span class="c">3</span></p><p class="b">Free.</p>`)
	if got, err := Read(t.Context(), data, fact.EPUB, false); err != nil || got.Pages[0].Text != "~~No~~ 10^3\n\n~~Free.~~" {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestDamageIsRefused(t *testing.T) {
	for _, c := range []struct {
		format fact.Format
		data   []byte
		want   string
	}{
		{fact.ODT, odtFile(t, "<p>a</p>")[:100], "damaged"},
		{fact.ODT, zipped(t, "content.xml", "\x93\x01"), "password"},
		{fact.ODT, zipped(t, "content.xml", "<d><body><text><p>a"), "damaged"},
		{fact.ODT, odtFile(t, strings.Repeat("<p>", 300)), "nested"},
		{fact.EPUB, epubFile(t, "", "\x93"), "copy protection"},
		{fact.EPUB, zipped(t, "a.txt", "a"), "pandoc cannot read it"},
		{fact.RTF, []byte("plain text"), "another format"},
		{fact.RTF, []byte(`{\rtf1 cut {off}`), "damaged"},
		{fact.RTF, rtfFile(strings.Repeat("{", 300)), "nested"},
		{fact.RTF, []byte(`{\rtf1\ansicpg437 \'e0}`), "code page 437"},
	} {
		if _, err := Read(t.Context(), c.data, c.format, false); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %.40q: %v, want %q", c.format, c.data, err, c.want)
		}
	}
}

func TestAFaultOfPandocIsNamed(t *testing.T) {
	for script, want := range map[string]string{"": "not installed", "exit 6": "too old", "exit 251": "memory", "exec /usr/bin/yes": "8 MiB"} {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		if script != "" {
			if err := os.WriteFile(filepath.Join(dir, "pandoc"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := Read(t.Context(), rtfFile("a"), fact.RTF, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", script, err)
		}
	}
}

func FuzzRTF(f *testing.F) {
	f.Add(rtfFile(rtfBody))
	f.Add(rtfFile(`{\f2\'93\'fa}\u-10179?\u-8704?{\listtext 1.}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := rewriteRTF(data, false); err == nil && (!utf8.Valid(file.data) || !utf8.ValidString(file.title) || len(file.data) > 2*maxOutputBytes) {
			t.Fatalf("got %q, %q", file.title, file.data)
		}
	})
}

func FuzzODT(f *testing.F) {
	f.Add(odtBody)
	f.Add(`<list style-name="Clauses" id="a"><list-item start-value="3"><h>A</h><list><list-item><p>B</p></list-item></list></list-item></list><h outline-level="3"/>`)
	f.Fuzz(func(t *testing.T, body string) {
		file, err := rewriteODT(odtFile(t, body), false)
		if err != nil {
			return
		}
		if parts, err := unpack(file.data, func(string) bool { return true }); err != nil || !utf8.Valid(parts[0].data) {
			t.Fatalf("got %q, %v", parts, err)
		}
	})
}

func FuzzEPUB(f *testing.F) {
	f.Add("p.a, .b { display: none } @media x { .c { vertical-align: sub } }", `<title/><style>.d{display:none}</style><p class="a">é<span class="b">c</span></p><li hidden="">`)
	f.Fuzz(func(t *testing.T, sheet, chapter string) {
		classes := styleSheet{}
		classes.read(sheet)
		if got := classes.apply([]byte(chapter)); utf8.ValidString(chapter) && !utf8.Valid(got) || len(got) > 10*len(chapter) {
			t.Fatalf("got %q", got)
		}
	})
}
