package rules

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"graphsync/fact"
	"graphsync/internal/split"
)

const item = `(?m)^- (\w+).*$`

// related lists the relationships of some replies, as "from>to" in order.
func related(replies ...fact.Reply) (all []string) {
	for _, reply := range replies {
		names := map[string]string{}
		for _, e := range reply.Entities[1:] {
			names[e.ID] = e.Name
		}
		for _, r := range reply.Relationships {
			all = append(all, names[r.From]+">"+names[r.To])
		}
	}
	return all
}

func TestWhereAMatchStands(t *testing.T) {
	const page = "- Zed\n\n# The *Fell* pump\n\n## **Owners**\n\n- Ada\n\n```\n# Code\n```\n\n- Bo\n\n### Deputies\n\n- Cy\n\nUsers\n-----\n\n- Di\n"
	from := func(template string) Pattern {
		return Pattern{Under: "Deputies", Match: item, From: &Subject{"Team", template}}
	}
	for name, c := range map[string]struct {
		pattern  Pattern
		id, want string
		format   fact.Format
	}{
		"any heading above":        {pattern: Pattern{Under: "^Owners$", Match: item}, want: ">Ada >Bo >Cy"},
		"one heading at a time":    {pattern: Pattern{Under: "Owners.*Deputies", Match: item}},
		"a comment in code":        {pattern: Pattern{Under: "Code", Match: item}},
		"a PDF":                    {pattern: Pattern{Under: "Owners", Match: item}, format: fact.PDF},
		"the line of a heading":    {pattern: Pattern{Under: "Owners", Match: `(Owners|Deputies|Users)`, Name: "${heading}/$1"}, want: ">Owners/Deputies"},
		"the nearest heading":      {pattern: Pattern{Match: item, Name: "$1/${heading}"}, want: ">Ada/Owners >Bo/Owners >Cy/Deputies >Di/Users"},
		"half a subject":           {pattern: Pattern{Match: "Zed", From: &Subject{"Team", "${heading} team"}}},
		"half a name":              {pattern: Pattern{Match: `Zed(s)?`, Name: "${folder} $1"}},
		"an optional group":        {pattern: Pattern{Match: `(Zed)(s)?`, Name: "$1$2"}, want: ">Zed"},
		"the title":                {pattern: from("${title}"), want: "The Fell pump>Cy"},
		"the folder":               {pattern: from("${folder}"), want: "pumps>Cy"},
		"the top of a source":      {pattern: from("${folder}"), id: "docs/a.md", want: "docs>Cy"},
		"a group of the same name": {pattern: Pattern{Match: `(?P<folder>Z)(?P<title>e)d(?P<heading>s)?`, Name: "${folder}${title}${heading}"}, want: ">Ze"},
	} {
		c.pattern.Label = "Person"
		doc := document("docs/teams/pumps/a.md", page)
		if c.id != "" {
			doc.ID = c.id
		}
		if c.format != "" {
			doc.Format = c.format
		}
		for size := 20; size <= len(page); size++ {
			doc.Spans = split.Spans(doc.Text, size)
			if got := strings.Join(related(extract(t, Settings{Patterns: []Pattern{c.pattern}}, doc)...), " "); got != c.want {
				t.Errorf("%s, in passages of %d: got %q, want %q", name, size, got, c.want)
				break
			}
		}
	}
}

func TestASlideIsNotUnderTheHeadingsOfTheLast(t *testing.T) {
	doc := Document{ID: "d/a.pptx", Format: fact.PPTX, Text: fact.Text{Pages: []fact.Page{{Text: "# Owners\n\n- Ada"}, {Text: "Other text\n\n- Bo"}}}}
	doc.Spans = split.Spans(doc.Text, 100)
	expect(t, extract(t, Settings{Patterns: []Pattern{{Under: "Owners", Match: item, Label: "Person"}}}, doc), "0 self MENTIONS Person:Ada")
}

// Each item that counts says "yes", and one of the same name that does not count says "no".
func TestPlacesFindTheMatchThatCounted(t *testing.T) {
	for _, c := range []struct {
		format fact.Format
		text   string
	}{
		{fact.Markdown, "# A *b*\n\n## Users\n\n- Ada no\n\n## Owners\n\n- Ada yes\n\n### Deputies\n\n- Bo yes\n\n## Alumni\n\n- Bo no"},
		{fact.Markdown, "### Owners\n\nSome words.\n\n- Bo yes\n\n### Alumni\n\n- Ada no\n\n### Owners\n\n#### Deputies\n\n- Ada yes"},
		{fact.Markdown, "## Owners\n\n```sh\nstop the pump\n\n# Users\nrun\n```\n\n- Ada yes\n\n### Deputies\n\n- Bo yes\n\n## Users\n\n- Ada no"},
		{fact.Markdown, "---\ntitle: '*A*'\nkind: one of many\n# Owners\n---\n- Ada no\n\n# Owners\n\n- Ada yes"},
		{fact.Plain, "Users\n=====\n\nGuests\n------\n\n- Ada no\n\nOwners\n======\n\nDeputies\n--------\n\n- Ada yes\n\nAlumni\n======\n\n- Ada no"},
	} {
		e, err := New(Settings{Patterns: []Pattern{
			{Under: "Owners", Match: item, Label: "Person", From: &Subject{"Team", "${folder} ${title}"}},
			{Under: "Owners", Match: item, Label: "Person", From: &Subject{"Role", "${heading}"}},
		}})
		if err != nil {
			t.Fatal(err)
		}
		doc, nowhere := document("d/a.md", c.text), func(string) string { return "" }
		doc.Format = c.format
		for size := 20; size <= len(c.text); size++ {
			doc.Spans = split.Spans(doc.Text, size)
			contexts, title := split.Contexts(doc.Text, c.format, doc.Spans)
			var quoted []string
			for i, reply := range e.Extract(doc, nowhere).Replies {
				text := doc.Text.At(doc.Spans[i])
				places := e.Places(Published{Document: doc.ID, Format: c.format, Text: text, Context: contexts[i], Title: title}, nowhere)
				for _, claimed := range related(reply) {
					at := slices.IndexFunc(places, func(p Place) bool { return slices.Contains(related(p.Reply), claimed) })
					if at < 0 {
						t.Fatalf("%q has no place for %s", text, claimed)
					}
					quoted = append(quoted, text[places[at].Words[0].Start:places[at].Words[0].End])
				}
			}
			want := slices.DeleteFunc(strings.Split(c.text, "\n"), func(line string) bool { return !strings.HasSuffix(line, "yes") })
			if diff := cmp.Diff(slices.Sorted(slices.Values(append(want, want...))), slices.Sorted(slices.Values(quoted))); diff != "" {
				t.Fatalf("%q in passages of %d:\n%s", c.text, size, diff)
			}
		}
	}
}

// A new fingerprint would rebuild every document of those who use such settings.
func TestAPatternWithoutPositionKeepsItsFingerprint(t *testing.T) {
	e, err := New(Settings{Patterns: []Pattern{{Match: `(?P<title>\w+) owns (\w+)`, Label: "A", Name: "$2", From: &Subject{"B", "${title}"}}}})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := e.Fingerprint(), "747b0a4fd2cbe5ba8739a2707af18e04"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
