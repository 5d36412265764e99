package fact

import (
	"slices"
	"testing"
)

func TestLinesOf(t *testing.T) {
	text := Text{Pages: []Page{
		{Text: "a\nb\n\nc\n\nd\n\ne", Lines: []LineMark{{0, 1}, {5, 8}, {8, 3}, {11, 4}}},
		{Text: "no lines"},
	}}
	got := text.LinesOf([]Span{{0, 0, 3}, {0, 5, 12}, {1, 0, 8}})
	if want := []Lines{{1, 2}, {3, 8}, {}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPositionsGiveEachPassageItsOwn(t *testing.T) {
	passages := []Passage{{Text: "same"}, {Text: "other"}, {Text: "same"}}
	lines := []Lines{{1, 2}, {}, {7, 7}}
	positions := PositionsOf(passages, lines).BySourceID("docs/a#1.md")
	for i, id := range SourceIDs("docs/a#1.md", passages) {
		if want := (Position{i + 1, lines[i]}); positions[id] != want {
			t.Errorf("%s is at %v, want %v", id, positions[id], want)
		}
	}
}
