package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/terms"
	"graphsync/internal/upstream"
)

func TestFusionPrefersWhatBothListsHold(t *testing.T) {
	fused := fuse([]graph.Match{{SourceID: "words", Score: 9}, {SourceID: "both"}}, []graph.Match{{SourceID: "meaning"}, {SourceID: "both"}})
	if len(fused) != 3 || fused[0].SourceID != "both" || fused[0].Score != 2.0/62 {
		t.Errorf("got %+v", fused)
	}
}

func TestTheBestAreThoseOfTheWholeListAfterFiltersAndWeights(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		factors := []float64{0, 1, 0.3, 1 + 3*random.Float64()}
		var f Filter
		if err := f.SetPaths([]string{"1", "2/**", "docs/3/*.md"}); err != nil {
			t.Fatal(err)
		}
		for folder := 2; folder <= 3; folder++ {
			documents, _ := upstream.NewFilter([]string{fmt.Sprint("docs/", folder)}, nil)
			f.Weights = append(f.Weights, Weight{documents, factors[folder]})
		}
		var all, want []graph.Match
		for i := range random.IntN(600) {
			folder := random.IntN(1 + i/100%4) // the best passages are all left out
			m := graph.Match{SourceID: fmt.Sprintf("docs/%d/%d.md#1", folder, i), Score: 1000 - float64(i)}
			if all = append(all, m); folder > 0 {
				m.Score *= factors[folder]
				want = append(want, m)
			}
		}
		slices.SortFunc(want, bestFirst)
		limit := 1 + random.IntN(20)
		got, err := f.best(limit, func(depth int) ([]graph.Match, error) { return all[:min(depth, len(all))], nil })
		if want = want[:min(limit, len(want))]; err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
	}
}

func TestExcerpts(t *testing.T) {
	filler := strings.Repeat("and so on ", 40)
	for _, c := range []struct{ query, text, want string }{
		{"ann?", "Anna left. Ann stayed. Pumps leak.", "«Ann» stayed."},
		{"pump", "Anna left. Pumps leak.", "«Pumps» leak."},
		{"nothing", "Anna left. Pumps leak.", "Anna left."},
		{"Which seal does the Fell pump use?", "The Fell pump is red. It uses a nitrile\nseal.", "It «uses» a nitrile «seal»."},
		{"torque", "## Torque\n\nTighten to 65 Nm.\n\nThen rest.", "«Torque»: Tighten to 65 Nm."},
		{"oil", "### Which oil?\n\nGrade 46.", "Which «oil»? Grade 46."},
		{"ZX-41", "ZX is a line. Stop [batch ZX-41](b.md) now.", "Stop batch «ZX-41» now."},
		{"limit", "Größe: retryLimit", "Größe: «retryLimit»"},
		{"水泵厂", "天晴。这台水泵厂在上海。", "这台«水泵厂»在上海。"},
		{"gasket", filler + "the gasket " + filler, "…on and so on and so on and so on the «gasket»" + strings.Repeat(" and so on", 19) + "…"},
		{"x", "---", "---"},
		{"stdio", "#include <stdio.h>", "#include <«stdio».h>"},
		{"The Who", "Bands play. We saw the Who.", "We saw «the» «Who»."},
	} {
		analyzer := terms.New("english")
		s := searcher{analyzer: analyzer, question: analyzer.Question(c.query)}
		e := s.excerpt(fact.Passage{Text: c.text}, "Fell pump")
		got := []rune(e.Text)
		for _, mark := range slices.Backward(e.Marks) {
			got = slices.Insert(slices.Insert(got, mark[1], '»'), mark[0], '«')
		}
		if string(got) != c.want {
			t.Errorf("for %q: got %q, want %q", c.query, string(got), c.want)
		}
	}
}

func TestAPathMatchesHoweverItsAccentsAreStored(t *testing.T) {
	for _, names := range [][2]string{{"café.md", "cafe\u0301.md"}, {"cafe\u0301.md", "café.md"}} {
		var f Filter
		if err := f.SetPaths(names[:1]); err != nil || f.weight("docs/"+names[1]) != 1 || !strings.Contains(names[1], f.Parts[0]) {
			t.Errorf("%q does not find %q: %v", names[0], names[1], err)
		}
	}
}
