package asciidoc

import (
	"maps"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"graphsync/fact"
)

func TestRead(t *testing.T) {
	for _, c := range []struct {
		name, text, want string
		omitted          fact.Drops
	}{
		{"headings", "= Guide\nDana Holt\n:toc:\n\n[[a]]\n== Valves ==\nClose *it*.\n\nOld\n~~~\nx", "# Guide\n\nDana Holt\n\n## Valves\n\nClose *it*.\n\n### Old\n\nx", nil},
		{"attributes", ":Pump: Fell \\\n  pump\n:full: {pump} 2\n:x: y\n:x!:\n\n{full} at 8{deg}, {x} \\{pump} `+{pump}+` {cpp}", "Fell pump 2 at 8°, {x} {pump} `{pump}` C++", nil},
		{"comments", "a\n// b\nc\n\n////\nifdef::x[]\n////\n\n[comment]\nd\ne\n\n//\nf", "a\nc\n\nf", fact.Drops{"hidden comments": 3}},
		{"conditionals", ":a:\n:n: 10\nifdef::a+b[]\nifdef::a[]\n1\nendif::[]\n2\nendif::[]\nifdef::b,a[3]\nifndef::a[4]\nifeval::[{n} > 9]\n5\nendif::[]\nifeval::[\"{n}\" == \"x\"]\n6\nendif::[]",
			"3\n5", fact.Drops{"hidden conditional parts": 3}},
		{"what is not read", "include::a.adoc[]\n\nimage::a.png[The plan,200]\n\nvideo::a.mp4[]", "The plan", fact.Drops{"unread includes": 1, "unread pictures": 1, "unread recordings": 1}},
		{"code", ":v: 2\n.Run it\n[source,sh]\n----\n// {v}\n== x\n----\n\n[subs=attributes+]\n....\n{v}\n....\n\n # a", "Run it\n\n```sh\n// {v}\n== x\n```\n\n```\n2\n```\n\n```\n # a\n```", nil},
		{"blocks", "[WARNING]\n====\nHot.\n====\n\n[quote,Dana Holt]\nNo.", "WARNING: Hot.\n\nQuoted from Dana Holt: No.", nil},
		{"lists", "* [x] a\n** [ ] b\n+\nc\n\n. d\n7. e\n\nSeal:: worn", "- ☑ a\n  - ☐ b\n\nc\n\n- d\n7. e\n\nSeal: worn", nil},
		{"marks", "may [.line-through]#not# sell 10^3^ H~2~O at 5 &#181;m, `a^b^`, 1 + 2 + 3, [.big]#x#.footnote:[Or y.]", "may ~~not~~ sell 10^3 H₂O at 5 µm, `a^b^`, 1 + 2 + 3, x. [Footnote: Or y.]", nil},
		{"links", "https://a.org/~b~c[Site^] https://a.org/~b~c link:a.pdf[] xref:b.adoc#c[`B`] <<d,D>> <<e#f>>",
			"[Site](https://a.org/~b~c) https://a.org/~b~c [a.pdf](a.pdf) [`B`](b.adoc#c) [D](#d) [e#f](e.adoc#f)", nil},
		{"a table", "|===\n|Item |Debit |Credit\n\n|Seal\n|\n|40\n\n.2+|Hose a|1 \\| 2 |3\n2*|5\n|===", "Item: Seal; Credit: 40\n\nItem: Hose; Debit: 1 | 2; Credit: 3\n\nItem: Hose; Debit: 5; Credit: 5", nil},
		{"a table of stated width", "[%header,cols=\"2*\"]\n|===\n|A\n|B\n|1\n|2\n|===", "A: 1; B: 2", nil},
		{"a table of CSV", "[%header]\n,===\nName,City\n\"Holt, Dana\",Oslo\n,===", "Name: Holt, Dana; City: Oslo", nil},
	} {
		got, err := Read(t.Context(), c.text, false)
		if err != nil || strings.TrimSpace(got.Pages[0].Text) != c.want || !maps.Equal(got.Omitted, c.omitted) {
			t.Errorf("%s: got %#v, %v", c.name, got, err)
		}
	}
}

func TestTitleAndHiddenParts(t *testing.T) {
	got, err := Read(t.Context(), ":p: Fell\n= {p} pump\n\n// a\nifdef::x[]\nb\nendif::[]\nifdef::x[:p: Tarn]\n{p}", true)
	if err != nil || got.Title != "Fell pump" || got.Pages[0].Text != "# Fell pump\n\n[Comment: a]\nb\nFell\n" || got.Omitted != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func lineAt(page fact.Page, offset int) (line int) {
	for _, mark := range page.Lines {
		if mark.Offset <= offset {
			line = mark.Line + strings.Count(page.Text[mark.Offset:offset], "\n")
		}
	}
	return line
}

func TestLines(t *testing.T) {
	got, err := Read(t.Context(), "= a\n:x: y\n\n// z\nb\n\n----\nc\n----\n|===\n|X |Y\n\n|d\n|e\n\n|f |g\n|===\nh", false)
	if err != nil {
		t.Fatal(err)
	}
	for word, want := range map[string]int{"a": 1, "b": 5, "c": 8, "d": 13, "e": 14, "f": 16, "g": 16, "h": 18} {
		if line := lineAt(got.Pages[0], strings.Index(got.Pages[0].Text, word)); line != want {
			t.Errorf("%s is on line %d, want %d", word, line, want)
		}
	}
}

func TestWhatMultipliesIsRefused(t *testing.T) {
	for _, text := range []string{
		":a: 0123456789\n" + strings.Repeat(":a: {a}{a}{a}{a}\n", 30),
		"|===\n99999*|a\n|===",
		"[cols=1000]\n|===\n" + strings.Repeat("1000*|\n", 2000) + "|===",
	} {
		if _, err := Read(t.Context(), text, false); err == nil {
			t.Errorf("%.40q was read", text)
		}
	}
}

func TestRepeatedMarksTakeLinearTime(t *testing.T) {
	for _, unit := range []string{"`a` +b ", "+a `b` ", "<<a ", "link:a", "http://a[", "[del]#a [del]*b* ", "image:a", "^a~", "[.a]\n", ":a: b \\\n", "----\n", "|===\n|a\n"} {
		start := time.Now()
		if _, err := Read(t.Context(), strings.Repeat(unit, 200_000/len(unit)), false); err != nil || time.Since(start) > 10*time.Second {
			t.Errorf("%q: %v after %v", unit, err, time.Since(start))
		}
	}
}

func FuzzAsciiDoc(f *testing.F) {
	f.Add("= T\n:a: é \\\nb\n\nifeval::[{a} > 1]\n// c\nendif::[]\n* [x] `+d+` 1^2^ <<e,f>> link:g[h] [del]#i#\n\n[source,j]\n----\nk\n----\nL\n--\n")
	f.Add("[%header,cols=\"2*,1\"]\n|===\n2+|a .2+h|b\n\n2*|c\n|===\n[separator=;]\n,===\n\"a\nb\";c\n,===\n")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Read(t.Context(), strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), ""), len(text)%2 == 0)
		if err != nil {
			return
		}
		page := got.Pages[0]
		if !utf8.ValidString(got.Title+page.Text) || len(page.Text) > fact.MaxTextBytes || strings.Contains(page.Text, "\x00") {
			t.Fatalf("got %q", page.Text)
		}
		for _, mark := range page.Lines {
			if mark.Offset >= len(page.Text) || mark.Line < 1 || mark.Line > 1+strings.Count(text, "\n") {
				t.Fatalf("the mark %+v is outside %q", mark, page.Text)
			}
		}
	})
}
