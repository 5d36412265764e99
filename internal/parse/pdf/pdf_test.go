package pdf

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"graphsync/fact"
)

// file is a PDF in the making. In its fonts F1 is Helvetica, F2 its bold, F3 Symbol with private codes,
// F4 Wingdings, F5 gives Hebrew and Arabic for capitals, and F6 has codes that stand for nothing.
type file struct {
	pages       []string
	annotations []string // of the first page
	catalog     string
	zeroed      string // is overwritten with zeros
}

func (f file) bytes() []byte {
	stream := func(content string) string {
		filter := ""
		if strings.HasPrefix(content, packed("")[:2]) {
			filter = "/Filter/FlateDecode"
		}
		return fmt.Sprintf("<</Length %d%s>>\nstream\n%s\nendstream", len(content), filter, content)
	}
	mapping := func(pairs string) string {
		return stream(fmt.Sprintf("begincmap 1 begincodespacerange <00> <FF> endcodespacerange %d beginbfchar %s endbfchar endcmap", strings.Count(pairs, "<")/2, pairs))
	}
	const fonts = "/Font<</F1<</Subtype/Type1/BaseFont/Helvetica>>/F2<</Subtype/Type1/BaseFont/Helvetica-Bold>>" +
		"/F3<</Subtype/Type1/BaseFont/Symbol/ToUnicode 3 0 R>>/F4<</Subtype/TrueType/BaseFont/ABCDEF+Wingdings-Regular/Encoding/WinAnsiEncoding/FirstChar 168/LastChar 168/Widths[900]>>" +
		"/F5<</Subtype/Type1/BaseFont/Helvetica/ToUnicode 4 0 R>>/F6<</Subtype/Type1/BaseFont/Helvetica/ToUnicode 3 0 R>>>>"
	objects := []string{"", "", mapping("<6D> <F06D> <A3> <F0A3>"),
		mapping("<41> <05D0> <42> <05D1> <43> <05D2> <44> <062E> <45> <06440627> <46> <0644> <47> <FEFB> <48> <0641064A>"),
		"<</Subtype/Form/BBox[0 0 612 792]/Matrix[1 0 0 1 0 100]" + stream("72 603 m 87 603 l S")[2:],
	}
	var kids, annotations, fields string
	for _, annotation := range f.annotations {
		objects = append(objects, "<</Type/Annot"+annotation+">>")
		if annotations += fmt.Sprintf("%d 0 R ", len(objects)); strings.Contains(annotation, "/Widget") {
			fields += fmt.Sprintf("%d 0 R ", len(objects))
		}
	}
	for _, content := range f.pages {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Annots[%s]/Resources<<%s/XObject<</X 5 0 R>>>>/Contents %d 0 R>>",
			annotations, strings.ReplaceAll(fonts, "<</Subtype", "<</Type/Font/Subtype"), len(objects)+2), stream(content))
		annotations = ""
	}
	if fields != "" {
		f.catalog += "/AcroForm<</Fields[" + fields + "]>>"
	}
	objects[0], objects[1] = "<</Type/Catalog/Pages 2 0 R"+f.catalog+">>", fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(f.pages), kids)
	out, index := "%PDF-1.7\n", ""
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", len(out))
		out += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	out = strings.Replace(out, f.zeroed, strings.Repeat("\x00", len(f.zeroed)), 1)
	return fmt.Appendf(nil, "%sxref\n0 %d\n0000000000 65535 f \n%strailer\n<</Size %[2]d/Root 1 0 R>>\nstartxref\n%[4]d\n%%%%EOF\n", out, len(objects)+1, index, len(out))
}

func pages(contents ...string) file { return file{pages: contents} }

// at starts 10-point text at a point, and runs the given operators.
func at(x, y int, operators string) string {
	return fmt.Sprintf("BT /F1 10 Tf 0 Ts %d %d Td %s ET\n", x, y, operators)
}

// grid draws rows of cells that "|" parts, 100 points apart. A cell that starts with * is bold, and one with > is set to the right.
func grid(y int, rows ...string) (content string) {
	for r, row := range rows {
		for c, text := range strings.Split(row, "|") {
			x, font := 72+100*c, ""
			if rest, ok := strings.CutPrefix(text, "*"); ok {
				text, font = rest, "/F2 10 Tf "
			} else if rest, ok := strings.CutPrefix(text, ">"); ok {
				text, x = rest, x+65
			}
			for i, part := range strings.Split(text, "\n") {
				content += at(x, y-30*r-12*i, font+"("+part+") Tj")
			}
		}
	}
	return content
}

type example struct {
	name string
	file
	hidden  bool
	want    string // with | between paragraphs, and ¶ between pages
	omitted fact.Drops
	refusal string
}

func check(t *testing.T, examples []example) {
	t.Helper()
	cache, _ := os.UserCacheDir()
	r := NewReader(filepath.Join(cache, "graph-sync"), NewOCR(nil, 0))
	defer r.Close()
	for _, e := range examples {
		text, err := r.Read(t.Context(), e.bytes(), e.hidden, nil)
		if err != nil || e.refusal != "" {
			if err == nil || e.refusal == "" || !strings.Contains(err.Error(), e.refusal) {
				t.Errorf("%s: got the error %v, want %q", e.name, err, e.refusal)
			}
			continue
		}
		var got []string
		for _, page := range text.Pages {
			got = append(got, strings.ReplaceAll(page.Text, "\n\n", "|"))
		}
		if strings.Join(got, "¶") != e.want || !cmp.Equal(text.Omitted, e.omitted) {
			t.Errorf("%s:\ngot  %q %v\nwant %q %v", e.name, strings.Join(got, "¶"), text.Omitted, e.want, e.omitted)
		}
	}
}

func TestMarks(t *testing.T) {
	const up, down, level = " /F1 7 Tf 4 Ts ", " /F1 7 Tf -1.5 Ts ", " /F1 10 Tf 0 Ts "
	clause := at(72, 700, "(not for resale) Tj")
	check(t, []example{
		{name: "scripts", file: pages(at(72, 700, "(10) Tj"+up+"(3) Tj"+level+"( l of H) Tj"+down+"(2) Tj"+level+"(O by the 3) Tj"+up+"(rd) Tj"+level+"( at 2) Tj"+up+"(n + 1) Tj"+level+"(.) Tj")),
			want: "10^3 l of H₂O by the 3rd at 2^(n + 1)."},
		{name: "small capitals", file: pages(at(72, 700, "(N) Tj /F1 7 Tf (ORVANE) Tj")), want: "NORVANE"},
		{name: "stroke", file: pages(clause + "72 703 m 87 703 l S"), want: "~~not~~ for resale"},
		{name: "thin rectangle", file: pages(clause + "72 702.5 14 0.6 re f"), want: "~~not~~ for resale"},
		{name: "stroke in a group", file: pages(clause + "/X Do"), want: "~~not~~ for resale"},
		{name: "turned", file: pages("0 1 -1 0 800 0 cm " + clause + "72 703 m 87 703 l S"), want: "~~not~~ for resale"},
		{name: "underline, and a chart's line", file: pages(clause + "72 699 m 87 699 l S 20 703 m 500 703 l S"), want: "not for resale"},
		{name: "annotation", file: file{pages: []string{clause}, annotations: []string{"/Subtype/StrikeOut/Rect[70 690 140 712]/QuadPoints[72 709 86 709 72 698 86 698]"}}, want: "~~not~~ for resale"},
		{name: "symbols", file: pages(at(72, 700, `(50 ) Tj /F3 10 Tf (m) Tj /F1 10 Tf (g ) Tj /F3 10 Tf (\243) Tj /F1 10 Tf ( 25 ) Tj /F4 10 Tf (\250) Tj /F1 10 Tf ( Yes) Tj`)), want: "50 µg ≤ 25 ☐ Yes"},
		{name: "unknown symbol", file: pages(at(72, 700, "(50 ) Tj /F6 10 Tf (m) Tj /F1 10 Tf (g) Tj")), want: "50 \uf06dg", omitted: fact.Drops{"unread characters": 1}},
	})
}

func TestRightToLeft(t *testing.T) {
	drawn := func(text string) file { return pages(at(72, 700, "/F5 10 Tf ("+text+") Tj")) }
	check(t, []example{
		{name: "numbers and Latin", file: drawn(".CBACBA nor ltd CBACBA 2.50 12 CBA"), want: "אבג 12 2.50 אבגאבג nor ltd אבגאבג."},
		{name: "within Latin", file: drawn("the words CC BA mean so"), want: "the words אב גג mean so"},
		{name: "brackets", file: drawn("CBA (BA) CBA"), want: "אבג (אב) אבג"},
		{name: "ligatures", file: drawn("FGD H FED"), want: "خلال في خلال"},
	})
}

func TestTables(t *testing.T) {
	borders := ""
	for _, x := range []int{70, 170, 370} {
		borders += fmt.Sprintf("%d 650 m %d 712 l S ", x, x)
	}
	check(t, []example{
		{name: "empty cells", file: pages(grid(700, "Item|Debit|Credit", "Rent|500", "Sale||900")), want: "Item: Rent; Debit: 500|Item: Sale; Credit: 900"},
		{name: "amounts nearer to the next name", file: pages(grid(700, "Item|Debit|Credit", "Rent|>500", "Sale||>900")), want: "Item: Rent; Debit: 500|Item: Sale; Credit: 900"},
		{name: "wrapped cells", file: pages(grid(700, "*Item|*Unit\nprice|*Note", "Long\npump|5|Sold as\nseen", "Valve||New")), want: "Item: Long pump; Unit price: 5; Note: Sold as seen|Item: Valve; Note: New"},
		{name: "merged cell", file: pages(grid(700, "Item|North|South", "Pump|>500") + borders + "270 690 m 270 712 l S"), want: "Item: Pump; North, South: 500"},
		{name: "over pages", file: pages(grid(200, "Item|Debit|Credit", "Rent|>500")+at(300, 30, "(1) Tj"), at(72, 760, "(Statement) Tj")+grid(700, "Sale||>900"), grid(700, "Item|Debit|Credit", "Fee|>5"), at(72, 700, "(End) Tj"), grid(700, "Ada|1|2", "Bo|3|4")),
			want: "Item: Rent; Debit: 500|Credit|1¶Statement|Item: Sale; Credit: 900|Debit¶Item: Fee; Debit: 5|Credit¶End¶Ada\t1\t2|Bo\t3\t4"},
		{name: "no header", file: pages(grid(700, "Ada|1|2", "Bob||4", "Cyd|5")), want: "Ada\t1\t2\nBob\t\t4\nCyd\t5"},
		{name: "justified text", file: pages(at(72, 700, "9 Tw (Take the pump) Tj") + at(72, 688, "(for 12 days) Tj")), want: "Take the pump for 12 days"},
		{name: "two pairs to a row", file: pages(grid(700, "Supplier:|Norvane|City:|Oslo", "Pumps:|12|Valves:|3")), want: "Supplier: Norvane\tCity: Oslo|Pumps: 12\tValves: 3"},
		{name: "below keys and values", file: pages(grid(700, "Holder|Norvane", "Item|Debit|Credit", "Rent|5|6")), want: "Holder\tNorvane|Item: Rent; Debit: 5; Credit: 6"},
		{name: "keys and values", file: pages(grid(700, "Supplier|Norvane", "Pumps|12")), want: "Supplier\tNorvane|Pumps\t12"},
	})
}

func TestAnnotations(t *testing.T) {
	widget := func(x, y, width int, rest string) string {
		return fmt.Sprintf("/Subtype/Widget/Rect[%d %d %d %d]%s", x, y-3, x+width, y+10, rest)
	}
	text := at(72, 700, "(The limit is 8 bar.) Tj") + at(72, 600, "(Next.) Tj")
	notes := []string{
		"/Subtype/Text/Rect[300 695 320 715]/T(Dana)/Contents(Really 14?)", "/Subtype/Text/F 2/Rect[300 595 320 615]/Contents(Old)",
		"/Subtype/Link/Rect[72 695 90 715]/Contents(A link)", "/Subtype/Ink/Rect[0 0 9 9]",
	}
	check(t, []example{
		{name: "form", file: file{
			pages: []string{at(72, 700, "(Supplier: ______ Port:) Tj") + at(90, 660, "(Air) Tj") + at(140, 660, "(Sea) Tj") + at(72, 620, "(Urgent:) Tj") + at(72, 580, "(Your town) Tj") + at(72, 520, "(Code:) Tj")},
			annotations: []string{
				widget(114, 700, 33, "/FT/Tx/T(a)/V(Norvane)"), widget(180, 700, 60, "/FT/Ch/Ff 131072/T(b)/V(2)/Opt[[(1)(Oslo)][(2)(Bergen)]]"),
				widget(72, 660, 12, "/FT/Btn/Ff 32768/T(c)/AS/Off"), widget(122, 660, 12, "/FT/Btn/Ff 32768/T(d)/AS/Sea"), widget(150, 620, 12, "/FT/Btn/T(e)/V/Yes"),
				widget(72, 565, 30, "/FT/Tx/T(f)/V(Oslo)"), widget(120, 520, 60, "/FT/Tx/Ff 8192/T(g)/V(secret)"), widget(72, 300, 60, "/FT/Tx/T(h)/TU(Weight)/V(40 kg)"), widget(72, 200, 60, "/FT/Tx/T(i)"),
			}}, want: "Supplier: Norvane ______ Port: Bergen|☐ Air\t☑ Sea|Urgent: ☑|Your town Oslo|Code:|Weight: 40 kg"},
		{name: "comments", file: file{pages: []string{text}, annotations: notes}, want: "The limit is 8 bar.|[Comment by Dana: Really 14?]|Next.",
			omitted: fact.Drops{"hidden annotations": 1, "unread stamps and drawings": 1}},
		{name: "hidden", file: file{pages: []string{text}, annotations: notes[1:2]}, hidden: true, want: "The limit is 8 bar.|Next.|[Comment: Old]"},
	})
}

func TestWhatIsNotRead(t *testing.T) {
	const attached, xfa = "/Names<</EmbeddedFiles<</Names[(a.pdf)<</Type/Filespec/F(a.pdf)/EF<</F 3 0 R>>>>]>>>>", "/AcroForm<</Fields[]/XFA 3 0 R>>"
	one := at(72, 700, "(One) Tj")
	logo := one + "q 80 0 0 80 72 400 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 00> EI Q"
	check(t, []example{
		{name: "counted", file: file{pages: []string{logo, logo}, catalog: attached + xfa}, want: "One¶One",
			omitted: fact.Drops{"unread pictures": 1, "unread attachments": 1, "unread XFA forms": 1}},
		{name: "portfolio", file: file{pages: []string{one}, catalog: attached + "/Collection<</View/D>>"}, refusal: "a portfolio"},
		{name: "portfolio's cover", file: file{pages: []string{at(72, 700, "(Open this in Adobe Reader X.) Tj")}, catalog: attached}, refusal: "a portfolio"},
		{name: "XFA", file: file{pages: []string{at(72, 700, "(Please wait...) Tj")}, catalog: xfa + "/NeedsRendering true"}, refusal: "an XFA form"},
	})
}

func TestHyphens(t *testing.T) {
	for broken, want := range map[string]string{
		"reli-|able": "reliable", "an e-|mail": "an e-mail", "self-|made": "self-made", "twenty-|one": "twenty-one", "pre-|and post-war": "pre- and post-war",
		"a thous-|and": "a thousand", "re-sign or re-|sign": "re-sign or re-sign", "nonsense, non-|sense": "nonsense, nonsense", "~~may re-~~|~~sell~~": "~~may resell~~",
	} {
		if got := join(strings.Split(broken, "|"), []string{"", " "}); got != want {
			t.Errorf("%q: got %q, want %q", broken, got, want)
		}
	}
}

func TestRecognisedLinesAreJoined(t *testing.T) {
	if got := tidy("Pumps\n\nA reli-\nable one \nruns.\n\f"); got != "Pumps\n\nA reliable one runs." {
		t.Errorf("got %q", got)
	}
}
