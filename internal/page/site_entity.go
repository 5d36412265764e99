package page

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"graphsync/fact"
	"graphsync/internal/render"
	"graphsync/internal/result"
)

// FactsPerPage is how many relationships or passages of an entity one page has.
const FactsPerPage = 40

// heading starts each of an entity's views, and leads to the others.
type heading struct {
	result.Mention
	Title string
	Tabs  []tab
	// Namesakes are the entities of other types that have the same name.
	Namesakes []link
}

type tab struct {
	anchor
	Current bool
}

func newHeading(m result.Mention, current string) heading {
	h := heading{Mention: m}
	add := func(text, href string) { h.Tabs = append(h.Tabs, tab{anchor{text, href}, text == current}) }
	if m.Type == fact.PageLabel {
		add("Text", documentAddress(m.Name))
	}
	add("Facts", entityAddress(m))
	add("Passages", address("/why", "name", m.Name, "label", m.Type))
	add("History", address("/changes", "name", m.Name, "label", m.Type, "entity", "true"))
	return h
}

type entityContent struct {
	Heading  heading
	Drawing  *Drawing
	Drawn    string
	Sections []section
	Pager    *pager
}

type section struct {
	Title string
	Rows  []row
}

// choose returns the position of the entity with a label, or else 0, and links to the others.
func choose(entities []result.Mention, label string) (at int, namesakes []link) {
	at = max(0, slices.IndexFunc(entities, func(m result.Mention) bool { return m.Type == label }))
	for _, m := range slices.Delete(entities, at, at+1) {
		namesakes = append(namesakes, link{m, entityAddress(m)})
	}
	return at, namesakes
}

// EntityView shows the values and a page of the relationships of one of some entities that have the same name.
func EntityView(here *url.URL, entities []result.ShownEntity, label string, offset int) View {
	var mentions []result.Mention
	for _, e := range entities {
		mentions = append(mentions, e.Entity)
	}
	at, namesakes := choose(mentions, label)
	e := entities[at]
	c := entityContent{Heading: newHeading(e.Entity, "Facts"), Pager: newPager(here, "offset", offset, FactsPerPage, e.Total, "relationship")}
	c.Heading.Namesakes = namesakes
	// The heading has the name, and a Page's title too.
	e.Values = slices.DeleteFunc(slices.Clone(e.Values), func(v result.ExplainedValue) bool {
		if v.Property == "title" && e.Entity.Type == fact.PageLabel {
			c.Heading.Title = v.Value.Text()
		}
		return v.Value.Text() == e.Entity.Name && v.Losers == 0 && len(e.Values)+e.Total > 1
	})
	var related []row
	for _, r := range e.Relationships {
		related = append(append(related, statedRow(r, e.Entity)), valueRows(r, e.Entity)...)
	}
	if offset == 0 {
		c.Sections = []section{{"Values", valueRows(e.Explained, e.Entity)}}
	}
	c.Sections = append(c.Sections, section{"Relationships", related})
	if d := neighbours(e); len(d.Links) > 0 {
		if c.Drawing = &d; len(d.Links) < e.Total {
			c.Drawn = fmt.Sprintf("%d of its %s are drawn.", len(d.Links), render.Plural(e.Total, "relationship"))
		}
	}
	return View{Template: "entity", Title: e.Entity.Name, Content: c}
}

func mentionIdentity(m result.Mention) identity { return identity{m.Type, m.Name} }

// todayRow returns the row of an entity or a relationship, or of one of its values, with no passage yet.
func todayRow(f result.Explained, property string, value fact.Value, about result.Mention) row {
	to := *cmp.Or(f.To, &result.Mention{})
	return Fact{
		Entity: f.Entity, Relationship: f.Relationship, To: to, Property: property, Value: value.Text(), from: mentionIdentity(f.Entity), to: mentionIdentity(to),
	}.row(mentionIdentity(about), func(m result.Mention, _ identity) string { return entityAddress(m) })
}

// citing puts the first citation's words beside a row, and all their passages under it.
func (r row) citing(citations ...result.Citation) row {
	if len(citations) == 0 {
		r.Evidence = &evidence{Source: "No passage states it: another program wrote it."}
		return r
	}
	first := citations[0]
	if r.Evidence = (&evidence{fact.Clip(first.Words, maxLineChars), caption(first)}); first.PassageOnly {
		const start = 100
		r.Evidence = &evidence{fact.Clip(first.Words, start), "(only the start of the passage) " + caption(first)}
	}
	if first.Inferred {
		r.Evidence.Source += " (inferred)"
	}
	for _, c := range citations {
		r.Quotes = append(r.Quotes, newQuote(c, ""))
	}
	return r
}

// newQuote links to the passage, unless it is one from before a change.
func newQuote(c result.Citation, class string) quote {
	q := quote{Class: class, Caption: caption(c), Pieces: markPieces(c.Passage, c.Marks)}
	if class != "before" {
		q.Href = passageAddress(c.SourceID)
	}
	return q
}

func whyAddress(f result.Explained) string {
	return address("/why", "name", f.Entity.Name, "label", f.Entity.Type, "type", f.Relationship, "other", cmp.Or(f.To, &result.Mention{}).Name)
}

func statedRow(f result.Explained, about result.Mention) row {
	r := todayRow(f, "", "", about).citing(top(f.Passages, 1)...)
	if f.Claims > 1 {
		r.Evidence.Source += fmt.Sprintf(", and %s more", render.Number(f.Claims-1))
		r.More = &anchor{"All " + render.Plural(f.Claims, "passage") + " that state it", whyAddress(f)}
	}
	return r
}

func valueRows(f result.Explained, about result.Mention) (rows []row) {
	for _, v := range f.Values {
		r := todayRow(f, v.Property, v.Value, about).citing(v.From...)
		if v.Losers > 0 {
			r.Tag, r.More = "disputed", &anchor{"Another value is stated by " + render.Plural(v.Losers, "passage"), whyAddress(f)}
		}
		rows = append(rows, r)
	}
	return rows
}

// neighbours draws an entity with the other ends of some of its relationships. The kinds take turns, so that a common one hides no other.
func neighbours(e result.ShownEntity) Drawing {
	const most = 10
	centre := mentionIdentity(e.Entity)
	d := Drawing{Entities: []Entity{{Mention: e.Entity, Change: "centre", identity: centre}}, index: map[identity]int{centre: 0}}
	kind := func(r result.Explained) result.Action {
		return result.Action(fmt.Sprint(r.Relationship, r.Entity == e.Entity))
	}
	for _, r := range alternate(e.Relationships, kind) {
		d.admit(Fact{Entity: r.Entity, Relationship: r.Relationship, To: *r.To, from: mentionIdentity(r.Entity), to: mentionIdentity(*r.To)}, 1+most)
	}
	for i := range d.Entities {
		d.Entities[i].Href = entityAddress(d.Entities[i].Mention)
	}
	return d
}

// Why shows a page of the passages behind an entity or a relationship, with its corrections, or else what became of it.
func Why(here *url.URL, why result.Explanation, asked result.Mention, offset int) View {
	c := entityContent{Heading: newHeading(asked, "Passages")}
	if len(why.Withdrawn) > 0 {
		c.Sections = withdrawnSections(why.Withdrawn)
	}
	for _, correction := range why.Corrections {
		c.Sections = append(c.Sections, correctionSection(correction))
	}
	facts := why.Facts
	if ofLabel := slices.DeleteFunc(slices.Clone(facts), func(f result.Explained) bool { return f.Entity.Type != asked.Type }); len(ofLabel) > 0 {
		facts = ofLabel
	}
	total := 0
	for _, f := range facts {
		var disputed, passages []row
		for _, v := range f.Values {
			if len(v.Lost) > 0 {
				disputed = append(disputed, todayRow(f, v.Property, v.Value, f.Entity).citing(v.From...))
			}
			for _, lost := range v.Lost {
				r := todayRow(f, v.Property, lost.Value, f.Entity).citing(lost)
				r.Tag = "not in the graph"
				disputed = append(disputed, r)
			}
		}
		for _, p := range f.Passages {
			passages = append(passages, row{Subject: link{result.Mention{Name: p.Title}, passageAddress(p.SourceID)}}.citing(p))
		}
		subject := result.Subject(f.Entity, f.Relationship, f.To)
		c.Sections = append(c.Sections, section{"Where passages disagree", disputed}, section{subject + " is stated by " + render.Plural(f.Claims, "passage"), passages})
		total = max(total, f.Claims)
	}
	c.Pager = newPager(here, "offset", offset, FactsPerPage, total, "passage")
	return View{Template: "entity", Title: asked.Name, Content: c}
}

func correctionSection(c result.Correction) section {
	s := section{"A correction", []row{{
		Words: words("", c.Says), Evidence: &evidence{c.Reason, render.Position(c.Location) + ", which overrules " + render.Plural(c.Documents, "document")},
	}}}
	for _, o := range c.Overruled {
		s.Rows = append(s.Rows, row{Property: o.Property, Words: words("", o.Value.Text()), Tag: "overruled"}.citing(o.Citation))
	}
	return s
}

func withdrawnSections(all []result.Withdrawal) (sections []section) {
	for _, w := range all {
		title := fmt.Sprintf("Withdrawn on %s by %s: %s", render.Day(w.At), w.Document, w.Reason)
		if len(sections) == 0 || sections[len(sections)-1].Title != title {
			sections = append(sections, section{Title: title})
		}
		last := &sections[len(sections)-1]
		last.Rows = append(last.Rows, changeRow(w.Change, identity{}))
	}
	return sections
}
