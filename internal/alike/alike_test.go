package alike

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"punctuation and markup separate words", "## The P-101 pump's *seal*,\n\tv2.0", "the p 101 pump s seal v2 0"},
		{"case and diacritics are folded", "Zoë CAFE\u0301 Łódź Насос", "zoe cafe lodz насос"},
		{"each Chinese character is a word", "水泵P101坏了。", "水 泵 p101 坏 了"},
		{"so is each of kana and Thai", "すしトマトงาน", "す し ト マ ト ง า น"},
		{"Korean has spaces", "펌프 고장", "펌프 고장"},
		{"a rule has no words", "--- * ---", ""},
	} {
		if got := Words(c.text); !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// terms returns those that are numbered from first up to end.
func terms(first, end int) (all []string) {
	for i := first; i < end; i++ {
		all = append(all, fmt.Sprint("term ", i))
	}
	return all
}

func TestSuccessors(t *testing.T) {
	type texts = [][]string
	old, other := terms(0, 100), terms(1000, 1100)
	// Each page has ten terms of its own, and ninety of a template.
	var pages texts
	for i := range common + 1 {
		pages = append(pages, append(terms(0, 90), terms(1000+10*i, 1010+10*i)...))
	}
	for _, c := range []struct {
		name          string
		before, after texts
		want          map[int]int
	}{
		{"each text is paired with its edit", texts{old, other}, texts{terms(1005, 1105), terms(5, 105)}, map[int]int{0: 1, 1: 0}},
		{"three quarters are enough", texts{old}, texts{terms(25, 125)}, map[int]int{0: 0}},
		{"less is not", texts{old}, texts{terms(26, 126)}, nil},
		{"an excerpt is no successor", texts{old}, texts{terms(0, 50)}, nil},
		{"a long text is known by its sample", texts{terms(0, 5000)}, texts{terms(2500, 7500), terms(200, 5200)}, map[int]int{0: 1}},
		{"of two that are about as close, neither succeeds", texts{old}, texts{terms(2, 102), terms(8, 108)}, nil},
		{"one that is clearly closer does", texts{old}, texts{terms(20, 120), terms(2, 102)}, map[int]int{0: 1}},
		{"a text does not replace two that are about as close", texts{terms(2, 102), terms(8, 108)}, texts{old}, nil},
		{"it replaces only the one that is clearly closer", texts{terms(20, 120), terms(2, 102)}, texts{old}, map[int]int{1: 0}},
		{"texts with no terms are not alike", texts{nil}, texts{nil}, nil},
		{"what many new texts share is ignored", texts{append(terms(0, 90), terms(1071, 1081)...), old}, pages, map[int]int{0: 7}},
	} {
		sketches := func(all texts) (each []Sketch) {
			for _, text := range all {
				each = append(each, NewSketch(text, 128))
			}
			return each
		}
		if got := Successors(sketches(c.before), sketches(c.after), 0.75); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestASketchIgnoresOrderAndRepeats(t *testing.T) {
	all := NewSketch(Pairs([]string{"a", "b", "a", "b", "c"}), 9)
	if want := NewSketch([]string{"b c", "b a", "a b"}, 9); len(all) != 3 || !slices.Equal(all, want) {
		t.Errorf("got %v, want %v", all, want)
	}
	if got := NewSketch([]string{"a b", "b a", "b c"}, 2); !slices.Equal(got, all[:2]) {
		t.Errorf("with a limit, got %v of %v", got, all)
	}
}
