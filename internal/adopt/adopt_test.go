package adopt

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/expect"
)

func named(names ...string) []Node {
	nodes := make([]Node, len(names))
	for i, name := range names {
		nodes[i] = Node{Element: fmt.Sprint(i), Labels: []string{"Thing"}, Values: fact.Values{"name": fact.String(name)}}
	}
	return nodes
}

// attribute returns, for each passage of the one document docs/a.pdf, what it claims.
func attribute(t *testing.T, g *Graph, passages ...fact.Passage) (*Plan, *Document, []string) {
	t.Helper()
	vocabulary, err := fact.Schema{FallbackLabel: "Topic", NameProperty: "name"}.Compile(fact.Reserved{})
	if err != nil {
		t.Fatal(err)
	}
	var locator Locator
	locator.Add("docs/a.pdf", "")
	p := NewPlan(g, Settings{Vocabulary: vocabulary, Folding: fact.Folding{NameProperty: "name"}}, &locator)
	d := p.Read("docs/a.pdf", passages)
	p.Settle()
	claims := make([]string, len(passages))
	for i := range passages {
		var words []string
		reply := p.Reply(d, i, false)
		for _, e := range reply.Entities {
			words = append(words, e.Name)
			for property := range e.Properties {
				words = append(words, e.Name+"."+property)
			}
		}
		for _, r := range reply.Relationships {
			words = append(words, r.Type)
		}
		claims[i] = strings.Join(slices.Sorted(slices.Values(words)), " ")
	}
	return p, d, claims
}

func TestNamesAreFoundAsWholeWords(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       Verdict
	}{
		{"Ada Lovelace", "by **ADA**\n Lovelace.", ByEvidence},
		{"Ada", "Adam and Nevada", NoEvidence},
		{"Lodz", "in Łódź,", ByEvidence},
		{"Café", "a cafe\u0301", ByEvidence},
		{"O'Hara", "O’Hara's", ByEvidence},
		{"C++", "C# and C", NoEvidence},
		{"C++", "(C++)", ByEvidence},
		{"EIP-1", "EIP-15", NoEvidence},
		{"北京", "他住在北京市", ByEvidence},
		{"Go", "Go", Short},
		{"***", "***", NoEvidence},
		{" ", "a \xff", Nameless},
	} {
		p, _, _ := attribute(t, &Graph{Nodes: named(c.name)}, fact.Passage{Text: c.text})
		expect.Same(t, c.name+" in "+c.text, p.Entities[0].Verdict, c.want)
	}
	p, _, _ := attribute(t, &Graph{Nodes: named("The")}, slices.Repeat([]fact.Passage{{Text: "the end"}}, minCommon+1)...)
	expect.Same(t, "a name in every passage", p.Entities[0].Verdict, Common)
}

func TestRelationshipsAndValuesGoToThePassagesThatSayThem(t *testing.T) {
	g := &Graph{Nodes: named("Ada", "Norvane", "Tellick"), Edges: []Edge{
		{Element: "1", Type: "WORKS_AT", To: 1}, {Element: "2", Type: "WORKS_AT", To: 1}, {Type: "worksFor", To: 1}, {Type: "OWNS", From: 1, To: 2},
	}}
	g.Nodes[0].Values["born"], g.Nodes[0].Values["mood"] = fact.Int(1985), fact.String("said nowhere")
	p, _, claims := attribute(t, g, fact.Passage{Text: "Ada, of Norvane"}, fact.Passage{Text: "Ada, 1985"}, fact.Passage{Text: "Tellick, 1985"})
	expect.Same(t, "claims", claims, []string{"Ada Ada.mood Norvane WORKS_AT", "Ada Ada.born Ada.mood", "Tellick"})
	for i, want := range []Verdict{ByEvidence, Parallel, OtherType, NoEvidence} {
		expect.Same(t, fmt.Sprint("relationship ", i), p.Relationships[i].Verdict, want)
	}
}

func TestANodeNamedAfterADocumentStandsForIt(t *testing.T) {
	g := &Graph{Nodes: named("docs/a.pdf", "Ada", "a.pdf"), Edges: []Edge{{Type: "AUTHORED_BY", To: 1}}}
	_, _, claims := attribute(t, g, fact.Passage{Text: "by Ada"}, fact.Passage{Text: "more"})
	expect.Same(t, "claims", claims, []string{"AUTHORED_BY Ada docs/a.pdf", "docs/a.pdf"})
}

func TestAPageRecordStaysOnItsPage(t *testing.T) {
	g := &Graph{
		Nodes: named("Ada", "Norvane", "Paraphrase"), Edges: []Edge{{Type: "WORKS_AT", To: 1}},
		Records: []Record{{Paths: [][]string{{"file://a.pdf#page=2"}}, Nodes: []int32{0, 1, 2}}},
	}
	_, _, claims := attribute(t, g, fact.Passage{Page: 1, Text: "Ada at Norvane"}, fact.Passage{Page: 2, Text: "Ada"}, fact.Passage{Page: 2, Text: "Norvane"})
	expect.Same(t, "claims", claims, []string{"", "Ada Norvane Paraphrase WORKS_AT", "Norvane Paraphrase"})
}

func TestChunksShowWhatWasEditedSince(t *testing.T) {
	chunk := func(text string, nodes ...int32) Record {
		return Record{Text: text, Paths: [][]string{{"a.pdf"}}, Nodes: nodes}
	}
	g := &Graph{Nodes: named("Ada", "Norvane"), Records: []Record{
		chunk("one two three Ada five"), chunk("six seven eight. She later worked at Norvane", 0, 1),
	}}
	p, d, claims := attribute(t, g, fact.Passage{Text: "One, two, three, Ada, five, six, seven, eight."}, fact.Passage{Text: "She later worked at Tellick"})
	expect.Same(t, "claims", claims, []string{"Ada", ""})
	expect.Same(t, "unread", []bool{p.Unread(d, 0), p.Unread(d, 1)}, []bool{false, true})
}

func TestLocator(t *testing.T) {
	l := Locator{Prefixes: map[string]string{`C:\old\`: "docs/"}, Origins: map[string]string{"file://page.md": "https://h.example/page"}}
	for id, uri := range map[string]string{
		"docs/a.md": "file:///srv/my%20docs/a.md", "docs/x/b.md": "", "docs/x/c.md": "", "docs/y/c.md": "", "docs/c#.md": "", "site/page": "https://h.example/page",
	} {
		l.Add(id, uri)
	}
	for theirs, want := range map[string]string{
		"file://a.md#page=3": "docs/a.md", "/srv/my docs/a.md": "docs/a.md", "/elsewhere/docs/x/b.md": "docs/x/b.md", `C:\old\x\b.md`: "docs/x/b.md",
		"./a.md": "docs/a.md", "file://c#.md": "docs/c#.md", "https://h.example/page": "site/page", "file://page.md": "site/page", "b.md": "docs/x/b.md",
		"file://a.md.bak": "", "old/a.md": "", "c.md": "", "": "",
	} {
		got, _ := l.Find(theirs, true)
		expect.Same(t, theirs, got, want)
	}
}

func TestStaged(t *testing.T) {
	for _, bad := range []string{`[]`, `{"a": 1}`, `{"a": {"status": "done"}}`, ``} {
		if _, err := ReadStaged([]byte(bad)); err == nil {
			t.Errorf("%q was read", bad)
		}
	}
	entries, err := ReadStaged([]byte("\uFEFF" + `{"a": {"sha256": "AB", "etag": "W/\"1\"", "last_modified": null}}`))
	expect.Same(t, "error", err, nil)
	s := entries["a"]
	expect.Same(t, "differs", []bool{s.Differs("ab", "", "", false), s.Differs("cd", "", "", false), s.Differs("cd", `"1"`, "", true), s.Differs("cd", `"2"`, "", true)},
		[]bool{false, true, false, true})
}
