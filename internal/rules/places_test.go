package rules

import (
	"testing"
	"unicode/utf8"

	"graphsync/fact"
	"graphsync/internal/evidence"
)

// A passage can start or end anywhere in a document, so Places meets any text.
func FuzzPlacesLieWithinThePassage(f *testing.F) {
	f.Add("---\ntitle: a\u2028 b\ntags:\n- x\n- [[y]]\n<<: {author: Ann}\n---\n# [a](b) <http://c> ![[d]] ZX-1")
	f.Add("---\n? a\n: b\ntags: [x,\n y]")
	f.Add("[^1]: [a][b]\n\n[b]: c\n\nTitle\n===")
	f.Add("+++\ntags = ['a']\nb = [[c\n+++\n#tag [a](b c.md) <a href=d> {% link e %}")
	e, err := New(Settings{Patterns: []Pattern{{Match: `\s*ZX-(\d)?\s*`, Label: "Batch"}, {Under: ".", Match: `\w+|$`, Label: "Word", Name: "${heading}"}}})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip("passages are valid UTF-8")
		}
		p := Published{Document: "docs/a.md", Format: fact.Markdown, Text: text, Context: fact.Context{Headings: []string{"Use"}, InCode: len(text)%2 == 0}}
		for _, place := range e.Places(p, func(string) string { return "docs/b.md" }) {
			for _, r := range place.Words {
				if r.Start < 0 || r.End < r.Start || r.End > len(text) {
					t.Fatalf("%v is outside a text of %d bytes", r, len(text))
				}
			}
			if words := evidence.Quote(text, place.Words); !utf8.ValidString(words) {
				t.Fatalf("%q is cut within a character", words)
			}
		}
	})
}
