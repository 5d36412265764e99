package parse_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"graphsync/fact"
	"graphsync/internal/parse"
)

// Whatever happens to a file, it gives well-formed text or a refusal that is no crash.
func TestShuffledFiles(t *testing.T) {
	const seed = 7
	random := rand.New(rand.NewPCG(seed, 0))
	var tree func(depth int, tags []string) string
	tree = func(depth int, tags []string) string {
		if depth == 0 {
			return []string{"", "Zoë", "1", "-2.5", "a:", "2020"}[random.IntN(6)]
		}
		out := ""
		for range 1 + random.IntN(3) {
			tag := tags[random.IntN(len(tags))]
			name, _, _ := strings.Cut(tag, " ")
			out += "<" + tag + ">" + tree(random.IntN(depth), tags) + "</" + name + ">"
		}
		return out
	}
	makers := map[fact.Format]func() string{
		fact.CSV: func() (text string) {
			for range random.IntN(40) {
				text += []string{",", ",", ";", "\t", "\n", "\n", `"`, "a", "Zoë", "1", "2020"}[random.IntN(11)]
			}
			return text
		},
		fact.HTML: func() string {
			return tree(9, []string{"table", "tr", "th", `td colspan="2"`, `td rowspan="3"`, "td", `a href="x"`, "br", "li", "h1", "pre", "sup", "main", "nav"})
		},
		fact.DOCX: func() string {
			return wordFile(t, "<p>"+tree(9, []string{"p", "r", "t", "t", "tbl", "tr", "tc", `hyperlink r:id="r1"`, "txbxContent", "sup", `footnoteReference id="7"`, `fldChar fldCharType="end"`})+"</p>")
		},
	}
	p := newParser(t, parse.Settings{})
	for _, format := range []fact.Format{fact.CSV, fact.HTML, fact.DOCX} {
		for range 500 {
			data := makers[format]()
			text, err := p.Parse(t.Context(), parse.Input{Data: []byte(data), Format: format})
			if err != nil && strings.Contains(err.Error(), "crashed") || !utf8.ValidString(show(text)) {
				t.Fatalf("seed %d, %s %q: got %q, %v", seed, format, data, show(text), err)
			}
		}
	}
}
