package search

import (
	"math"
	"slices"

	"graphsync/cypher"
	"graphsync/internal/graph"
	"graphsync/internal/terms"
)

const (
	// maxMentions keeps a query under Lucene's limit of 1,024 clauses.
	maxMentions = 300
	// maxNames bounds the names of one text whose rarity is looked up.
	maxNames = 12
)

// popular is the number of passages at which a name or an entity no longer tells them apart.
const popular = 300

// rarity is 1 for what at most two passages share, and falls to 0 for what is popular.
func rarity(passages int) float64 {
	return 1 - math.Log(float64(min(max(passages, 2), popular))/2)/math.Log(popular/2)
}

func termsOf(mentions []terms.Mention) (all []string) {
	for _, m := range mentions {
		if term := m.Name.Term(); len(all) < maxMentions && !slices.Contains(all, term) {
			all = append(all, term)
		}
	}
	return all
}

// naming is the place at which a text names a document.
type naming struct {
	terms.Mention
	rarity float64
}

// namesIn returns, for the documents of some passages, the longest mention that is a name of each.
func (s *searcher) namesIn(mentions []terms.Mention, matches []graph.Match) (map[string]naming, error) {
	documents := map[terms.Name][]string{}
	for _, m := range matches {
		for _, name := range s.analyzer.Names(documentOf(m), m.Title) {
			documents[name] = append(documents[name], documentOf(m))
		}
	}
	known := slices.DeleteFunc(slices.Clone(mentions), func(m terms.Mention) bool { return documents[m.Name] == nil })
	var whole []terms.Mention
	var queries []cypher.TermQuery
	for _, m := range known {
		repeated := slices.ContainsFunc(whole, func(earlier terms.Mention) bool { return earlier.Name == m.Name })
		if len(whole) < maxNames && !repeated && !slices.ContainsFunc(known, m.Within) {
			// A long document repeats its own name, which does not make that popular.
			whole, queries = append(whole, m), append(queries, cypher.TermQuery{AllOf: m.Name.Words(), NoneOf: []string{m.Name.Term()}})
		}
	}
	counts, err := s.tx.CountTerms(queries, popular)
	names := map[string]naming{}
	for i, m := range whole {
		namesakes := slices.Compact(slices.Sorted(slices.Values(documents[m.Name])))
		for _, document := range namesakes {
			if n := (naming{m, rarity(counts[i] + len(namesakes))}); n.rarity > names[document].rarity {
				names[document] = n
			}
		}
	}
	return names, err
}
