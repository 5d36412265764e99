package page

import (
	"maps"
	"net/url"
	"slices"
	"strconv"

	"graphsync/fact"
	"graphsync/internal/render"
	"graphsync/internal/result"
)

const (
	// DocumentsPerPage is how many documents one page of changes has.
	DocumentsPerPage = 10
	// Each of several documents gets so many rows, and a document that has a page to itself more.
	rowsOfEach, rowsOfOne = 12, 100
)

// ChangesInput is what the page of changes is made from.
type ChangesInput struct {
	Here *url.URL
	// Changes has the documents after Offset. Row is the number of rows to skip, if there is one document.
	Changes     result.Changes
	Offset, Row int
	// Alone says that the page is for the first of those documents only.
	Alone bool
	// Entity is set if the changes are those of one.
	Entity result.Mention
	// Fault says what is wrong with the form.
	Fault string
}

type changesContent struct {
	ChangesInput
	Heading   *heading
	Form      url.Values
	Span      string
	Periods   []anchor
	Documents []changedDocument
	Pager     *pager
}

type changedDocument struct {
	result.DocumentChange
	Href     string
	Sections []section
	More     *anchor
}

// Changes lists what changed in a period, by document and then by run.
func Changes(in ChangesInput) View {
	all, title := in.Changes, "Changes"
	c := changesContent{ChangesInput: in, Form: in.Here.Query(), Span: render.Span(all)}
	if in.Entity.Type != "" {
		c.Heading, title = new(newHeading(in.Entity, "History")), "History of "+in.Entity.Name
	}
	for _, period := range [][2]string{{"a day", "1d"}, {"a week", "7d"}, {"a month", "30d"}, {"the whole history", "0"}} {
		c.Periods = append(c.Periods, anchor{period[0], address("/changes", "since", period[1], "name", c.Form.Get("name"), "label", in.Entity.Type, "entity", c.Form.Get("entity"))})
	}
	// The links keep to these runs, so that later ones do not shift the list.
	pinned := in.Here.Query()
	pinned.Set("since", strconv.FormatInt(all.Since.Run, 10))
	pinned.Set("until", strconv.FormatInt(all.Until.Run, 10))
	here := &url.URL{Path: in.Here.Path, RawQuery: pinned.Encode()}
	c.Pager = newPager(here, "offset", in.Offset, DocumentsPerPage, all.Total, "document")
	for i, d := range all.Documents {
		shown, total := changedDocument{DocumentChange: d}, len(d.Facts)+len(d.Sentences)
		if d.Action != result.Deleted {
			shown.Href = documentAddress(d.ID)
		}
		if in.Alone || all.Total == 1 {
			shown.Sections, c.Pager = changeSections(d, in.Row, rowsOfOne), newPager(here, "row", in.Row, rowsOfOne, total, "change")
		} else if shown.Sections = changeSections(d, 0, rowsOfEach); total > rowsOfEach {
			pinned.Set("offset", strconv.Itoa(in.Offset+i))
			pinned.Set("alone", "true")
			shown.More = &anchor{"All " + render.Plural(total, "change") + " of this document", withQuery(here.Path, pinned)}
		}
		c.Documents = append(c.Documents, shown)
	}
	return View{Template: "changes", Title: title, Content: c}
}

// changeSections returns some of a document's rows, the latest run first.
func changeSections(d result.DocumentChange, skip, limit int) (sections []section) {
	add := func(when result.Moment, makeRow func() row) {
		if skip--; skip >= 0 || skip < -limit {
			return
		}
		title := render.Moment(when.At) + ", run " + strconv.FormatInt(when.Run, 10)
		if len(sections) == 0 || sections[len(sections)-1].Title != title {
			sections = append(sections, section{Title: title})
		}
		last := &sections[len(sections)-1]
		last.Rows = append(last.Rows, makeRow())
	}
	facts, sentences := map[int64][]result.Change{}, map[int64][]result.SentenceChange{}
	runs := map[int64]bool{}
	for _, c := range d.Facts {
		facts[c.Run], runs[c.Run] = append(facts[c.Run], c), true
	}
	for _, s := range d.Sentences {
		sentences[s.Run], runs[s.Run] = append(sentences[s.Run], s), true
	}
	for _, run := range slices.Backward(slices.Sorted(maps.Keys(runs))) {
		for _, c := range facts[run] {
			add(c.Moment, func() row { return changeRow(c, identity{fact.PageLabel, d.ID}) })
		}
		for _, s := range sentences[run] {
			add(s.Moment, func() row { return sentenceRow(s).comparing(s.Before, s.After) })
		}
	}
	return sections
}

func changeRow(c result.Change, about identity) row {
	return newFact(c).row(about, func(m result.Mention, _ identity) string { return entityAddress(m) }).comparing(c.Before, c.After)
}

func (r row) comparing(before, after *result.Citation) row {
	if before != nil {
		r.Quotes = append(r.Quotes, newQuote(*before, "before"))
	}
	if after != nil {
		r.Quotes = append(r.Quotes, newQuote(*after, "after"))
	}
	return r
}
