package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"graphsync/internal/ask"
	"graphsync/internal/render"
	"graphsync/sync"
)

// groupsPerCall is about as many as fit the budget.
const groupsPerCall = 50

type tools struct{ asker *ask.Asker }

type searchQuestion struct {
	Query string `json:"query" jsonschema:"The question or its key words, as plain text."`
	ask.Filters
	continuation
}

func (t tools) search(ctx context.Context, q searchQuestion, from cursor) (answer, error) {
	found, err := t.asker.Search(ctx, q.Query, q.Filters)
	l := list{from: from, total: len(found.Hits), noun: "hit"}
	for _, hit := range found.Hits[min(from.group, l.total):] {
		l.groups = append(l.groups, []item{hitItem(hit)})
	}
	if l.total == 0 {
		found.Notices = append(found.Notices, "no passage matches: try other words, or fewer filters")
	}
	return l.fill(answer{Summary: strings.Join(found.Notices, "; ")}), err
}

type fetchQuestion struct {
	ID      string `json:"id" jsonschema:"The id of a document, from a hit or a citation."`
	Passage string `json:"passage,omitempty" jsonschema:"The passage of that hit or citation, to start there and not at the top."`
	continuation
}

func (t tools) fetch(ctx context.Context, q fetchQuestion, from cursor) (answer, error) {
	options := sync.ShowOptions{Name: q.ID, Document: true, Offset: from.group, Limit: groupsPerCall}
	if q.Passage != "" && q.Cursor == "" {
		options.Passage = q.ID + "#" + q.Passage
	}
	shown, err := t.asker.Show(ctx, options)
	if err != nil {
		return answer{}, err
	}
	d, summary := *shown.Document, ""
	if at := slices.IndexFunc(d.Passages, func(p sync.ShownPassage) bool { return p.SourceID == options.Passage }); at >= 0 {
		from.group, d.Passages = d.Offset+at, d.Passages[at:]
	} else if options.Passage != "" {
		summary = "the document has no such passage now, as after an edit, so this starts at its top"
	}
	return documentAnswer(d, from, summary)
}

// documentAnswer has the text of the passages that fit. It refuses to go on in another version, which would mix the two.
func documentAnswer(d sync.ShownDocument, from cursor, summary string) (answer, error) {
	if from.version != "" && from.version != string(d.Generation) {
		return answer{}, errors.New("the document has changed since that cursor: call again without it")
	}
	from.version = string(d.Generation)
	l := list{from: from, total: d.Total, noun: "passage"}
	for _, p := range d.Passages {
		var group []item
		// A passage lacks the line ends around it, and a blank line would split a block of code or a table.
		before := "\n\n"
		if p.Context.InCode || p.Context.Columns != "" {
			before = "\n"
		}
		for _, piece := range pieces(before + p.Text) {
			group = append(group, item{Text: piece, Where: render.Within(nil, p.Page, p.Lines)})
		}
		l.groups = append(l.groups, group)
	}
	a := l.fill(answer{Summary: summary, item: item{ID: d.ID, Title: d.Title, URL: d.URI, Date: day(d.Date)}})
	for _, piece := range a.Results {
		a.Text += piece.Text
	}
	if n := len(a.Results); n > 0 {
		a.Where = strings.Join(slices.Compact([]string{a.Results[0].Where, a.Results[n-1].Where}), " to ")
	}
	if a.Results = nil; from.item == 0 {
		a.Text = strings.TrimLeft(a.Text, "\n")
	}
	return a, nil
}

type showQuestion struct {
	ask.Subject
	continuation
}

func (t tools) show(ctx context.Context, q showQuestion, from cursor) (answer, error) {
	shown, err := t.asker.Show(ctx, sync.ShowOptions{Name: q.Name, Entity: q.Entity, Offset: from.group, Limit: groupsPerCall})
	if shown.Document != nil && err == nil {
		return documentAnswer(*shown.Document, from, "")
	}
	l := list{from: from, total: 1, noun: "relationship"}
	for _, e := range shown.Entities {
		if l.total = max(l.total, e.Total); from.group == 0 {
			l.add(0, shownItems(e.Explained)...)
		}
		for i, r := range e.Relationships {
			l.add(i, shownItems(r)...)
		}
	}
	return l.fill(answer{}), err
}

type whyQuestion struct {
	ask.Fact
	continuation
}

// why makes a group of the nth passage of each list, since the engine takes the same part of them all.
func (t tools) why(ctx context.Context, q whyQuestion, from cursor) (answer, error) {
	why, err := t.asker.Why(ctx, q.Fact, ask.Part{Offset: from.group, Limit: groupsPerCall})
	l := list{from: from, total: 1, noun: "passage"}
	if from.group == 0 {
		l.add(0, verdictItems(why)...)
	}
	for _, f := range why.Facts {
		l.total = max(l.total, f.Claims)
		for _, v := range f.Values {
			for i, c := range v.Lost {
				l.add(i, cited(statement(f, v.Property, c.Value), c, "the graph does not have this value, because another passage's won"))
			}
		}
		for i, c := range f.Passages {
			l.add(i, cited(statement(f, "", ""), c))
		}
	}
	return l.fill(answer{}), err
}

func (t tools) schema(ctx context.Context, _ continuation, from cursor) (answer, error) {
	schema, err := t.asker.Schema(ctx)
	groups := schemaGroups(schema)
	summary := fmt.Sprintf("%s with %s", render.Plural(schema.Documents, "document"), render.Plural(schema.Passages, "passage"))
	// A host that only reads has no state folder, and then no status.
	if status, err := t.asker.Status(ctx); err == nil {
		for _, source := range status.Sources {
			summary += fmt.Sprintf("; the source %q has %s", source.Name, cmp.Or(render.Tallies(source.Documents), "none"))
		}
	}
	return list{from, groups[min(from.group, len(groups)):], len(groups), "type"}.fill(answer{Summary: summary}), err
}

type changesQuestion struct {
	ask.Period
	continuation
}

// changes keeps the first call's runs in the cursor, so that later runs do not shift the list.
func (t tools) changes(ctx context.Context, q changesQuestion, from cursor) (answer, error) {
	if from.version != "" {
		q.Since, q.Until, _ = strings.Cut(from.version, "-")
	}
	all, err := t.asker.Changes(ctx, q.Period, ask.Part{Offset: from.group, Limit: groupsPerCall})
	from.version = fmt.Sprint(all.Since.Run, "-", all.Until.Run)
	l := list{from: from, total: all.Total, noun: "document"}
	for _, d := range all.Documents {
		l.groups = append(l.groups, changeItems(d))
	}
	summary := append([]string{render.Span(all) + ": " + render.Plural(all.Total, "document") + " changed"}, all.Notices...)
	return l.fill(answer{Summary: strings.Join(summary, "; ")}), err
}

// add appends items to the group at a distance from the list's first.
func (l *list) add(at int, items ...item) {
	if at == len(l.groups) {
		l.groups = append(l.groups, nil)
	}
	l.groups[at] = append(l.groups[at], items...)
}
