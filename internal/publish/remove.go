package publish

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/plan"
	"graphsync/manifest"
)

// The door out of the graph. A document leaves only in a batch that passed checkPermits,
// whose logIntent archives it. Nodes and relationships that others wrote leave only
// through the functions here, which archive them first.

// The kinds of manifest.ForeignRecord.
const (
	// additionsKind is what others had added to an entity of ours that was pruned.
	additionsKind = "additions"
	// adoptionKind and relabelledKind are nodes as they were before a backfill changed them.
	adoptionKind   = "adoption"
	relabelledKind = "relabelled"
	// prunedKind is what a backfill pruned.
	prunedKind = "unattributed"
	dedupKind  = "dedup"
	// chunkKind is another pipeline's chunk, which went with the version of the document that adopted it.
	chunkKind = "chunk"
	// strayKind is a passage in no document, which a repair removed.
	strayKind = "stray"
)

// UntraceableKinds lists the kinds of record whose text cannot be traced to a document,
// so that a purge must drop them all.
func UntraceableKinds() []string { return []string{adoptionKind, dedupKind, chunkKind, strayKind} }

var errNoPermit = errors.New("its removal has passed neither the guard nor a confirmation, which is a fault in graph-sync")

// checkPermits judges by the pointers too, so that it does not rely on the plan having seen the risk.
func checkPermits(updates []Update) error {
	for _, u := range updates {
		is := u.Change.Pointer
		emptied := is.Passages == 0 && u.Step.Previous().Passages > 0
		if (is.Deleted || emptied || u.Step.Risk != "") && !u.Step.Permit.Granted() {
			return fmt.Errorf("publish %s: %w", is.ID, errNoPermit)
		}
	}
	return nil
}

func (u Update) purges() bool { return u.Step.Decision.Verdict == fact.Purged }

// Archives reports whether the update takes a document's facts out of the graph, so that
// restore must be able to bring them back. The state folder must then have the old generation.
func (u Update) Archives() bool {
	return u.Step.Previous().Live() && !u.purges() && (u.Change.Pointer.Deleted || u.Step.Risk != "")
}

// writeBatch archives what others added to the entities that a batch prunes, unless a
// purged document prunes them, and then writes it.
func (c *Collection) writeBatch(batch *graph.Batch, purged map[string]bool) ([]graph.Additions, error) {
	additions, err := batch.Additions()
	if err != nil {
		return nil, err
	}
	kept := slices.DeleteFunc(slices.Clone(additions), func(a graph.Additions) bool { return purged[a.Document] })
	if err := archive(c, additionsKind, kept, func(a graph.Additions) (string, string) { return a.Entity, a.Document }); err != nil {
		return nil, err
	}
	return additions, batch.Write()
}

// removeChunks takes an adopted document's chunks out of the other pipeline's retrievers,
// in the transaction that changes or deletes the document. The confirmation of the
// backfill covers that. They are archived in keep, which is nil for a purge.
func removeChunks(tx *graph.Tx, updates []Update, superseded []string, keep *Collection) error {
	if tx.State.Backfill == "" {
		return nil
	}
	deleted := map[string]bool{}
	for _, u := range updates {
		was, is := u.Step.Row.Published, u.Change.Pointer
		if was.Live() && (is.Deleted || is.SHA256 != was.SHA256) && !slices.Contains(superseded, was.ID) {
			deleted[was.ID] = is.Deleted
		}
	}
	elements, err := tx.UntieRecords(deleted)
	if err != nil {
		return err
	}
	if keep != nil {
		chunks, err := tx.WholeNodes(elements)
		if err = cmp.Or(err, keep.archiveNodes(chunkKind, chunks)); err != nil {
			return err
		}
	}
	return tx.DeleteNodes(elements)
}

func checkPermit(permit plan.Permit, kind string) error {
	if !permit.Granted() {
		return fmt.Errorf("remove a node (%s): %w", kind, errNoPermit)
	}
	return nil
}

func (c *Collection) removeNodes(tx *graph.Tx, permit plan.Permit, kind string, nodes []graph.WholeNode) error {
	if err := checkPermit(permit, kind); err != nil {
		return err
	}
	if err := c.archiveNodes(kind, nodes); err != nil {
		return err
	}
	elements := make([]string, len(nodes))
	for i, n := range nodes {
		elements[i] = n.Element
	}
	return tx.DeleteNodes(elements)
}

func (c *Collection) removeRelationships(tx *graph.Tx, permit plan.Permit, kind string, all []graph.WholeRelationship) error {
	if err := checkPermit(permit, kind); err != nil {
		return err
	}
	elements, public := make([]string, len(all)), make([]graph.WholeRelationship, len(all))
	for i, r := range all {
		elements[i], public[i] = r.Element, r.Public()
	}
	if err := archive(c, kind, public, func(r graph.WholeRelationship) (string, string) { return r.Element, "" }); err != nil {
		return err
	}
	return tx.DeleteRelationships(elements)
}

// mergeNodes archives the nodes, and then makes one node of each group of them.
func (c *Collection) mergeNodes(tx *graph.Tx, permit plan.Permit, nodes []graph.WholeNode, groups [][]graph.WholeNode) error {
	if err := checkPermit(permit, dedupKind); err != nil {
		return err
	}
	if err := c.archiveNodes(dedupKind, nodes); err != nil {
		return err
	}
	return tx.Merge(groups, c.Wanted.Folding.Join)
}

// removeAdoptedDocuments is for undoing a backfill, once their nodes have been given back.
// They then hold no claim, so there is nothing to archive.
func (c *Collection) removeAdoptedDocuments(tx *graph.Tx, permit plan.Permit, documents []graph.Document, passages map[string][]graph.Passage) error {
	if err := checkPermit(permit, adoptionKind); err != nil {
		return err
	}
	var elements []string
	var rows []manifest.Document
	for _, d := range documents {
		elements, rows = append(elements, d.Element), append(rows, manifest.Document{ID: d.ID})
		for _, p := range passages[d.ID] {
			elements = append(elements, p.Element)
		}
	}
	// The rows are cleared first, or the next run would refill the graph from them.
	if err := c.Ledger.SaveRows("plan", rows); err != nil {
		return err
	}
	return tx.DeleteNodes(elements)
}
