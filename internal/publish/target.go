package publish

import (
	"context"
	"maps"
	"slices"

	"graphsync/internal/failpoint"
	"graphsync/internal/graph"
	"graphsync/internal/redact"
	"graphsync/internal/result"
)

// Target is where a Publisher's writes go: into the graph, or for a preview nowhere.
type Target interface {
	// write runs a step that changes the graph.
	write(step string, do func() error) error
	// warm readies the server for commits.
	warm(ctx context.Context, store *graph.Store)
	// beginEffects returns what adds up the batches of a transaction, which may not commit.
	beginEffects() *effects
	// committed is told of each batch of documents.
	committed(updates []Update, a attempt)

	// CountNet starts the Effect anew. From then on, what one batch changes and the next
	// removes counts once. That takes memory in proportion to the change, so a refresh does without.
	CountNet()
	// ExpectMove says that a document is to move, so that its Page's facts count as neither lost nor gained.
	ExpectMove(from, to string)
	effect(ctx context.Context, c *Collection) (*effects, error)
}

// Effect is what the command's batches did to entities and relationships.
func (c *Collection) Effect(ctx context.Context, masker *redact.Masker) (result.Effect, error) {
	effects, err := c.Target.effect(ctx, c)
	effect := effects.total(masker)
	effect.Others, effect.Foreign = c.others.Others, c.others.relationships
	return effect, err
}

// Live returns the Target that writes.
func Live(hook failpoint.Hook) Target { return &live{hook, newEffects(false)} }

type live struct {
	hook    failpoint.Hook
	effects effects
}

func (l *live) write(step string, do func() error) error     { return l.hook.Around(step, do) }
func (l *live) warm(ctx context.Context, store *graph.Store) { store.Warm(ctx) }
func (l *live) beginEffects() *effects                       { return l.effects.begin() }
func (l *live) committed(_ []Update, a attempt)              { l.effects.merge(a.effects) }
func (l *live) CountNet()                                    { l.effects = newEffects(true) }
func (l *live) ExpectMove(from, to string)                   { l.effects.expectMove(from, to) }

func (l *live) effect(context.Context, *Collection) (*effects, error) { return &l.effects, nil }

// Preview returns the Target that writes nothing, and says that every write succeeded.
// It knows an Effect only after CountNet.
func Preview(failpoint.Hook) Target { return &preview{} }

type preview struct {
	// updates holds the last of each document since CountNet.
	updates map[string]Update
}

func (p *preview) write(string, func() error) error   { return nil }
func (p *preview) warm(context.Context, *graph.Store) {}
func (p *preview) beginEffects() *effects             { return nil }
func (p *preview) ExpectMove(string, string)          {}
func (p *preview) CountNet()                          { p.updates = map[string]Update{} }

func (p *preview) committed(updates []Update, _ attempt) {
	for _, u := range updates {
		if p.updates != nil {
			p.updates[u.Step.Row.ID] = u
		}
	}
}

// effect works out all updates as one batch, in a transaction that is rolled back.
func (p *preview) effect(ctx context.Context, c *Collection) (*effects, error) {
	total := newEffects(true)
	if len(p.updates) == 0 {
		return &total, nil
	}
	ids := slices.Sorted(maps.Keys(p.updates))
	err := c.Graph.Locked(ctx, func(tx *graph.Tx) error {
		stored, err := tx.Documents(ids)
		if err != nil {
			return err
		}
		updates := make([]Update, len(ids))
		for i, id := range ids {
			// The graph has none of the generations that the preview made before.
			updates[i] = p.updates[id]
			updates[i].Change.Expect = stored[id].Generation
		}
		batch, err := tx.Prepare(changesOf(updates))
		if err != nil {
			return err
		}
		// The relationships of the chunks that would go must not count as others'.
		if err := c.removeChunks(tx, updates, nil); err != nil {
			return err
		}
		additions, err := batch.Additions()
		if err != nil {
			return err
		}
		purges, err := c.goesWithPurge(additions, purgedIn(updates))
		total = newEffects(true)
		total.add(batch)
		c.others.addLeaving(additions, purges)
		return err
	})
	return &total, err
}
