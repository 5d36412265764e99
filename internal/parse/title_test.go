package parse_test

import (
	"testing"

	"graphsync/fact"
	"graphsync/internal/parse"
)

func TestATitleThatAProgramFilledInIsNone(t *testing.T) {
	for title, want := range map[string]string{"untitled": "", "Document1": "", "Microsoft Word - plan.docx": "", "Book 2": "Book 2", "Untitled works": "Untitled works"} {
		text, err := parse.New(parse.Settings{}).Parse(t.Context(), parse.Input{Format: fact.HTML, Data: []byte("<title>" + title + "</title><p>Text.</p>")})
		if err != nil || text.Title != want {
			t.Errorf("%q gives %q and %v", title, text.Title, err)
		}
	}
}
