package parse_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/parse"
)

func wordFile(t testing.TB, body string) string {
	return officeFile(t, map[string]string{
		"in/main.xml":            "<document" + namespaces + "><body>" + body + "</body></document>",
		"in/_rels/main.xml.rels": relations("hyperlink", "https://example.org/a(1)", "styles", "styles.xml", "footnotes", "notes.xml"),
		"in/notes.xml":           `<footnotes><footnote id="7">` + p("At sea level.") + `<p><footnoteReference id="7"/></p></footnote></footnotes>`,
		"in/styles.xml": `<styles><style styleId="Titre2"><name val="heading 2"/></style><style styleId="Own"><basedOn val="Titre2"/></style>
			<style styleId="Loop"><basedOn val="Loop"/></style><style styleId="Dot"><pPr><numPr><numId val="3"/></numPr></pPr></style></styles>`,
	})
}

func run(text string) string { return "<r><t>" + text + "</t></r>" }
func p(text string) string   { return "<p>" + run(text) + "</p>" }
func tc(text string) string  { return "<tc>" + p(text) + "</tc>" }

func TestWord(t *testing.T) {
	styled := func(style, text string) string {
		return `<p><pPr><pStyle val="` + style + `"/></pPr>` + run(text) + "</p>"
	}
	box := "<txbxContent>" + p("Boxed") + "</txbxContent>"
	examples := []example{
		{name: "headings", data: styled("Own", "Pumps") + styled("Loop", "a_b *c*"), want: paragraphs("## Pumps", "a_b *c*")},
		{name: "lists", data: styled("Dot", "Eco") + `<p><pPr><numPr><ilvl val="1"/><numId val="1"/></numPr></pPr>` + run("Night") + "</p>", want: paragraphs("- Eco", "  - Night")},
		{name: "link", data: `<p><hyperlink r:id="r1">` + run("the ") + run("site ") + "</hyperlink>" + run("now") + "</p>", want: "[the site](https://example.org/a%281%29) now"},
		{name: "link as a field", want: "[here](b.docx)", data: `<p><r><fldChar fldCharType="begin"/><instrText> HYPERLINK "b.docx" </instrText><fldChar fldCharType="separate"/></r>` +
			run("here") + `<r><fldChar fldCharType="end"/></r></p>`},
		{name: "tracked and hidden", data: "<p><del>" + run("10") + "</del><ins>" + run("12") + "</ins><r><rPr><vanish/></rPr><t>?</t></r></p>", want: "12"},
		{name: "power", data: "<p>" + run("10") + `<r><rPr><vertAlign val="superscript"/></rPr><t>3</t></r></p>`, want: "10^3"},
		{name: "equation", data: "<p><oMath><f><num>" + run("a+b") + "</num><den>" + run("2") + "</den></f></oMath></p>", want: "(a+b)/2"},
		{name: "footnote", data: "<p>" + run("10 bar") + `<r><footnoteReference id="7"/></r></p>` + p("Next"), want: paragraphs("10 bar[^1]", "[^1]: At sea level.", "Next")},
		{name: "text box", data: "<p>" + run("Body") + "<r><AlternateContent><Choice>" + box + "</Choice><Fallback>" + box + "</Fallback></AlternateContent></r></p>", want: paragraphs("Body", "Boxed")},
		{name: "content control", data: "<sdt><sdtContent>" + p("Inside") + "</sdtContent></sdt>", want: "Inside"},
		{name: "merged cells", want: paragraphs("Site: Oslo; Day: Eco; Night: Off", "Site: Oslo; Day, Night: Boost"), data: "<tbl><tr>" + tc("Site") + tc("Day") + tc("Night") + "</tr>" +
			`<tr><tc><tcPr><vMerge val="restart"/></tcPr>` + p("Oslo") + "</tc>" + tc("Eco") + tc("Off") + "</tr>" +
			`<tr><tc><tcPr><vMerge/></tcPr></tc><tc><tcPr><gridSpan val="2"/></tcPr>` + p("Boost") + "</tc></tr></tbl>"},
		{name: "note in a table", want: paragraphs("1[^1]: 2", "[^1]: At sea level.", "3"),
			data: "<tbl><tr><tc><p>" + run("1") + `<footnoteReference id="7"/></p></tc></tr><sdt><tr>` + tc("2") + "</tr></sdt></tbl><tbl><tr>" + tc("3") + "</tr></tbl>"},
		{name: "blank", data: "<p/>"},
		{name: "unconverted content", data: `<altChunk r:id="r9"/>`, refusal: "save it again"},
		{name: "broken XML", data: "<p>", refusal: "damaged"},
		{name: "nesting", data: strings.Repeat("<sdt>", 300), refusal: "nested more than 256"},
		{name: "too much text", data: strings.Repeat(p(strings.Repeat("a", 1<<20)), 9), refusal: "8 MiB"},
	}
	for i, e := range examples {
		examples[i].data = wordFile(t, e.data)
	}
	check(t, fact.DOCX, examples)
}

func TestSlides(t *testing.T) {
	shape := func(kind, body string) string {
		return `<sp><nvSpPr><nvPr><ph type="` + kind + `"/></nvPr></nvSpPr><txBody>` + body + "</txBody></sp>"
	}
	file := officeFile(t, map[string]string{
		"in/main.xml":            "<presentation" + namespaces + `><sldIdLst><sldId id="9" r:id="r3"/><sldId r:id="r2"/><sldId r:id="r1"/></sldIdLst></presentation>`,
		"in/_rels/main.xml.rels": relations("slide", "a.xml", "slide", "b.xml", "slide", "c.xml"),
		"in/c.xml":               "<sld><cSld>" + shape("body", p("Eco")) + shape("sldNum", p("1")) + shape("title", p("Modes")) + "</cSld></sld>",
		"in/_rels/c.xml.rels":    relations("notesSlide", "../notes/n.xml"),
		"notes/n.xml":            "<notes>" + shape("body", p("Go slowly.")) + shape("sldNum", p("1")) + "</notes>",
		"in/b.xml":               "<sld><cSld/></sld>",
		"in/a.xml":               "<sld" + namespaces + "><cSld><grpSp><sp>" + p("Grouped") + "</sp></grpSp><tbl><tr>" + tc("Name") + tc("Born") + "</tr><tr>" + tc("Ada") + tc("1985") + `</tr></tbl><relIds r:dm="r1"/></cSld></sld>`,
		"in/_rels/a.xml.rels":    relations("diagramData", "d.xml"),
		"in/d.xml":               "<dataModel>" + p("Drawn") + "</dataModel>",
	})
	check(t, fact.PPTX, []example{{name: "deck", data: file,
		want: paragraphs("<1># Modes", "- Eco", "Notes: Go slowly.<3>Grouped", "Name: Ada; Born: 1985", "Drawn")}})
}

func TestOfficeRefusals(t *testing.T) {
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "a.xml", Method: zip.Deflate, UncompressedSize64: 1 << 30})
	if err := errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	whole := wordFile(t, p("Text"))
	for _, format := range []fact.Format{fact.DOCX, fact.PPTX, fact.XLSX} {
		check(t, format, []example{
			{name: "encrypted", data: "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", refusal: "encrypted"},
			{name: "cut off", data: whole[:len(whole)/2], refusal: "cut off"},
			{name: "unpacks too far", data: bomb.String(), refusal: "256 MiB"},
			{name: "renamed text", data: "a,b\n", refusal: "its real type"},
			{name: "other archive", data: officeFile(t, map[string]string{"in/main.xml": "<drawing/>"}), refusal: "its real type"},
		})
	}
}

// Each file is larger as a tree than the limit on memory, so it can be read only a piece at a time.
func TestLongOfficeFilesAreReadInPieces(t *testing.T) {
	const pieces = 100
	markup := strings.Repeat("<x/>", 6000)
	texts := func(text string) string { return paragraphs(slices.Repeat([]string{text}, pieces)...) }
	paragraph := "<p>" + markup + run("7") + "</p>"
	check(t, fact.DOCX, []example{
		{name: "paragraphs", data: wordFile(t, "<sdt>"+strings.Repeat(paragraph, pieces)+"</sdt>"), want: texts("7")},
		{name: "rows", data: wordFile(t, "<tbl>"+strings.Repeat("<tr><tc>"+paragraph+"</tc></tr>", pieces)+"</tbl>"), want: texts("7")},
	})
	check(t, fact.PPTX, []example{
		{name: "slides", data: deckFile(t, markup, pieces)},
		{name: "outline", data: deckFile(t, "<sp><custGeom>"+strings.Repeat(markup, pieces)+"</custGeom>"+p("Map")+"</sp>", 1), want: "<1>Map"},
	})
}

// deckFile shows one slide several times.
func deckFile(t testing.TB, slide string, times int) string {
	return officeFile(t, map[string]string{
		"in/main.xml":            "<presentation" + namespaces + "><sldIdLst>" + strings.Repeat(`<sldId r:id="r1"/>`, times) + "</sldIdLst></presentation>",
		"in/_rels/main.xml.rels": relations("slide", "a.xml"),
		"in/a.xml":               "<sld><cSld>" + slide + "</cSld></sld>",
	})
}

// Each file ends in broken XML, so its refusal shows that reading stopped before that.
func TestOfficeFilesAreRefusedBeforeTheyFillMemory(t *testing.T) {
	const broken, refusal = "<", "too large to hold in memory"
	mebibyte := strings.Repeat("a", 1<<20)
	for name, piece := range map[string]string{
		"elements":       strings.Repeat("<x/>", 600_000),
		"runs":           strings.Repeat(run(mebibyte), 15),
		"one run":        "<t>" + strings.Repeat(mebibyte, 10),
		"one tag":        "<x " + strings.Repeat(`a="" `, 200_000),
		"attribute text": strings.Repeat(`<x a="`+mebibyte+`"/>`, 57),
	} {
		check(t, fact.DOCX, []example{{name: name, data: wordFile(t, "<p>"+piece+broken), refusal: refusal}})
		check(t, fact.PPTX, []example{{name: name, data: deckFile(t, piece+broken, 1), refusal: refusal}})
	}
	check(t, fact.DOCX, []example{
		{name: "paragraphs", data: wordFile(t, strings.Repeat(p(mebibyte), 9)+broken), refusal: "8 MiB"},
		{name: "blank paragraphs", data: wordFile(t, strings.Repeat("<p/>", 3_000_001)+broken), refusal: "3 million elements"},
		{name: "text boxes", data: wordFile(t, "<tbl>"+strings.Repeat("<tr><tc><p><txbxContent>"+p(mebibyte)+"</txbxContent></p></tc></tr>", 9)+broken), refusal: "8 MiB"},
	})
}

func TestTitles(t *testing.T) {
	p := newParser(t, parse.Settings{})
	for format, data := range map[fact.Format]string{
		fact.DOCX: wordFile(t, "<p>"+run("Text")+"</p>"),
		fact.PDF:  pdfFile("", at(72, 700, "Text")),
		fact.HTML: "<title> Pump\nnotes</title>Text",
	} {
		if text, err := p.Parse(t.Context(), parse.Input{Data: []byte(data), Format: format}); err != nil || text.Title != "Pump notes" {
			t.Errorf("%s: %q, %v", format, text.Title, err)
		}
	}
}

func TestHiddenSettingReachesOfficeFiles(t *testing.T) {
	parser := newParser(t, parse.Settings{})
	for format, data := range map[fact.Format]string{
		fact.DOCX: wordFile(t, "<p><r><rPr><vanish/></rPr><t>Secret</t></r></p>"),
		fact.PPTX: deckFile(t, `<sp><nvSpPr><cNvPr hidden="1"/></nvSpPr>`+p("Secret")+"</sp>", 1),
	} {
		for _, hidden := range []bool{false, true} {
			text, err := parser.Parse(t.Context(), parse.Input{Data: []byte(data), Format: format, Hidden: hidden})
			if err != nil || strings.Contains(show(text), "Secret") != hidden || (len(text.Omitted) == 0) != hidden {
				t.Errorf("%s with hidden %v: got %q, omitting %v, %v", format, hidden, show(text), text.Omitted, err)
			}
		}
	}
}
