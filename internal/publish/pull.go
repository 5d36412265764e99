package publish

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/purged"
	"graphsync/manifest"
)

// pullDocuments is how many documents are read from the graph at a time.
const pullDocuments = 50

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

// Published returns a function that visits the passages of every published document. Those that the
// state folder lacks, as of another host's source, are read from the graph and are not copied.
func (m *Mirror) Published(ctx context.Context) purged.Published {
	return func(visit func(id string, passages []fact.Passage)) error {
		var lacking []string
		err := m.c.Ledger.EachPublished(func(id string, g manifest.Generation) error {
			if len(g.Passages) == 0 {
				lacking = append(lacking, id)
			} else {
				visit(id, g.Passages)
			}
			return nil
		})
		for some := range slices.Chunk(lacking, pullDocuments) {
			var stored map[string][]graph.Passage
			err = cmp.Or(err, m.c.Graph.Locked(ctx, func(tx *graph.Tx) (err error) {
				_, stored, err = tx.Whole(some, graph.Claims|graph.Text)
				return err
			}))
			if err != nil {
				break
			}
			for _, id := range some {
				passages := make([]fact.Passage, len(stored[id]))
				for i, p := range stored[id] {
					passages[i] = p.Passage
				}
				visit(id, passages)
			}
		}
		return err
	}
}

// PullAll copies every published generation with its vectors, and returns how many the state folder still lacks.
// If that is none, a refill can write the whole collection again, at no cost.
func (m *Mirror) PullAll(ctx context.Context) (lacking int, err error) {
	var published []fact.Pointer
	err = m.c.Ledger.Documents("", manifest.Published(), func(row manifest.Document) error {
		published = append(published, row.Published)
		return nil
	})
	if err = cmp.Or(err, m.pull(ctx, published)); err != nil {
		return 0, err
	}
	for _, p := range published {
		if _, stored, err := m.c.Ledger.Generation(p.Generation); err != nil {
			return 0, err
		} else if !stored {
			lacking++
		}
	}
	return lacking, nil
}

// pull copies generations that another host, or a lost state folder, published. Their
// claims and vectors then take the place of the checkpoints that this folder lacks.
func (m *Mirror) pull(ctx context.Context, pointers []fact.Pointer) error {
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
	g := manifest.Generation{Token: p.Generation, Snapshot: p.SHA256, Fingerprints: p.Fingerprints()}
	positions := p.Positions.BySourceID(p.ID)
	slices.SortStableFunc(stored, func(a, b graph.Passage) int { return positions[a.SourceID].Order - positions[b.SourceID].Order })
	for _, passage := range stored {
		// An adopted passage may have no claims, and must still cost nothing.
		if stated := passage.Stated()[0].Claims; p.Adopted && p.Recipe != "" && (len(stated) == 0 || passage.HasAdopted()) {
			passage.Adopted = new(fact.ReplyOf(stated))
		}
		g.Passages = append(g.Passages, passage.Passage)
		if len(passage.Vector) > 0 && len(passage.Vector) == shared.Dimensions && shared.Vectors != graph.Clearing {
			stored, _, err := m.c.Ledger.Vector(shared.Embedder, passage.InputTo(fact.Embedder), shared.Dimensions)
			if err == nil && stored == nil { // one that is stored also has its cost
				err = m.c.Ledger.SaveVector(shared.Embedder, passage.InputTo(fact.Embedder), passage.Vector, 0, m.c.Events.Now())
			}
			if err != nil {
				return err
			}
		}
	}
	// The state folder's own copy names the checkpoints that it needs.
	if _, stored, err := m.c.Ledger.Generation(g.Token); err != nil || stored {
		return err
	}
	return m.c.Ledger.SaveGeneration(g, m.c.Events.Now())
}
