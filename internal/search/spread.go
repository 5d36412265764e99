package search

import "slices"

// These multiply a passage's score.
const (
	// copyFactor is for a near copy of a better passage.
	copyFactor = 0.3
	// neighbourFactor is for each better passage in the same section.
	neighbourFactor = 0.95
	// crowdFactor is for the rest of a document that has crowd better passages.
	crowdFactor, crowd = 0.5, 4
)

// copyShare is how much of two passages' pairs of words they must have in common to be near copies.
const copyShare = 0.6

// maxCompared is the number of the first hits that later ones are compared with, which keeps a long list quick.
const maxCompared = 20

// spread picks up to limit of the candidates, which have their readings and are sorted. Each pick lowers
// the scores of those that would add little to it. The result holds copies, with the lowered scores.
func spread(candidates []*candidate, limit int) (picked []*candidate) {
	rest := make([]*candidate, len(candidates))
	for i, c := range candidates {
		rest[i] = new(*c)
	}
	inDocument, copies := map[string]int{}, map[*candidate]bool{}
	for len(picked) < limit && len(rest) > 0 {
		pick := slices.MinFunc(rest, func(a, b *candidate) int { return bestFirst(a.Match, b.Match) })
		picked, rest = append(picked, pick), slices.DeleteFunc(rest, func(c *candidate) bool { return c == pick })
		if len(picked) > maxCompared {
			continue
		}
		document := documentOf(pick.Match)
		inDocument[document]++
		for _, c := range rest {
			if !copies[c] && c.repeats(pick) {
				c.Score, copies[c] = c.Score*copyFactor, true
			}
			if documentOf(c.Match) != document {
				continue
			}
			if c.page == pick.page && slices.Equal(c.headings, pick.headings) {
				c.Score *= neighbourFactor
			}
			if inDocument[document] == crowd {
				c.Score *= crowdFactor
			}
		}
	}
	return picked
}

// repeats reports whether most of a passage's words are another's, in the same order.
// One that has a word of the question which the other lacks is no copy, as when two pumps have the same manual.
func (c *candidate) repeats(other *candidate) bool {
	for term := range c.found {
		if !other.found[term] {
			return false
		}
	}
	both := shared(c.pairs, other.pairs)
	return c.visible == other.visible || float64(both) > copyShare*float64(len(c.pairs)+len(other.pairs)-both)
}

// countDistinct counts the candidates that repeat no earlier one, up to maxCompared.
func countDistinct(candidates []*candidate) int {
	var distinct []*candidate
	for _, c := range candidates {
		if len(distinct) < maxCompared && !slices.ContainsFunc(distinct, c.repeats) {
			distinct = append(distinct, c)
		}
	}
	return len(distinct)
}
