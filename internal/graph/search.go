package graph

import (
	"math"
	"slices"
	"time"

	"graphsync/cypher"
	"graphsync/fact"
)

// Scope says which documents a search looks at. The zero Scope takes all.
type Scope struct {
	// A document must be in one of Sources, and its id must contain one of Parts.
	Sources, Parts []string
	// Fields are made by Field, and it must have all.
	Fields []string
	Since  time.Time
}

func (s Scope) params() Params {
	var sources []string
	for _, name := range s.Sources {
		sources = append(sources, fact.DocumentID(name, ""))
	}
	params := Params{"sources": listOrNull(sources), "parts": listOrNull(s.Parts), "fields": listOrNull(s.Fields)}
	if !s.Since.IsZero() {
		params["since"], params["token"] = s.Since.Unix(), string(fact.FirstToken(s.Since))
	}
	return params
}

// Match is a passage that a search found.
type Match struct {
	SourceID string
	Score    float64
	// Element is good only within the transaction. Title is the document's.
	Element, Title string
}

// SearchTerms returns the best passages for a query over their terms.
func (tx *Tx) SearchTerms(query cypher.TermQuery, scope Scope, limit int) ([]Match, error) {
	return tx.searchLucene(cypher.SearchTerms(), tx.State.Indexes.Terms, query.String(), scope, limit)
}

// SearchText returns the best passages for plain text, by their words as they are written.
func (tx *Tx) SearchText(text string, scope Scope, limit int) ([]Match, error) {
	return tx.searchLucene(cypher.SearchText(), tx.State.Indexes.Keyword, cypher.PlainQuery(text), scope, limit)
}

func (tx *Tx) searchLucene(statement cypher.Statement, index, query string, scope Scope, limit int) ([]Match, error) {
	if query == "" {
		return nil, nil
	}
	candidates := limit
	if len(scope.Sources)+len(scope.Parts)+len(scope.Fields) > 0 || !scope.Since.IsZero() {
		candidates = math.MaxInt32 // Neo4j reads on only until it has enough
	}
	// Neo4j plans anew for each order of magnitude of a bare string's length.
	return tx.search(statement, Params{"index": index, "query": Params{"text": query}, "candidates": candidates}, scope, limit)
}

// SearchVectors returns the passages nearest to a vector. If the index offers too few that are in scope, it compares all that are.
func (tx *Tx) SearchVectors(vector []float32, scope Scope, limit int) ([]Match, error) {
	// The index is approximate, and looks only as widely as the number that it is
	// asked for. Asked for one passage, it misses the nearest about a third of the time.
	const fewest, most = 200, 10000
	if candidates := max(4*limit, fewest); candidates <= most {
		params := Params{"index": tx.State.Indexes.Vector, "query": vector, "candidates": candidates, "vector": tx.store.vectorProperty()}
		found, err := tx.search(cypher.SearchVectors(), params, scope, limit)
		if err != nil || len(found) == limit {
			return found, err
		}
	}
	params := tx.store.pageOf("", limit)
	params["query"], params["vector"] = vector, tx.store.vectorProperty()
	return tx.search(cypher.CompareVectors(), params, scope, limit)
}

func (tx *Tx) search(statement cypher.Statement, params Params, scope Scope, limit int) ([]Match, error) {
	params["collection"], params["scope"], params["limit"] = tx.store.settings.Collection, scope.params(), limit
	list, err := tx.List(statement, params)
	found := make([]Match, len(list))
	for i, row := range list.Rows() {
		found[i] = Match{row.Text(0), as[float64](row[1]), row.Text(2), row.Text(3)}
	}
	return found, err
}

// CountTerms returns how many passages each query finds, up to a limit.
func (tx *Tx) CountTerms(queries []cypher.TermQuery, limit int) ([]int, error) {
	texts := make([]string, len(queries))
	for i, query := range queries {
		texts[i] = query.String()
	}
	return tx.counts(cypher.CountTerms(), "queries", texts, Params{"index": tx.State.Indexes.Terms, "limit": limit})
}

// CountLinksTo returns how many relationships lead to the page of each document.
func (tx *Tx) CountLinksTo(documents []string) ([]int, error) {
	uids := make([]string, len(documents))
	for i, id := range documents {
		uids[i] = tx.store.uid(fact.EntityID(fact.PageLabel, id))
	}
	return tx.counts(cypher.CountIncoming(), "uids", uids, Params{})
}

func (tx *Tx) counts(statement cypher.Statement, name string, items []string, params Params) ([]int, error) {
	if len(items) == 0 {
		return nil, nil
	}
	params[name] = unsized(items)
	list, err := tx.List(statement, params)
	counts := make([]int, len(items))
	for i := range list {
		counts[i] = list.Int(i)
	}
	return counts, err
}

// SharedEntity is an entity that a passage states.
type SharedEntity struct {
	Label, Key, Name string
	// Claims counts the passages that state it, and Incoming the relationships that lead to it.
	Claims, Incoming int
	// Passages lists the source ids of the claims, unless they are too many.
	Passages []string
}

// SharedEntities returns up to limit entities of a passage, with the passages of those that have at most so many.
func (tx *Tx) SharedEntities(passage Match, limit, most int) ([]SharedEntity, error) {
	list, err := tx.List(cypher.SharedEntities(), Params{"element": passage.Element, "limit": limit, "most": most})
	shared := make([]SharedEntity, len(list))
	for i, row := range list.Rows() {
		c := tx.store.readMention(row[:4])
		shared[i] = SharedEntity{c.Label, c.Key, c.Name, row.Int(4), row.Int(5), row.Texts(6)}
	}
	return shared, err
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
