package graph

import (
	"maps"
	"slices"

	"graphsync/cypher"
	"graphsync/fact"
)

// rescanClaims is how many claims the first query of a recount reads.
const rescanClaims = 64

// foldState is the stored tally of an entity or a relationship, with the votes
// that a batch retracts from it and adds to it.
type foldState struct {
	element string // its element id, or empty if it is not in the graph
	stored  string // its tally as the graph has it
	tally   fact.Tally
	// properties are those that the graph has. Of an entity, only those that change are read.
	properties Properties

	retracted []string // source ids
	// document is the id of one of the documents that retract a claim on it.
	document string
	cast     []cast
	// before and after are its values on either side of the batch. Each is nil if
	// the entity or relationship does not exist then.
	before, after fact.Values
}

type cast struct {
	source string
	values fact.Values
}

type entity struct {
	foldState
	id, label, key string
	claims         []claimWrite
	// wrongCollection is set by an audit if the node's collection property is wrong.
	wrongCollection bool
	// targetOnly marks an entity that an audit read only because a relationship
	// leads to it. Its claims were not read, so it must not be pruned.
	targetOnly bool
	// targetName is the name of such an entity, if a difference mentions it.
	targetName string
}

type claimWrite struct {
	passage *passageWrite
	claim   fact.Claim
}

type linkID struct{ from, kind, to string }

type link struct {
	foldState
	linkID
	claims    int  // the number of claims that the graph records
	recounted bool // cast holds all its claims, not only the new ones
}

func (l *link) claimsAfter() int {
	if l.recounted {
		return len(l.cast)
	}
	return max(0, l.claims-len(l.retracted)) + len(l.cast)
}

func (b *Batch) entity(id string) *entity {
	e := b.entities[id]
	if e == nil {
		e = &entity{id: id}
		b.entities[id] = e
	}
	return e
}

func (b *Batch) link(from string, l fact.Link) *link {
	id := linkID{from, l.Type, l.To}
	if b.links[id] == nil {
		b.links[id] = &link{linkID: id}
		b.entity(l.To)
	}
	return b.links[id]
}

func (b *Batch) retract(source string, c fact.Claim) {
	if c.Entity == "" {
		return
	}
	e := b.entity(c.Entity)
	if e.label == "" {
		e.label, e.key = c.Label, c.Key
	}
	e.retracted, e.document = append(e.retracted, source), fact.DocumentOf(source)
	b.leaving[mention{c.Entity, source}] = true
	for _, claimed := range c.Links {
		l := b.link(c.Entity, claimed)
		l.retracted, l.document = append(l.retracted, source), e.document
	}
}

func (b *Batch) claim(source string, c fact.Claim) {
	e := b.entity(c.Entity)
	e.label, e.key = c.Label, c.Key
	e.cast = append(e.cast, cast{source, b.tx.State.Folding.Properties(c)})
	for _, claimed := range c.Links {
		l := b.link(c.Entity, claimed)
		l.cast = append(l.cast, cast{source, claimed.Values})
	}
}

// fold reads the tallies that the batch touches and brings them up to date.
func (b *Batch) fold() error {
	if err := b.readEntities(); err != nil {
		return err
	}
	if err := b.readLinks(); err != nil {
		return err
	}
	var stale []rescan
	for _, e := range b.entities {
		for _, property := range e.open(b.tx.State.Folding) {
			stale = append(stale, rescan{entity: e, tally: e.tally, property: property})
		}
	}
	for _, l := range b.links {
		for _, property := range l.open(b.tx.State.Folding) {
			stale = append(stale, rescan{entity: b.entities[l.from], link: l, tally: l.tally, property: property})
		}
	}
	if err := b.recount(stale); err != nil {
		return err
	}
	for _, e := range b.entities {
		// Every claim votes for a name, so an entity with no values has no claims.
		if e.close(); len(e.after) == 0 {
			e.after = nil
		}
	}
	for _, l := range b.links {
		if l.close(); l.claimsAfter() == 0 || b.entities[l.from].after == nil || b.entities[l.to].after == nil {
			l.after = nil
		}
	}
	return nil
}

// open takes back the retracted votes and returns the properties left stale.
func (s *foldState) open(folding fact.Folding) []string {
	s.tally = folding.Tally(s.stored)
	if s.element != "" {
		s.before = s.tally.Values()
	}
	for _, source := range s.retracted {
		s.tally.Retract(source)
	}
	return s.tally.Stale()
}

func (s *foldState) close() {
	for _, c := range s.cast {
		s.tally.Add(c.source, c.values)
	}
	s.after = s.tally.Values()
}

func (b *Batch) readEntities() error {
	uids := make([]string, 0, len(b.entities))
	for _, id := range slices.Sorted(maps.Keys(b.entities)) {
		uids = append(uids, b.tx.store.uid(id))
	}
	list, err := listOver(b.tx, cypher.ReadEntities(), "uids", uids)
	for _, row := range list.Rows() {
		e := b.entities[b.tx.store.entityID(row.Text(0))]
		e.element, e.stored = row.Text(1), row.Text(2)
	}
	return err
}

// readLinks reads the stored relationships that the batch touches. It skips those
// that cannot exist yet, because one end is new or because the store's record of
// what it created lacks them. Both tests hold only under the write lock.
func (b *Batch) readLinks() error {
	byType := map[string][]*link{}
	for _, l := range b.links {
		if b.entities[l.from].element != "" && b.entities[l.to].element != "" && !b.tx.store.created.lacks(l.linkID) {
			byType[l.kind] = append(byType[l.kind], l)
		}
	}
	for kind, links := range byType {
		statement, err := cypher.ReadRelationships(kind)
		if err != nil {
			return err
		}
		rows := make([]Params, len(links))
		for i, l := range links {
			rows[i] = Params{"from": b.entities[l.from].element, "to": b.entities[l.to].element}
		}
		list, err := listOver(b.tx, statement, "rows", rows)
		if err != nil {
			return err
		}
		for i, found := range list.Rows() {
			if len(found) > 0 {
				l := links[i]
				l.element, l.properties = found.Row(0).Text(0), found.Row(0).Map(1)
				l.claims, l.stored = int(as[int64](l.properties["_claims"])), as[string](l.properties["_winners"])
			}
		}
	}
	return nil
}

// rescan is a property whose claims must be read again, because the votes that
// its tally kept no longer decide its value.
type rescan struct {
	entity   *entity
	link     *link // nil for the entity's own property
	tally    fact.Tally
	property string
}

// recount reads the claims on stale properties in order of source id, and asks
// again with a higher limit until they decide each value.
func (b *Batch) recount(stale []rescan) error {
	for limit := rescanClaims; len(stale) > 0; limit *= 32 {
		rows := make([]Params, len(stale))
		for i, r := range stale {
			rows[i] = Params{"element": r.entity.element}
			if r.link != nil {
				rows[i]["link"] = b.tx.store.linkName(r.link.kind, r.link.to)
			} else if r.property != b.tx.State.Folding.NameProperty {
				rows[i]["values"] = string(fact.String(r.property)) + ":"
			}
		}
		list, err := b.tx.List(cypher.LeadingClaims(), Params{"rows": unsized(rows), "limit": limit})
		if err != nil {
			return err
		}
		var again []rescan
		for i, claims := range list.Rows() {
			if r := stale[i]; !r.tally.Recount(r.property, b.votes(r, claims), len(claims) < limit) {
				again = append(again, r)
			}
		}
		stale = again
	}
	return nil
}

func (b *Batch) votes(r rescan, claims Row) []fact.Vote {
	var votes []fact.Vote
	for _, row := range claims.Rows() {
		if b.leaving[mention{r.entity.id, row.Text(0)}] {
			continue
		}
		claim := b.tx.store.readClaim(row[1:])
		values := b.tx.State.Folding.Properties(claim)
		if r.link != nil {
			link, _ := claim.Link(fact.Link{Type: r.link.kind, To: r.link.to})
			values = link.Values
		}
		if value := values[r.property]; value != "" {
			votes = append(votes, fact.Vote{Source: row.Text(0), Value: value})
		}
	}
	return votes
}
