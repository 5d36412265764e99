package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/manifest"
)

// settingsChange says what a command may do when this host's embedder or fold
// settings are not the collection's.
type settingsChange int

const (
	// keepSettings refuses to run.
	keepSettings settingsChange = iota
	// ownChange applies a change that was made on this host.
	ownChange
	// anyChange also overrules a change that another host made.
	anyChange
)

var errOtherSettings = errors.New("another host changed the collection's embedder or fold settings during this run: give this host the same, and run again")

func (r *run) wantedShared() graph.Shared {
	shared := graph.Shared{Folding: r.folding, Embedder: r.recipe.embedding()}
	if r.settings.Embed != nil {
		shared.Dimensions = r.settings.Embed.Dimensions
	}
	return shared
}

// differences compares this host's settings with the collection's, and refuses
// those that it may not impose.
func (r *run) differences(change settingsChange) (refold, reembed bool, err error) {
	have, want := r.state.Shared, r.wantedShared()
	refold, reembed = !have.Folding.Equal(want.Folding), have.Embedder != want.Embedder
	if r.state.Revision == "" || !refold && !reembed {
		return false, false, nil
	}
	what := fmt.Sprintf("schema.name_property %q and schema.join %q", have.Folding.NameProperty, have.Folding.Join)
	if reembed {
		what = fmt.Sprintf("another embedder (%d dimensions)", have.Dimensions)
		if have.Embedder == "" {
			what = "no embedder"
		}
	}
	known, err := r.ledger.Note(manifest.Settings)
	switch {
	case err != nil:
	case have.Version > fact.Token(known) && change != anyChange:
		err = usagef("collection %q has %s, which this state folder did not set: give this host the same settings, "+
			"or change the collection for all hosts with graph-sync refresh --accept-recipe", r.settings.Collection, what)
	case change == keepSettings:
		err = usagef("collection %q still has %s: run graph-sync refresh first, which applies the new settings", r.settings.Collection, what)
	}
	return refold, reembed, err
}

// previewBegin reports what begin would do.
func (r *run) previewBegin(change settingsChange) error {
	refold, reembed, err := r.differences(change)
	if refold {
		r.notice("the fold settings changed: every entity would be folded again from its claims")
	}
	if reembed {
		r.notice("the embedder changed: the old vectors would be cleared, and every passage embedded")
	}
	return err
}

// align gives the collection this host's settings, and finishes what must be
// done before anything is published under them. Vectors are filled in later.
func (r *run) align(ctx context.Context, change settingsChange) error {
	refold, reembed, err := r.differences(change)
	if err = cmp.Or(r.checkHalfAdopted(), err); err != nil {
		return err
	}
	if reembed {
		if err := r.tryEmbedder(ctx); err != nil {
			return err
		}
	}
	if refold || reembed {
		want := r.wantedShared()
		want.Version = r.state.Version.Next(r.now())
		// Noted first, or a crash just after the commit would make the change look like another host's.
		if err := r.setNote(manifest.Settings, string(want.Version)); err != nil {
			return err
		}
		err := r.mutate(ctx, func(tx *graph.Tx) error {
			want.Refolding, want.Vectors = tx.State.Refolding || refold, tx.State.Vectors
			if reembed {
				want.Vectors = graph.Clearing
			}
			tx.State.Shared = want
			return nil
		})
		if err != nil {
			return err
		}
	}
	if known, err := r.ledger.Note(manifest.Settings); err != nil {
		return err
	} else if known != string(r.state.Version) {
		if err := r.setNote(manifest.Settings, string(r.state.Version)); err != nil {
			return err
		}
	}
	if err := r.clearVectors(ctx); err != nil {
		return err
	}
	return r.refold(ctx)
}

// refold folds every entity again under new settings. It is idempotent, so
// after a crash it starts over.
func (r *run) refold(ctx context.Context) error {
	if !r.state.Refolding {
		return nil
	}
	defer r.timed("refold")()
	if err := r.mendEntities(ctx, "folding"); err != nil {
		return err
	}
	return r.mutate(ctx, func(tx *graph.Tx) error {
		tx.State.Refolding = false
		return nil
	})
}

// mendEntities makes each entity and relationship the fold of its claims.
func (r *run) mendEntities(ctx context.Context, stage string) error {
	return r.mutatePages(ctx, stage, func(tx *graph.Tx, after graph.Cursor) (graph.Cursor, int, error) {
		page, next, err := tx.EntityPage(after)
		if err != nil {
			return next, 0, err
		}
		batch, _, err := tx.Audit(graph.IDsOf(page))
		if err == nil {
			_, err = r.writeBatch(batch, nil)
		}
		return next, len(page), err
	})
}

// mutatePages commits one page at a time until a page has no items.
func (r *run) mutatePages(ctx context.Context, stage string, page func(*graph.Tx, graph.Cursor) (next graph.Cursor, items int, err error)) error {
	for after, done := graph.Cursor(""), 0; ; {
		var next graph.Cursor
		var items int
		err := r.mutate(ctx, func(tx *graph.Tx) (err error) {
			next, items, err = page(tx, after)
			return err
		})
		if err != nil || items == 0 {
			return err
		}
		after, done = next, done+items
		r.options.Progress(stage, done, 0)
	}
}

// mutate commits work that moves no pointer. If the answer is lost the run
// fails, and the next one finds out from the graph.
func (r *run) mutate(ctx context.Context, work func(*graph.Tx) error) error {
	var c transition
	if err := r.durably("commit", func() error { return r.graph.Write(ctx, r.revising(&c, work)) }); err != nil {
		return err
	}
	return r.update("confirm", func(l *manifest.Ledger) error { return r.advance(l, c) })
}

// transition is a transaction's step from one revision to the next.
type transition struct {
	from fact.Token
	to   graph.State
	// sent says that the work ended, and so that a COMMIT may have followed.
	sent bool
}

// revising wraps work so that it runs under this run's settings and ends with a new revision.
func (r *run) revising(t *transition, work func(*graph.Tx) error) func(*graph.Tx) error {
	return func(tx *graph.Tx) error {
		if tx.State.Version != r.state.Version {
			return errOtherSettings
		}
		t.from = tx.State.Revision
		if err := work(tx); err != nil {
			return err
		}
		tx.State.Revision = t.from.Next(r.now())
		if err := tx.SaveState(); err != nil {
			return err
		}
		t.to, t.sent = tx.State, true
		return nil
	}
}

// advance adopts a new revision only if the ledger knew the one it replaced.
func (r *run) advance(l *manifest.Ledger, t transition) error {
	known := r.revision != "" && t.from == r.revision
	r.revision = ""
	if known {
		r.revision = t.to.Revision
	}
	r.state = t.to
	return l.SetNote(manifest.Revision, string(r.revision))
}
