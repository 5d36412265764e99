package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"graphsync/fact"
)

// document has a passage between each two empty lines in a row.
func document(id, text string) Document {
	doc := Document{ID: id, Format: fact.Markdown, Text: fact.Text{Pages: []fact.Page{{Text: text}}}}
	at := 0
	for part := range strings.SplitSeq(text, "\n\n\n") {
		doc.Spans = append(doc.Spans, fact.Span{Start: at, End: at + len(part)})
		at += len(part) + 3
	}
	return doc
}

func extract(t *testing.T, settings Settings, doc Document, others ...string) []fact.Reply {
	t.Helper()
	e, err := New(settings)
	if err != nil {
		t.Fatal(err)
	}
	index := indexOf(nil, append([]string{doc.ID + " at " + doc.URI}, others...)...)
	replies := e.Extract(doc, index.Resolve).Replies
	if len(replies) != len(doc.Spans) {
		t.Fatalf("%d replies for %d spans", len(replies), len(doc.Spans))
	}
	for i, reply := range replies {
		if err := reply.Validate(); err != nil {
			t.Fatal(err)
		}
		if own := reply.Entities[0]; own.Type != "Page" || own.Key != doc.ID || own.Name != doc.ID || (i == 0) != (own.Properties != nil) {
			t.Fatalf("passage %d mentions its page as %+v", i, own)
		}
	}
	return replies
}

// expect compares relationships, each written "passage from TYPE to".
func expect(t *testing.T, replies []fact.Reply, want ...string) {
	t.Helper()
	var got []string
	for i, reply := range replies {
		names := map[string]string{reply.Entities[0].ID: "self"}
		for _, e := range reply.Entities[1:] {
			names[e.ID] = e.Type + ":" + e.Name
			if e.Type == "Page" && e.Key != e.Name {
				t.Errorf("page %q has the key %q", e.Name, e.Key)
			}
			for _, property := range sortedKeys(e.Properties) {
				names[e.ID] += " " + property + "=" + e.Properties[property].Text()
			}
		}
		for _, r := range reply.Relationships {
			got = append(got, fmt.Sprintf("%d %s %s %s", i, names[r.From], r.Type, names[r.To]))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFrontMatterBecomesProperties(t *testing.T) {
	replies := extract(t, Settings{}, document("d/a.md", `---
title: 1984
n: 7
price: 2.5
zip: 007
hash: 0x1F
long: 123456789012345678901234567890
created: 2019-04-13
draft: True
country: no
none:
list: &l [a, b]
again: *l
map: {b: 1, a: [x]}
<<: {merged: m, n: 8}
n: 9
---`))
	want := fact.Values{
		"title": `"1984"`, "n": "7", "price": "2.5", "zip": `"007"`, "hash": `"0x1F"`, "long": `"123456789012345678901234567890"`,
		"created": `"2019-04-13"`, "draft": "true", "country": `"no"`, "list": `["a","b"]`, "again": `["a","b"]`,
		"map": fact.String(`{"a":["x"],"b":1}`), "merged": `"m"`,
	}
	if diff := cmp.Diff(want, replies[0].Entities[0].Properties) + cmp.Diff(fact.Drops{dropAsJSON: 1, "front-matter field given twice": 1}, replies[0].Dropped); diff != "" {
		t.Error(diff)
	}
}

func TestTitle(t *testing.T) {
	for _, c := range []struct {
		format               fact.Format
		metadata, text, want string
	}{
		{fact.Markdown, "Meta", "---\nTitle: Front\n---\n# Head", "Front"},
		{fact.HTML, "Meta", "# Head", "Meta"},
		{fact.Markdown, "", "---\n# comment\ntitle:\n---\n```\n# code\n```\n## Two\n\n\n# *The* `a&amp;` \\# [b](c) &amp; d\n# Later", "The a&amp; # b & d"},
		{fact.Markdown, "", "Under\nlined\n===", "Under lined"},
		{fact.Plain, "", "---\ntitle: Front\n---\n# Head", "a.md"},
	} {
		doc := document("d/a.md", c.text)
		doc.Format, doc.Text.Title = c.format, c.metadata
		if got := extract(t, Settings{}, doc)[0].Entities[0].Properties["title"].Text(); got != c.want {
			t.Errorf("%q: title %q, want %q", c.text, got, c.want)
		}
	}
}

func TestBrokenFrontMatterLosesNothingUnderIt(t *testing.T) {
	for _, front := range []string{"a: b: c", "a: [\n```", "a: *nowhere", "a: &a [*a]", "a: " + strings.Repeat("x", 1<<20)} {
		replies := extract(t, Settings{}, document("d/a.md", "---\n"+front+"\n---\n# Head\n[b](b.md)"), "d/b.md")
		expect(t, replies, "0 self LINKS_TO Page:d/b.md")
		if title := replies[0].Entities[0].Properties["title"].Text(); title != "Head" {
			t.Errorf("%.30q: title %q", front, title)
		}
	}
	for _, text := range []string{"---\nSee [b](b.md)\n\n---", "---\ntitle: never closed\n\n[b](b.md)"} {
		expect(t, extract(t, Settings{}, document("d/a.md", text), "d/b.md"), "0 self LINKS_TO Page:d/b.md")
	}
}

func TestTagsAndAuthors(t *testing.T) {
	expect(t, extract(t, Settings{}, document("d/a.md", `---
Tags: "#pumps, Pumps, field work"
author: Ada Lind (@ada), Bo Ek, Jr. <bo@example.org>, Cy (@cy, cy@example.org), and R and D (@rd), (@solo), et al.
authors: ["Smith, J.", {name: Di, url: x}, null, "[[Eve|E]]"]
---`)),
		"0 self TAGGED Tag:pumps", "0 self TAGGED Tag:field work",
		"0 self AUTHORED_BY Person:Ada Lind handle=ada", "0 self AUTHORED_BY Person:Bo Ek, Jr. email=bo@example.org",
		"0 self AUTHORED_BY Person:Cy email=cy@example.org handle=cy", "0 self AUTHORED_BY Person:R and D handle=rd",
		"0 self AUTHORED_BY Person:solo handle=solo",
		"0 self AUTHORED_BY Person:Smith, J.", "0 self AUTHORED_BY Person:Di", "0 self AUTHORED_BY Person:Eve")
}

func TestFields(t *testing.T) {
	settings := Settings{Fields: map[string]Field{
		"requires":  {Link: "eip-$value.md"},
		"see-also":  {Link: "$value"},
		"maintains": {Label: "Team", Reverse: true},
		"category":  {Label: "Category", Relationship: "IN"},
		"author":    {},
	}}
	doc := document("d/eip-1.md", "---\nrequires: 2, 3, 404, 1\nsee-also: [[notes]]\nmaintains: [Core]\ncategory: 1.10\nauthor: Ada\n---")
	expect(t, extract(t, settings, doc, "d/eip-2.md", "d/old/eip-3.md", "d/x/notes.md"),
		"0 self REQUIRES Page:d/eip-2.md", "0 self REQUIRES Page:d/old/eip-3.md", "0 self SEE_ALSO Page:d/x/notes.md",
		"0 Team:Core MAINTAINS self", "0 self IN Category:1.10")
}

func TestPatterns(t *testing.T) {
	settings := Settings{Patterns: []Pattern{
		{Match: `ZX-\d+|`, Label: "Batch"},
		{Match: `EIP-(\d+)`, Link: "eip-$1.md", Relationship: "CITES"},
		{
			Match: `(?P<owner>\w+) owns (\w+)(?: of (\w+))?`, Label: "Company", Name: "$2", Relationship: "OWNS",
			Properties: map[string]string{"city": "$3"}, From: &Subject{Label: "Company", Name: "${owner}"},
		},
	}}
	doc := document("d/a.pdf", "ZX-41, ZX-41, EIP-2, EIP-9, [no link](eip-2.md)\n\n\nNorvane owns Tellick of Oslo. Tellick owns Sill.")
	doc.Format = fact.PDF
	expect(t, extract(t, settings, doc, "d/eip-2.md"),
		"0 self MENTIONS Batch:ZX-41", "0 self CITES Page:d/eip-2.md",
		"1 Company:Norvane OWNS Company:Tellick city=Oslo", "1 Company:Tellick city=Oslo OWNS Company:Sill")
}

func TestBadSettings(t *testing.T) {
	field := func(f Field) Settings { return Settings{Fields: map[string]Field{"x": f}} }
	pattern := func(p Pattern) Settings { return Settings{Patterns: []Pattern{p}} }
	for want, settings := range map[string]Settings{
		"fields.x: give either":         field(Field{Label: "A", Link: "$value"}),
		"does not use the field's":      field(Field{Link: "eip-{}.md"}),
		"has no $values":                field(Field{Link: "$values.md"}),
		"kept for documents":            field(Field{Label: "Page"}),
		`relationship "A B" is not`:     field(Field{Label: "A", Relationship: "A B"}),
		"given twice":                   {Fields: map[string]Field{"x": {}, "X": {}}},
		"patterns[0]: match is missing": pattern(Pattern{Label: "A"}),
		"RE2":                           pattern(Pattern{Match: "(?=a)", Label: "A"}),
		"under: error parsing":          pattern(Pattern{Match: "a", Under: "(", Label: "A"}),
		"${heading} or ${folder}":       pattern(Pattern{Match: "a", Label: "A", Name: "${section}"}),
		"has no $2":                     pattern(Pattern{Match: "(a)", Label: "A", Name: "$2"}),
		"from is incomplete":            pattern(Pattern{Match: "a", Label: "A", From: &Subject{Label: "B"}}),
	} {
		_, err := New(settings)
		if fault, ok := errors.AsType[*SettingError](err); !ok || !strings.Contains(fault.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFingerprintFollowsTheRules(t *testing.T) {
	var seen []string
	for _, settings := range []Settings{
		{},
		{Fields: map[string]Field{"tags": {}}},
		{Patterns: []Pattern{{Match: "a", Label: "A"}}},
		{Patterns: []Pattern{{Match: "b", Label: "A"}}},
		{Patterns: []Pattern{{Match: "b", Label: "A", Under: "c"}}},
		{Patterns: []Pattern{{Match: "b", Label: "A", From: &Subject{"B", "$0"}}}},
	} {
		a, _ := New(settings)
		b, _ := New(settings)
		if a.Fingerprint() != b.Fingerprint() || slices.Contains(seen, a.Fingerprint()) {
			t.Errorf("%+v: fingerprints %s and %s after %v", settings, a.Fingerprint(), b.Fingerprint(), seen)
		}
		seen = append(seen, a.Fingerprint())
	}
}

func TestConcurrentCallsAgree(t *testing.T) {
	e, _ := New(Settings{})
	doc := document("d/a.md", "---\ntags: [a, b]\n---\n[b][r] [[c]]\n\n[r]: b.md")
	got := make([][]fact.Reply, 8)
	var group sync.WaitGroup
	for i := range got {
		group.Go(func() { got[i] = e.Extract(doc, func(link string) string { return link }).Replies })
	}
	group.Wait()
	for _, replies := range got {
		expect(t, replies, "0 self TAGGED Tag:a", "0 self TAGGED Tag:b", "0 self LINKS_TO Page:path:d/b.md", "0 self LINKS_TO Page:path:d/c")
	}
}
