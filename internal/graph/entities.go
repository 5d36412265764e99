package graph

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"graphsync/cypher"
	"graphsync/fact"
	"graphsync/internal/adopt"
)

// Named is a summary of an entity, without its values or the claims themselves.
type Named struct {
	ID, Label, Key, Title string
	Claims                int

	element string
}

// Entity is all that the graph holds of one entity.
type Entity struct {
	ID, Label, Key string
	// Values includes the properties that other writers set. It omits graph-sync's
	// bookkeeping, and other writers' properties that look like credentials.
	Values        fact.Values
	Claims        []Cited
	Relationships []Relationship

	element, collection, tally string
}

// Cited is a claim with the passage that makes it. Entity.Claims is sorted by source id.
type Cited struct {
	fact.Claim
	SourceID string
	Page     int
}

// Relationship is an outgoing relationship that graph-sync wrote.
type Relationship struct {
	fact.Link
	Claims int

	element, tally string
	properties     Properties
}

// EntityPage lists the next entities, as many as can be read whole in bounded
// memory. An empty page is the end.
func (tx *Tx) EntityPage(after Cursor) ([]Named, Cursor, error) {
	return tx.entityPage(cypher.PageEntities(), nil, after)
}

// CutEntityPage is EntityPage for the entities that may have a joined value which was cut.
func (tx *Tx) CutEntityPage(after Cursor) ([]Named, Cursor, error) {
	return tx.entityPage(cypher.PageCutEntities(), Params{"names": tx.State.Folding.Join, "size": fact.MaxJoined}, after)
}

func (tx *Tx) entityPage(statement cypher.Statement, more Params, after Cursor) ([]Named, Cursor, error) {
	const pageEntities, pageClaims = 2000, 20000
	params := tx.pageOf(after, tx.pageSize(pageEntities))
	maps.Copy(params, more)
	list, err := tx.List(statement, params)
	var page []Named
	claims := 0
	for _, row := range list.Rows() {
		page, after = append(page, tx.store.readNamed(row)), Cursor(row.Text(0))
		if claims += row.Int(4); claims >= tx.pageSize(pageClaims) {
			break
		}
	}
	return page, after, err
}

func (s *Store) readNamed(row Row) Named {
	id := s.entityID(row.Text(0))
	return Named{ID: id, Label: typeOf(id, row.Text(2), row.Texts(1)), Key: row.Text(2), Title: row.Text(3), Claims: row.Int(4), element: row.Text(5)}
}

// IDsOf returns the ids of a list of entities.
func IDsOf(entities []Named) []string {
	ids := make([]string, len(entities))
	for i, e := range entities {
		ids[i] = e.ID
	}
	return ids
}

// Entities reads entities with all their claims. It skips ids that are not in the graph.
func (tx *Tx) Entities(ids []string) ([]Entity, error) {
	uids := make([]string, len(ids))
	for i, id := range ids {
		uids[i] = tx.store.uid(id)
	}
	var entities []Entity
	err := tx.Each(cypher.WholeEntities(), Params{"uids": unsized(uids)}, func(record Row) error {
		entities = append(entities, tx.store.readEntity(record.Row(0)))
		return nil
	})
	return entities, err
}

func (s *Store) readEntity(row Row) Entity {
	p := row.Map(2)
	e := Entity{
		ID: s.entityID(as[string](p["uid"])), Key: as[string](p["key"]), Values: valuesOf(p, bookkeeping),
		element: row.Text(0), collection: as[string](p["collection"]), tally: as[string](p["_winners"]),
	}
	e.Label = typeOf(e.ID, e.Key, row.Texts(1))
	for _, c := range row.Row(3).Rows() {
		e.Claims = append(e.Claims, Cited{Claim: s.readClaim(c[2:]), SourceID: c.Text(0), Page: c.Int(1)})
	}
	slices.SortFunc(e.Claims, func(a, b Cited) int { return strings.Compare(a.SourceID, b.SourceID) })
	for _, r := range row.Row(4).Rows() {
		p := r.Map(3)
		values := valuesOf(p, linkBookkeeping)
		e.Relationships = append(e.Relationships, Relationship{
			Link:   fact.Link{Type: r.Text(1), To: s.entityID(r.Text(2)), Values: values},
			Claims: int(as[int64](p["_claims"])), element: r.Text(0), tally: as[string](p["_winners"]), properties: p,
		})
	}
	slices.SortFunc(e.Relationships, func(a, b Relationship) int {
		return cmp.Or(fact.CompareLinks(a.Link, b.Link), strings.Compare(a.element, b.element))
	})
	return e
}

func valuesOf(properties Params, skip func(string) bool) fact.Values {
	values := make(fact.Values, len(properties))
	for property, value := range properties {
		if !skip(property) && (!adopt.Secret(property, as[string](value)) || claimed(properties, property)) {
			values[property] = fact.ValueOf(value)
		}
	}
	return values
}

func claimed(properties Params, property string) bool {
	return len(fact.Folding{}.Tally(as[string](properties["_winners"])).Winners(property)) > 0
}

// Own returns the entity's values without those that others wrote.
func (e Entity) Own(folding fact.Folding) fact.Values { return own(e.Values, e.tally, folding) }

// Own returns the relationship's values without those that others wrote.
func (r Relationship) Own(folding fact.Folding) fact.Values { return own(r.Values, r.tally, folding) }

func own(all fact.Values, tally string, folding fact.Folding) fact.Values {
	values := fact.Values{}
	for property := range folding.Tally(tally).Values() {
		if all[property] != "" {
			values[property] = all[property]
		}
	}
	return values
}

// Identities returns the type and key of entities. It skips ids that are not in the graph.
func (tx *Tx) Identities(ids []string) (map[string]Named, error) {
	uids := make([]string, len(ids))
	for i, id := range ids {
		uids[i] = tx.store.uid(id)
	}
	list, err := listOver(tx, cypher.NameEntities(), "uids", uids)
	named := make(map[string]Named, len(list))
	for _, row := range list.Rows() {
		e := tx.store.readNamed(row)
		named[e.ID] = e
	}
	return named, err
}

// Quotable is a passage, with all that is needed to find the words that state a fact.
type Quotable struct {
	SourceID, Text string
	Context        fact.Context
	Shares         []fact.Share
	// Mentions are its claims, without their values and links.
	Mentions []fact.Claim
	// Definitions are the document's other passages that may define a reference link.
	Definitions []string
}

// Quotables reads the passages with the given source ids. It goes by their documents, since an entity can have very many passages.
func (tx *Tx) Quotables(sources []string) ([]Quotable, error) {
	uids := make([]string, len(sources))
	for i, id := range sources {
		uids[i] = tx.store.documentUID(fact.DocumentOf(id))
	}
	slices.Sort(uids)
	list, err := tx.List(cypher.CitedPassages(), Params{"uids": unsized(slices.Compact(uids)), "sources": unsized(sources), "text": tx.store.textProperty()})
	var passages []Quotable
	for _, row := range list.Rows() {
		p := Quotable{SourceID: row.Text(0), Text: row.Text(1), Definitions: row.Texts(3), Context: fromJSON[fact.Context](row.Text(4)), Shares: fromJSON[[]fact.Share](row.Text(5))}
		for _, mention := range row.Row(2).Rows() {
			p.Mentions = append(p.Mentions, tx.store.readMention(mention))
		}
		passages = append(passages, p)
	}
	return passages, err
}

// OthersLinks returns the relationships that other writers made from one entity to
// any of the given ones. It omits properties that look like credentials.
func (tx *Tx) OthersLinks(from Entity, to []Entity) ([]fact.Link, error) {
	uids := make([]string, len(to))
	for i, e := range to {
		uids[i] = tx.store.uid(e.ID)
	}
	list, err := tx.List(cypher.OthersRelationships(), Params{"element": from.element, "uids": uids})
	var links []fact.Link
	for _, row := range list.Rows() {
		values := valuesOf(row.Map(2), func(string) bool { return false })
		links = append(links, fact.Link{Type: row.Text(0), To: tx.store.entityID(row.Text(1)), Values: values})
	}
	return links, err
}
