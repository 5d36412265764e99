package graph

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"graphsync/cypher"
	"graphsync/fact"
)

// Documents are read in pages to bound memory. A page ends at whichever limit it reaches first.
const pageDocuments, pagePassages = 200, 2000

// Passage is a Source node as it was read from the graph.
type Passage struct {
	fact.Passage
	SourceID string
	Element  string
	// Sound is false if the node lost its label or its collection.
	Sound   bool
	edges   []string // the element ids of the claims
	listing listing
}

// Detail says how much of a passage to read.
type Detail int

// The parts of a passage, to be combined. Its source id, page and context are always read.
const (
	Claims Detail = 1 << iota
	Text
	Vectors
	// Listing is the passage's title, address and terms.
	Listing

	Everything = Claims | Text | Vectors | Listing
)

func (s *Store) textProperty() string   { return cypher.Scoped("text", s.settings.Collection) }
func (s *Store) termsProperty() string  { return cypher.Scoped("_terms", s.settings.Collection) }
func (s *Store) vectorProperty() string { return cypher.Scoped("embedding", s.settings.Collection) }

// Passages reads the passages of documents, by document id, in order of page
// and source id.
func (tx *Tx) Passages(documents []Document, detail Detail) (map[string][]Passage, error) {
	ids := make(map[string]string, len(documents))
	elements := make([]string, 0, len(documents))
	for _, d := range documents {
		if d.Live() {
			ids[d.Element], elements = d.ID, append(elements, d.Element)
		}
	}
	passages := make(map[string][]Passage, len(documents))
	params := tx.store.passageParams(detail)
	for some := range slices.Chunk(elements, pageDocuments) {
		params["documents"] = unsized(some)
		list, err := tx.List(cypher.ReadPassages(), params)
		if err != nil {
			return nil, err
		}
		for _, row := range list.Rows() {
			id := ids[row.Text(0)]
			passages[id] = append(passages[id], tx.store.readPassage(row))
		}
	}
	for _, all := range passages {
		slices.SortFunc(all, func(a, b Passage) int { return cmp.Or(a.Page-b.Page, strings.Compare(a.SourceID, b.SourceID)) })
	}
	return passages, nil
}

func (s *Store) passageParams(detail Detail) Params {
	params := Params{"claims": detail&Claims != 0, "text": "_none", "vector": "_none", "terms": "_none"}
	if detail&Text != 0 {
		params["text"] = s.textProperty()
	}
	if detail&Vectors != 0 {
		params["vector"] = s.vectorProperty()
	}
	if detail&Listing != 0 {
		params["terms"] = s.termsProperty()
	}
	return params
}

func (s *Store) readPassage(row Row) Passage {
	p := Passage{
		Element: row.Text(1), SourceID: row.Text(3), Passage: fact.Passage{Page: row.Int(5), Text: row.Text(6), Context: fromJSON[fact.Context](row.Text(9))},
		Sound: slices.Contains(row.Texts(2), "Source") && row.Text(4) == s.settings.Collection,
	}
	p.Shares = fromJSON[[]fact.Share](row.Text(10))
	if stored := row.Row(11); stored != nil {
		p.listing = listing{stored[0], stored[1], stored.Text(2)}
	}
	for _, x := range row.Row(7) {
		p.Vector = append(p.Vector, float32(as[float64](x)))
	}
	claims := row.Row(8)
	slices.SortFunc(claims, func(a, b any) int { return strings.Compare(Row(as[[]any](a)).Text(1), Row(as[[]any](b)).Text(1)) })
	for _, claim := range claims.Rows() {
		p.edges, p.Claims = append(p.edges, claim.Text(0)), append(p.Claims, s.readMention(claim[1:]))
	}
	return p
}

// PassagesAt reads the passages with some element ids, which must come from this transaction.
func (tx *Tx) PassagesAt(elements []string, detail Detail) (passages []Passage, _ error) {
	if len(elements) == 0 {
		return nil, nil
	}
	params := tx.store.passageParams(detail)
	params["passages"] = unsized(elements)
	list, err := tx.List(cypher.ReadPassagesAt(), params)
	for _, row := range list.Rows() {
		passages = append(passages, tx.store.readPassage(row))
	}
	return passages, err
}

// InOrder sorts a document's passages as they stand in it.
func InOrder(d Document, passages []Passage) []Passage {
	positions := d.Positions.BySourceID(d.ID)
	return slices.SortedStableFunc(slices.Values(passages), func(a, b Passage) int { return positions[a.SourceID].Order - positions[b.SourceID].Order })
}

// SetVectors stores the vectors of passages. The passages must come from this
// transaction, because Neo4j reuses the element ids of deleted nodes.
func (tx *Tx) SetVectors(passages []Passage) error {
	var rows []Params
	for _, p := range passages {
		if p.Vector != nil {
			rows = append(rows, Params{"element": p.Element, "vector": p.Vector})
		}
	}
	if len(rows) == 0 {
		return nil
	}
	return tx.Exec(cypher.SetVectors(), Params{"rows": unsized(rows), "property": tx.store.vectorProperty()})
}

// ClearVectors removes the vectors of passages, which must come from this transaction.
func (tx *Tx) ClearVectors(passages []Passage) error {
	rows := make([]Params, len(passages))
	for i, p := range passages {
		rows[i] = Params{"element": p.Element, "properties": Params{tx.store.vectorProperty(): nil}}
	}
	_, err := listOver(tx, cypher.UpdateNodes(), "rows", rows)
	return err
}

// DocumentsWithPassages reads the next live documents, as many as make a page of
// bounded size, and their passages. It returns no documents after the last page.
func (tx *Tx) DocumentsWithPassages(after Cursor, detail Detail) ([]Document, map[string][]Passage, Cursor, error) {
	documents, _, err := tx.DocumentPage(false, after, tx.pageSize(pageDocuments))
	if err != nil || len(documents) == 0 {
		return nil, nil, after, err
	}
	count := 0
	for i, d := range documents {
		if count += d.Passages; count >= tx.pageSize(pagePassages) {
			documents = documents[:i+1]
			break
		}
	}
	passages, err := tx.Passages(documents, detail)
	return documents, passages, documents[len(documents)-1].place, err
}

// Whole reads the pointers and the passages of the documents with these ids.
func (tx *Tx) Whole(ids []string, detail Detail) (map[string]Document, map[string][]Passage, error) {
	documents, err := tx.Documents(ids)
	if err != nil {
		return nil, nil, err
	}
	passages, err := tx.Passages(slices.Collect(maps.Values(documents)), detail)
	return documents, passages, err
}

// PassagePage reads the passages of the next documents that have any.
// It returns no passages after the last page.
func (tx *Tx) PassagePage(after Cursor, detail Detail) ([]Passage, Cursor, error) {
	for {
		documents, passages, next, err := tx.DocumentsWithPassages(after, detail)
		var all []Passage
		for _, d := range documents {
			all = append(all, passages[d.ID]...)
		}
		if err != nil || len(documents) == 0 || len(all) > 0 {
			return all, next, err
		}
		after = next
	}
}
