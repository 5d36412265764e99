package split

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"graphsync/fact"
)

// cutAt makes a text with a passage after each ✂, and a page after each form feed.
func cutAt(marked, title string) (text fact.Text, spans []fact.Span) {
	text.Title = title
	for i, page := range strings.Split(marked, "\f") {
		at := 0
		for piece := range strings.SplitSeq(page, "✂") {
			spans = append(spans, fact.Span{Page: i, Start: at, End: at + len(strings.TrimRight(piece, "\n"))})
			at += len(piece)
		}
		text.Pages = append(text.Pages, fact.Page{Text: strings.ReplaceAll(page, "✂", "")})
	}
	return text, spans
}

func TestContexts(t *testing.T) {
	for name, c := range map[string]struct {
		format         fact.Format
		metadata, text string
		title          string
		want           []string
	}{
		"nothing above": {text: "One.\n\n✂Two.", want: []string{"", ""}},
		"nested headings": {
			text:  "# Fell pump\n\n✂## Service\n\nDrain.\n\n✂Tighten.\n\n✂## Parts\n\n✂Seal.\n\n✂# Tarn pump\n\n✂Oil.",
			title: "Fell pump", want: []string{"", "Fell pump", "Fell pump › Service", "Fell pump", "Fell pump › Parts", "", "Tarn pump"},
		},
		"front matter":         {text: "---\ntitle: Pumps\n# no heading\n---\n✂## Use\n\n✂Run.", title: "Pumps", want: []string{"", "Pumps", "Pumps › Use"}},
		"TOML front matter":    {text: "+++\ntitle = 'Pumps'\n# no heading\n+++\n✂Run.", title: "Pumps", want: []string{"", "Pumps"}},
		"a repeated title":     {format: fact.HTML, metadata: "Pumps", text: "# Pumps\n\n✂Run.", title: "Pumps", want: []string{"", "Pumps"}},
		"a title of metadata":  {format: fact.DOCX, metadata: "Pumps", text: "Run.", title: "Pumps", want: []string{"Pumps"}},
		"a comment in code":    {text: "## Use\n\n```sh\n# restart\n✂run\n```\n\n    # indented\n\n✂Then.", want: []string{"", "Use", "Use"}},
		"underlined headings":  {text: "Pumps\n=====\n\nUse\n---\n\n✂Run.\n\n---\n\n- item\n---\n\n✂Stop.", title: "Pumps", want: []string{"", "Pumps › Use", "Pumps › Use"}},
		"marks in a heading":   {text: "# [Fell](a.md) in C# {#fell}\n## Use ##\n\n✂Run.", title: "Fell in C#", want: []string{"", "Fell in C# › Use"}},
		"plain text":           {format: fact.Plain, text: "*****\nPumps\n*****\n\nUse\n===\n\n# a comment\n\n✂Run.", title: "Pumps", want: []string{"", "Pumps › Use"}},
		"a PDF has no heading": {format: fact.PDF, text: "# of pumps\n\n✂Two.", want: []string{"", ""}},
		"slides":               {format: fact.PPTX, text: "# Pumps\n\n✂Run.\fNo title.", title: "Pumps", want: []string{"", "Pumps", ""}},
		"a long table": {
			text: "## Parts\n\n✂| Part | Nm |\n| --- | --: |\n| a | 1 |\n✂| b | 2 |\n\n✂After.\n\nx | y\n-|-\n✂1 | 2",
			want: []string{"", "Parts", "Parts\n| Part | Nm |", "Parts", "Parts\nx | y"},
		},
	} {
		if c.format == "" {
			c.format = fact.Markdown
		}
		text, spans := cutAt(c.text, c.metadata)
		contexts, title := Contexts(text, c.format, spans)
		var got []string
		for _, each := range contexts {
			got = append(got, each.String())
		}
		if diff := cmp.Diff(c.want, got); diff != "" || title != c.title {
			t.Errorf("%s: the title is %q, and the contexts (-want +got):\n%s", name, title, diff)
		}
	}
}

func TestTheHeadingsOfACitation(t *testing.T) {
	for marked, want := range map[string]string{
		"# Fell\n\n✂## Empty\n\n## Service\n\n### Bolts\n\nTighten.\n\n## Later": "Fell › Service › Bolts",
		"# Pumps\n\n## Fell\n\nDrain.\n\n✂### Notes\n\n## Tarn\n\nOil.":          "Pumps › Tarn",
		"## Use\n\n```sh\nstop\n✂# restart\nrun\n```":                            "Use",
		"```sh\nstop\n✂# restart\nrun\n```":                                      "",
		"```sh\nstop\n```\n\n✂# Use":                                             "Use",
		"✂---\ntags: a\n---\n# Use":                                              "Use",
	} {
		text, spans := cutAt(marked, "")
		contexts, _ := Contexts(text, fact.Markdown, spans)
		last := fact.Passage{Text: text.At(spans[1]), Context: contexts[1]}
		if got := strings.Join(Headings(last, fact.Markdown), " › "); got != want {
			t.Errorf("%q: got %q, want %q", marked, got, want)
		}
	}
}

func FuzzPassages(f *testing.F) {
	f.Add("---\ntitle: a\n---\n# One\n\nTwo\n===\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n```\n# code\n```\n## [x](y) {#z}\n", 12)
	f.Fuzz(func(t *testing.T, page string, maxChars int) {
		if !utf8.ValidString(page) {
			return
		}
		text := fact.Text{Pages: []fact.Page{{Text: page, Lines: []fact.LineMark{{Line: 1}}}}}
		spans := Spans(text, maxChars%500)
		for _, format := range []fact.Format{fact.Markdown, fact.Plain} {
			contexts, _ := Contexts(text, format, spans)
			for i, c := range contexts {
				if headings := Headings(fact.Passage{Text: text.At(spans[i]), Context: c}, format); !utf8.ValidString(c.String() + strings.Join(headings, "")) {
					t.Fatalf("passage %d has the context %q and the headings %q", i, c, headings)
				}
			}
		}
		for i, lines := range text.LinesOf(spans) {
			want := fact.Lines{1 + strings.Count(page[:spans[i].Start], "\n"), 1 + strings.Count(page[:spans[i].End], "\n")}
			if lines != want {
				t.Fatalf("passage %d is on the lines %v, not %v", i, want, lines)
			}
		}
	})
}
