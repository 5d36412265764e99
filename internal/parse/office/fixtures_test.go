package office

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"

	"graphsync/fact"
)

const references = ` xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"`

// zipped makes a file whose main part is main.xml. Each part is named after its kind of
// relation, and every part is related to all the others by their names.
func zipped(t testing.TB, parts map[string]string) []byte {
	t.Helper()
	relations := `<Relationship Id="site" Type="x/hyperlink" Target="https://example.org/" TargetMode="External"/>`
	for name := range parts {
		relations += fmt.Sprintf(`<Relationship Id="%[1]s" Type="x/%[1]s" Target="%[1]s.xml"/>`, name)
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	add := func(name, content string) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = w.Write([]byte(content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	add("_rels/.rels", `<Relationships><Relationship Type="x/officeDocument" Target="main.xml"/></Relationships>`)
	for name, content := range parts {
		add(name+".xml", content)
		add("_rels/"+name+".xml.rels", "<Relationships>"+relations+"</Relationships>")
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// example is a body that reads as want, with "|" between paragraphs, or is refused with the words in refusal.
type example struct {
	name, body, want, refusal string
	// parts add to the format's usual ones, or replace them.
	parts   map[string]string
	omitted fact.Drops
	hidden  bool
}

type reader func(ctx context.Context, data []byte, hidden bool) (fact.Text, error)

func check(t *testing.T, read reader, partsOf func(body string) map[string]string, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			parts := partsOf(e.body)
			maps.Copy(parts, e.parts)
			text, err := read(t.Context(), zipped(t, parts), e.hidden)
			if (err != nil) != (e.refusal != "") || err != nil && !strings.Contains(err.Error(), e.refusal) {
				t.Fatalf("got the error %v, want one with %q", err, e.refusal)
			}
			got := ""
			for _, page := range text.Pages {
				got += strings.ReplaceAll(page.Text, "\n\n", "|")
			}
			if got != e.want || !maps.Equal(text.Omitted, e.omitted) {
				t.Errorf("\ngot  %.2000q, omitting %v\nwant %q, omitting %v", got, text.Omitted, e.want, e.omitted)
			}
		})
	}
}

// tag puts content into an element, whose name may be followed by attributes.
func tag(start string, content ...string) string {
	name, _, _ := strings.Cut(start, " ")
	return "<" + start + ">" + strings.Join(content, "") + "</" + name + ">"
}

func val(name, value string) string { return "<" + name + ` val="` + value + `"/>` }
func run(text string) string        { return tag("r", tag("t", text)) }
func p(content ...string) string    { return tag("p", content...) }
func para(text string) string       { return p(run(text)) }

func table(properties string, rows ...[]string) string {
	out := properties
	for _, cells := range rows {
		out += "<tr><tc>" + strings.Join(cells, "</tc><tc>") + "</tc></tr>"
	}
	return tag("tbl", out)
}
