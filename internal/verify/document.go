package verify

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/pipeline"
	"graphsync/internal/plan"
	"graphsync/internal/prepare"
	"graphsync/internal/rules"
	"graphsync/manifest"
)

func differencef(subject, format string, args ...any) graph.Difference {
	return graph.Difference{Subject: subject, Problem: fmt.Sprintf(format, args...)}
}

// checkDocument compares a published document with what the state folder has of it.
func (c Checker) checkDocument(ctx context.Context, p fact.Pointer, stored []graph.Passage, links *rules.Index) ([]graph.Difference, error) {
	row, err := c.Ledger.Document(p.ID)
	if err != nil {
		return nil, err
	}
	var differences []graph.Difference
	if row.Published.Generation != p.Generation {
		// Another host, or a refresh beside this one, has published it since.
		return graph.SelfCheck(p, stored), nil
	}
	if !reflect.DeepEqual(row.Published, p) {
		differences = append(differences, differencef(p.ID, "has other properties than were published"))
	}
	want, known, err := c.expected(ctx, row.Published, links)
	if known {
		return append(differences, compare(p.ID, want.Passages, stored)...), err
	}
	return append(differences, graph.SelfCheck(p, stored)...), err
}

// expected returns a published generation: the stored one, or else one that is made from
// checkpoints, if those are all there.
func (c Checker) expected(ctx context.Context, p fact.Pointer, links *rules.Index) (g manifest.Generation, known bool, err error) {
	g, known, err = c.Ledger.Generation(p.Generation)
	if known || err != nil || p.Adopted || p.Corrections != nil || p.Recipe != c.Recipe.Of(p.ID, p.Format) {
		return g, known, err
	}
	d, err := c.Estimator.Parse(ctx, p.ID, plan.VersionOf(p))
	if err == nil {
		err = c.Estimator.Extract(ctx, d, prepare.Job{Links: links})
	}
	if pipeline.Fatal(ctx, err) {
		return g, false, err
	}
	if known = err == nil && d.Complete() && d.Pointer.Resolved == p.Resolved; known {
		g, _ = d.Generation(p.Generation)
	}
	return g, known, nil
}

func (c Checker) checkVectors(stored []graph.Passage, state graph.State) (differences []graph.Difference, _ error) {
	embedder, _ := c.Recipe.Embedding()
	for _, passage := range stored {
		if state.Vectors != "" || passage.Text == "" || fact.DocumentOf(passage.SourceID) == fact.CorrectionsID {
			break
		}
		wrong := len(passage.Vector) != state.Dimensions
		if !wrong && state.Dimensions > 0 && state.Embedder == embedder {
			paid, _, err := c.Ledger.Vector(embedder, passage.InputTo(fact.Embedder), state.Dimensions)
			if err != nil {
				return nil, err
			}
			wrong = paid != nil && !near(paid, passage.Vector)
		}
		if wrong {
			differences = append(differences, differencef(passage.SourceID, "has no vector, or the wrong one"))
		}
	}
	return differences, nil
}

// near allows for a service whose answers differ in their last digits between hosts.
func near(a, b []float32) bool {
	var difference, size float32
	for i := range a {
		difference, size = difference+(a[i]-b[i])*(a[i]-b[i]), size+a[i]*a[i]
	}
	return difference <= size/1000
}

func compare(id string, want []fact.Passage, stored []graph.Passage) []graph.Difference {
	wanted := map[string]fact.Passage{}
	for i, sourceID := range fact.SourceIDs(id, want) {
		wanted[sourceID] = want[i]
	}
	var differences []graph.Difference
	for _, is := range stored {
		should, ok := wanted[is.SourceID]
		delete(wanted, is.SourceID)
		switch {
		case !ok:
			differences = append(differences, differencef(is.SourceID, "is not a passage of its document"))
			continue
		case !is.Sound:
			differences = append(differences, differencef(is.SourceID, "has lost its label Source, or its collection"))
		case is.Text != should.Text || is.Page != should.Page || !is.Context.Equal(should.Context):
			differences = append(differences, differencef(is.SourceID, "has another text, page or context"))
		case !is.SameShares(should):
			differences = append(differences, differencef(is.SourceID, "has another record of what each extractor found"))
		}
		for _, c := range should.Claims {
			if !slices.ContainsFunc(is.Claims, c.Equal) {
				differences = append(differences, differencef(fact.Describe(c.Label, c.Name), "is missing, or lacks what %s claims of it", is.SourceID))
			}
		}
		if len(is.Claims) > len(should.Claims) {
			differences = append(differences, differencef(is.SourceID, "has %d claims, not %d", len(is.Claims), len(should.Claims)))
		}
	}
	for sourceID := range wanted {
		differences = append(differences, differencef(sourceID, "is missing"))
	}
	return differences
}
