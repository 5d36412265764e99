package office

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"graphsync/fact"
)

// fuzzParts changes the XML inside a valid archive: the body, and one other part.
func fuzzParts(f *testing.F, read reader, partsOf func(body string) map[string]string, examples []example) {
	for _, e := range examples {
		f.Add(e.body, "", "", e.hidden)
		for name, content := range e.parts {
			f.Add(e.body, name, content, e.hidden)
		}
	}
	usual := partsOf("")
	for _, name := range slices.Sorted(maps.Keys(usual)) {
		f.Add(examples[0].body+p(commentMark, `<footnoteReference id="1"/>`, drawing(`<chart r:id="chart"/>`)), name, usual[name], false)
	}
	f.Fuzz(func(t *testing.T, body, name, content string, hidden bool) {
		parts := partsOf(body)
		if name != "" && len(name) < 100 && !strings.HasSuffix(name, "/") {
			parts[name] = content
		}
		text, err := read(t.Context(), zipped(t, parts), hidden)
		if err != nil {
			return
		}
		size := 0
		for _, page := range text.Pages {
			if size += len(page.Text); size > fact.MaxTextBytes || !utf8.ValidString(page.Text) {
				t.Fatalf("the text is too long or not UTF-8: %.200q", page.Text)
			}
		}
	})
}

func FuzzWord(f *testing.F) {
	fuzzParts(f, Word, wordParts, slices.Concat(listExamples, symbolExamples, formExamples, asideExamples, equationExamples()))
}

func FuzzSlides(f *testing.F) { fuzzParts(f, Slides, slideParts, slideExamples) }
