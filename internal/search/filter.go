package search

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/upstream"
)

// Filter says which documents a search may return, and how much each counts.
type Filter struct {
	graph.Scope
	Weights []Weight

	paths upstream.Filter
}

// SetPaths leaves out each document unless one of some globs matches its id, or its path within its source.
func (f *Filter) SetPaths(globs []string) (err error) {
	globs = slices.Clone(globs)
	for i, glob := range globs {
		if err := upstream.CheckGlob(glob); err != nil {
			return err
		}
		// Neo4j knows no globs, but it can drop the ids that lack a glob's plain start.
		// An extension matches in any case, and an accent in either of its encodings.
		globs[i] = norm.NFC.String(glob)
		start := strings.TrimLeft(globs[i], "./")
		if end := strings.IndexFunc(start, func(r rune) bool { return r > unicode.MaxASCII || strings.ContainsRune(`*?[{\.`, r) }); end >= 0 {
			start = start[:end]
		}
		f.Parts = append(f.Parts, start)
	}
	f.paths, err = upstream.NewFilter(globs, nil)
	return err
}

// Weight multiplies the scores of some documents. Of several that select one by its id, the first applies.
type Weight struct {
	Documents upstream.Filter
	Factor    float64
}

// weight is 0 for a document that is left out.
func (f Filter) weight(document string) float64 {
	composed := norm.NFC.String(document)
	if _, path := fact.SplitID(composed); !f.paths.Takes(composed) && !f.paths.Takes(path) {
		return 0
	}
	for _, w := range f.Weights {
		if w.Documents.Takes(document) || w.Documents.Takes(composed) {
			return w.Factor
		}
	}
	return 1
}

// best returns the best passages by their weighted scores. List gives the first of them by
// their plain scores, and is asked for more until no further passage could be among the best.
func (f Filter) best(limit int, list func(depth int) ([]graph.Match, error)) ([]graph.Match, error) {
	const growth = 16
	heaviest := 1.0
	for _, w := range f.Weights {
		heaviest = max(heaviest, w.Factor)
	}
	for depth := limit; ; depth *= growth {
		matches, err := list(depth)
		if err != nil {
			return nil, err
		}
		var kept []graph.Match
		for _, m := range matches {
			if weight := f.weight(documentOf(m)); weight > 0 {
				m.Score *= weight
				kept = append(kept, m)
			}
		}
		slices.SortFunc(kept, bestFirst)
		if len(matches) < depth || len(kept) >= limit && kept[limit-1].Score >= heaviest*matches[depth-1].Score {
			return kept[:min(limit, len(kept))], nil
		}
	}
}
