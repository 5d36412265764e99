// Package search ranks the passages of a collection for a question, within one read of the graph.
// Its constants were chosen on the questions that docs/measurements.md describes.
package search

import (
	"cmp"
	"slices"
	"strings"

	"graphsync/cypher"
	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/result"
	"graphsync/internal/terms"
)

// Request is one search.
type Request struct {
	Query string
	Mode  result.SearchMode
	// Vector is the query's. It is nil if the search goes by words alone.
	Vector []float32
	// Hops is the number of steps through the graph in mode Graph.
	Hops, Limit int
	Filter      Filter
}

// Hit is a passage with its text and claims.
type Hit struct {
	graph.Passage
	Score   float64
	Via     *result.Via
	Excerpt Excerpt
}

type searcher struct {
	Request
	tx       *graph.Tx
	analyzer *terms.Analyzer
	question terms.Question
	// topScore is the best that a passage gets for the question's words, by which other such scores are measured.
	topScore float64
}

// Run returns the best passages, best first.
func Run(tx *graph.Tx, request Request) ([]Hit, error) {
	analyzer := terms.New(tx.State.Language)
	s := &searcher{Request: request, tx: tx, analyzer: analyzer, question: analyzer.Question(request.Query), topScore: 1}
	ranked, err := s.rank()
	if err != nil {
		return nil, err
	}
	passages, err := tx.PassagesAt(elementsOf(ranked), graph.Text|graph.Claims)
	hits := make([]Hit, len(passages))
	for i, p := range passages {
		hits[i] = Hit{p, ranked[i].Score, ranked[i].via, s.excerpt(p.Passage, ranked[i].Title)}
	}
	return hits, err
}

func (s *searcher) rank() (ranked []*candidate, err error) {
	var matches []graph.Match
	switch s.Mode {
	case result.Keyword:
		matches, err = s.byWords(s.Limit)
	case result.Vector:
		matches, err = s.byMeaning(s.Limit)
	case result.Hybrid:
		matches, err = s.byBoth()
	case result.Graph:
		return s.byGraph()
	}
	for _, m := range matches {
		ranked = append(ranked, &candidate{Match: m})
	}
	return ranked, err
}

// usesTerms is false for a question of stop words alone, and while the passages' terms are being made.
func (s *searcher) usesTerms() bool { return s.tx.State.HasTerms() && len(s.question.Weights) > 0 }

func (s *searcher) byWords(limit int) ([]graph.Match, error) {
	if s.usesTerms() {
		return s.byTerms(cypher.TermQuery{Weights: s.question.Weights}, limit)
	}
	return s.Filter.best(limit, func(depth int) ([]graph.Match, error) { return s.tx.SearchText(s.Query, s.Filter.Scope, depth) })
}

func (s *searcher) byTerms(query cypher.TermQuery, limit int) ([]graph.Match, error) {
	return s.Filter.best(limit, func(depth int) ([]graph.Match, error) { return s.tx.SearchTerms(query, s.Filter.Scope, depth) })
}

func (s *searcher) byMeaning(limit int) ([]graph.Match, error) {
	if s.Vector == nil {
		return nil, nil
	}
	return s.Filter.best(limit, func(depth int) ([]graph.Match, error) { return s.tx.SearchVectors(s.Vector, s.Filter.Scope, depth) })
}

func (s *searcher) byBoth() ([]graph.Match, error) {
	// A passage that is middling in both lists can beat one that leads only one.
	depth := max(4*s.Limit, 40)
	byWords, err := s.byWords(depth)
	if err != nil {
		return nil, err
	}
	byMeaning, err := s.byMeaning(depth)
	fused := fuse(byWords, byMeaning)
	return fused[:min(s.Limit, len(fused))], err
}

// fuse is reciprocal rank fusion, with the usual constant.
func fuse(lists ...[]graph.Match) []graph.Match {
	const damping = 60
	var fused []graph.Match
	at := map[string]int{}
	for _, list := range lists {
		for rank, m := range list {
			if _, ok := at[m.SourceID]; !ok {
				m.Score, at[m.SourceID] = 0, len(fused)
				fused = append(fused, m)
			}
			fused[at[m.SourceID]].Score += 1 / float64(damping+rank+1)
		}
	}
	slices.SortFunc(fused, bestFirst)
	return fused
}

func bestFirst(a, b graph.Match) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.SourceID, b.SourceID))
}

func documentOf(m graph.Match) string { return fact.DocumentOf(m.SourceID) }
