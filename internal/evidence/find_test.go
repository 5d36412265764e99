package evidence

import (
	"strings"
	"testing"
	"unicode/utf8"

	"graphsync/fact"
)

func TestFind(t *testing.T) {
	value := func(name, property string, value fact.Value) Query {
		return Query{Names: []Term{{name}}, Predicate: property, Value: value}
	}
	link := func(from, kind, to string) Query { return Query{Names: []Term{{from}, {to}}, Predicate: kind} }
	filler, near := strings.Repeat("and so on ", 30), strings.Repeat("and so on ", 7)
	for _, c := range []struct {
		name, text string
		query      Query
		want       string // empty if no words state the fact
	}{
		{"lines", "Ada works at Norvane\nDana works at Norvane", value("Dana", "company", `"Norvane"`), "Dana works at Norvane"},
		{"sentences", "Ada works at Norvane. Dana is new. Dana works at Norvane.", link("Dana", "WORKS_AT", "Norvane"), "Dana works at Norvane."},
		{"pronoun", "Dana is new. She works at Norvane.", link("Dana", "WORKS_AT", "Norvane"), ""},
		{"neighbouring line", "Ada works at Norvane\nDana works at Tellick", link("Dana", "WORKS_AT", "Norvane"), ""},
		{"paraphrase", "Dana mends pumps.", value("Dana", "description", `"A mechanic"`), ""},
		{"predicate", "Dana likes Norvane. Dana has worked for years at Norvane.", link("Dana", "WORKS_AT", "Norvane"), "Dana has worked for years at Norvane."},
		{"direction", "Tellick owns Norvane. Norvane also owns Tellick.", link("Norvane", "OWNS", "Tellick"), "Norvane also owns Tellick."},
		{"wrapped", "Ada left. Dana works at\nNorvane. Bob too.", link("Dana", "WORKS_AT", "Norvane"), "Dana works at Norvane."},
		{"wrapped denial", "Whatever the old handbook says, it is not true\nthat Dana works at Norvane.", link("Dana", "", "Norvane"),
			"Whatever the old handbook says, it is not true that Dana works at Norvane."},
		{"abbreviations", "Hi. Norvane Ltd. employs Dr. D. Holt. Bye.", link("Norvane", "EMPLOYS", "Holt"), "Norvane Ltd. employs Dr. D. Holt."},
		{"full stop in a name", "Yahoo! Japan is in Tokyo.", value("Yahoo! Japan", "city", `"Tokyo"`), "Yahoo! Japan is in Tokyo."},

		{"list", "- Ada, Oslo\n- Dana, Oslo\n- Bob, Bergen", value("Dana", "city", `"Oslo"`), "- Dana, Oslo"},
		{"other item", "- Ada, Oslo\n- Dana", value("Dana", "city", `"Oslo"`), ""},
		{"lead-in", "Norvane owns:\n\n1. Quill\n2. Tellick", link("Norvane", "OWNS", "Tellick"), "Norvane owns: … 2. Tellick"},
		{"nested list", "- Ada\n  - born 1985\n- Dana\n  - born 1985", value("Dana", "born", "1985"), "- Dana - born 1985"},
		{"Markdown table", "| Ada | Left. Gone | Oslo |\n| Dana | New. Keen | Oslo |", value("Dana", "city", `"Oslo"`), "| Dana | New. Keen | Oslo |"},
		{"row", "Name: Ada; City: Oslo\n\nName: Dana; Note: New. Keen; City: Oslo", value("Dana", "city", `"Oslo"`), "Name: Dana; Note: New. Keen; City: Oslo"},
		{"other row", "Ada\tOslo\ndana\tBergen", value("Dana", "city", `"Oslo"`), ""},

		{"longer word", "Anna is in Oslo. Ann-Marie is in Oslo. Ann is also in Oslo.", value("Ann", "city", `"Oslo"`), "Ann is also in Oslo."},
		{"longer name", "Ann Lee is in Oslo. Ann is also in Oslo.", Query{Names: []Term{{"Ann"}}, Value: `"Oslo"`, Known: []string{"Ann Lee"}}, "Ann is also in Oslo."},
		{"longer symbol", "C++ is fast. C# is fast. C is also fast.", value("C", "speed", `"fast"`), "C is also fast."},
		{"longer number", "Tarn costs 15. Tarn costs 5.5. Tarn is ZX-5. Tarn now costs 5.", value("Tarn", "", "5"), "Tarn now costs 5."},
		{"value within the name", "Oslo Mills is old.", value("Oslo Mills", "city", `"Oslo"`), ""},
		{"endings", "Ann's firm is Oslo-based.", value("Ann", "city", `"Oslo"`), "Ann's firm is Oslo-based."},
		{"spelling", "**ZOË**  Holt is in Łódź.", value("Zoe Holt", "city", `"lodz"`), "**ZOË** Holt is in Łódź."},
		{"alias", "Ada is in Oslo. NL is in Oslo.", Query{Names: []Term{{"Norvane Ltd", "NL"}}, Value: `"Oslo"`}, "NL is in Oslo."},
		{"thousands", "Tarn costs 1,250,000.", value("Tarn", "price", "1250000.0"), "Tarn costs 1,250,000."},
		{"list value", "Ada knows Go. Ada knows Rust and Go.", value("Ada", "skills", `["Go","Rust"]`), "Ada knows Rust and Go."},
		{"empty list", "Ada knows Go.", value("Ada", "skills", "[]"), ""},
		{"no spaces", "田中は東京に住む。山田は東京に住む。", value("山田", "city", `"東京"`), "山田は東京に住む。"},
		{"long line", filler + "Dana, " + filler + "is in Oslo " + filler, value("Dana", "city", `"Oslo"`),
			"… so on " + near + "Dana, " + near + "and so … on " + near + "is in Oslo " + near + "and so …"},
	} {
		if got, marks := Find(c.text, c.query); got != c.want || (marks != nil) != (c.want != "") {
			t.Errorf("%s:\ngot  %q, %v\nwant %q", c.name, got, marks, c.want)
		}
	}
}

func FuzzAQuotationHoldsTheNameAndTheValue(f *testing.F) {
	f.Add(strings.Repeat("東", 300)+"山田"+strings.Repeat("西", 300)+"京", "山田", "京")
	f.Add("a:\n- b\n\u00a0\nc. d", "a", "b")
	f.Fuzz(func(t *testing.T, text, name, value string) {
		if !utf8.ValidString(text + " " + value) {
			t.Skip("passages are valid UTF-8")
		}
		words, marks := Find(text, Query{Names: []Term{{name}}, Value: fact.String(value)})
		if marks != nil && (!utf8.ValidString(words) || Mentions(words, name) == nil || Mentions(words, value) == nil) {
			t.Errorf("%q lacks %q or %q", words, name, value)
		}
	})
}
