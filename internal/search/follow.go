package search

import (
	"cmp"
	"maps"
	"slices"

	"graphsync/cypher"
	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/result"
	"graphsync/internal/terms"
)

// These bound the work of a hop, whatever the size of the graph.
const (
	// seeds is the number of passages that a hop starts from.
	seeds = 3
	// maxEntities is the number of a seed's entities that are looked at. One with over maxShared passages is a hub, and leads nowhere.
	maxEntities, maxShared = 200, 30
	// maxTargets is the number of passages and documents that a seed's entities may lead to, and maxReached that of the passages that are scored.
	maxTargets, maxReached = 200, 60
)

// A passage that a step reaches gets a share of its own score, and shares of its seed's.
const (
	ownShare = 0.5
	// stepShare is for the step alone, and gapShare for as much of the question as the seed leaves open.
	stepShare, gapShare = 0.25, 0.6
	// restShare is for how well the passage fits what the seed leaves open.
	restShare = 0.7
)

// byGraph ranks the passages that fit the question together with those that the graph leads to from the best of them.
func (s *searcher) byGraph() ([]*candidate, error) {
	const shallow, deep = 50, 1000
	depth := max(shallow, s.Limit)
	candidates, exhausted, err := s.relevant(depth)
	// The first list can be all copies of one paragraph, as in years of minutes.
	if err == nil && !exhausted && depth < deep && countDistinct(candidates.best(depth)) < min(s.Limit, 10) {
		candidates, _, err = s.relevant(deep)
	}
	if err != nil {
		return nil, err
	}
	starts := spread(candidates.best(len(candidates)), seeds)
	for hop := 0; hop < s.Hops && s.usesTerms(); hop++ {
		for _, seed := range starts {
			if err := s.follow(seed, candidates); err != nil {
				return nil, err
			}
		}
		// The next hop starts from the best passages that this one led to.
		reached := slices.DeleteFunc(candidates.best(len(candidates)), func(c *candidate) bool {
			return c.via == nil || !slices.ContainsFunc(starts, func(seed *candidate) bool { return seed.SourceID == c.via.From })
		})
		reached = reached[:min(len(reached), 2*max(s.Limit, 10))]
		if err := s.read(reached); err != nil {
			return nil, err
		}
		starts = spread(reached, seeds)
	}
	return spread(slices.DeleteFunc(candidates.best(len(candidates)), func(c *candidate) bool { return c.reading == nil }), s.Limit), nil
}

// step is a way from a seed to a passage or a document. Its strength runs from 0 to 1.
type step struct {
	via      result.Via
	strength float64
}

// follow scores the passages that a seed leads to, by how well they fit what it leaves open of the question.
func (s *searcher) follow(seed *candidate, candidates pool) error {
	steps, targets, err := s.entitySteps(seed)
	if err != nil {
		return err
	}
	mentions := s.analyzer.Mentions(seed.visible, true)
	open, gap := s.leftOpen(seed)
	query := cypher.TermQuery{Weights: open, AnyOf: append(targets, termsOf(mentions)...), NoneOf: []string{terms.OfDocument(documentOf(seed.Match))}}
	if len(query.AnyOf) == 0 {
		return nil
	}
	reached, err := s.byTerms(query, maxReached)
	if err != nil {
		return err
	}
	names, err := s.namesIn(mentions, reached)
	if err != nil {
		return err
	}
	entered := map[string]bool{}
	for _, m := range reached {
		document := documentOf(m)
		best := steps[m.SourceID]
		// A link or a title leads to one passage of its document: the first, which fits best.
		if n := names[document]; !entered[document] {
			named := step{result.Via{Kind: result.ViaTitle, Name: seed.visible[n.Start:n.End]}, n.rarity}
			best = slices.MaxFunc([]step{best, steps[document], named}, func(a, b step) int { return cmp.Compare(a.strength, b.strength) })
		}
		if entered[document] = true; best.strength == 0 {
			continue
		}
		weight := s.Filter.weight(document)
		c, share := candidates.get(m), best.strength*(weight*(stepShare+gapShare*gap)+restShare*m.Score/s.topScore)
		// A passage never passes the one that led to it.
		if score := min(ownShare*c.own+seed.Score*share, seed.Score*0.99); score > c.Score {
			best.via.From = seed.SourceID
			c.Score, c.via, c.from = score, &best.via, seed
		}
	}
	return nil
}

// entitySteps returns the steps that a seed's claims offer, by the source id or the document
// that each leads to, and the terms of those. The rarest entities come first.
func (s *searcher) entitySteps(seed *candidate) (steps map[string]step, targets []string, _ error) {
	entities, err := s.tx.SharedEntities(seed.Match, maxEntities, maxShared)
	slices.SortFunc(entities, func(a, b graph.SharedEntity) int {
		return cmp.Or(a.Claims-b.Claims, cmp.Compare(a.Key, b.Key), cmp.Compare(a.Label, b.Label))
	})
	steps = map[string]step{}
	add := func(to, term string, way step) {
		if _, known := steps[to]; !known && len(targets) < maxTargets && way.strength > 0 {
			steps[to], targets = way, append(targets, term)
		}
	}
	for _, e := range entities {
		way := step{result.Via{Kind: result.ViaEntity, Name: e.Name, Type: e.Label}, rarity(e.Claims)}
		if e.Label == fact.PageLabel {
			way = step{result.Via{Kind: result.ViaLink, Name: e.Key}, rarity(e.Incoming + 1)}
		}
		if e.Label == fact.PageLabel && e.Key != documentOf(seed.Match) {
			add(e.Key, terms.OfDocument(e.Key), way)
			continue
		}
		for _, sourceID := range e.Passages {
			if fact.DocumentOf(sourceID) != documentOf(seed.Match) {
				add(sourceID, terms.OfPassage(sourceID), way)
			}
		}
	}
	return steps, targets, err
}

// leftOpen returns the question's terms with little weight on those that a passage has, or one on the way to it.
// Gap is the share of the question that none of them has.
func (s *searcher) leftOpen(seed *candidate) (weights map[string]float64, gap float64) {
	const covered = 0.2
	weights = map[string]float64{}
	var total float64
	for _, term := range slices.Sorted(maps.Keys(s.question.Weights)) { // a sum of fractions depends on their order
		weight := s.question.Weights[term]
		if total += weight; seed.found[term] || seed.from != nil && seed.from.found[term] {
			weights[term] = covered * weight
		} else {
			weights[term], gap = weight, gap+weight
		}
	}
	return weights, gap / total
}
