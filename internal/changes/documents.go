package changes

import (
	"context"
	"slices"

	"graphsync/fact"
	"graphsync/internal/diff"
	"graphsync/internal/evidence"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// describe lists the documents that differ between the two runs, or that changed a fact. If entities is
// not nil, it lists only their own documents and those that changed a fact, or a sentence with the name.
func (c count) describe(ctx context.Context, documents []*document, changes []change, name string, entities map[string]bool) ([]result.DocumentChange, error) {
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
		described, differs, err := c.describeDocument(d)
		if err != nil {
			return nil, err
		}
		if entities != nil && !entities[fact.EntityID(fact.PageLabel, d.id)] {
			described.Sentences = slices.DeleteFunc(described.Sentences, func(s result.SentenceChange) bool { return !mentions(s.Before, name) && !mentions(s.After, name) })
			differs = len(described.Sentences) > 0
		}
		if described.Facts = append(described.Facts, facts[d]...); differs || len(facts[d]) > 0 {
			all = append(all, described)
		}
	}
	return all, nil
}

func mentions(q *result.Quote, name string) bool {
	return q != nil && evidence.Mentions(q.Words, name) != nil
}

// describeDocument returns all of a document's change but its facts, and whether its id, its bytes or its text differ.
func (c count) describeDocument(d *document) (described result.DocumentChange, differs bool, _ error) {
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
	described.Sentences, differs, err = c.sentences(d)
	return described, differs || first.id != last.id || d.missing > 0 || len(described.Sentences) > 0, err
}

// sentences compares the first and the last version that the state folder has, and reports whether their bytes
// differ too. The versions between them give each sentence its run.
func (c count) sentences(d *document) (changes []result.SentenceChange, otherBytes bool, _ error) {
	var g manifest.Generation
	var first, last page
	came, went := map[string]int64{}, map[string]int64{}
	for _, v := range slices.Backward(d.versions) {
		var found bool
		var err error
		if g, found, err = c.recall(v.token, g); err != nil {
			return nil, false, err
		} else if !found {
			continue
		}
		earlier, err := c.open(v.id, g)
		if earlier.run = v.from; err != nil {
			return nil, false, err
		}
		if last.id == "" {
			last = earlier
		} else if len(d.versions) > 2 {
			for _, edit := range diff.Sentences(earlier.passages, first.passages) {
				came[edit.Is.Text], went[edit.Was.Text] = max(came[edit.Is.Text], first.run), max(went[edit.Was.Text], first.run)
			}
		}
		first = earlier
	}
	changes = []result.SentenceChange{}
	for _, edit := range diff.Sentences(first.passages, last.passages) {
		run := came[edit.Is.Text]
		if edit.Is.Text == "" {
			run = went[edit.Was.Text]
		}
		if run == 0 {
			run = last.run
		}
		changes = append(changes, result.SentenceChange{
			Action: action(edit.Was.Text != "", edit.Is.Text != ""), Moment: c.moments[run], Before: first.quoteSentence(edit.Was), After: last.quoteSentence(edit.Is),
		})
	}
	slices.SortStableFunc(changes, func(a, b result.SentenceChange) int { return int(a.Run - b.Run) })
	return changes, first.snapshot != last.snapshot, nil
}
