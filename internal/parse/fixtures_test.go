package parse_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/parse"
)

// newParser shares the compiled PDF engine between tests and between runs.
func newParser(t testing.TB, settings parse.Settings) *parse.Parser {
	t.Helper()
	if cache, err := os.UserCacheDir(); err == nil && settings.CacheDir == "" {
		settings.CacheDir = filepath.Join(cache, "graph-sync")
	}
	p := parse.New(settings)
	t.Cleanup(func() {
		if err := p.Close(); err != nil {
			t.Error(err)
		}
	})
	return p
}

// show writes a text as one string, with "<2>" before page 2.
func show(text fact.Text) string {
	var out strings.Builder
	for _, page := range text.Pages {
		if page.Number > 0 {
			fmt.Fprintf(&out, "<%d>", page.Number)
		}
		out.WriteString(page.Text)
	}
	return out.String()
}

// example is a file that reads as want, or is refused with the words in refusal.
type example struct{ name, data, encoding, want, refusal string }

func check(t *testing.T, format fact.Format, examples []example) {
	t.Helper()
	p := newParser(t, parse.Settings{})
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			text, err := p.Parse(t.Context(), parse.Input{Data: []byte(e.data), Format: format, Encoding: e.encoding})
			switch {
			case e.refusal != "" && (err == nil || !strings.Contains(err.Error(), e.refusal)):
				t.Errorf("got %.200q and error %v, want a refusal with %q", show(text), err, e.refusal)
			case e.refusal == "" && err != nil:
				t.Error(err)
			case show(text) != e.want:
				t.Errorf("\ngot  %.2000q\nwant %.2000q", show(text), e.want)
			}
		})
	}
}

func paragraphs(texts ...string) string { return strings.Join(texts, "\n\n") }

const namespaces = ` xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"`

// relations takes pairs of a kind and a target, and numbers them from r1.
func relations(pairs ...string) string {
	out := "<Relationships>"
	for i := 0; i < len(pairs); i += 2 {
		mode := "Internal"
		if pairs[i] == "hyperlink" {
			mode = "External"
		}
		out += fmt.Sprintf(`<Relationship Id="r%d" Type="http://example.org/%s" Target="%s" TargetMode="%s"/>`, i/2+1, pairs[i], pairs[i+1], mode)
	}
	return out + "</Relationships>"
}

// officeFile zips parts, of which in/main.xml is the main one.
func officeFile(t testing.TB, parts map[string]string) string {
	t.Helper()
	parts["_rels/.rels"] = relations("officeDocument", "in/main.xml", "core-properties", "/core.xml")
	parts["core.xml"] = "<coreProperties><title>Pump notes</title></coreProperties>"
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		w, err := archive.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := w.Write([]byte(parts[name])); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// pdfFile has a US Letter page for each content stream. In the font F2, the
// letter A stands for a character beyond 16 bits.
func pdfFile(trailer string, pages ...string) string {
	stream := func(content string) string {
		return fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(content), content)
	}
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>", "", "<</Title(Pump notes)>>",
		"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
		"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 6 0 R>>",
		stream("begincmap 1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <41> <D835DC65> endbfchar endcmap"),
	}
	var kids strings.Builder
	for _, content := range pages {
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		page := fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F1 4 0 R/F2 5 0 R>>>>/Contents %d 0 R>>", len(objects)+2)
		objects = append(objects, page, stream(content))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), &kids)
	var file, index strings.Builder
	file.WriteString("%PDF-1.4\n")
	for i, object := range objects {
		fmt.Fprintf(&index, "%010d 00000 n \n", file.Len())
		fmt.Fprintf(&file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%sxref\n0 %d\n0000000000 65535 f \n%strailer\n<</Size %[2]d/Root 1 0 R/Info 3 0 R%[4]s>>\nstartxref\n%[5]d\n%%%%EOF\n",
		&file, len(objects)+1, &index, trailer, file.Len())
}

// at draws lines of 10-point text downwards from a point.
func at(x, y int, lines ...string) string {
	var out strings.Builder
	for i, line := range lines {
		fmt.Fprintf(&out, "BT /F1 10 Tf %d %d Td (%s) Tj ET\n", x, y-12*i, line)
	}
	return out.String()
}

// picture fills the page with grey pixels, given in hexadecimal.
func picture(width, height int, pixels string) string {
	return fmt.Sprintf("q 612 0 0 792 0 0 cm BI /W %d /H %d /BPC 8 /CS /G /F /AHx ID %s> EI Q\n", width, height, pixels)
}
