package publish

import (
	"context"
	"fmt"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/plan"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Authority says what a command may do if this host's embedder, language or fold settings are not the collection's.
type Authority int

const (
	// KeepSettings refuses to run.
	KeepSettings Authority = iota
	// OwnChange applies a change that was made on this host.
	OwnChange
	// AnyChange also overrules a change that another host made.
	AnyChange
)

// Differences say which of this host's settings are not the collection's.
type Differences struct {
	Folding, Embedder, Language bool
}

// Differences compares this host's settings with the collection's, and refuses those that it may not apply.
func (c *Collection) Differences(authority Authority) (Differences, error) {
	have := c.state.Shared
	d := Differences{!have.Folding.Equal(c.Wanted.Folding), have.Embedder != c.Wanted.Embedder, have.Language != c.Wanted.Language}
	var what string
	switch {
	case d.Embedder && have.Embedder == "":
		what = "no embedder"
	case d.Embedder:
		what = fmt.Sprintf("another embedder (%d dimensions)", have.Dimensions)
	case d.Folding:
		what = fmt.Sprintf("schema.name_property %q and schema.join %q", have.Folding.NameProperty, have.Folding.Join)
	case d.Language:
		what = "the language " + have.Language
	default:
		return d, nil
	}
	known, err := c.Ledger.Note(manifest.Settings)
	switch {
	case err != nil:
	case have.Version > fact.Token(known) && authority != AnyChange:
		err = result.Usagef("collection %q has %s, which this state folder did not set: give this host the same settings, "+
			"or change the collection for all hosts with graph-sync refresh --accept-recipe", c.Collection, what)
	case authority == KeepSettings:
		err = result.Usagef("collection %q still has %s: run graph-sync refresh first, which applies the new settings", c.Collection, what)
	}
	return d, err
}

// ApplySettings gives the collection this host's settings where Differences found some. Then
// it does what must precede any publishing under them, also for a run that was stopped.
func (c *Collection) ApplySettings(ctx context.Context, d Differences) error {
	version := c.state.Version
	if d != (Differences{}) {
		version = version.Next(c.Events.Now())
	}
	// The note comes first, or a crash just after the commit would make the change look like another host's.
	known, err := c.Ledger.Note(manifest.Settings)
	if err == nil && known != string(version) {
		err = c.Ledger.SetNote(manifest.Settings, string(version))
	}
	if err == nil && version != c.state.Version {
		err = c.Update(ctx, func(state *graph.State) {
			next := c.Wanted
			if next.Version, next.Refolding, next.Vectors = version, state.Refolding || d.Folding, state.Vectors; d.Embedder {
				next.Vectors = graph.Clearing
			}
			if state.Shared = next; d.Language {
				state.BeginAnalysis()
			}
		})
	}
	if err == nil && c.state.Vectors == graph.Clearing {
		err = c.clearVectors(ctx)
	}
	if err == nil && c.state.Migrating {
		err = c.migrate(ctx)
	}
	if err == nil {
		err = c.relist(ctx)
	}
	if err != nil || !c.state.Refolding {
		return err
	}
	defer c.Events.Phase("refold")()
	if err := c.FoldEntities(ctx, "folding"); err != nil {
		return err
	}
	return c.Update(ctx, func(state *graph.State) { state.Refolding = false })
}

// FoldEntities makes each entity and relationship the fold of its claims. Doing that twice changes nothing.
func (c *Collection) FoldEntities(ctx context.Context, stage string) error {
	return c.foldPages(ctx, stage, (*graph.Tx).EntityPage)
}

func (c *Collection) foldPages(ctx context.Context, stage string, list func(*graph.Tx, graph.Cursor) ([]graph.Named, graph.Cursor, error)) error {
	return c.writePages(ctx, stage, func(tx *graph.Tx, after graph.Cursor) (int, graph.Cursor, error) {
		page, next, err := list(tx, after)
		if err != nil {
			return 0, next, err
		}
		batch, _, err := tx.Audit(graph.IDsOf(page))
		if err == nil {
			err = c.writeBatch(batch, nil)
		}
		return len(page), next, err
	})
}

// EnsureIndexes makes the indexes that are missing, and records their names.
func (c *Collection) EnsureIndexes(ctx context.Context) error {
	names := c.state.Indexes
	err := c.Target.write("indexes", func() (err error) {
		names, err = c.Graph.EnsureIndexes(ctx, c.state.Dimensions)
		return err
	})
	if err != nil {
		return err
	}
	return c.Update(ctx, func(state *graph.State) { state.Indexes = names })
}

// RemoveStrays archives and removes the passages that are in no document.
func (c *Collection) RemoveStrays(ctx context.Context, permit plan.Permit) (err error) {
	for strays := make([]graph.WholeNode, 1); len(strays) > 0 && err == nil; {
		strays = nil
		err = c.write(ctx, func(tx *graph.Tx) (err error) {
			if strays, err = tx.WholeStrayPassages(foreignBatch); err != nil {
				return err
			}
			return c.removeStrays(tx, permit, strays)
		})
	}
	return err
}
