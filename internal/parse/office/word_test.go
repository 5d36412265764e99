package office

import (
	"strings"
	"testing"

	"graphsync/fact"
)

func wordParts(body string) map[string]string {
	style := func(id string, content ...string) string { return tag(`style styleId="`+id+`"`, content...) }
	return map[string]string{
		"main": tag("document"+references, tag("body", body)),
		"styles": tag("styles",
			style("Greek", tag("rPr", `<rFonts ascii="Symbol"/>`)), style("Secret", tag("rPr", "<vanish/>")), style("Private", val("basedOn", "Secret")),
			style("Old", tag("rPr", "<strike/>")), style("Up", tag("rPr", val("vertAlign", "superscript"))),
			style("Head", val("name", "heading 1")), style("Clause", tag("pPr", tag("numPr", val("numId", "1")))),
			style("Banded", `<tblStylePr type="firstRow"/>`)),
		"footnotes": tag("footnotes", tag(`footnote id="1"`, para("At sea level."))),
		"comments":  tag("comments", tag(`comment id="1" author="Ada"`, para("Should be"), para("14."))),
		"numbering": numberingPart,
		"chart":     chartPart(chartSeries("Oslo", points("Q1"), points("4"))),
	}
}

func styledRun(properties, text string) string {
	return tag("r", tag("rPr", properties), tag("t", text))
}

func sym(font, code string) string { return `<r><sym font="` + font + `" char="` + code + `"/></r>` }

func wordField(form, instruction, result string) string {
	if result != "" {
		result = `<r><fldChar fldCharType="separate"/></r>` + result
	}
	return tag("r", tag(`fldChar fldCharType="begin"`, tag("ffData", form)), tag("instrText", instruction)) + result + `<r><fldChar fldCharType="end"/></r>`
}

func sdt(properties, content string) string {
	return tag("sdt", tag("sdtPr", properties), tag("sdtContent", content))
}

var symbolExamples = []example{
	{name: "inserted", body: p(run("50 "), sym("Symbol", "F06D"), run("g "), sym("Symbol", "00A3"), sym("Symbol", "F0B1"), sym("Arial", "00E9")), want: "50 µg ≤±é"},
	{name: "boxes", body: p(sym("Wingdings", "F0A8"), sym("Wingdings", "F0FE"), sym("Wingdings 2", "F0A3"), sym("Wingdings 2", "F052"), sym("Webdings", "F061")), want: "☐☑☐☑✓"},
	{name: "font of a run", body: p(styledRun(`<rFonts ascii="Symbol" hAnsi="Symbol"/>`, "m³\uf057Ω"), run("m")), want: "µ≥ΩΩm"},
	{name: "font of a style", body: p(tag("pPr", val("pStyle", "Greek")), run("a"), styledRun(`<rFonts asciiTheme="minorHAnsi"/>`, "a"), styledRun("<rtl/>", "a")), want: "αaa"},
	{name: "field", body: p(wordField("", `SYMBOL 109 \f "Symbol" \s 10`, "")), want: "µ"},
	{name: "emoji", body: p(tag("r", tag("AlternateContent", tag("Choice", `<symEx font="Segoe UI Emoji" char="1F600"/>`), tag("Fallback", tag("t", "😀"))))), want: "😀"},
	{name: "unknown", body: p(sym("Logos", "F041"), run("\ue123"), styledRun(`<rFonts ascii="MT Extra"/>`, "l")), want: "\ufffd\ufffd\ufffd", omitted: fact.Drops{"unread symbols": 3}},
	{name: "hyphens", body: p(run("co\u00adop"), "<r><softHyphen/><t>erate A</t><noBreakHyphen/><t>12</t></r>"), want: "cooperate A-12"},
	{name: "right to left", body: p(tag("pPr", "<bidi/>"), tag("dir", styledRun("<rtl/>", "خلال "), styledRun("<rtl/>", "الأسبوع"))), want: "خلال الأسبوع"},
}

func TestWordSymbols(t *testing.T) { check(t, Word, wordParts, symbolExamples) }

func TestEachSymbolFontHasAllCodes(t *testing.T) {
	for _, font := range []string{"Symbol", "Wingdings", "Wingdings 2", "Wingdings 3", "Webdings"} {
		if got := len(symbolsOf(font)); got != 0x100-0x20 {
			t.Errorf("%s has %d characters", font, got)
		}
	}
}

func TestWordMarks(t *testing.T) {
	up, struck := val("rStyle", "Up"), "<strike/>"
	check(t, Word, wordParts, []example{
		{name: "raised in several runs", body: p(run("10"), styledRun(up, "-"), styledRun(up, "3"), run(" and 2"), styledRun(up, "nd")), want: "10^-3 and 2nd"},
		{name: "lowered", body: p(run("H"), styledRun(val("vertAlign", "subscript"), "2"), run("O")), want: "H₂O"},
		{name: "moved up", body: p(run("10"), styledRun(val("position", "6"), "3"), styledRun(val("position", "1"), " bar")), want: "10^3 bar"},
		{name: "all raised", body: p(styledRun(up, "Small print")), want: "Small print"},
		{name: "mark of a note", body: p(run("8"), tag("r", tag("rPr", up), `<footnoteReference id="1"/>`)), want: "8[^1]|[^1]: At sea level."},
		{name: "struck in several runs", body: p(run("may "), styledRun(struck, "n"), styledRun("<dstrike/>", "ot "), run("resell")), want: "may ~~not~~ resell"},
		{name: "struck by a style", body: p(tag("pPr", val("pStyle", "Old")), run("9 m"), styledRun(up, "2"), styledRun(val("strike", "0"), " 7")), want: "~~9 m^2~~ 7"},
		{name: "struck link", body: p(tag(`hyperlink r:id="site"`, styledRun(struck, "old"), run(" new"))), want: "[~~old~~ new](https://example.org/)"},
		{name: "field in a link", body: p(wordField("", `HYPERLINK "a"`, run("page ")+wordField("", "PAGEREF b", run("3")))), want: "[page 3](a)"},
		{name: "deleted end of a paragraph", body: p(tag("pPr", tag("rPr", "<del/>")), run("Nor")) + para("vane") + p(tag("pPr", tag("rPr", "<del/>")), run("Last")), want: "Norvane|Last"},
		{name: "drop cap", body: p(tag("pPr", `<framePr dropCap="drop"/>`), run("P")) + para("umps"), want: "Pumps"},
	})
}

var formExamples = []example{
	{name: "tick boxes", want: "☑☐", body: p(sdt(tag("checkbox", val("checked", "1")), run("☒")), sdt(tag("checkbox", val("checked", "0")), sym("Logos", "F041")))},
	{name: "older tick boxes", want: "☑☐☑", body: p(wordField(tag("checkBox", val("default", "0"), "<checked/>"), "FORMCHECKBOX", ""),
		wordField(tag("checkBox", val("default", "1"), val("checked", "0")), "FORMCHECKBOX", ""), wordField(tag("checkBox", val("default", "1")), "FORMCHECKBOX", ""))},
	{name: "older list and text", want: "Blue Dana", body: p(wordField(tag("ddList", val("result", "1"), val("listEntry", "Red"), val("listEntry", "Blue")), "FORMDROPDOWN", ""),
		wordField("<textInput/>", "FORMTEXT", run(" Dana")))},
	{name: "filled list", body: p(sdt(tag("dropDownList", `<listItem displayText="Red"/>`), run("Blue"))), want: "Blue"},
	{name: "prompts", want: "Owner:|Filled", body: p(run("Owner: "), sdt("<showingPlcHdr/>", run("Click"))) + sdt("<showingPlcHdr/>", para("Click")+sdt("", para("Filled"))) +
		tag("tbl", tag("tr", sdt("<showingPlcHdr/>", tag("tc", para("Click")))))},
}

func TestWordForms(t *testing.T) { check(t, Word, wordParts, formExamples) }

const commentMark = `<r><commentReference id="1"/></r>`

func drawing(content ...string) string { return tag("r", tag("drawing", tag("anchor", content...))) }

var asideExamples = []example{
	{name: "comment", body: p(tag("pPr", val("pStyle", "Head")), run("8 bar"), commentMark) + para("Next"), want: "# 8 bar|[Comment by Ada: Should be 14.]|Next"},
	{name: "comment in a row", want: "Pump: Fell; Bar: 8 [Comment by Ada: Should be 14.]|Pump: Tarn; Bar: 9",
		body: table("", []string{para("Pump"), para("Bar")}, []string{para("Fell"), p(run("8"), commentMark)}, []string{para("Tarn"), para("9")})},
	{name: "comment on a column's name", want: "Pump: Fell; Bar: 8|[Comment by Ada: Should be 14.]",
		body: table("", []string{para("Pump"), p(run("Bar"), commentMark)}, []string{para("Fell"), para("8")})},
	{name: "chart", body: p(run("See:"), drawing(`<chart r:id="chart"/>`)), want: "See:|Chart: Sales|Q1; Oslo: 4"},
	{name: "chart with no data", body: p(drawing(`<chart r:id="chart"/>`)), parts: map[string]string{"chart": chartPart("")}, want: "Chart: Sales", omitted: fact.Drops{"unread charts": 1}},
	{name: "WordArt", body: p(tag("r", tag("pict", `<textpath string="Sale"/>`))), want: "Sale"},
	{name: "unread things", want: "Text", parts: map[string]string{"header": tag("hdr", para("Draft")), "footer": tag("ftr", para("2"))},
		body: p(run("Text"), drawing("<pic/>"), tag("r", tag("pict", "<imagedata/>"), tag("object", "<imagedata/>"), `<contentPart/><endnoteReference id="5"/>`), wordField("", "LISTNUM", "")) + "<altChunk/>",
		omitted: fact.Drops{
			"unread pictures": 2, "unread embedded objects": 1, "unread drawings": 1, "unread notes": 1, "unread fields": 1,
			"unread inserted files": 1, "unread headers and footers": 1,
		}},
}

func TestWordAsides(t *testing.T) { check(t, Word, wordParts, asideExamples) }

func TestWordHidden(t *testing.T) {
	body := p(run("A"), styledRun("<vanish/>", "b"), styledRun(val("rStyle", "Private"), "c"), commentMark, run("D")) +
		p(tag("pPr", val("pStyle", "Secret")), run("e"), styledRun(val("vanish", "0"), "F")) +
		p(drawing(`<docPr hidden="1"/>`, tag("txbxContent", para("g"))), tag("r", tag("pict", tag(`shape style="visibility:hidden"`, tag("txbxContent", para("h"))))))
	check(t, Word, wordParts, []example{
		{name: "by default", body: body, want: "AD|F", omitted: fact.Drops{"hidden pieces of text": 2, "hidden comments": 1, "hidden shapes": 2}},
		{name: "when asked for", body: body, hidden: true, want: "AbcD|[Comment by Ada: Should be 14.]|eF|g|h"},
		{name: "index entry", body: p(run("A"), tag("r", tag("rPr", "<vanish/>"), tag("instrText", `XE "A"`))), want: "A"},
	})
}

func TestWordRefusals(t *testing.T) {
	longLink := `<r><fldChar fldCharType="begin"/><instrText>HYPERLINK "` + strings.Repeat("a", 1<<20) + `"</instrText><fldChar fldCharType="separate"/></r>`
	check(t, Word, wordParts, []example{
		{name: "no body", parts: map[string]string{"main": "<document/>"}, refusal: "no body"},
		{name: "only a pointer", body: p("<subDoc/>"), refusal: "in other files"},
		{name: "one address without end", body: p(longLink, strings.Repeat(run("a")+tag(`hyperlink r:id="site"`, run("b")), 10_000)), refusal: "8 MiB"},
		{name: "paragraphs joined without end", body: strings.Repeat(p(tag("pPr", tag("rPr", "<del/>")), run(strings.Repeat("a", 1<<20))), 9) + "<", refusal: "8 MiB"},
	})
}
