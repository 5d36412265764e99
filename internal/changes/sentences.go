package changes

import (
	"cmp"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/diff"
	"graphsync/internal/evidence"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// stored is a version that the state folder has.
type stored struct {
	version
	manifest.Generation
}

// eachStored visits a document's versions from the newest back.
func (c comparison) eachStored(d *document, visit func(stored) error) (err error) {
	var g manifest.Generation
	for _, v := range slices.Backward(d.versions) {
		var found bool
		if g, found, err = c.recall(v.token, g); found {
			err = visit(stored{v, g})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sentences compares the first and the last version that the state folder has, and reports whether their bytes differ too.
func (c comparison) sentences(d *document, name string) (changes []result.SentenceChange, otherBytes bool, _ error) {
	var oldest, newest stored
	changes = []result.SentenceChange{}
	err := c.eachStored(d, func(s stored) error {
		if oldest = s; newest.id == "" {
			newest = s
		}
		return nil
	})
	if otherBytes = oldest.Snapshot != newest.Snapshot; err != nil || oldest.token == newest.token || !mayHave(oldest, name) && !mayHave(newest, name) {
		return changes, otherBytes, err
	}
	first, err := c.open(oldest.id, oldest.Generation)
	last, lastErr := c.open(newest.id, newest.Generation)
	edits := slices.DeleteFunc(diff.Edits(first.passages, last.passages, last.pointer), func(e diff.Edit) bool {
		return name != "" && evidence.Mentions(e.Was.Text+"\n"+e.Is.Text, name) == nil
	})
	if err = cmp.Or(err, lastErr); err != nil || len(edits) == 0 {
		return changes, otherBytes, err
	}
	came, went, err := c.datesOfSentences(d, last.pointer)
	for _, edit := range edits {
		run := came[edit.Is.Text]
		if edit.Is.Text == "" {
			run = went[edit.Was.Text]
		}
		changes = append(changes, result.SentenceChange{
			Action: result.Between(edit.Was.Text != "", edit.Is.Text != "", result.Withdrawn), Moment: c.moments[cmp.Or(run, newest.from)],
			Before: first.quoteSentence(edit.Was), After: last.quoteSentence(edit.Is),
		})
	}
	slices.SortStableFunc(changes, func(a, b result.SentenceChange) int { return cmp.Compare(a.Run, b.Run) })
	return changes, otherBytes, err
}

// mayHave spares most documents the cutting into sentences, by looking for the first word of a name.
func mayHave(s stored, name string) bool {
	word, _, _ := strings.Cut(fact.Loose(name), " ")
	return word == "" || slices.ContainsFunc(s.Passages, func(p fact.Passage) bool { return strings.Contains(fact.Loose(p.Text), word) })
}

// datesOfSentences returns the last run in which each sentence came, and in which each went. A document of two versions needs none.
func (c comparison) datesOfSentences(d *document, pointer fact.Pointer) (came, went map[string]int64, _ error) {
	if len(d.versions) <= 2 {
		return nil, nil, nil
	}
	came, went = map[string]int64{}, map[string]int64{}
	var later []fact.Passage
	var run int64
	return came, went, c.eachStored(d, func(s stored) error {
		passages := c.Masker.Passages(s.Passages)
		if run != 0 {
			for _, edit := range diff.Edits(passages, later, pointer) {
				came[edit.Is.Text], went[edit.Was.Text] = max(came[edit.Is.Text], run), max(went[edit.Was.Text], run)
			}
		}
		later, run = passages, s.from
		return nil
	})
}
