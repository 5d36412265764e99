package changes

import (
	"context"
	"slices"

	"graphsync/internal/result"
)

// describe lists the documents that differ between the two runs, or that changed a fact. If entities is
// not nil, it lists only their own documents and those that changed a fact, or a sentence with the name.
func (c comparison) describe(
	ctx context.Context, documents []*document, changes map[*document][]change, request Request, entities map[string]bool,
) (page []result.DocumentChange, total int, _ error) {
	page = []result.DocumentChange{}
	var listed []change
	places := map[*document]int{}
	for _, d := range documents {
		if err := context.Cause(ctx); err != nil {
			return nil, 0, err
		}
		wanted := total >= request.Offset && (request.Limit == 0 || len(page) < request.Limit)
		if !wanted && len(changes[d]) > 0 {
			total++
			continue
		}
		about := request.Name
		if entities == nil || d.isAmong(entities) {
			about = ""
		}
		described, differs, err := c.describeDocument(d, about)
		if err != nil {
			return nil, 0, err
		}
		if about != "" {
			differs = len(described.Sentences) > 0
		}
		if !differs && len(changes[d]) == 0 {
			continue
		}
		if total++; wanted {
			places[d], page, listed = len(page), append(page, described), append(listed, changes[d]...)
		}
	}
	if err := c.quote(ctx, listed); err != nil {
		return nil, 0, err
	}
	slices.SortFunc(listed, compareChanges)
	for _, ch := range listed {
		described := &page[places[ch.causes[0]]]
		described.Facts = append(described.Facts, ch.Change)
	}
	return page, total, nil
}

// describeDocument returns all of a document's change but its facts, and whether its id, its bytes or its text differ.
// If a name is given, it keeps only the sentences that have it.
func (c comparison) describeDocument(d *document, name string) (described result.DocumentChange, differs bool, _ error) {
	pointer, err := c.pointer(d.id)
	described = result.DocumentChange{
		ID: d.id, Title: c.Masker.Plain(pointer.Title), Action: result.Changed, Runs: d.runs, Incomplete: d.missing > 0,
		Facts: []result.Change{}, Sentences: []result.SentenceChange{},
	}
	first, existed := d.at(c.since)
	last, exists := d.at(c.until)
	switch {
	case !exists:
		described.Action = result.Deleted
	case !existed:
		described.Action = result.Added
	case first.id != last.id:
		described.Action, described.From = result.Moved, first.id
	case !d.edited:
		described.Action = result.Relinked
	}
	if err != nil || !existed || !exists || !d.edited {
		return described, existed != exists, err
	}
	described.Sentences, differs, err = c.sentences(d, name)
	return described, differs || first.id != last.id || d.missing > 0 || len(described.Sentences) > 0, err
}
