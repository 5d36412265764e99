package ground

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"graphsync/fact"
)

func TestTraces(t *testing.T) {
	for _, c := range []struct {
		name, text string
		kept       bool
	}{
		{"Marie Curie", "Curie won twice.", true},
		{"Norvane Ltd", "NORVANE's pumps", true},
		{"Wydzial Fizyki", "na Wydziale Fizyki", true},
		{"Lodz", "Łódź", true},
		{"Kraków", "w Krakowie", true},
		{"Warszawa", "w Warszawie", true},
		{"Praga", "w Pradze", true},
		{"Ada", "książka Ady", true},
		{"Москва", "в Москве", true},
		{"Helsinki", "Helsingissä", true},
		{"Battery", "two batteries", true},
		{"Pumpe", "die Wasserpumpe", true},
		{"مصر", "سافر لمصر", true},
		{"東京大学", "彼は東京大学で学んだ", true},
		{"Google", "他在Google工作", true},
		{"서울", "서울에서 산다", true},
		{"กรุงเทพ", "ฉันอยู่กรุงเทพมหานคร", true},
		{"World Health Organization", "The WHO said so.", true},
		{"ZX-41", "code ZX41", true},
		{"C++", "written in C++.", true},
		{"🚀", "launch 🚀", true},
		{"", "anything", true},
		{"World Health Organization", "who said so", false},
		{"Acme Ltd", "Norvane Ltd", false},
		{"Bank of England", "the top of the hill", false},
		{"ZX-41", "ZX-42", false},
		{"Ada", "Canada adds", false},
		{"Marie", "the market", false},
		{"Bob", "both boxes", false},
		{"AI", "air and rain", false},
		{"1985", "in 1986", false},
		{"北京大学", "彼は大阪で学んだ", false},
		{"🚀", "launch", false},
	} {
		reply := Filter(fact.Reply{Entities: []fact.Entity{{ID: "1", Name: c.name}}}, c.text, "name")
		if kept := len(reply.Entities) == 1; kept != c.kept {
			t.Errorf("%q in %q: kept is %v", c.name, c.text, kept)
		}
	}
}

func TestFilterDropsRelationshipsCountsAndLeavesItsArgument(t *testing.T) {
	build := func() fact.Reply {
		return fact.Reply{
			Entities: []fact.Entity{
				{ID: "x", Properties: fact.Values{"label": fact.String("Zorg"), "title": fact.String("Ada")}},
				{ID: "a", Name: "Ada"},
				{ID: "n", Properties: fact.Values{"label": fact.String("Norvane")}},
			},
			Relationships: []fact.Relationship{{From: "a", To: "x"}, {From: "x", To: "n"}, {From: "a", To: "n"}},
			Dropped:       fact.Drops{"earlier": 1},
			Tokens:        7,
		}
	}
	reply, want := build(), build()
	want.Entities, want.Relationships = want.Entities[1:], want.Relationships[2:]
	want.Dropped = fact.Drops{"earlier": 1, untracedEntity: 1, untracedEnd: 2}
	if diff := cmp.Diff(want, Filter(reply, "Ada works at Norvane.", "label")); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(build(), reply); diff != "" {
		t.Error("the argument changed:", diff)
	}
}
