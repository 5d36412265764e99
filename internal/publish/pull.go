package publish

import (
	"context"
	"errors"
	"slices"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/manifest"
)

// Generation returns what a pointer names: from the state folder, or else from the graph
// if that still has it. It is safe for concurrent use.
func (m *Mirror) Generation(ctx context.Context, p fact.Pointer) (g manifest.Generation, found bool, err error) {
	if !p.Live() {
		return g, false, nil
	}
	if g, found, err = m.c.Ledger.Generation(p.Generation); found || err != nil {
		return g, found, err
	}
	if err := m.pull(ctx, []fact.Pointer{p}); err != nil && !errors.Is(err, graph.ErrNoCollection) {
		return g, false, err
	}
	return m.c.Ledger.Generation(p.Generation)
}

// PullSource copies the generations that the state folder lacks of a source's documents.
func (m *Mirror) PullSource(ctx context.Context, source string) error {
	var missing []fact.Pointer
	err := m.c.Ledger.Documents(source, manifest.All(), func(row manifest.Document) error {
		stored, err := m.c.Ledger.HasGeneration(row.Published.Generation)
		if !stored && row.Published.Live() && !row.Behind() {
			missing = append(missing, row.Published)
		}
		return err
	})
	if err != nil {
		return err
	}
	return m.pull(ctx, missing)
}

// pull copies generations that another host, or a lost state folder, published. Their
// claims and vectors then take the place of the checkpoints that this folder lacks.
func (m *Mirror) pull(ctx context.Context, pointers []fact.Pointer) error {
	const pullDocuments = 50
	for some := range slices.Chunk(pointers, pullDocuments) {
		ids := make([]string, len(some))
		for i, p := range some {
			ids[i] = p.ID
		}
		var documents map[string]graph.Document
		var passages map[string][]graph.Passage
		var shared graph.Shared
		err := m.c.Graph.Locked(ctx, func(tx *graph.Tx) (err error) {
			shared = tx.State.Shared
			documents, passages, err = tx.Whole(ids, graph.Everything)
			return err
		})
		if err != nil {
			return err
		}
		for _, p := range some {
			if documents[p.ID].Generation != p.Generation || len(graph.SelfCheck(p, passages[p.ID])) > 0 {
				continue
			}
			if err := m.keep(p, passages[p.ID], shared); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *Mirror) keep(p fact.Pointer, stored []graph.Passage, shared graph.Shared) error {
	g := manifest.Generation{Token: p.Generation, Snapshot: p.SHA256, Fingerprints: []string{p.Recipe}}
	for _, passage := range stored {
		// An adopted passage may have no claims, and must still cost nothing.
		if p.Adopted && p.Recipe != "" && (len(passage.Claims) == 0 || passage.HasAdopted()) {
			passage.Adopted = new(fact.ReplyOf(passage.Claims))
		}
		g.Passages = append(g.Passages, passage.Passage)
		if len(passage.Vector) > 0 && len(passage.Vector) == shared.Dimensions && shared.Vectors != graph.Clearing {
			if err := m.c.Ledger.SaveVector(shared.Embedder, passage.Text, passage.Vector, 0, m.c.Events.Now()); err != nil {
				return err
			}
		}
	}
	return m.c.Ledger.SaveGeneration(g, m.c.Events.Now())
}
