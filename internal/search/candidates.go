package search

import (
	"maps"
	"slices"

	"graphsync/internal/graph"
	"graphsync/internal/result"
	"graphsync/internal/terms"
)

// candidate is a passage that may become a hit. In mode Graph, its Score is a share of the best passage's.
type candidate struct {
	graph.Match
	// own is the score that it has with no step through the graph.
	own float64
	via *result.Via
	// from is the passage that via starts at.
	from *candidate
	// reading is nil until the passage's text is read.
	*reading
}

// reading is what the ranking needs of a passage's text.
type reading struct {
	page     int
	headings []string
	// visible is the text without the addresses of its links.
	visible string
	// pairs holds the terms of each two words in a row.
	pairs map[[2]string]bool
	// found holds the question's terms that the passage is indexed under.
	found map[string]bool
}

// pool holds the candidates by source id.
type pool map[string]*candidate

// get returns the candidate for a passage, which starts with no score.
func (p pool) get(m graph.Match) *candidate {
	if p[m.SourceID] == nil {
		m.Score = 0
		p[m.SourceID] = &candidate{Match: m}
	}
	return p[m.SourceID]
}

// best returns up to limit candidates, best first.
func (p pool) best(limit int) []*candidate {
	all := slices.SortedFunc(maps.Values(p), func(a, b *candidate) int { return bestFirst(a.Match, b.Match) })
	return all[:min(limit, len(all))]
}

func elementsOf(candidates []*candidate) []string {
	elements := make([]string, len(candidates))
	for i, c := range candidates {
		elements[i] = c.Element
	}
	return elements
}

// read gives each candidate its reading.
func (s *searcher) read(candidates []*candidate) error {
	unread := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return c.reading != nil })
	passages, err := s.tx.PassagesAt(elementsOf(unread), graph.Text)
	for i, p := range passages {
		r := &reading{page: p.Page, headings: p.Context.Headings, visible: terms.Visible(p.Text), found: map[string]bool{}}
		r.pairs = pairsOf(s.analyzer.Words(r.visible))
		for _, term := range s.analyzer.Passage(p.SourceID, unread[i].Title, p.Passage) {
			if s.question.Weights[term] > 0 {
				r.found[term] = true
			}
		}
		unread[i].reading = r
	}
	return err
}

func pairsOf(words []terms.Word) map[[2]string]bool {
	pairs := make(map[[2]string]bool, len(words))
	for i := 1; i < len(words); i++ {
		if !words[i-1].Stop || !words[i].Stop {
			pairs[[2]string{words[i-1].Term, words[i].Term}] = true
		}
	}
	return pairs
}

// shared counts the pairs that are in both sets.
func shared(a, b map[[2]string]bool) (count int) {
	for pair := range a {
		if b[pair] {
			count++
		}
	}
	return count
}
