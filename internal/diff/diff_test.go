package diff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
)

func TestWordsKeepBothTextsAndMarkOnlyWhatDiffers(t *testing.T) {
	for _, c := range [][3]string{
		{"It needs 2 reviewers.", "It needs 3 reviewers.", "It needs [2 |3 ]reviewers."},
		{"one two", "one\ntwo", "one\ntwo"},
		{"", "new", "[|new]"},
		{"東京に行く", "京都に行く", "[東|]京[|都]に行く"},
	} {
		var got string
		for _, p := range Words(c[0], c[1]) {
			if p.Differs {
				p.Is = "[" + p.Was + "|" + p.Is + "]"
			}
			got += p.Is
		}
		if got != c[2] {
			t.Errorf("%q and %q give %q", c[0], c[1], got)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	text := func() (s string) {
		for range 1 + random.IntN(400) {
			s += []string{"a ", "b", "é", "\n", ". ", "7", "字"}[random.IntN(7)]
		}
		return "x" + s
	}
	for range 200 {
		was, is := text(), text()
		var old, now string
		for _, p := range Words(was, is) {
			if old, now = old+p.Was, now+p.Is; !p.Differs && strings.Join(strings.Fields(p.Was), "") != strings.Join(strings.Fields(p.Is), "") {
				t.Fatalf("%+v differs", p)
			}
		}
		if old != was || now != is {
			t.Fatalf("%q and %q came back as %q and %q", was, is, old, now)
		}
	}
}

func TestLongValuesShowWhereTheyDiffer(t *testing.T) {
	long, digest := strings.Repeat("word ", 100), strings.Repeat("f", 2000)
	for _, c := range [][4]string{
		{"short", "other", `"short"`, `"other"`},
		{long + "2 " + long, long + "3 " + long, `"…word word word word 2 word word word word …"`, `"…word word word word 3 word word word word …"`},
		{digest + "1", digest + "2", `"…` + digest[:104] + `1"`, `"…` + digest[:104] + `2"`},
	} {
		if was, is := BriefValues(fact.String(c[0]), fact.String(c[1])); was != c[2] || is != c[3] {
			t.Errorf("got %s and %s, want %s and %s", was, is, c[2], c[3])
		}
	}
}

func passages(texts ...string) (all []fact.Passage) {
	for _, text := range texts {
		all = append(all, fact.Passage{Text: text})
	}
	return all
}

func TestSentences(t *testing.T) {
	const start, rest = "The pumps in the north hall are serviced by the night shift, which keeps", "the valves closed."
	for name, c := range map[string]struct {
		before, after []fact.Passage
		want          []string
	}{
		"an edit":          {passages("Oil it. It needs 2 reviewers. Done."), passages("Oil it. It needs 3 reviewers. Done."), []string{"It needs 2 reviewers.>It needs 3 reviewers."}},
		"a replacement":    {passages("Ada leads."), passages("Nobody is in charge."), []string{"Ada leads.>", ">Nobody is in charge."}},
		"other lines":      {passages(start + "\n" + rest), passages(start + " " + rest), nil},
		"other passages":   {passages("One. Two.", "Three."), passages("One.", "Two. Three."), nil},
		"a cut sentence":   {passages(start, rest), passages(start + " the valves open."), []string{start + " " + rest + ">" + start + " the valves open."}},
		"another section":  {passages("# Leads\n- Ada\n- Bo\n# Alumni\n- Cy"), passages("# Leads\n- Bo\n# Alumni\n- Cy\n- Ada"), []string{"- Ada>", ">- Ada"}},
		"fences and rules": {passages("Run it."), passages("---\n\n```sh\nRun it.\n```"), nil},
	} {
		var got []string
		for _, e := range Edits(c.before, c.after, fact.Pointer{}) {
			got = append(got, e.Was.Text+">"+e.Is.Text)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestManyEditsStayApart(t *testing.T) {
	var before, after string
	for i := range 3000 {
		before += fmt.Sprintf("Pump %d needs oil.\n\n", i)
		after += fmt.Sprintf("Pump %d needs %s.\n\n", i, []string{"oil", "oil", "grease"}[i%3])
	}
	edits := Edits(passages(before), passages(after), fact.Pointer{})
	if len(edits) != 1000 || slices.ContainsFunc(edits, func(e Edit) bool { return strings.Replace(e.Was.Text, "oil", "grease", 1) != e.Is.Text }) {
		t.Errorf("%d edits, the first of them %+v", len(edits), edits[0])
	}
}

func TestARecordIsComparedWhole(t *testing.T) {
	edits := Edits(passages("team: Tools\nlead: Bo", "team: Ops"), passages("team: Tools\nlead: Cy", "team: Ops"), fact.Pointer{Records: 2})
	if len(edits) != 1 || edits[0].Was.Text != "team: Tools; lead: Bo" || edits[0].Is.Text != "team: Tools; lead: Cy" {
		t.Errorf("%+v", edits)
	}
}
