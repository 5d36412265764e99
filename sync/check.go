package sync

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/manifest"
)

func differencef(subject, format string, args ...any) Difference {
	return Difference{subject, fmt.Sprintf(format, args...)}
}

// checkDocument compares a published document with what the state folder has of it.
func (r *run) checkDocument(ctx context.Context, p fact.Pointer, stored []graph.Passage, state graph.State) ([]Difference, error) {
	row, err := r.ledger.Document(p.ID)
	if err != nil {
		return nil, err
	}
	var want []fact.Passage
	var problems []Difference
	known := false
	if row.Published.Generation == p.Generation {
		if !reflect.DeepEqual(row.Published, p) {
			problems = append(problems, differencef(p.ID, "has other properties than were published"))
		}
		if want, known, err = r.expected(ctx, row); err != nil {
			return nil, err
		}
	}
	if known {
		problems = append(problems, compare(p.ID, want, stored)...)
	} else {
		problems = append(problems, selfCheck(p, stored)...)
	}
	for _, passage := range stored {
		if state.Vectors != "" || passage.Text == "" {
			break
		}
		wrong := len(passage.Vector) != state.Dimensions
		if !wrong && state.Dimensions > 0 && state.Embedder == r.recipe.embedding() {
			paid, _, err := r.loadVector(passage.Text)
			if err != nil {
				return nil, err
			}
			wrong = paid != nil && !near(paid, passage.Vector)
		}
		if wrong {
			problems = append(problems, differencef(passage.SourceID, "has no vector, or the wrong one"))
		}
	}
	return problems, nil
}

// near allows for a service whose answers differ in their last digits between hosts.
func near(a, b []float32) bool {
	var difference, size float32
	for i := range a {
		difference, size = difference+(a[i]-b[i])*(a[i]-b[i]), size+a[i]*a[i]
	}
	return difference <= size/1000
}

// expected returns a row's published passages: from their generation, or else
// from checkpoints, if those are all there.
func (r *run) expected(ctx context.Context, row manifest.Document) ([]fact.Passage, bool, error) {
	p := row.Published
	g, found, err := r.ledger.Generation(p.Generation)
	if found || err != nil || p.Adopted || p.Recipe != r.recipe.of(r.readingOf(p.ID, p.Format)) {
		return g.Passages, found, err
	}
	quote := r.newQuote()
	u, err := r.prepare(ctx, &step{make: build, row: row, version: versionOf(p), aside: true}, quote)
	if fatal(ctx, err) {
		return nil, false, err
	}
	return u.change.Passages, err == nil && quote.unpaid+quote.estimate.OCR == 0 && u.change.Pointer.Resolved == p.Resolved, nil
}

func compare(id string, want []fact.Passage, stored []graph.Passage) []Difference {
	wanted := map[string]fact.Passage{}
	for i, sourceID := range fact.SourceIDs(id, want) {
		wanted[sourceID] = want[i]
	}
	var problems []Difference
	for _, is := range stored {
		should, ok := wanted[is.SourceID]
		delete(wanted, is.SourceID)
		switch {
		case !ok:
			problems = append(problems, differencef(is.SourceID, "is not a passage of its document"))
			continue
		case !is.Sound:
			problems = append(problems, differencef(is.SourceID, "has lost its label Source, or its collection"))
		case is.Text != should.Text || is.Page != should.Page:
			problems = append(problems, differencef(is.SourceID, "has another text or page"))
		}
		for _, c := range should.Claims {
			if !slices.ContainsFunc(is.Claims, c.Equal) {
				problems = append(problems, differencef(fact.Describe(c.Label, c.Name), "is missing, or lacks what %s claims of it", is.SourceID))
			}
		}
		if len(is.Claims) > len(should.Claims) {
			problems = append(problems, differencef(is.SourceID, "has %d claims, not %d", len(is.Claims), len(should.Claims)))
		}
	}
	for sourceID := range wanted {
		problems = append(problems, differencef(sourceID, "is missing"))
	}
	return problems
}

// selfCheck finds what a document's own pointer and source ids show to be wrong.
func selfCheck(p fact.Pointer, stored []graph.Passage) []Difference {
	var problems []Difference
	claims := 0
	for _, passage := range stored {
		claims += len(passage.Claims)
		named := strings.HasPrefix(passage.SourceID, fact.SourceIDs(p.ID, []fact.Passage{passage.Passage})[0])
		if !named || !passage.Sound || slices.ContainsFunc(passage.Claims, func(c fact.Claim) bool { return c.Label == "" }) {
			problems = append(problems, differencef(passage.SourceID, "is not what its id says, or claims an entity that is not"))
		}
	}
	if len(stored) != p.Passages || claims != p.Claims {
		problems = append(problems, differencef(p.ID, "has %d passages and %d claims, not %d and %d", len(stored), claims, p.Passages, p.Claims))
	}
	return problems
}
