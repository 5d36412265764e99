package operate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/pipeline"
	"graphsync/internal/plan"
	"graphsync/internal/publish"
	"graphsync/internal/purged"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// erasure takes purged text out of all that is not the purged documents themselves. It tells
// of each thing that it takes, so that a preview lists them.
type erasure struct {
	*pipeline.Pipeline
	index *purged.Index
	text  *purged.Text
	// ids holds the purged documents, under all their names.
	ids map[string]bool
	// doomed holds the generations that are erased.
	doomed map[fact.Token]bool
}

// ErasePurged erases the text of purged documents from adopted claims and from the state folder, if
// a purge on this host or on another has left that to do. The versions by which their words
// are known go last, so an erasure that is stopped can be run again.
func ErasePurged(ctx context.Context, p *pipeline.Pipeline) error {
	if due, err := p.Ledger.Note(manifest.EraseDue); err != nil || due == "" {
		return err
	}
	defer p.Events.Phase("erase")()
	index, err := purged.LoadUnerased(p.Ledger, p.Publisher.Mirror.Published(ctx))
	if err != nil {
		return err
	}
	e := &erasure{Pipeline: p, index: index, text: purged.NewText(index), ids: map[string]bool{}}
	steps := []func(context.Context) error{e.readPurged, e.findTainted, e.redactPublished, e.redactUnpublished, e.redactRecords, e.findQuoting, e.drop}
	if index.Empty() { // at most a copy that was kept out has left something
		steps = steps[len(steps)-1:]
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if err := p.Ledger.SetNote(manifest.EraseDue, ""); err != nil {
		return err
	}
	return p.Publisher.Foreign.PutBack(ctx)
}

func (e *erasure) readPurged(ctx context.Context) error {
	former, err := formerNames(e.Ledger)
	if err != nil {
		return err
	}
	for _, id := range e.index.IDs() {
		for _, name := range append(former[id], id) {
			e.ids[name] = true
		}
	}
	e.doomed, err = eachVersion(ctx, e.Pipeline, e.index.IDs(), former, func(_ string, passages []fact.Passage) { e.text.Add(passages) })
	return err
}

// findTainted dooms the old and archived versions of other documents that hold purged text. All others stay.
func (e *erasure) findTainted(ctx context.Context) error {
	archived := map[fact.Token]string{}
	err := e.Ledger.EachArchived(func(a manifest.Archived) error {
		archived[a.Pointer.Generation] = a.Pointer.ID
		return nil
	})
	old := 0
	err = cmp.Or(err, e.Ledger.EachUnpublished(func(g manifest.Generation) error {
		tainted, err := e.index.Taints(g.Passages)
		switch id := archived[g.Token]; {
		case e.doomed[g.Token]:
		case !tainted && len(g.Passages) > 0:
			e.text.Discount(g.Passages)
		case !tainted: // it is empty, or damaged and so cannot be searched
			if _, sound, err := e.Ledger.Recall(g.Token, manifest.Generation{}); err != nil || !sound {
				e.doomed[g.Token] = true
				return err
			}
		case id != "":
			e.doomed[g.Token] = true
			e.Events.Notice("the archived copy of %s holds purged text, so the purge takes it too", id)
		default:
			e.doomed[g.Token], old = true, old+1
		}
		return err
	}))
	if old > 0 {
		e.Events.Notice("old versions of other documents (%d) hold purged text, so the purge takes them too, and changes and log cannot show their facts", old)
	}
	return cmp.Or(err, e.Publisher.Mirror.Published(ctx)(func(id string, passages []fact.Passage) {
		if e.text.Discount(passages); e.text.SharesPassage(passages) {
			e.Events.Notice("%s has a passage of the purged text too, and keeps it", id)
		}
	}))
}

// redactPublished publishes again the documents whose adopted claims have purged words.
func (e *erasure) redactPublished(ctx context.Context) error {
	var steps []plan.Step
	err := e.Ledger.Documents("", manifest.Published(), func(row manifest.Document) error {
		if !row.Published.Adopted {
			return nil
		}
		d, err := e.Stored(ctx, row.Published)
		if pipeline.Fatal(ctx, err) {
			return err
		}
		if err != nil || e.text.RedactAdopted(d.Passages) == 0 {
			return nil //nolint:nilerr // a document with no sound copy is for verify --repair to mend
		}
		generation, pointer := d.Generation(row.NextToken(e.Events.Now()))
		steps = append(steps, plan.Step{
			Action: result.Changed, Reason: "its adopted values lose the purged words", Op: plan.Republish{Pointer: pointer, New: true, SkipVectors: true},
			Row: row, Decision: row.Decision, KeepStatus: true,
		})
		return e.Ledger.SaveGeneration(generation, e.Events.Now())
	})
	if err != nil || len(steps) == 0 {
		return err
	}
	outcomes, err := e.Run(ctx, "publishing", plan.OfSteps(steps))
	if left := len(steps) - len(outcomes.With(result.Changed)); err == nil && left > 0 {
		return fmt.Errorf("take the purged words out of adopted values: %d documents were not published: run the command again", left)
	}
	return err
}

// redactUnpublished does the same for the versions that restore or log could bring back.
func (e *erasure) redactUnpublished(context.Context) error {
	return e.Ledger.EachUnpublished(func(g manifest.Generation) error {
		if e.doomed[g.Token] || e.text.RedactAdopted(g.Passages) == 0 {
			return nil
		}
		return e.Ledger.RewriteGeneration(g)
	})
}

func (e *erasure) redactRecords(context.Context) error {
	redactions, err := e.Publisher.Foreign.RedactArchive(e.text, e.ids)
	if err != nil {
		return err
	}
	counts := map[publish.Redaction]int{}
	for _, r := range redactions {
		counts[r]++
	}
	for _, r := range redactions {
		fate := "lose the purged words"
		if r.Whole {
			fate = "go with the purged text"
		}
		if counts[r] > 0 {
			e.Events.Notice("archived records (%d) of %s, from run %d, %s", counts[r], r.What, r.Run, fate)
		}
		delete(counts, r)
	}
	blanked, err := e.Ledger.BlankErrors(func(id, message string) bool { return e.ids[id] || e.text.Reveals(message) || e.text.Quotes(message) })
	if blanked > 0 {
		e.Events.Notice("error messages in the log (%d) may quote the purged text, so the purge blanks them", blanked)
	}
	return err
}

// findQuoting reports the purged text that is in others' hands. graph-sync does not change what they wrote.
func (e *erasure) findQuoting(ctx context.Context) error {
	const named = 5
	found, err := e.Publisher.Foreign.Quoting(ctx, e.text, slices.Collect(maps.Keys(e.ids)))
	var places []string
	collections := map[string]bool{}
	for _, w := range found {
		if w.Collection == "" {
			places = append(places, strings.Join(w.Kinds, ":")+" "+w.Element)
		} else if !collections[w.Collection] {
			collections[w.Collection] = true
			e.Events.Notice("the collection %q has some of the purged text too: purge it there as well", w.Collection)
		}
	}
	if len(places) > 0 {
		e.Events.NewProblem(result.Remains, "the graph", fmt.Sprintf("others have written purged text on nodes or relationships (%d), which are theirs and stay: "+
			"edit or remove those, and run the purge again; by element id, they include %s", len(places), strings.Join(places[:min(len(places), named)], ", ")))
	}
	return err
}

func (e *erasure) drop(ctx context.Context) error {
	damaged, err := e.Ledger.DamagedFiles()
	if err != nil {
		return err
	}
	for _, path := range damaged {
		e.Events.Notice("the damaged file %s may hold the purged text, so the purge removes it, with any archived document that only it names", path)
	}
	rows, err := e.Ledger.Rows("", manifest.Unerased())
	if err != nil {
		return err
	}
	doomed := slices.Collect(maps.Keys(e.doomed))
	if err := e.Ledger.Detach(doomed); err != nil {
		return err
	}
	err = e.Ledger.Update("forget", func(l *manifest.Ledger) (err error) {
		for _, row := range rows {
			row.Erased = true
			err = cmp.Or(err, l.Save(row))
		}
		return cmp.Or(err, l.DropGenerations(doomed))
	})
	if err != nil {
		return err
	}
	// The store comes first, since the results that it still has are moved into the state folder.
	var storeErr error
	if e.EraseStore != nil {
		storeErr = e.EraseStore(ctx)
	}
	if err := e.Ledger.Erase(ctx); err != nil || storeErr == nil {
		return err
	}
	return fmt.Errorf("the purged text may still be in the workers' store, which the next command tries again: %w", storeErr)
}
