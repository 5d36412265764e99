package page

import (
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/render"
	"graphsync/internal/result"
)

const (
	// PassagesPerPage is how many passages of a document one page has.
	PassagesPerPage = 100
	// factsOfAPassage bounds the list beside it.
	factsOfAPassage = 200
)

type documentContent struct {
	result.ShownDocument
	Heading heading
	// Original is the document's address if a browser can follow it from here, and Path is set otherwise.
	Original, Path string
	Sections       []shownPassage
	Pager          *pager
}

type shownPassage struct {
	Name, Place string
	Text        template.HTML
	Facts       []shownFact
	Unlisted    int
}

type shownFact struct {
	ID  string
	Row row
}

// DocumentView shows a page of a document's text, with the facts of each passage marked in it and listed beside it.
func DocumentView(here *url.URL, d result.ShownDocument) View {
	own := result.Mention{Type: fact.PageLabel, Name: d.ID}
	c := documentContent{ShownDocument: d, Heading: newHeading(own, "Text"), Pager: newPager(here, "offset", d.Offset, PassagesPerPage, d.Total, "passage")}
	// Only the rules extractor gives a document a Page.
	if !slices.ContainsFunc(d.Passages, func(p result.ShownPassage) bool { return slices.Contains(p.Entities, own) }) {
		c.Heading.Tabs = []tab{c.Heading.Tabs[0], {anchor: anchor{"History", address("/changes", "name", d.ID)}}}
	}
	if c.Path = d.URI; isWebAddress(d.URI) {
		c.Original = d.URI
	} else if file, err := url.Parse(d.URI); err == nil && file.Scheme == "file" {
		c.Path = file.Path
	}
	for i, p := range d.Passages {
		c.Sections = append(c.Sections, newShownPassage(p, own, d.Format, d.Offset+i == 0))
	}
	return View{Template: "document", Title: d.Title, Content: c}
}

func isWebAddress(uri string) bool {
	return strings.HasPrefix(uri, "https://") || strings.HasPrefix(uri, "http://")
}

func newShownPassage(p result.ShownPassage, own result.Mention, format fact.Format, first bool) shownPassage {
	shown := shownPassage{Name: passageName(p.SourceID), Place: render.Lines(p.Lines), Unlisted: len(p.Facts) - factsOfAPassage}
	if p.Page > 0 {
		shown.Place = fmt.Sprint("page ", p.Page)
	}
	start := func(s result.MarkedStatement) int { return append(s.Marks, [2]int{len(p.Text)})[0][0] }
	inOrder := slices.SortedStableFunc(slices.Values(p.Facts), func(a, b result.MarkedStatement) int { return start(a) - start(b) })
	var marks []mark
	for i, s := range top(inOrder, factsOfAPassage) {
		id := fmt.Sprint(shown.Name, "-fact-", i)
		shown.Facts = append(shown.Facts, shownFact{id, todayRow(result.Explained{Entity: s.Entity, Relationship: s.Relationship, To: &s.To}, s.Property, s.Value, own)})
		for _, at := range s.Marks {
			m := mark{start: at[0], end: at[1], anchor: anchor{strings.TrimPrefix(s.String(), own.String()+" "), "#" + id}}
			if s.To.Type == fact.PageLabel {
				m.Href = documentAddress(s.To.Name)
			}
			marks = append(marks, m)
		}
	}
	shown.Text = readable(p, format, first, marks)
	return shown
}
