package publish

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/plan"
	"graphsync/internal/purged"
	"graphsync/manifest"
)

// The door out of the graph. A document leaves only in a batch that passed checkPermits,
// whose logIntent archives it. Nodes and relationships that others wrote leave only
// through the functions here, which archive them first.

// The kinds of manifest.ForeignRecord.
const (
	// additionsKind is what others had added to a node or a relationship of ours that left.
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
	// mendedKind is a value that someone wrote over a claimed one, and that a repair replaced.
	mendedKind = "mended"
)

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

// purgedIn returns the ids of the documents that a batch purges.
func purgedIn(updates []Update) map[string]bool {
	ids := map[string]bool{}
	for _, u := range updates {
		for _, id := range u.Change.IDs() {
			ids[id] = u.purges()
		}
	}
	return ids
}

// goesWithPurge returns what tells the additions that are purged with some documents. Those on an
// entity or a relationship that another document in the archive claims too are archived as usual.
func (c *Collection) goesWithPurge(additions []graph.Additions, documents map[string]bool) (func(graph.Additions) bool, error) {
	if !slices.ContainsFunc(additions, func(a graph.Additions) bool { return documents[a.Document] }) {
		return nil, nil
	}
	restorable := purged.Facts{}
	err := c.Ledger.EachArchived(func(a manifest.Archived) error {
		g, _, err := c.Ledger.Generation(a.Pointer.Generation)
		if !documents[a.Pointer.ID] {
			restorable.Add(g.Passages)
		}
		return err
	})
	return func(a graph.Additions) bool { return documents[a.Document] && !restorable.Has(a.Fact()) }, err
}

// writeBatch archives what others added to the nodes and relationships that a batch
// deletes, unless those go with a purged document, and then writes it.
func (c *Collection) writeBatch(batch *graph.Batch, purgedDocuments map[string]bool) error {
	additions, err := batch.Additions()
	if err != nil {
		return err
	}
	purges, err := c.goesWithPurge(additions, purgedDocuments)
	if err != nil {
		return err
	}
	if err := c.archiveAdditions(mendedKind, c.others.addLeaving(batch.Mended(), nil)); err != nil {
		return err
	}
	if err := c.archiveAdditions(additionsKind, c.others.addLeaving(additions, purges)); err != nil {
		return err
	}
	return batch.Write()
}

// removeChunks takes an adopted document's chunks out of the other pipeline's retrievers,
// in the transaction that changes or deletes the document. The confirmation of the
// backfill covers that. They are archived, except in a purge.
func (c *Collection) removeChunks(tx *graph.Tx, updates []Update, superseded []string) error {
	if tx.State.Backfill == "" {
		return nil
	}
	deleted, purgedDocuments := map[string]bool{}, purgedIn(updates)
	for _, u := range updates {
		// The graph can have a document that the ledger has deleted, if it is an older backup.
		if is := u.Change.Pointer; (is.Deleted || is.SHA256 != u.Step.Previous().SHA256) && !slices.Contains(superseded, is.ID) {
			for _, id := range u.Change.IDs() {
				deleted[id] = is.Deleted
			}
		}
	}
	adopters, err := tx.UntieRecords(deleted)
	if err != nil {
		return err
	}
	var kept []string
	for element, adopter := range adopters {
		if purgedDocuments[adopter.Document] {
			c.others.add(element, &c.others.Purged, 1)
		} else {
			c.others.add(element, &c.others.Archived, 1)
			kept = append(kept, element)
		}
	}
	chunks, err := tx.WholeNodes(kept)
	if err = cmp.Or(err, c.archiveNodes(chunkKind, chunks, adopters)); err != nil {
		return err
	}
	return tx.DeleteNodes(slices.Collect(maps.Keys(adopters)))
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
	if err := c.archiveNodes(kind, nodes, nil); err != nil {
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
	elements, records := make([]string, len(all)), make([]wholeRecord, len(all))
	for i, r := range all {
		public, credentials := r.Public()
		c.others.add(r.Element+" credentials", &c.others.Credentials, credentials)
		elements[i], records[i] = r.Element, wholeRecord{WholeNode: graph.WholeNode{Element: r.Element, Properties: public.Properties}, Type: r.Type, From: r.From, To: r.To}
	}
	if err := archive(c, kind, records, func(r wholeRecord) (string, string) { return r.Element, "" }); err != nil {
		return err
	}
	return tx.DeleteRelationships(elements)
}

// mergeNodes archives the nodes, and then makes one node of each group of them.
func (c *Collection) mergeNodes(tx *graph.Tx, permit plan.Permit, nodes []graph.WholeNode, groups [][]graph.WholeNode) error {
	if err := checkPermit(permit, dedupKind); err != nil {
		return err
	}
	if err := c.archiveNodes(dedupKind, nodes, nil); err != nil {
		return err
	}
	return tx.Merge(groups, c.Wanted.Folding.Join)
}

func (c *Collection) archiveDocumentAdditions(tx *graph.Tx, documents []graph.Document, passages map[string][]graph.Passage) error {
	additions, err := tx.DocumentAdditions(documents, passages)
	if err != nil {
		return err
	}
	return c.archiveAdditions(additionsKind, c.others.addLeaving(additions, nil))
}

// removeStrays archives passages that are in no document whole. What others added to
// one is also archived by itself, so that it is put back if a repair writes that passage again.
func (c *Collection) removeStrays(tx *graph.Tx, permit plan.Permit, strays []graph.WholeNode) error {
	var passages []graph.Passage
	for _, n := range strays {
		if id, _ := n.Properties["source_id"].(string); id != "" {
			passages = append(passages, graph.Passage{Element: n.Element, SourceID: id})
		}
	}
	if err := c.archiveDocumentAdditions(tx, []graph.Document{{}}, map[string][]graph.Passage{"": passages}); err != nil {
		return err
	}
	return c.removeNodes(tx, permit, strayKind, strays)
}

// removeTombstones is for dropping a collection.
func (c *Collection) removeTombstones(tx *graph.Tx, permit plan.Permit, tombstones []graph.Document) error {
	if err := checkPermit(permit, "tombstone"); err != nil {
		return err
	}
	if err := c.archiveDocumentAdditions(tx, tombstones, nil); err != nil {
		return err
	}
	elements := make([]string, len(tombstones))
	for i, d := range tombstones {
		elements[i] = d.Element
	}
	return tx.DeleteNodes(elements)
}

// removeAdoptedDocuments is for undoing a backfill, once their nodes have been given back.
// They then hold no claim, so only what others added to them is archived.
func (c *Collection) removeAdoptedDocuments(tx *graph.Tx, permit plan.Permit, documents []graph.Document, passages map[string][]graph.Passage) error {
	if err := checkPermit(permit, adoptionKind); err != nil {
		return err
	}
	if err := c.archiveDocumentAdditions(tx, documents, passages); err != nil {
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
