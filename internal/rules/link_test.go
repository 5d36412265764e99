package rules

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"graphsync/fact"
)

func TestLinks(t *testing.T) {
	others := []string{
		"d/x/b.md", "d/x/B.md", "d/b.md", "d/x/my note.md", "d/x/100%25.md", "d/guide/index.md", "d/guide/README.md", "d/guide.md",
		"d/api/README.md", "d/README.md", "d/y/pump-modes.md", "d/y/z/pump-modes.md", "d/y/v1.2.md", "d/y/sheet.pdf", "d/y/sheet.md",
		"d/y/cafe\u0301.md", "d/x/a(1).md",
	}
	random := rand.New(rand.NewPCG(1, 1))
	for text, want := range map[string]string{
		"[t](b.md)": "x/b.md", "[t](B.md)": "x/B.md", "[t](B)": "x/B.md", `[t](./b#part "title")`: "x/b.md", "[t](b.html?x=1)": "x/B.md",
		"[t](../b.md)": "b.md", "[t](/b.md)": "b.md", "[t](my%20note.md)": "x/my note.md", "[t](<my note.md>)": "x/my note.md",
		"[t](100%25.md)": "x/100%25.md", `[t](a\(1\).md)`: "x/a(1).md", "[t](../y/caf%C3%A9.md)": "y/cafe\u0301.md",
		"[t](../guide/)": "guide/index.md", "[t](../guide)": "guide.md", "[t](../api)": "api/README.md", "[t](..)": "README.md",
		"[t][R]\n\n[r]: b.md": "x/b.md", "[r]\n\n[r]: b.md": "x/b.md", "x[^1]\n\n[^1]: [t](b.md)": "x/b.md", "[[1]](b.md)": "x/b.md",
		"[![i](i.png)](b.md) [again](b.md)": "x/b.md",

		"[[b]]": "x/b.md", "[[Pump Modes#Eco|modes]]": "y/pump-modes.md", "[[z/pump-modes.md]]": "y/z/pump-modes.md",
		`| [[v1.2\|old]] |`: "y/v1.2.md", "![[sheet.pdf]]": "y/sheet.pdf", "[[sheet]]": "y/sheet.md", "[[api]]": "api/README.md",

		"`[t](b.md)` `[[b]]`": "", "```\n[t](b.md)\n\n[[b]]\n```": "", "    [[b]]": "", "<!-- [[b]] -->": "", `\[[b]]`: "", "![i](b.md)": "",
		"[r]: b.md": "", "[t](a.md) [t](#part) [[a]] [[#part]] [t]()": "", "[t](missing.md) [[missing]] [t](sheet.md)": "",
		"[t](../../b.md) [t](https://example.org/b.md) [t](//x/b.md) [t](mailto:b.md)": "",
	} {
		t.Run(text, func(t *testing.T) {
			var links []string
			if want != "" {
				links = append(links, "0 self LINKS_TO Page:d/"+want)
			}
			for range 5 {
				random.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
				expect(t, extract(t, Settings{}, document("d/x/a.md", text), others...), links...)
			}
		})
	}
}

func TestALinkBelongsToItsPassage(t *testing.T) {
	doc := document("d/a.md", "---\nnote: '[x](c.md) and a good deal more'\n---\n\n\n[b][r]\n\n\n[[c]]\n\n\n> - [](b.md)\n\n\n[r]: b.md")
	expect(t, extract(t, Settings{}, doc, "d/b.md", "d/c.md"),
		"1 self LINKS_TO Page:d/b.md", "2 self LINKS_TO Page:d/c.md", "3 self LINKS_TO Page:d/b.md")
}

func TestWebLinks(t *testing.T) {
	doc := document("s/h/a", `[t](https://EXAMPLE.org:443/h/b#x) [t](c/index.html) <http://example.org/h/caf%c3%a9>
[t](?b=2&a=1) [t](https://example.org/h/a#self) [t](https://other.example/h/e) [t](e?page=2)`)
	doc.Format, doc.URI = fact.HTML, "https://example.org/h/a"
	expect(t, extract(t, Settings{}, doc,
		"s/b at https://example.org/h/b", "s/a-b at https://example.org/h/b/", "s/c at https://example.org/h/c/",
		"s/d at https://example.org/h/caf%C3%A9", "s/q at https://example.org/h/a?a=1&b=2", "s/e at https://example.org/h/e"),
		"0 self LINKS_TO Page:s/b", "0 self LINKS_TO Page:s/c", "0 self LINKS_TO Page:s/d", "0 self LINKS_TO Page:s/q")
}

func TestEveryLinkInTheHandbookLeadsSomewhere(t *testing.T) {
	handbook := os.DirFS("../../examples/handbook")
	names, _ := fs.Glob(handbook, "*/*.md")
	names = append(names, "index.md")
	var ids []string
	for _, name := range names {
		ids = append(ids, "handbook/"+name)
	}
	index := indexOf(nil, ids...)
	e, _ := New(Settings{})
	followed := 0
	for _, name := range names {
		text, err := fs.ReadFile(handbook, name)
		if err != nil {
			t.Fatal(err)
		}
		doc := document("handbook/"+name, string(text))
		var drops fact.Drops
		for _, l := range e.markdown.outline(doc, &drops).links {
			if followed++; newLinker(doc.ID, "", index.Resolve).follow(l) == "" {
				t.Errorf("%s: %q leads nowhere", name, l.target)
			}
		}
		if len(drops) > 0 {
			t.Errorf("%s: %v", name, drops)
		}
	}
	if followed < 10 {
		t.Errorf("only %d links", followed)
	}
}

func TestTangledMarkdownIsCutShortAndCounted(t *testing.T) {
	replies := extract(t, Settings{}, document("d/a.md", "[b](b.md)\n\n"+strings.Repeat("[a](", 1<<16)+"\n\n[c](c.md)"), "d/b.md", "d/c.md")
	expect(t, replies, "0 self LINKS_TO Page:d/b.md")
	if replies[0].Dropped[dropTangled] != 1 {
		t.Errorf("dropped %v", replies[0].Dropped)
	}
	for _, text := range []string{
		strings.Repeat("> - ", 1<<15) + "[b](b.md)",
		strings.Repeat("| [x] |\n", 3*maxParagraphLines) + "[b](b.md)",
		strings.Repeat("[x]: y\n", 3*maxParagraphLines) + "[r]: b.md\n\n[r]",
	} {
		expect(t, extract(t, Settings{}, document("d/a.md", text), "d/b.md"), "0 self LINKS_TO Page:d/b.md")
	}
}

func BenchmarkOddMarkdown(b *testing.B) {
	e, _ := New(Settings{})
	for _, unit := range []string{"[", "[a](", "[a](<", "[[a]] ", "> ", "- ", "*a ", "*a_ ", "`a``", "<a ", "a <!--", "[a]: b\n", "[a]\n", "[a](b) ", "a\n", "a <?", "[a](b '", "]", "[a][", "[![a](b)", " #a", "{{ site.url }}", "[a](b c", "!!! a ", "<a href=b>"} {
		doc := document("d/a.md", strings.Repeat(unit, 1<<20/len(unit))+"x")
		b.Run(unit, func(b *testing.B) {
			for b.Loop() {
				e.Extract(doc, func(string) string { return "" })
			}
		})
	}
}

func FuzzExtract(f *testing.F) {
	f.Add("---\nauthor: Holt, D. and B L (@b), Jr.\ntags: [a\npermalink: /p/\nsee: [[b]]\n---\n# [a](../b/) ![[c#d|e]] #tag [x](a b.md) <http://h/b>")
	f.Add("!!! note\n\n\t[a]({{< ref \"b\" >}}) {% link b.md %} [c](/%ff/../b)\n\n> <div>\n> <a href=\"{{ site.baseurl }}/b\">")
	f.Add("+++\naliases = ['/', 'x']\nslug = '..'\n+++\n[^1]: [a][b]\n\n[b]: ../../b")
	e, _ := New(Settings{})
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return // parsed text is always valid
		}
		doc := document("d/x/a.md", text)
		index := NewIndex([]Site{{Source: "e", URL: "http://h/"}}, func(source string) ([]Target, error) {
			return []Target{{ID: source + "/b.md"}, {ID: source + "/x/a.md", Names: func() ([]string, error) { return Names(doc.Format, doc.Text), nil }}}, nil
		})
		var stored []string
		read := e.Extract(doc, func(question string) string {
			stored = append(stored, question)
			return index.Resolve(question)
		})
		for _, s := range slices.Concat(stored, read.DeadLinks, read.Names) {
			if !utf8.ValidString(s) || len(s) > 2*maxLinkBytes {
				t.Fatalf("%.100q cannot be stored", s)
			}
		}
		for _, reply := range read.Replies {
			if err := reply.Validate(); err != nil {
				t.Fatal(err)
			}
		}
	})
}
