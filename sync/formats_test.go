package sync

import (
	"fmt"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/expect"
)

// pdfOfPages has a US Letter page for each content stream.
func pdfOfPages(trailer string, pages ...string) []byte {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"}
	var kids, file, index strings.Builder
	for _, content := range pages {
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F1 3 0 R>>>>/Contents %d 0 R>>", len(objects)+2),
			fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(content), content))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), &kids)
	file.WriteString("%PDF-1.4\n")
	for i, object := range objects {
		fmt.Fprintf(&index, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(&file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(nil, "%sxref\n0 %d\n0000000000 65535 f \n%strailer\n<</Size %[2]d/Root 1 0 R%[4]s>>\nstartxref\n%[5]d\n%%%%EOF\n",
		&file, len(objects)+1, &index, trailer, file.Len())
}

func typedPage(line string) string { return "BT /F1 10 Tf 72 700 Td (" + line + ") Tj ET" }

// cited returns the document and page of each hit for a word.
func (w *world) cited(word string) (places []string) {
	w.t.Helper()
	for _, hit := range w.find(Keyword, word) {
		places = append(places, fmt.Sprint(hit.Document, " ", hit.Page))
	}
	return places
}

func TestPDFIsCitedByPageAndOutlivesBadCopies(t *testing.T) {
	w := newWorld(t)
	pump, valve := typedPage(`Pump "Tarn" has pressure "10 bar".`), typedPage(`Valve "Sill" has size "DN50".`)
	w.writeBytes("manual.pdf", pdfOfPages("", pump, "", valve))
	w.expect(Counts{Added: 1})
	expect.Same(t, "citations", append(w.cited("Tarn"), w.cited("Sill")...), []string{"docs/manual.pdf 1", "docs/manual.pdf 3"})
	expect.Same(t, "calls", w.calls(), 2)

	whole := pdfOfPages("", typedPage("A new cover."), pump, "", valve)
	w.writeBytes("manual.pdf", whole)
	w.expect(Counts{Changed: 1})
	expect.Same(t, "citations behind a new page", append(w.cited("Tarn"), w.cited("Sill")...), []string{"docs/manual.pdf 2", "docs/manual.pdf 4"})
	expect.Same(t, "calls", w.calls(), 1)

	before, key := w.export(), strings.Repeat("ab", 32)
	for reason, data := range map[string][]byte{
		"encrypted": pdfOfPages("/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<"+key+">/U<"+key+">>>", pump),
		"cut off":   whole[:len(whole)/2],
	} {
		w.writeBytes("manual.pdf", data)
		report := w.expect(Counts{Failed: 1})
		contains(t, "the reason", reasonGiven(t, report, "docs/manual.pdf"), reason)
		expect.Same(t, "outcome", report.Outcome(), OutcomePartial)
		expect.Same(t, "the export", w.export(), before)
	}
	w.writeBytes("manual.pdf", whole)
	expect.Same(t, "outcome with the good file back", w.expect(Counts{Unchanged: 1}).Outcome(), OutcomeDone)

	t.Setenv("PATH", t.TempDir())
	w.writeBytes("manual.pdf", pdfOfPages("", pump, "q 612 0 0 792 0 0 cm BI /W 2 /H 1 /BPC 8 /CS /G /F /AHx ID 00ff> EI Q"))
	contains(t, "the reason", reasonGiven(t, w.expect(Counts{Failed: 1}), "docs/manual.pdf"), "page 2", "Tesseract is not installed")
	expect.Same(t, "the export", w.export(), before)
}

func TestFilesAsPeopleSaveThemAreReadOrNamed(t *testing.T) {
	w := newWorld(t)
	for name, data := range map[string]string{
		"notepad.txt": "\xff\xfeC\x00a\x00f\x00\xe9\x00\r\x00\n\x00",
		"bom.md":      "\uFEFF# Café\r\n\r\n2 * 3_4\r\n",
		"excel.CSV":   "\uFEFFPrices;;\r\nPart;Price;Note\r\nSeal;1,50;\"a; b\"\r\n",
		"old.html":    `<meta charset="windows-1252"><nav>Menu</nav><main><h1>Caf` + "\xe9</h1></main>",
		"ansi.txt":    "Caf\xe9", "half.docx": "PK\x03\x04half", "~$half.docx": "lock", "a.png": "x", "b.png": "y",
	} {
		w.writeBytes(name, []byte(data))
	}
	report := w.expect(Counts{Added: 4, Failed: 2})
	contains(t, "the reason", reasonGiven(t, report, "docs/ansi.txt"), "line 1", "encoding")
	contains(t, "the reason", reasonGiven(t, report, "docs/half.docx"), "cut off")
	expect.Same(t, "skipped", report.Skipped, fact.Drops{".png": 2, "Office lock file": 1})
	contains(t, "the export", w.export(), `"text":"Café"`, `"text":"# Café\n\n2 * 3_4"`, `Part: Seal; Price: 1,50; Note: a; b`, `"text":"# Café"`)

	w.settings["sources"] = fmt.Sprintf("[{name: docs, path: %q, encoding: windows-1252}]", w.docs)
	expect.Same(t, "files added with the encoding set", w.refresh().Documents.Added, 1)
	expect.Same(t, "files that say Café", len(w.find(Keyword, "café")), 4)
}
