package page

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"graphsync/internal/render"
	"graphsync/internal/result"
)

// SearchInput is what the search page is made from. With no words to search for, Schema is set in place of Found.
type SearchInput struct {
	Here  *url.URL
	Found result.SearchResult
	// Limit is the number of hits that were asked for, or 0 if no more can be.
	Limit int
	// Named are the entities whose name is the query.
	Named  []result.ShownEntity
	Schema *result.Schema
	Status result.Status
	// Fault says what is wrong with the filters.
	Fault string
}

type searchContent struct {
	SearchInput
	Form     url.Values
	Filtered bool
	Sources  []option
	Modes    []option
	Entities []link
	Hits     []hit
	More     string
	Alerts   int
}

type option struct {
	Value    string
	Selected bool
}

type hit struct {
	result.Hit
	Href, Place, Via string
	Pieces           []piece
	Mentions         []link
}

// Search is the form with its filters, and the hits.
func Search(in SearchInput) View {
	form := in.Here.Query()
	c := searchContent{SearchInput: in, Form: form, Alerts: len(alerts(in.Status))}
	for name, values := range form {
		form[name] = slices.DeleteFunc(values, func(value string) bool { return value == "" })
		c.Filtered = c.Filtered || len(form[name]) > 0 && slices.Contains([]string{"source", "path", "where", "since", "mode", "hops"}, name)
	}
	for _, source := range in.Status.Sources {
		c.Sources = append(c.Sources, option{source.Name, slices.Contains(form["source"], source.Name)})
	}
	for _, mode := range []result.SearchMode{result.Keyword, result.Vector, result.Hybrid} {
		c.Modes = append(c.Modes, option{string(mode), form.Get("mode") == string(mode)})
	}
	for _, e := range in.Named {
		c.Entities = append(c.Entities, link{e.Entity, entityAddress(e.Entity)})
	}
	for _, h := range in.Found.Hits {
		c.Hits = append(c.Hits, newHit(h))
	}
	if in.Limit > 0 && len(c.Hits) == in.Limit {
		const step = 20
		more := in.Here.Query()
		more.Set("limit", strconv.Itoa(in.Limit+step))
		c.More = withQuery("/", more) + "#hit-" + strconv.Itoa(in.Limit)
	}
	return View{Template: "search", Title: cmp.Or(form.Get("q"), "Search"), Content: c}
}

func newHit(h result.Hit) hit {
	shown := hit{Hit: h, Href: passageAddress(h.SourceID), Place: caption(result.Citation{Document: h.Document, Page: h.Page, Location: h.Location})}
	shown.Title = strings.Join(slices.Compact(append([]string{h.Title}, h.Headings...)), " › ")
	// A hit's marks count characters.
	letters, marks := []rune(h.Excerpt), make([][2]int, len(h.Marks))
	for i, mark := range h.Marks {
		marks[i] = [2]int{len(string(letters[:mark[0]])), len(string(letters[:mark[1]]))}
	}
	if shown.Pieces = markPieces(h.Excerpt, marks); h.Via != nil {
		shown.Via = render.Via(*h.Via, h.Document)
	}
	const mentions = 6
	for _, e := range h.Entities {
		if e.Name != h.Document && len(shown.Mentions) < mentions {
			shown.Mentions = append(shown.Mentions, link{e, entityAddress(e)})
		}
	}
	return shown
}
