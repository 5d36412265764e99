package graph

import (
	"slices"

	"graphsync/cypher"
	"graphsync/fact"
)

// Hit is a passage that a search found. Its claims hold names only.
type Hit struct {
	fact.Passage
	SourceID string
	Score    float64
}

// SearchKeywords finds passages by the words of plain text, best first.
func (tx *Tx) SearchKeywords(text string, limit int) ([]Hit, error) {
	query := cypher.PlainQuery(text)
	if query == "" {
		return nil, nil
	}
	return tx.search(cypher.SearchKeywords(), Params{"index": tx.State.Indexes.Keyword, "query": query, "limit": limit})
}

// SearchVectors finds the passages nearest to a vector, best first.
func (tx *Tx) SearchVectors(vector []float32, limit int) ([]Hit, error) {
	// The index is approximate, and looks only as widely as the number that it is
	// asked for. Asked for one passage, it misses the nearest about a third of the time.
	candidates := max(4*limit, 200)
	return tx.search(cypher.SearchVectors(), Params{"index": tx.State.Indexes.Vector, "query": vector, "candidates": candidates, "limit": limit})
}

func (tx *Tx) search(statement cypher.Statement, params Params) ([]Hit, error) {
	params["collection"], params["text"] = tx.store.settings.Collection, tx.store.textProperty()
	list, err := tx.List(statement, params)
	hits := make([]Hit, len(list))
	for i, row := range list.Rows() {
		hits[i] = Hit{SourceID: row.Text(0), Score: as[float64](row[2]), Passage: fact.Passage{Page: row.Int(1), Text: row.Text(3), Context: fromJSON[fact.Context](row.Text(5))}}
		for _, mention := range row.Row(4).Rows() {
			hits[i].Claims = append(hits[i].Claims, tx.store.readMention(mention))
		}
	}
	return hits, err
}

// EntitiesWithKey returns the entities of any type that have one of the keys.
func (tx *Tx) EntitiesWithKey(keys ...string) ([]Named, error) {
	labels, err := tx.List(cypher.Labels(), nil)
	if err != nil {
		return nil, err
	}
	var ids []string
	for i := range labels {
		for _, key := range keys {
			ids = append(ids, fact.EntityID(labels.Text(i), key))
		}
	}
	named, err := tx.Identities(ids)
	var found []Named
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if e, ok := named[id]; ok {
			found = append(found, e)
		}
	}
	return found, err
}

// EntitiesLike returns entities whose key or title resembles text, best first.
func (tx *Tx) EntitiesLike(text string, limit int) ([]Named, error) {
	query := cypher.FuzzyQuery(text)
	if query == "" {
		return nil, nil
	}
	list, err := tx.List(cypher.SearchEntities(), Params{
		"index": tx.State.Indexes.Entities, "query": query, "collection": tx.store.settings.Collection, "limit": limit,
	})
	found := make([]Named, len(list))
	for i, row := range list.Rows() {
		found[i] = tx.store.readNamed(row)
	}
	return found, err
}
