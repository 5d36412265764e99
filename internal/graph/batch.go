package graph

import (
	"slices"
	"sync"

	"graphsync/fact"
)

// Change replaces one document's generation.
type Change struct {
	// Pointer is the document's new pointer, or its tombstone if it is deleted.
	Pointer  fact.Pointer
	Passages []fact.Passage
	// Expect is the generation that the plan saw. If the graph has another, the
	// change is dropped.
	Expect fact.Token
	// From is set for a move: it deletes the old id in the same change.
	From *Change
	// Same holds the source ids of passages that are known to be the same in the generation Expect. WriteInParts reads none of them.
	Same map[string]bool
}

// IDs returns the documents that the change touches.
func (c Change) IDs() []string {
	if c.From != nil {
		return []string{c.Pointer.ID, c.From.Pointer.ID}
	}
	return []string{c.Pointer.ID}
}

func (c Change) superseded(stored map[string]Document) bool {
	return stored[c.Pointer.ID].Generation != c.Expect || c.From != nil && stored[c.From.Pointer.ID].Generation != c.From.Expect
}

// Batch holds the writes that some changes need, computed from the graph as the
// transaction sees it. Computing it writes nothing, so it also serves as a preview.
type Batch struct {
	// Dropped lists the documents whose change was left out, because the graph no
	// longer has the generation that the change expects.
	Dropped []string
	// Adopting says that the claims describe values that another pipeline has written already.
	Adopting bool
	// ArchiveUncovered archives the covered values that would return, since a constraint may refuse one.
	ArchiveUncovered bool

	tx        *Tx
	documents []*documentWrite
	passages  []*passageWrite
	// oldNodes and oldEdges hold the element ids of what is to be deleted.
	oldNodes, oldEdges []string
	// leavingNodes are the documents and passages on which what others added may be deleted.
	leavingNodes []leavingNode
	// leaving holds the claims that are retracted, which a rescan must ignore.
	leaving  map[mention]bool
	entities map[string]*entity
	links    map[linkID]*link
	// folded says that every entity was looked up, so one with no element id can
	// be created without a MERGE.
	folded bool
	// audited says that the entities were folded from all their claims, whatever their tallies said.
	audited bool
}

type mention struct{ entity, source string }

type documentWrite struct {
	pointer fact.Pointer
	fields  []string
	element string // empty until created
	// relisted says that the title or the address changes, which every passage repeats.
	relisted bool
}

type passageWrite struct {
	fact.Passage
	document *documentWrite
	sourceID string
	element  string // empty until created
	dirty    bool   // the node stays, but its source id, page, context, shares or listing change
	edited   bool   // the node stays, but its text or its vector changes
	listing  listing
}

func (p *passageWrite) unchanged() bool { return p.element != "" && !p.dirty && !p.edited }

func (tx *Tx) newBatch() *Batch {
	return &Batch{tx: tx, leaving: map[mention]bool{}, entities: map[string]*entity{}, links: map[linkID]*link{}}
}

// Prepare works out what the changes do to the graph.
func (tx *Tx) Prepare(changes []Change) (*Batch, error) {
	b, err := tx.diff(changes, false)
	if err != nil {
		return nil, err
	}
	// The terms are made while the fold waits for the server.
	var listed sync.WaitGroup
	listed.Go(b.listPassages)
	defer listed.Wait()
	b.folded = true
	return b, b.fold()
}

// diff compares the changes with the stored passages. With afresh, it replaces
// every stored passage and claim, because one may have been edited under the same id.
func (tx *Tx) diff(changes []Change, afresh bool) (*Batch, error) {
	var ids []string
	detail := Claims
	for _, c := range changes {
		if ids = append(ids, c.IDs()...); c.Pointer.MovedTo != "" {
			ids = append(ids, c.Pointer.MovedTo)
		}
		if c.Pointer.Live() || c.Pointer.MovedTo != "" {
			detail |= Text // an edited passage is known by its words
		}
	}
	stored, passages, err := tx.Whole(ids, detail)
	if err != nil {
		return nil, err
	}
	b := tx.newBatch()
	for _, c := range changes {
		if c.superseded(stored) {
			b.Dropped = append(b.Dropped, c.Pointer.ID)
			continue
		}
		old := stored[c.Pointer.ID]
		if c.From != nil {
			// The nodes move to the new id, and keep what others attached to them.
			b.retire(old, passages[old.ID])
			old = stored[c.From.Pointer.ID]
			b.documents = append(b.documents, &documentWrite{pointer: c.From.Pointer})
		}
		first := len(b.leavingNodes)
		b.replace(old, passages[old.ID], c, afresh)
		followMove(b.leavingNodes[first:], passages[old.ID], passages[c.Pointer.MovedTo])
	}
	return b, nil
}

func (b *Batch) retire(old Document, passages []Passage) {
	if old.Element != "" {
		b.oldNodes = append(b.oldNodes, old.Element)
		b.leavingNodes = append(b.leavingNodes, leavingNode{Identity: Identity{Document: old.ID}, element: old.Element, kind: documentKind})
	}
	for _, p := range passages {
		b.removePassage(p)
	}
}

// replaceDocument plans the document's own node, and returns those of its stored passages that may stay.
func (b *Batch) replaceDocument(old Document, stored []Passage, c Change) (*documentWrite, []Passage) {
	document := &documentWrite{pointer: c.Pointer, fields: fieldsOf(c.Pointer, c.Passages), relisted: !listedAlike(old.Pointer, c.Pointer)}
	b.documents = append(b.documents, document)
	if old.Live() && c.Pointer.Live() {
		document.element = old.Element
		return document, stored
	}
	b.retire(old, stored)
	return document, nil
}

func (b *Batch) replace(old Document, stored []Passage, c Change, afresh bool) {
	document, stored := b.replaceDocument(old, stored, c)
	if afresh {
		b.retire(Document{}, stored)
		stored = nil
	}
	b.replacePassages(document, stored, c.Passages, fact.SourceIDs(c.Pointer.ID, c.Passages))
}

// replacePassages takes some or all of a document's stored passages, and those that take their place with their source ids.
func (b *Batch) replacePassages(document *documentWrite, stored []Passage, passages []fact.Passage, ids []string) {
	predecessors, gone := matchPassages(stored, passages, ids)
	b.retire(Document{}, gone)
	for i, was := range predecessors {
		p := &passageWrite{Passage: passages[i], document: document, sourceID: ids[i], element: was.Element}
		if was.Element != "" {
			p.dirty = document.relisted || was.SourceID != p.sourceID || was.Page != p.Page || !was.Context.Equal(p.Context) || !was.SameShares(p.Passage)
			p.edited = passageIdentity(was.SourceID).Passage != passageIdentity(p.sourceID).Passage ||
				was.InputTo(fact.Embedder).Context != p.InputTo(fact.Embedder).Context
		}
		b.passages = append(b.passages, p)
		b.replaceClaims(was, p)
	}
}

func (b *Batch) removePassage(p Passage) {
	b.oldNodes = append(b.oldNodes, p.Element)
	b.leavingNodes = append(b.leavingNodes, leavingNode{Identity: passageIdentity(p.SourceID), element: p.Element, kind: passageKind})
	for _, c := range p.Claims {
		b.retract(p.SourceID, c)
	}
}

func (b *Batch) replaceClaims(was Passage, now *passageWrite) {
	kept, edgesBefore := make([]bool, len(now.Claims)), len(b.oldEdges)
	for i, c := range was.Claims {
		at, found := slices.BinarySearchFunc(now.Claims, c, fact.CompareClaims)
		if found && !kept[at] && c.Equal(now.Claims[at]) {
			kept[at] = true
			if was.SourceID == now.sourceID {
				continue
			}
		} else {
			b.oldEdges = append(b.oldEdges, was.edges[i])
		}
		b.retract(was.SourceID, c)
	}
	if len(b.oldEdges) > edgesBefore {
		b.leavingNodes = append(b.leavingNodes, leavingNode{Identity: passageIdentity(now.sourceID), element: was.Element, kind: passageKind, stays: true})
	}
	for i, c := range now.Claims {
		if !kept[i] || was.SourceID != now.sourceID {
			b.claim(now.sourceID, c)
		}
		if !kept[i] {
			e := b.entities[c.Entity]
			e.claims = append(e.claims, claimWrite{now, c})
		}
	}
	// The end of a relationship that comes or goes is in the batch even if its own claim stays.
	for _, c := range now.Claims {
		if e := b.entities[c.Entity]; e != nil && e.label == "" {
			e.label, e.key = c.Label, c.Key
		}
	}
}
