package sync

import (
	"context"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/expect"
)

func (w *world) why(args ...string) Explained {
	w.t.Helper()
	args = append(args, "", "")
	result, err := w.engine().Why(w.t.Context(), WhyOptions{Name: args[0], Type: args[1], Other: args[2]})
	w.must(err)
	return result.Facts[0]
}

func valueOf(e Explained, property string) ExplainedValue {
	for _, v := range e.Values {
		if v.Property == property {
			return v
		}
	}
	return ExplainedValue{}
}

func quotations(citations []Citation) string {
	var all []string
	for _, c := range citations {
		if c.PassageOnly {
			c.Words = "passage only: " + c.Words
		}
		all = append(all, c.Words)
	}
	return strings.Join(all, "\n")
}

func TestWhyQuotesWhatTheRulesRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.settings["split"] = "{max_chars: 600}"
	w.settings["schema"] = "{aliases: {Bobby: Bob}}"
	w.settings["extract"] = `{rules: {
		fields: {chairs: {label: Person, relationship: CHAIRS, reverse: true}, requires: {link: "part-$value.md"}},
		patterns: [{match: '(\w+) works at (\w+)', label: Person, name: $1, properties: {company: $2}}]}}`
	filler, near := strings.Repeat("and so on ", 25), strings.Repeat("and so on ", 7)
	for path, text := range map[string]string{
		"pumps.md": "---\ntitle: Pumps by Bob and Ann\nsummary: 7 seals\nsize: 7\nchairs:\n- Ann Lee\n- Ann\n- Bobby\nrequires: 17, 7\n" +
			"author: " + strings.Repeat("Pump Team, ", 30) + "Cy (@cy)\n---\nText.",
		"staff.md":  "Dana left Tellick for Norvane.\nAda works at Norvane.\nDana works at Norvane.\n\n| Eve works at Quill | 1 |\n| Flo works at Quill | 2 |",
		"part-7.md": "The Seal is black.\n\n# The Seal", "part-17.md": "Plain.",
		"a/valve.md": "A.", "b/valve.md": "B.",
		"links.md": "See staff.md and `[code](staff.md)`. Ask [them](staff.md) first. Then [[b/valve]]. Or [[valve]].\n\n" +
			filler + "[far](part-7.md) " + filler + "\n\n# More\n\nRead [the list][p]. " + filler + filler + "\n\n# End\n\n" + filler + "\n\n[p]: pumps.md",
		"rule.md":   "---\nNote: see [staff](staff.md)",
		"long.md":   "---\nnote: " + filler + filler + "\nmore: " + filler + "\nlate: 1\n---\nText.",
		"page.html": `<p>Valves leak.</p><p>Ask <a href="staff.md">the staff</a>. They know.</p>`,
	} {
		w.writeBytes(path, []byte(text))
	}
	w.refresh()

	for _, c := range []struct {
		args           []string
		property, want string
	}{
		{[]string{"Dana"}, "company", "Dana works at Norvane."},
		{[]string{"Dana"}, "name", "Dana works at Norvane."},
		{[]string{"Flo"}, "company", "| Flo works at Quill | 2 |"},
		{[]string{"docs/staff.md", "MENTIONS", "Dana"}, "", "Dana works at Norvane."},
		{[]string{"Ann", "CHAIRS", "pumps"}, "", "chairs: … - Ann"},
		{[]string{"Bob", "CHAIRS", "pumps"}, "", "chairs: … - Bobby"},
		{[]string{"Bob"}, "", "chairs: … - Bobby"},
		{[]string{"pumps"}, "size", "size: 7"},
		{[]string{"pumps"}, "title", "title: Pumps by Bob and Ann"},
		{[]string{"pumps"}, "chairs", "chairs: - Ann Lee - Ann - Bobby"},
		{[]string{"pumps", "REQUIRES", "docs/part-7.md"}, "", "requires: 17, 7"},
		{[]string{"Cy"}, "handle", "author: " + strings.Repeat("Pump Team, ", 7) + "… " + strings.Repeat("Pump Team, ", 7) + "Cy (@cy)"},
		{[]string{"docs/part-7.md"}, "title", "# The Seal"},
		{[]string{"docs/part-17.md"}, "title", "passage only: Plain."},
		{[]string{"docs/links.md", "LINKS_TO", "docs/staff.md"}, "", "Ask [them](staff.md) first."},
		{[]string{"docs/links.md", "LINKS_TO", "docs/a/valve.md"}, "", "Or [[valve]]."},
		{[]string{"docs/links.md", "LINKS_TO", "docs/b/valve.md"}, "", "Then [[b/valve]]."},
		{[]string{"docs/links.md", "LINKS_TO", "docs/part-7.md"}, "", "… so on " + near + "[far](part-7.md) " + near + "and so …"},
		{[]string{"docs/links.md", "LINKS_TO", "pumps"}, "", "Read [the list][p]."},
		{[]string{"docs/page.html", "LINKS_TO", "docs/staff.md"}, "", "Ask [the staff](staff.md)."},
	} {
		explained := w.why(c.args...)
		citations := explained.Passages
		if c.property != "" {
			citations = valueOf(explained, c.property).From
		}
		if got := quotations(citations); got != c.want {
			t.Errorf("why %q, %s:\ngot  %q\nwant %q", c.args, c.property, got, c.want)
		}
	}
	expect.Same(t, "a link after a rule", quotations(w.why("docs/rule.md", "LINKS_TO", "docs/staff.md").Passages), "Note: see [staff](staff.md)")
	contains(t, "a field beyond the first passage", quotations(valueOf(w.why("docs/long.md"), "late").From), "passage only: ---")
}

func TestWhyFindsTheWordsOfAnExtractorsFacts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.settings["schema"] = "{aliases: {NL: Norvane}}"
	const text = "Anna joined NL in 2019. Ann Lee joined NL in 2020. Ann met NL. Ann joined NL in 2020. She lives in Oslo."
	w.extract = func(context.Context, string) (fact.Reply, error) {
		return fact.Reply{
			Entities: []fact.Entity{
				{ID: "ann", Type: "Person", Name: "Ann", Properties: fact.Values{"city": fact.String("Oslo"), "joined": fact.Int(2020)}},
				{ID: "lee", Type: "Person", Name: "Ann Lee"}, {ID: "firm", Type: "Company", Name: "NL"},
			},
			Relationships: []fact.Relationship{{From: "ann", To: "firm", Type: "JOINED", Properties: fact.Values{"year": fact.Int(2020)}}},
		}, nil
	}
	w.writeBytes("a.md", []byte(text))
	w.refresh()
	ann, link := w.why("Ann"), w.why("Ann", "JOINED", "Norvane")
	expect.Same(t, "the entity", quotations(ann.Passages), "Ann met NL.")
	expect.Same(t, "a value", quotations(valueOf(ann, "joined").From), "Ann joined NL in 2020.")
	expect.Same(t, "a value behind a pronoun", quotations(valueOf(ann, "city").From), "passage only: "+text)
	expect.Same(t, "the relationship", quotations(link.Passages), "Ann joined NL in 2020.")
	expect.Same(t, "its value", quotations(valueOf(link, "year").From), "Ann joined NL in 2020.")
}

func TestWhyTellsOthersWorkFromThePassages(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const oslo, share = `Company "Norvane" has city "Oslo".`, `Company "Norvane" OWNS Company "Tellick" with share "60".`
	w.write("a.md", oslo+" "+share)
	w.write("b.md", `Company "Norvane" has city "Bergen".`)
	w.refresh()
	const both = `MATCH (n {collection: $c, key: "norvane"})-[r:OWNS]->(t) `
	w.query(both + `SET n.city = "Paris", r.share = "99" CREATE (t)-[:SUPPLIES {since: 2020, password: "marker-secret"}]->(n)`)

	city := valueOf(w.why("Norvane"), "city")
	expect.Same(t, "the sources of an edited value", city.From, []Citation{})
	expect.Same(t, "what the passages say", quotations(city.Lost), oslo+"\n"+`Company "Norvane" has city "Bergen".`)
	edited := valueOf(w.why("Norvane", "OWNS", "Tellick"), "share")
	expect.Same(t, "the sources of a relationship's edited value", edited.From, []Citation{})
	expect.Same(t, "what its passage says", quotations(edited.Lost), share)

	expect.Same(t, "a relationship that someone added", w.why("Norvane", "supplies", "Tellick"), Explained{
		Entity: Mention{Type: "Company", Name: "Tellick"}, Relationship: "SUPPLIES", To: &Mention{Type: "Company", Name: "Norvane"}, Passages: []Citation{},
		Values: []ExplainedValue{{Property: "since", Value: fact.Int(2020), From: []Citation{}}},
	})
	_, err := w.engine().Why(t.Context(), WhyOptions{Name: "Norvane", Type: "SUES", Other: "Tellick"})
	contains(t, "the refusal", err.Error(), "they are joined by OWNS, SUPPLIES")

	w.query(both + `SET n.city = "Bergen"`)
	city = valueOf(w.why("Norvane"), "city")
	expect.Same(t, "the passage that agrees with an edit", quotations(city.From), `Company "Norvane" has city "Bergen".`)
	expect.Same(t, "the one that does not", quotations(city.Lost), oslo)
}
