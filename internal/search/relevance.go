package search

import (
	"maps"
	"math"
	"slices"

	"graphsync/cypher"
	"graphsync/internal/graph"
)

// These raise a passage's score. A bonus adds at most that share of it.
const (
	// meaningWeight is that of the vectors' similarity, beside 1 for the words.
	meaningWeight = 0.5
	// phraseBonus is for the question's words in the question's order.
	phraseBonus = 0.4
	// documentBonus is for other good passages in the same document.
	documentBonus = 0.3
	// linkedBonus is for a document that many others link to, as they do to a current page and not to old minutes.
	linkedBonus = 0.15
	// namedBonus is for a document that the question names. It is a share of the best score.
	namedBonus = 0.35
)

// manyLinks earn the whole linkedBonus.
const manyLinks = 150

// relevant returns the passages that fit the question by themselves, from lists of some depth.
func (s *searcher) relevant(depth int) (candidates pool, exhausted bool, _ error) {
	byWords, err := s.byWords(depth)
	if err != nil {
		return nil, false, err
	}
	byMeaning, err := s.byMeaning(depth)
	if err != nil {
		return nil, false, err
	}
	named, rarities, err := s.namedByQuestion()
	if err != nil {
		return nil, false, err
	}
	if len(byWords) > 0 {
		s.topScore = byWords[0].Score
	}
	candidates = pool{}
	for _, m := range slices.Concat(byWords, named) {
		candidates.get(m).Score = m.Score / s.topScore
	}
	for _, m := range byMeaning {
		candidates.get(m).Score += meaningWeight * nearness(m, byMeaning)
	}
	if err := s.addBonuses(candidates, rarities); err != nil {
		return nil, false, err
	}
	return candidates, max(len(byWords), len(byMeaning)) < depth, nil
}

// nearness runs from nearly 0 for the last passage of a list to 1 for its first.
// Cosines lie close together, and where they lie depends on the embedder.
func nearness(m graph.Match, list []graph.Match) float64 {
	const margin = 0.01
	floor := list[len(list)-1].Score - margin
	return (m.Score - floor) / (list[0].Score - floor)
}

// namedByQuestion returns the best passages of the documents that the question names, and how rare each document's name is.
func (s *searcher) namedByQuestion() ([]graph.Match, map[string]float64, error) {
	if !s.usesTerms() {
		return nil, nil, nil
	}
	mentions := s.analyzer.Mentions(s.question.Text, false)
	const limit = 20
	matches, err := s.byTerms(cypher.TermQuery{Weights: s.question.Weights, AnyOf: termsOf(mentions)}, limit)
	if err != nil {
		return nil, nil, err
	}
	names, err := s.namesIn(mentions, matches)
	rarities := map[string]float64{}
	for document, n := range names {
		rarities[document] = n.rarity
	}
	return matches, rarities, err
}

func (s *searcher) addBonuses(candidates pool, named map[string]float64) error {
	all := candidates.best(len(candidates))
	// The best three passages of each document stand for it.
	support := map[string][]float64{}
	for _, c := range all {
		if document := documentOf(c.Match); len(support[document]) < 3 {
			support[document] = append(support[document], c.Score/all[0].Score)
		}
	}
	documents := slices.Sorted(maps.Keys(support))
	links, err := s.tx.CountLinksTo(documents)
	if err == nil {
		err = s.read(all)
	}
	if err != nil || len(all) == 0 {
		return err
	}
	asked, first, best := pairsOf(s.question.Words), all[0].Score, 0.0
	for _, c := range all {
		document := documentOf(c.Match)
		at, _ := slices.BinarySearch(documents, document)
		bonus := phraseBonus*float64(shared(asked, c.pairs))/float64(max(len(asked), 1)) +
			documentBonus*sum(support[document])/3 +
			linkedBonus*math.Log1p(float64(min(links[at], manyLinks)))/math.Log1p(manyLinks)
		c.Score = c.Score*(1+bonus) + first*namedBonus*named[document]*min(1, s.Filter.weight(document))
		best = max(best, c.Score)
	}
	for _, c := range all {
		c.Score /= best
		c.own = c.Score
	}
	return nil
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}
