package changes

import (
	"context"
	"slices"

	"graphsync/internal/result"
)

// describe lists the documents that differ between the two runs, or that changed a fact. If entities is
// not nil, it lists only their own documents and those that changed a fact, or a sentence with the name.
func (c comparison) describe(ctx context.Context, documents []*document, changes []change, name string, entities map[string]bool) ([]result.DocumentChange, error) {
	slices.SortFunc(changes, compareChanges)
	facts := map[*document][]result.Change{}
	for _, ch := range changes {
		facts[ch.causes[0]] = append(facts[ch.causes[0]], ch.Change)
	}
	all := []result.DocumentChange{}
	for _, d := range documents {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		about := name
		if entities == nil || d.isAmong(entities) {
			about = ""
		}
		described, differs, err := c.describeDocument(d, about)
		if err != nil {
			return nil, err
		}
		if about != "" {
			differs = len(described.Sentences) > 0
		}
		if described.Facts = append(described.Facts, facts[d]...); differs || len(facts[d]) > 0 {
			all = append(all, described)
		}
	}
	return all, nil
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
