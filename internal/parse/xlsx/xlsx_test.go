package xlsx

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"graphsync/fact"
)

type parts = map[string]string

// related takes pairs of a type and a target, and numbers them from r0.
func related(pairs ...string) string {
	out := "<Relationships>"
	for i := 0; i < len(pairs); i += 2 {
		out += fmt.Sprintf(`<Relationship Id="r%d" Type="http://example.org/%s" Target="%s"/>`, i/2, pairs[i], pairs[i+1])
	}
	return out + "</Relationships>"
}

// styles has the styles plain, bold, struck and Wingdings, and then one with the given number format.
func styles(code string) string {
	return `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="` + html.EscapeString(code) + `"/></numFmts>
		<fonts><font/><font><b/></font><font><strike/></font><font><name val="Wingdings"/></font></fonts>
		<cellXfs><xf/><xf fontId="1"/><xf fontId="2"/><xf fontId="3"/><xf numFmtId="164"/><xf numFmtId="14"/></cellXfs></styleSheet>`
}

// workbook has one sheet, and parts under names that Excel does not use.
func workbook(t testing.TB, sheet string, more parts) []byte {
	all := parts{
		"_rels/.rels":            related("officeDocument", "in/main.xml", "core-properties", "core.xml"),
		"core.xml":               "<coreProperties><title>Pump notes</title></coreProperties>",
		"in/main.xml":            `<workbook xmlns:r="r"><sheets><sheet name="S" r:id="r0"/></sheets></workbook>`,
		"in/_rels/main.xml.rels": related("worksheet", "a.xml", "sharedStrings", "s.xml", "styles", "/in/f.xml", "person", "p.xml"),
		"in/a.xml":               "<worksheet>" + sheet + "</worksheet>",
		"in/f.xml":               styles(";;;"),
		"in/p.xml":               `<personList><person id="1" displayName="Ivo"/></personList>`,
		"in/s.xml": `<sst><si><t>Ada_x000D_Lee _xD83D__xDE00_</t><rPh><t>guide</t></rPh></si>
			<si><r><t>may </t></r><r><rPr><strike/></rPr><t>not</t></r><r><t> use 10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>3</t></r>
			<r><rPr><rFont val="Symbol"/></rPr><t> m</t></r><r><t>g</t></r></si></sst>`,
	}
	maps.Copy(all, more)
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = w.Write([]byte(all[name]))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func data(rows ...string) string { return "<sheetData>" + strings.Join(rows, "") + "</sheetData>" }

func row(attributes string, texts ...string) string {
	out := "<row " + attributes + ">"
	for _, text := range texts {
		out += `<c t="inlineStr"><is><t>` + text + "</t></is></c>"
	}
	return out + "</row>"
}

func oneCell(cell string) string { return data("<row>" + cell + "</row>") }

// read gives the paragraphs after the sheet's heading with bars between them, and then what was omitted.
func read(t *testing.T, file []byte, hidden bool) string {
	text, err := Read(t.Context(), file, hidden)
	if err != nil {
		return "refused: " + err.Error()
	}
	got := strings.ReplaceAll(strings.TrimPrefix(text.Pages[0].Text, "# S\n\n"), "\n\n", "|")
	if len(text.Omitted) > 0 {
		got += fmt.Sprint(" ", map[string]int(text.Omitted))
	}
	return got
}

func TestSheets(t *testing.T) {
	people := data(row("", "Name", "Pay", "City"), row(`hidden="1"`, "Ada", "1", "Oslo"), row("", "Bo", "2", "Bergen"))
	const sheetRelations = "in/_rels/a.xml.rels"
	for _, c := range []struct {
		name, sheet, want, withHidden string
		more                          parts
	}{
		{name: "escapes", sheet: oneCell(`<c t="s"><v>0</v></c>`), want: "Ada Lee 😀"},
		{name: "rich text", sheet: oneCell(`<c t="s"><v>1</v></c>`), want: "may ~~not~~ use 10^3 µg"},
		{name: "struck cell", sheet: oneCell(`<c s="2"><v>9</v></c>`), want: "~~9~~"},
		{name: "symbols", sheet: oneCell(`<c s="3" t="str"><v>þÿ</v></c>`), want: "☑\ufffd map[unread symbols:1]"},
		{name: "truth", sheet: oneCell(`<c t="b"><v>1</v></c>`), want: "TRUE"},
		{name: "locale's date", sheet: oneCell(`<c s="5"><v>43904</v></c>`), want: "2020-03-14"},
		{name: "date from 1904", sheet: oneCell(`<c s="5"><v>42442</v></c>`), want: "2020-03-14",
			more: parts{"in/main.xml": `<workbook><workbookPr date1904="1"/><sheets><sheet name="S" id="r0"/></sheets></workbook>`}},
		{name: "format of the first style", sheet: oneCell(`<c><v>43904</v></c>`), want: "2020-03-14",
			more: parts{"in/f.xml": `<styleSheet><cellXfs><xf numFmtId="14"/></cellXfs></styleSheet>`}},
		{name: "formulas", sheet: oneCell(`<c><f>1+2</f><v>3</v></c><c><f>2+2</f><v/></c><c><f t="shared"/></c>`), want: "3; =2+2 map[unread formulas:1]"},
		{name: "far cell", sheet: data(`<row r="1048576"><c><v>1</v></c><c r="XFD1048576"><v>2</v></c></row>`), want: "1; 2"},
		{name: "picture in a cell", sheet: oneCell(`<c t="e" vm="1"><v>#VALUE!</v></c>`), want: " map[unread pictures:1]"},
		{name: "bold keys", want: "Lieferant: Norvane|Ort: Oslo",
			sheet: data(`<row><c s="1" t="str"><v>Lieferant</v></c><c t="str"><v>Norvane</v></c></row><row><c s="1" t="str"><v>Ort</v></c><c t="str"><v>Oslo</v></c></row>`)},
		{name: "merged cells", want: "Report|Name: Ada; Pay: 1|Name: Ada; Pay: 2",
			sheet: data(row("", "Report"), row("", "Name", "Pay"), row("", "Ada", "1"), row("", "covered", "2")) + `<mergeCells><mergeCell ref="A1:B1"/><mergeCell ref="A3:A1048576"/></mergeCells>`},
		{name: "hidden row and column", sheet: `<cols><col min="2" max="2" hidden="1"/></cols>` + people,
			want: "Name: Bo; City: Bergen map[hidden columns:1 hidden rows:1]", withHidden: "Name: Ada; Pay: 1; City: Oslo|Name: Bo; Pay: 2; City: Bergen"},
		{name: "filtered row", sheet: people + `<autoFilter ref="A1:C3"><filterColumn><filters/></filterColumn></autoFilter>`, want: "Name: Ada; Pay: 1; City: Oslo|Name: Bo; Pay: 2; City: Bergen"},
		{name: "filter with no condition", sheet: people + `<autoFilter ref="A1:C3"/>`, want: "Name: Bo; Pay: 2; City: Bergen map[hidden rows:1]"},
		{name: "hidden by its format", sheet: oneCell(`<c s="4"><v>7</v></c>`), want: " map[hidden cells:1]", withHidden: "7"},
		{name: "hidden sheet", sheet: oneCell("<c><v>7</v></c>"), want: " map[hidden sheets:1]", withHidden: "# Pay: [a name that is too long for Excel]|7",
			more: parts{"in/main.xml": `<workbook><sheets><sheet name="Pay: [a name that is too long for Excel]" state="veryHidden" id="r0"/></sheets></workbook>`}},
		{name: "defined tables", sheet: data(row("", "Wer", "10", "Ort", "Art"), row("", "Ada", "5", "Oslo", "See"), row("", "Bo", "6")), want: "Wer: Ada; 10: 5|Wer: Bo; 10: 6|Ort; Art|Oslo; See",
			more: parts{sheetRelations: related("table", "t.xml", "table", "u.xml"), "in/t.xml": `<table ref="A1:B2"/>`, "in/u.xml": `<table ref="C1:D2" headerRowCount="0"/>`}},
		{name: "comments", sheet: people, want: "Name: Bo; Pay: 2 [Comment by Ivo: Too low]; City: Bergen|Pay [Comment by Dana: Net]|[Comment: Loose] map[hidden comments:1 hidden rows:1]",
			more: parts{sheetRelations: related("comments", "c.xml", "threadedComment", "t.xml"),
				"in/t.xml": `<all><threadedComment ref="B3" personId="1"><text>Too low</text></threadedComment></all>`,
				"in/c.xml": `<comments><authors><author>Dana</author></authors><commentList><comment ref="B1"><text><t>Dana:` + "\n" + `Net</t></text></comment>
					<comment ref="B2"><text><t>Secret</t></text></comment><comment ref="B3"><text><t>Copy</t></text></comment><comment ref="F9" authorId="7"><text><t>Loose</t></text></comment></commentList></comments>`}},
		{name: "drawings", want: "Draft ~~two~~|Chart: Sales|☑ Paid|☐ Sent map[hidden shapes:1 unread pictures:1]",
			more: parts{sheetRelations: related("drawing", "d.xml", "vmlDrawing", "v.vml"), "in/_rels/d.xml.rels": related("chart", "c.xml"),
				"in/d.xml": `<wsDr><sp><p><r><t>Draft </t></r><r><rPr strike="sngStrike"/><t>two</t></r></p></sp><pic/><chart id="r0"/>
					<sp><nvSpPr><cNvPr hidden="1"/></nvSpPr><p><r><t>Secret</t></r></p></sp></wsDr>`,
				"in/c.xml": "<chartSpace><chart><title><tx><rich><p><r><t>Sales</t></r></p></rich></tx></title></chart></chartSpace>",
				"in/v.vml": `<xml><shape><textbox><div>Paid<br></div></textbox><ClientData ObjectType="Checkbox"><Checked>1</Checked></ClientData></shape>
					<shape><textbox><div>Sent</div></textbox><ClientData ObjectType="Checkbox"/></shape></xml>`}},
	} {
		file := workbook(t, c.sheet, c.more)
		if got := read(t, file, false); got != c.want {
			t.Errorf("%s:\ngot  %q\nwant %q", c.name, got, c.want)
		}
		if got := read(t, file, true); c.withHidden != "" && got != c.withHidden {
			t.Errorf("%s, with hidden:\ngot  %q\nwant %q", c.name, got, c.withHidden)
		}
	}
	if text, err := Read(t.Context(), workbook(t, "", nil), false); err != nil || text.Title != "Pump notes" {
		t.Errorf("title %q, %v", text.Title, err)
	}
}

func TestNumberFormats(t *testing.T) {
	const accounting = `_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`
	for _, c := range [][3]string{
		{"General", "0.30000000000000004", "0.3"},
		{"General", "-4915112345678", "-4915112345678"},
		{`General" kg"`, "2.5", "2.5 kg"},
		{"@", "12", "12"},
		{"0.00", "2.675", "2.68"},
		{"0.00", "1.0049999999999999", "1.01"},
		{"0.0%", "0.1235", "12.4%"},
		{"0.0##", "1.5", "1.5"},
		{"0.??", "1.25", "1.25"},
		{"00000", "501", "00501"},
		{"000-0000", "5550123", "555-0123"},
		{`#,##0.00\ [$€-407]`, "1234567.5", "1,234,567.50 €"},
		{`0.0,," m"`, "2500000", "2.5 m"},
		{"0;[Red]0", "-3", "-3"},
		{"[Color 10]0.0", "3", "3.0"},
		{`"Yes";;"No"`, "0", "No"},
		{accounting, "-1200", "$(1,200.00)"},
		{accounting, "0", "$-"},
		{"0.00E+00", "12345", "12345"},
		{"# ??/16", "1.5", "1.5"},
		{`# ?/?" in"`, "1.5", "1.5 in"},
		{"[<10]0.0;0", "3.25", "3.25"},
		{"dd/mm/yyyy", "43904", "14/03/2020"},
		{"[$-407]dddd, mmmm d, yy;@", "43904", "Saturday, March 14, 20"},
		{"[$-1070000]d/m/yyyy", "43904", "14/3/2020"},
		{`[$-411]ggge"年"m"月"d"日"`, "43904", "令和2年3月14日"},
		{"[$-404]e/m/d", "43904", "109/3/14"},
		{"d/m/bbbb", "43904", "2020-03-14"},
		{"YYYY-MM-DD HH:MM:SS", "43904.5104166666", "2020-03-14 12:15:00"},
		{"h:mm AM/PM", "0.0034722222", "12:05 AM"},
		{"[h]:mm", "1.5", "36:00"},
		{"yyyy-mm-dd", "-1", "-1"},
	} {
		if got := read(t, workbook(t, oneCell(`<c s="4"><v>`+c[1]+"</v></c>"), parts{"in/f.xml": styles(c[0])}), false); got != c[2] {
			t.Errorf("%s as %s: got %q, want %q", c[1], c[0], got, c[2])
		}
	}
}

func TestRefusals(t *testing.T) {
	long := parts{"in/s.xml": "<sst><si><t>" + strings.Repeat("a", 1<<20) + "</t></si></sst>"}
	var far strings.Builder
	for i := range 4000 {
		fmt.Fprintf(&far, `<row><c r="XFD%d"><v>1</v></c></row>`, i+1)
	}
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"missing string":    {workbook(t, oneCell(`<c t="s"><v>9</v></c>`), nil), `sheet "S": the file is damaged`},
		"missing sheet":     {workbook(t, "", parts{"in/_rels/main.xml.rels": related()}), "damaged"},
		"cut-off sheet":     {workbook(t, "", parts{"in/a.xml": "<worksheet><sheetData>" + row("", "a")}), "damaged"},
		"empty sheet part":  {workbook(t, "", parts{"in/a.xml": ""}), "damaged"},
		"cut-off strings":   {workbook(t, "", parts{"in/s.xml": "<sst><si>"}), "damaged"},
		"rows out of order": {workbook(t, data(row(`r="2"`, "a"), row(`r="1"`, "b")), nil), "out of order"},
		"cell in a cell":    {workbook(t, oneCell("<c><c/></c>"), nil), "nested"},
		"far cells":         {workbook(t, data(far.String()), nil), "too large"},
		"one huge tag":      {workbook(t, "<x "+strings.Repeat(`a="" `, 1_000_000), nil), "too large"},
		"dense styles":      {workbook(t, "", parts{"in/f.xml": strings.Repeat("<x/>", 2_000_000)}), "too large"},
		"repeated string":   {workbook(t, oneCell(strings.Repeat(`<c t="s"><v>0</v></c>`, 16000)), long), "8 MiB"},
	} {
		if got := read(t, c.file, false); !strings.HasPrefix(got, "refused") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %.200q, want a refusal with %q", name, got, c.want)
		}
	}
}

func FuzzSheet(f *testing.F) {
	f.Add(data(row("", "Name", "Pay"), row(`r="4" hidden="1"`, "Ada", "1"))+`<mergeCells><mergeCell ref="A1:B4"/></mergeCells>`, "0.0%")
	f.Add(`<cols><col min="2" max="3" hidden="1"/></cols>`+oneCell(`<c s="4"><v>43904.5</v></c><c r="XFD1" t="s"><v>1</v></c>`), "[$-411]ggge h:mm AM/PM")
	f.Add(oneCell(`<c s="4"><f>1+2</f><v>-1.005</v></c><c s="4" t="s"><v>0</v></c>`)+`<autoFilter ref="A1:C3"><filterColumn><x/></filterColumn></autoFilter>`, `#,##0.00;(0);"-";"a"@`)
	f.Fuzz(func(t *testing.T, sheet, code string) {
		more := parts{"in/f.xml": styles(code), "in/_rels/a.xml.rels": related("table", "t.xml"), "in/t.xml": `<table ref="B2:C3"/>`}
		text, err := Read(t.Context(), workbook(t, sheet, more), len(sheet)%2 == 0)
		if err == nil && (!utf8.ValidString(text.Pages[0].Text) || len(text.Pages[0].Text) > fact.MaxTextBytes) {
			t.Errorf("got %.200q", text.Pages[0].Text)
		}
	})
}
