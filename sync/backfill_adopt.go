package sync

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/adopt"
	"graphsync/internal/graph"
	"graphsync/manifest"
)

// choose returns the steps of the documents that have something to adopt.
func (b *backfill) choose(ctx context.Context) (steps []*step, err error) {
	for _, id := range slices.Sorted(maps.Keys(b.candidates)) {
		c := b.candidates[id]
		news, _ := b.plan.Contents(c.Document, true)
		wanted := len(c.Untied()) > 0
		if !c.base.Live() {
			wanted = wanted || len(news) > 0 || c.entry != nil && b.state.Backfill != graph.Adopted
			b.countUnpaid(c, wanted)
		} else if !wanted && len(news) > 0 {
			g, _, err := b.generation(ctx, c.base)
			if err != nil {
				return nil, err
			}
			wanted = b.extend(c, g.Passages)
		}
		if wanted {
			steps = append(steps, &c.step)
		}
	}
	b.result.Documents = len(steps)
	return steps, nil
}

func (b *backfill) countUnpaid(c *candidate, adopting bool) {
	for i := range c.Len() {
		if !adopting || b.outdated(c) || b.plan.Unread(c.Document, i) {
			b.result.Unextracted++
		}
	}
}

// text returns a candidate's passages, and sets the pointer that goes with them.
func (b *backfill) text(ctx context.Context, u *update) (manifest.Generation, error) {
	if u.base.Live() {
		return b.prepareCarried(ctx, u, nil)
	}
	g, _, err := b.prepareText(ctx, u, nil)
	return g, err
}

// prepare gives a document's passages their claims. Where the other pipeline never
// read today's text, they hold the facts until the next refresh extracts it.
func (b *backfill) prepare(ctx context.Context, u *update) (manifest.Generation, error) {
	c := b.candidates[u.row.ID]
	g, err := b.text(ctx, u)
	if err != nil {
		return g, err
	}
	if u.base.Live() {
		b.extend(c, g.Passages)
		return g, nil
	}
	outdated := b.outdated(c)
	for i := range g.Passages {
		p, reply := &g.Passages[i], b.plan.Reply(c.Document, i, false)
		if p.Claims, _ = b.vocabulary.Claims(reply); outdated || b.plan.Unread(c.Document, i) {
			u.change.Pointer.Recipe = ""
		} else {
			p.Adopted = &reply
		}
	}
	return g, nil
}

// extend adds to published passages what they lack, and reports whether they lacked any.
func (b *backfill) extend(c *candidate, passages []fact.Passage) (changed bool) {
	for i := range passages {
		p := &passages[i]
		reply := extended(*cmp.Or(p.Adopted, new(fact.ReplyOf(p.Claims))), b.plan.Reply(c.Document, i, true))
		if claims, _ := b.vocabulary.Claims(reply); !slices.EqualFunc(claims, p.Claims, fact.Claim.Equal) {
			p.Claims, p.Adopted, changed = claims, &reply, true
		}
	}
	return changed
}

func (b *backfill) apply(ctx context.Context, steps []*step) error {
	damaged := b.relabelled()
	if len(steps)+len(damaged) == 0 && b.state.Backfill != graph.Adopting {
		return nil
	}
	if err := b.start(ctx); err != nil {
		return err
	}
	if err := b.repairPages(ctx, damaged); err != nil {
		return err
	}
	if err := b.publish(ctx, "adopting", steps); err != nil {
		return err
	}
	if err := b.importFailures(); err != nil {
		return err
	}
	return b.setStage(ctx, graph.Adopted)
}

func (b *backfill) start(ctx context.Context) error {
	if b.state.Revision == "" {
		if err := b.found(ctx); err != nil {
			return err
		}
	}
	return b.setStage(ctx, graph.Adopting)
}

// found makes the collection, having noted what an undoing must remove again.
func (b *backfill) found(ctx context.Context) error {
	missing, err := b.graph.MissingIndexes(ctx, b.wantedShared().Dimensions)
	if err != nil {
		return err
	}
	earlier, err := b.ledger.Note(manifest.Founded) // by a run that died
	if err != nil {
		return err
	}
	if err := b.setNote(manifest.Founded, earlier+" "+strings.Join(missing, " ")); err != nil {
		return err
	}
	return b.begin(ctx, keepSettings)
}

func (b *backfill) setStage(ctx context.Context, stage graph.BackfillStage) error {
	return b.mutate(ctx, func(tx *graph.Tx) error {
		if tx.State.Backfill = stage; stage == graph.Adopting && tx.State.Dimensions > 0 {
			tx.State.Vectors = cmp.Or(tx.State.Vectors, graph.Filling)
		}
		return nil
	})
}

// mark makes ours what a batch is about to claim, so that the claims meet the
// nodes and relationships that are there and make no new ones.
func (b *backfill) mark(tx *graph.Tx, updates []*update) error {
	var ids []string
	var entities []*adopt.Entity
	edges := map[*adopt.Edge]bool{}
	for _, u := range updates {
		some, relationships := b.plan.Contents(b.candidates[u.row.ID].Document, u.base.Live())
		ids, entities = append(ids, u.row.ID), append(entities, some...)
		for _, r := range relationships {
			edges[r.Edge] = true
		}
	}
	stored, err := tx.Documents(ids)
	if err != nil {
		return err
	}
	// A change that is dropped would leave marked nodes with no claims.
	if slices.ContainsFunc(updates, func(u *update) bool { return stored[u.row.ID].Generation != u.change.Expect }) {
		return graph.ErrForeignChanged
	}
	adoptions, err := tx.Mark(entities, b.plan.Shown)
	if err != nil {
		return err
	}
	if err := salvage(b.run, adoptionKind, adoptions, func(a graph.Adoption) (string, string) { return a.Entity, "" }); err != nil {
		return err
	}
	return tx.MarkRelationships(slices.Collect(maps.Keys(edges)), b.foreign.Nodes)
}

func (b *backfill) tie(tx *graph.Tx, updates []*update) error {
	records := map[string][]*adopt.Record{}
	for _, u := range updates {
		if untied := b.candidates[u.row.ID].Untied(); len(untied) > 0 {
			records[u.row.ID] = untied
		}
	}
	return tx.Tie(records)
}

// relabelled returns the element ids of the pages that lost their label Source.
func (b *backfill) relabelled() (elements []string) {
	for _, r := range b.foreign.Records {
		if r.Relabelled {
			elements = append(elements, r.Element)
		}
	}
	return elements
}

func (b *backfill) repairPages(ctx context.Context, elements []string) error {
	return b.changeForeign(ctx, elements, func(tx *graph.Tx, pages []graph.WholeNode) error {
		pages = slices.DeleteFunc(pages, func(n graph.WholeNode) bool { return n.Properties["source_id"] == nil })
		repairs := make([]graph.Relabelling, len(pages))
		for i, n := range pages {
			repairs[i], pages[i].Relationships = graph.Relabelling{Element: n.Element, Add: []string{"Source"}, Remove: n.Labels}, nil
		}
		if err := salvageNodes(b.run, relabelledKind, pages); err != nil {
			return err
		}
		return tx.Relabel(repairs)
	})
}

// foreignBatch is how many nodes or relationships of others one transaction changes.
const foreignBatch = 500

// changeForeign commits work on nodes of others a batch at a time, as they are under the lock.
func (r *run) changeForeign(ctx context.Context, elements []string, work func(*graph.Tx, []graph.WholeNode) error) error {
	for some := range slices.Chunk(elements, foreignBatch) {
		err := r.writeForeign(ctx, func(tx *graph.Tx) error {
			nodes, err := tx.WholeNodes(some)
			if err != nil {
				return err
			}
			return work(tx, nodes)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) writeForeign(ctx context.Context, work func(*graph.Tx) error) error {
	return r.durably("commit", func() error { return r.graph.WriteForeign(ctx, work) })
}

// importFailures carries over the attempts that the other pipeline spent on today's bytes.
func (b *backfill) importFailures() error {
	var rows []manifest.Document
	for id, c := range b.candidates {
		if c.entry == nil || c.entry.Status != "failed" {
			continue
		}
		row, err := b.ledger.Document(id)
		if err != nil {
			return err
		}
		if row.Published.Recipe == "" && strings.EqualFold(c.entry.SHA256, row.Seen.SHA256) {
			row.Failure = manifest.Failure{
				Error: "it failed in the other pipeline", Since: b.now(), Work: b.policy(RefreshOptions{}).work(id, row.Seen),
				Attempts: c.entry.Attempts, Parked: c.entry.Attempts >= b.settings.MaxAttempts,
			}
			rows = append(rows, row)
		}
	}
	return b.saveRows("failure", rows)
}
