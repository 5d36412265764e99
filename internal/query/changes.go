package query

import (
	"context"
	"errors"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/changes"
	"graphsync/internal/graph"
	"graphsync/internal/result"
)

// Changes compares the graph after two runs. It reads from the graph only the entities whose claims changed.
// Revision is the graph's, or empty if commits kept it from seeing one.
func (r Reader) Changes(ctx context.Context, history changes.Reader, request changes.Request) (documents []result.DocumentChange, total int, revision fact.Token, _ error) {
	oneRevision, err := r.Graph.Consistently(ctx, func(page graph.Pager) error {
		// The log has a commit before the graph does, so after this step it has all those of the revision.
		err := page(func(tx *graph.Tx) error {
			revision, history.Folding = tx.State.Revision, tx.State.Folding
			return nil
		})
		if errors.Is(err, graph.ErrNoCollection) {
			documents, total, err = history.Between(ctx, request, history.InLedger)
		} else if err == nil {
			documents, total, err = history.Between(ctx, request, inGraph(page))
		}
		return err
	})
	if !oneRevision {
		revision = ""
	}
	return documents, total, revision, err
}

func inGraph(page graph.Pager) changes.Claims {
	const perRead = 500
	return func(ids map[string]bool, skip func(string) bool, visit func(string, fact.Claim)) error {
		for some := range slices.Chunk(slices.Sorted(maps.Keys(ids)), perRead) {
			var entities []graph.Entity
			err := page(func(tx *graph.Tx) (err error) {
				entities, err = tx.Entities(some)
				return err
			})
			if err != nil {
				return err
			}
			for _, e := range entities {
				for _, c := range e.Claims {
					if c.Entity = e.ID; !skip(fact.DocumentOf(c.SourceID)) {
						visit(c.SourceID, c.Claim)
					}
				}
			}
		}
		return nil
	}
}

// Named returns the ids of the entities that have a name, in the graph or in its history.
func (r Reader) Named(ctx context.Context, history changes.Reader, name string) (map[string]bool, error) {
	ids, err := history.Named(ctx, name)
	if err != nil {
		return nil, err
	}
	var present []graph.Named
	err = r.Graph.View(ctx, func(tx *graph.Tx) (err error) {
		present, _, err = r.entitiesNamed(tx, name)
		return err
	})
	for _, e := range present {
		ids[e.ID] = true
	}
	if errors.Is(err, graph.ErrNoCollection) {
		return ids, nil
	}
	return ids, err
}

// Withdrawals says when and why the graph lost what Why did not find in it.
func (r Reader) Withdrawals(ctx context.Context, history changes.Reader, name, relationship, other string) (_ []result.Withdrawal, err error) {
	const most = 50
	gone := changes.Gone{Type: relationship}
	if gone.These, err = r.Named(ctx, history, name); err == nil && relationship != "" {
		gone.Those, err = r.Named(ctx, history, other)
	}
	if err != nil {
		return nil, err
	}
	return history.Withdrawals(ctx, gone, most)
}
