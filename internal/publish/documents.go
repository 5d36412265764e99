package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/plan"
)

// commitTries bounds how often a batch is sent whose COMMIT is known not to have taken effect.
const commitTries = 3

// Documents commits documents, and records in the ledger what became of them.
type Documents struct{ c *Collection }

// Update is a step that is prepared. No reader sees any of it until it is committed.
type Update struct {
	Step   plan.Step
	Change graph.Change
	// Answers is for the document's row.
	Answers []string
}

// NewUpdate returns the update that gives a step's document a pointer, which is a
// tombstone if the step removes it.
func NewUpdate(s plan.Step, p fact.Pointer, passages []fact.Passage, now time.Time) Update {
	p.ID, p.Decision, p.Hold, p.HoldRevision = s.Row.ID, s.Decision, fact.Hold{}, ""
	if s.KeepStatus && !p.Deleted {
		p.Hold = s.Row.Hold
	}
	u := Update{Step: s, Change: graph.Change{Pointer: p, Passages: passages, Expect: s.Row.GraphGeneration}}
	if from := s.From; from != nil {
		tombstone := fact.Pointer{ID: from.ID, Generation: from.NextToken(now), Deleted: true, MovedTo: p.ID, Decision: plan.Cleared(from.Decision, now)}
		u.Change.From = &graph.Change{Pointer: tombstone, Expect: from.GraphGeneration}
	}
	return u
}

// Large reports whether the document is written in parts.
func (u Update) Large() bool {
	return max(u.Step.Previous().Passages, len(u.Change.Passages)) > fact.ManyPassages
}

func changesOf(updates []Update) []graph.Change {
	changes := make([]graph.Change, len(updates))
	for i, u := range updates {
		changes[i] = u.Change
	}
	return changes
}

// ErrSuperseded means that another run changed a document first.
var ErrSuperseded = errors.New("another run changed it first")

// Outcome is what became of an update.
type Outcome struct {
	Step plan.Step
	// Err is nil if it was committed. Otherwise it is ErrSuperseded, or wraps graph.ErrTooLarge or graph.ErrConstraint.
	Err error
}

// attempt is one transaction for a batch.
type attempt struct {
	transition
	// effects adds up the transaction's batches.
	effects *effects
	// superseded lists the documents that were left out, because their pointers had moved.
	superseded []string
}

// Warm lets the server plan the statements of a commit ahead of time.
func (d *Documents) Warm(ctx context.Context) { d.c.Target.warm(ctx, d.c.Graph) }

// Commit publishes whole documents in one transaction, or in several if that is too
// large. The ledger calls them ambiguous until the outcome is known. After an error,
// the outcomes are those of the transactions before it.
func (d *Documents) Commit(ctx context.Context, updates []Update) ([]Outcome, error) {
	if err := checkPermits(updates); err != nil {
		return nil, err
	}
	if err := d.logIntent(updates); err != nil {
		return nil, err
	}
	archiveUncovered := false
	for try := 1; ; try++ {
		var a attempt
		t, err := d.c.transact(ctx, func(tx *graph.Tx) (err error) {
			a, err = d.write(tx, updates, archiveUncovered)
			return err
		})
		a.transition = t
		unknown := errors.Is(err, graph.ErrUnknownOutcome)
		if unknown {
			d.c.Events.Log().Warn("the answer to a commit was lost; asking the graph", "documents", len(updates), "cause", err)
			committed, askErr := d.didCommit(ctx, updates, t)
			if askErr != nil {
				return nil, fmt.Errorf("%w, and the next run will settle it: %w", graph.ErrUnknownOutcome, askErr)
			}
			if a.sent = committed; committed {
				err = nil
			}
		}
		switch {
		case err == nil:
			return d.confirm(updates, a)
		case a.sent:
			return nil, err
		case unknown && try < commitTries && !errors.Is(err, graph.ErrTooLarge):
			continue
		case errors.Is(err, graph.ErrConstraint) && !archiveUncovered:
			archiveUncovered = true
			continue
		}
		if withdrawErr := d.withdrawIntent(updates); withdrawErr != nil || !errors.Is(err, graph.ErrTooLarge) && !errors.Is(err, graph.ErrConstraint) {
			return nil, cmp.Or(withdrawErr, err)
		}
		return d.split(ctx, updates, err)
	}
}

// split commits the halves of a batch that was too large, or that a constraint refused.
func (d *Documents) split(ctx context.Context, updates []Update, cause error) ([]Outcome, error) {
	if len(updates) == 1 && errors.Is(cause, graph.ErrConstraint) {
		return []Outcome{{updates[0].Step, cause}}, nil
	}
	if len(updates) == 1 {
		return []Outcome{{updates[0].Step, fmt.Errorf("it does not fit one transaction: %w; or else split the file", cause)}}, nil
	}
	d.c.Events.Log().Debug("splitting a batch", "documents", len(updates), "cause", cause)
	first, err := d.Commit(ctx, updates[:len(updates)/2])
	if err != nil {
		return first, err
	}
	second, err := d.Commit(ctx, updates[len(updates)/2:])
	return append(first, second...), err
}

// write is the work of a batch under the collection's lock. The steps of one batch are of one kind.
func (d *Documents) write(tx *graph.Tx, updates []Update, archiveUncovered bool) (a attempt, err error) {
	if err := d.markAdopted(tx, updates); err != nil {
		return a, err
	}
	writeBatch := func(b *graph.Batch) error {
		b.ArchiveUncovered = archiveUncovered
		return d.c.writeBatch(b, purgedIn(updates))
	}
	a.effects = d.c.Target.beginEffects()
	writeCounted := func(b *graph.Batch) error {
		a.effects.add(b)
		return writeBatch(b)
	}
	var batch *graph.Batch
	var small, large []graph.Change
	op, _ := updates[0].Step.Op.(plan.Republish)
	for _, u := range updates {
		if u.Large() && op.Adoption == nil {
			large = append(large, u.Change)
		} else {
			small = append(small, u.Change)
		}
	}
	if op.Rewrite {
		batch, a.superseded, err = tx.Rewrite(changesOf(updates), writeBatch)
		large = nil
	} else if batch, err = tx.Prepare(small); err == nil {
		a.superseded, batch.Adopting = batch.Dropped, op.Adoption != nil
	}
	if err != nil {
		return a, err
	}
	superseded, err := tx.Superseded(large)
	if a.superseded = append(a.superseded, superseded...); err != nil {
		return a, err
	}
	if err := d.c.removeChunks(tx, updates, a.superseded); err != nil {
		return a, err
	}
	if err := writeCounted(batch); err != nil {
		return a, err
	}
	for _, c := range large {
		if err := tx.WriteInParts(c, writeCounted); err != nil {
			return a, err
		}
	}
	d.countLosses(tx, updates, a.superseded)
	return a, tieAdopted(tx, updates)
}

// didCommit finds out whether a commit took effect. Getting the lock proves that its
// transaction is over, and since tokens never repeat, finding one of them proves the commit.
func (d *Documents) didCommit(ctx context.Context, updates []Update, t transition) (committed bool, err error) {
	err = d.c.Graph.Locked(ctx, func(tx *graph.Tx) error {
		ids := make([]string, len(updates))
		for i, u := range updates {
			ids[i] = u.Step.Row.ID
		}
		stored, err := tx.Documents(ids)
		committed = tx.State.Revision == t.to.Revision || slices.ContainsFunc(updates, func(u Update) bool {
			return stored[u.Step.Row.ID].Generation == u.Change.Pointer.Generation
		})
		return err
	})
	return committed, err
}
