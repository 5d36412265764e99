package assistant

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"graphsync/fact"
	"graphsync/internal/render"
	"graphsync/internal/result"
	"graphsync/sync"
)

func day(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return render.Day(t)
}

func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// cited returns a fact with the words that state it.
func cited(statement string, c sync.Citation, notes ...string) item {
	if c.PassageOnly {
		const width = 400
		c.Words, notes = fact.Clip(c.Words, width), append(notes, "no single sentence states it, so text is the start of the passage")
	}
	if c.Inferred {
		notes = append(notes, "the passage was inferred for a fact that another tool extracted")
	}
	return item{
		Fact: statement, ID: c.Document, Title: c.Title, URL: c.URI, Passage: strings.TrimPrefix(c.SourceID, c.Document+"#"),
		Where: render.Within(c.Headings, c.Page, c.Lines), Date: day(c.Date), Text: c.Words, Note: join("; ", notes...),
	}
}

func hitItem(hit sync.Hit) item {
	c, notes := sync.Citation{Document: hit.Document, SourceID: hit.SourceID, Page: hit.Page, Location: hit.Location, Words: hit.Text}, []string{}
	if fitting(hit.Text, textCost) < len(hit.Text) {
		c.Words, notes = hit.Excerpt, append(notes, "the passage is long, so text is only its best sentence: fetch has all of it")
	}
	if hit.Via != nil {
		notes = append(notes, "found by "+render.Via(*hit.Via, hit.Document))
	}
	const mentions = 6
	var names []string
	for _, e := range hit.Entities {
		if e.Name != hit.Document && len(names) < mentions {
			names = append(names, e.String())
		}
	}
	if names != nil {
		notes = append(notes, "it mentions "+strings.Join(names, ", "))
	}
	return cited("", c, notes...)
}

// statement words an entity or a relationship, or else one of its values.
func statement(f sync.Explained, property string, value fact.Value) string {
	line := result.Subject(f.Entity, f.Relationship, f.To)
	if property != "" {
		line += fmt.Sprintf(" %s = %s", property, value)
	}
	return line
}

// firstCited returns a fact with the first of its passages, or says that it has none.
func firstCited(statement string, citations []sync.Citation, notes ...string) item {
	if len(citations) == 0 {
		return item{Fact: statement, Note: "no passage states it: another program wrote it into the graph"}
	}
	return cited(statement, citations[0], notes...)
}

func shownItems(f sync.Explained) []item {
	others := ""
	if f.Claims > 1 {
		others = render.Plural(f.Claims, "passage") + " state it, which why lists"
	}
	items := []item{firstCited(statement(f, "", ""), f.Passages, others)}
	for _, v := range f.Values {
		if v.Value.Text() == f.Entity.Name && v.Losers == 0 && f.To == nil { // the first item has said that
			continue
		}
		lost := ""
		if v.Losers > 0 {
			lost = "another value is stated by " + render.Plural(v.Losers, "passage") + ", which why lists"
		}
		items = append(items, firstCited(statement(f, v.Property, v.Value), v.From, lost))
	}
	return items
}

// verdictItems returns the parts of an explanation that no offset shortens.
func verdictItems(why sync.Explanation) (items []item) {
	for _, c := range why.Corrections {
		items = append(items, item{
			Fact: "correction: " + c.Says, Title: c.Title, URL: c.URI, Where: render.Within(c.Headings, 0, c.Lines), Text: c.Reason,
			Note: "an operator made it, and it overrules " + render.Plural(c.Documents, "document"),
		})
		for _, o := range c.Overruled {
			items = append(items, cited("overruled by the correction: "+c.Says, o.Citation))
		}
	}
	for _, w := range why.Withdrawn {
		items = append(items, changeItem(render.Fact(w.Change, ""), w.Moment, w.Before, nil, fmt.Sprintf("withdrawn by %s: %s", w.Document, w.Reason)))
	}
	for _, f := range why.Facts {
		if f.Claims == 0 {
			items = append(items, firstCited(statement(f, "", ""), nil))
		}
		for _, v := range f.Values {
			for i := range max(1, len(v.From)) {
				items = append(items, firstCited(statement(f, v.Property, v.Value), v.From[i:]))
			}
		}
	}
	return items
}

// changeItem keeps old words out of Text, so that a model cannot take them for today's.
func changeItem(statement string, when sync.Moment, before, after *sync.Citation, notes ...string) item {
	i := cited(statement, *cmp.Or(after, before), notes...)
	if i.Date = day(when.At); before != nil {
		i.Was = cited("", *before).Text
	}
	if after == nil {
		i.Text, i.Passage = "", ""
	}
	return i
}

func changeItems(d sync.DocumentChange) []item {
	header := item{Fact: "document " + string(d.Action), ID: d.ID, Title: d.Title, Date: day(d.Runs[len(d.Runs)-1].At)}
	if d.From != "" {
		header.Fact += " from " + d.From
	}
	if d.Incomplete {
		header.Note = "the history lacks some of its versions, so their changes are left out"
	}
	items := []item{header}
	for _, c := range d.Facts {
		items = append(items, changeItem(render.Fact(c, ""), c.Moment, c.Before, c.After, string(c.Action)))
	}
	for _, s := range d.Sentences {
		items = append(items, changeItem("sentence "+string(s.Action), s.Moment, s.Before, s.After))
	}
	return items
}

func schemaGroups(s sync.Schema) (groups [][]item) {
	add := func(pattern string, count int, properties []sync.Property) {
		var names []string
		for _, p := range properties {
			names = append(names, fmt.Sprintf("%s (%s, on %d)", p.Name, strings.Join(p.Types, " or "), p.Count))
		}
		group := []item{{Fact: pattern, Note: fmt.Sprint(count, " of them")}}
		for i, piece := range pieces(strings.Join(names, ", ")) {
			if i > 0 {
				group = append(group, item{Fact: pattern})
			}
			group[i].Text = piece
		}
		groups = append(groups, group)
	}
	for _, kind := range s.Types {
		add(kind.Type, kind.Count, kind.Properties)
	}
	for _, kind := range s.Relationships {
		add(kind.From+" "+kind.Type+" "+kind.To, kind.Count, kind.Properties)
	}
	return groups
}
