package graph

import (
	"fmt"
	"slices"
	"strings"

	"graphsync/fact"
)

// SelfCheck finds what a document's own pointer and source ids show to be wrong with its passages.
func SelfCheck(p fact.Pointer, stored []Passage) []Difference {
	var differences []Difference
	claims := 0
	for _, passage := range stored {
		claims += len(passage.Claims)
		named := strings.HasPrefix(passage.SourceID, fact.SourceIDs(p.ID, []fact.Passage{passage.Passage})[0])
		if !named || !passage.Sound || slices.ContainsFunc(passage.Claims, func(c fact.Claim) bool { return c.Label == "" }) {
			differences = append(differences, Difference{passage.SourceID, "was changed outside graph-sync, or an entity that it mentions was"})
		}
	}
	if len(stored) != p.Passages || claims != p.Claims {
		differences = append(differences, Difference{p.ID, fmt.Sprintf("has %d passages and %d claims, not %d and %d", len(stored), claims, p.Passages, p.Claims)})
	}
	return differences
}
