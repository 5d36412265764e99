package split

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"graphsync/fact"
)

func passages(text string, maxChars int) []string {
	page := fact.Text{Pages: []fact.Page{{Text: text}}}
	var out []string
	for _, span := range Spans(page, maxChars) {
		out = append(out, page.At(span))
	}
	return out
}

func sentence(random *rand.Rand) string {
	words := make([]string, 4+random.IntN(14))
	for i := range words {
		n := random.IntN(1 + random.IntN(400))
		words[i] = string("bdfgklmnprstv"[n%13]) + []string{"al", "en", "ir", "om", "us"}[n%5] + []string{"", "a", "et", "ing", "o", "ux", "ed"}[n%7]
	}
	return "The " + strings.Join(words, " ") + "."
}

func paragraph(random *rand.Rand, size int) string {
	text := sentence(random)
	for len(text) < size {
		text += " " + sentence(random)
	}
	return text
}

func TestWhereItCuts(t *testing.T) {
	for name, c := range map[string]struct {
		maxChars int
		want     []string
		between  string
	}{
		"lines before sentences": {30, []string{"One two. Three four five.", "Six seven. Eight nine ten."}, "\n"},
		"sentences before words": {30, []string{`He said "one two three."`, "Ask Dr. J. Four, e.g. now."}, " "},
		"Japanese sentences":     {10, []string{"これは最初の文です。", "「次の文です。」", "最後の文です"}, ""},
		"words before runes":     {10, []string{"żółćżółć", "abcdefghi"}, " "},
		"marks with letters":     {3, []string{"e\u0301", "a\u0301", "o\u0301"}, ""},
		"front matter whole":     {30, []string{"---\na: 1\n\nb: 2\n\nc: 3\n---", "Some text under it."}, "\n"},
		"fence whole":            {30, []string{"Some text above it:", "````go\na\n\n```\n\n# b\n````", "Some text under it."}, "\n"},
		"heading with its text":  {40, []string{"The first paragraph.", "# A\n\n## B\n\nThe second paragraph."}, "\n\n"},
		"underlined heading":     {40, []string{"The first paragraph.", "Title\n~~~~~\n\nThe second paragraph."}, "\n\n"},
		"heading of a long text": {40, []string{"The first paragraph.", "# A\n\nThe second one is so long.", "It has to be cut in two."}, "\n\n"},
	} {
		if got := passages(strings.Join(c.want, c.between)+"\n", c.maxChars); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAnyTextIsCoveredOnceWithinTheLimit(t *testing.T) {
	pieces := []string{"\n", "\n\n", " ", "\u00a0", "\t", "---\n", "```\n", "~~~~\n", "# ", "word", ". ", "。", "e\u0301", "😀", strings.Repeat("x", 70)}
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 1))
		text := fact.Text{Pages: make([]fact.Page, 1+random.IntN(3))}
		for i := range text.Pages {
			for range random.IntN(80) {
				text.Pages[i].Text += pieces[random.IntN(len(pieces))]
			}
		}
		maxChars := 1 + random.IntN(1+random.IntN(200))
		page, at := 0, 0
		skipTo := func(toPage, offset int) {
			skipped := ""
			for ; page < toPage; page, at = page+1, 0 {
				skipped += text.Pages[page].Text[at:]
			}
			if skipped += text.Pages[toPage].Text[at:offset]; strings.TrimSpace(skipped) != "" || page != toPage {
				t.Fatalf("seed %d: %q is in no passage", seed, skipped)
			}
		}
		for _, span := range Spans(text, maxChars) {
			skipTo(span.Page, span.Start)
			at = span.End
			if p := text.At(span); p == "" || p != strings.TrimSpace(p) || !utf8.ValidString(p) || utf8.RuneCountInString(p) > maxChars {
				t.Fatalf("seed %d, limit %d: passage %q", seed, maxChars, p)
			}
		}
		skipTo(len(text.Pages)-1, len(text.Pages[len(text.Pages)-1].Text))
	}
}

func TestAParagraphThatFitsIsWhole(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 2))
		var mixed, large []string
		for range 20 {
			mixed = append(mixed, strings.Replace(paragraph(random, random.IntN(1400)), ". ", ".\n", 2))
			large = append(large, paragraph(random, 900)[:700+random.IntN(200)]+".")
		}
		got := passages(strings.Join(mixed, "\n\n"), 1000)
		for _, p := range mixed {
			if len(p) <= 1000 && !slices.ContainsFunc(got, func(g string) bool { return strings.Contains(g, p) }) {
				t.Fatalf("seed %d: cut %q", seed, p)
			}
		}
		if !slices.Equal(passages(strings.Join(large, "\n\n"), 1000), large) {
			t.Fatalf("seed %d: paragraphs of 700 to 900 characters are not a passage each", seed)
		}
	}
}

// shapes make one part of a document each, with what separates it from the next.
func shapes() map[string]func(*rand.Rand) string {
	sized := func(least, most int) func(*rand.Rand) string {
		return func(r *rand.Rand) string { return paragraph(r, least+r.IntN(most-least)) + "\n\n" }
	}
	return map[string]func(*rand.Rand) string{
		"short": sized(0, 100), "medium": sized(150, 450), "halves": sized(400, 500), "full": sized(850, 1000), "mixed": sized(0, 2500),
		"one paragraph": func(r *rand.Rand) string { return sentence(r) + " " },
		"lines":         func(r *rand.Rand) string { return sentence(r) + "\n" },
		"no stops":      func(r *rand.Rand) string { return strings.TrimSuffix(sentence(r), ".") + " " },
		"no spaces":     func(r *rand.Rand) string { return strings.ReplaceAll(sentence(r), " ", "") },
		"template": func(r *rand.Rand) string {
			return fmt.Sprintf("Item %d is here. %s\n\n", r.IntN(1e6), strings.Repeat("The same words again. ", 10))
		},
		"sections": func(r *rand.Rand) string {
			if r.IntN(4) == 0 {
				return "## " + sentence(r)[:16] + "\n\n"
			}
			return sized(0, 600)(r)
		},
	}
}

// insertions counts trials by how many new passages one inserted sentence made,
// near the top of documents of a size, and returns the mean size of a passage.
func insertions(shape func(*rand.Rand) string, documents, bytes int) (trials map[int]int, meanSize int) {
	trials = map[int]int{}
	size, count := 0, 0
	for seed := range uint64(documents) {
		random := rand.New(rand.NewPCG(seed, 3))
		var builder strings.Builder
		for builder.Len() < bytes {
			builder.WriteString(shape(random))
		}
		text := builder.String()
		before := passages(text, 1000)
		size, count = size+len(text), count+len(before)
		for range 10 {
			at := random.IntN(3000)
			at += strings.Index(text[at:], "The")
			inserted := sentence(random) + " "
			if random.IntN(2) == 0 && at > 0 {
				at, inserted = len(strings.TrimSpace(text[:at])), " "+strings.TrimSpace(inserted)
			}
			after := passages(text[:at]+inserted+text[at:], 1000)
			trials[len(slices.DeleteFunc(after, func(p string) bool { return slices.Contains(before, p) }))]++
		}
	}
	return trials, size / count
}

func TestAnInsertedSentenceDisturbsThreePassagesAtMost(t *testing.T) {
	for name, shape := range shapes() {
		trials, meanSize := insertions(shape, 5, 40_000)
		if trials[1]+trials[2]+trials[3] != 50 || meanSize < 400 {
			t.Errorf("%s: trials by new passages %v, mean size %d", name, trials, meanSize)
		}
	}
}

func BenchmarkInsertions(b *testing.B) {
	for name, shape := range shapes() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				trials, meanSize := insertions(shape, 500, 7000)
				b.ReportMetric(float64(5000-trials[1]-trials[2]-trials[3]), "over-three/5000")
				b.ReportMetric(float64(meanSize), "chars/passage")
			}
		})
	}
}

func BenchmarkLargest(b *testing.B) {
	prose := paragraph(rand.New(rand.NewPCG(1, 4)), 100_000)
	for name, unit := range map[string]string{"prose": prose, "one rune": "a", "words": "a ", "headings": "# a\n\n", "fences": "```\n"} {
		text := fact.Text{Pages: []fact.Page{{Text: strings.Repeat(unit, fact.MaxTextBytes/len(unit))}}}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Spans(text, 2000)
			}
		})
	}
}
