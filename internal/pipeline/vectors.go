package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/result"
)

// tryEmbedder embeds one published passage, so that an embedder that does not work is
// noticed while the old vectors are still there.
func (p *Pipeline) tryEmbedder(ctx context.Context) error {
	if p.Recipe.Embedder == nil {
		return nil
	}
	var passages []graph.Passage
	enough := errors.New("one page is enough")
	err := p.Publisher.Collection.EachPassagePage(ctx, func(page []graph.Passage) error {
		passages = page
		return enough
	})
	if !errors.Is(err, enough) {
		return err
	}
	if passages, _, err = p.embeddable(ctx, passages); err != nil {
		return err
	}
	// The fault can lie in a passage, so a few are tried. It is least likely to lie in the shortest.
	const tries = 3
	slices.SortFunc(passages, func(a, b graph.Passage) int {
		return cmp.Or(len(a.Text)-len(b.Text), strings.Compare(a.Text, b.Text))
	})
	passages = slices.CompactFunc(passages, func(a, b graph.Passage) bool { return a.Text == b.Text })
	var failure error
	for _, passage := range passages[:min(tries, len(passages))] {
		if _, failure = p.Preparer.Embed(ctx, []fact.Passage{passage.Passage}); failure == nil || Fatal(ctx, failure) || errors.Is(failure, fact.ErrUnavailable) {
			break
		}
	}
	if failure != nil {
		return fmt.Errorf("try the new embedder (the old vectors are kept): %w", failure)
	}
	return nil
}

// FillVectors embeds the passages that have no vector after a change of embedder or a
// backfill. Call it after the documents have changed, so that no text is paid for on its way out.
func (p *Pipeline) FillVectors(ctx context.Context) error {
	collection := p.Publisher.Collection
	if collection.State().Vectors != graph.Filling {
		return nil
	}
	defer p.Events.Phase("embed")()
	var lastFailure error
	done := 0
	err := collection.EachPassagePage(ctx, func(page []graph.Passage) error {
		err := p.fillPage(ctx, page)
		if Fatal(ctx, err) || errors.Is(err, fact.ErrRefused) {
			return err
		}
		lastFailure, done = cmp.Or(err, lastFailure), done+len(page)
		p.Events.Progress("embedding", done, 0)
		return nil
	})
	if err != nil {
		return err
	}
	if lastFailure != nil {
		p.Events.NewProblem(result.Waiting, "vectors", "some passages have no vector yet: "+lastFailure.Error())
		return nil
	}
	return collection.Update(ctx, func(state *graph.State) { state.Vectors = "" })
}

// fillPage writes the vectors that it got, even if others failed.
func (p *Pipeline) fillPage(ctx context.Context, page []graph.Passage) error {
	page, unmasked, err := p.embeddable(ctx, slices.DeleteFunc(page, func(p graph.Passage) bool { return p.Vector != nil }))
	if err != nil {
		return err
	}
	var missing []fact.Passage
	var ids []string // the document of each missing passage
	for _, passage := range page {
		missing, ids = append(missing, passage.Passage), append(ids, fact.DocumentOf(passage.SourceID))
	}
	unpaid, failure := p.Preparer.Embed(ctx, missing)
	if at := slices.IndexFunc(missing, func(p fact.Passage) bool { return p.Vector == nil }); at >= 0 && failure != nil && !Fatal(ctx, failure) {
		failure = fmt.Errorf("%s: %w", ids[at], failure)
	}
	if failure == nil && unmasked != "" {
		failure = fmt.Errorf("%s has text that must be masked first, which happens once it is no longer held or failing", unmasked)
	}
	if p.Events.Estimate(unpaid); len(missing) == 0 || Fatal(ctx, failure) {
		return failure
	}
	vectors := map[fact.Input][]float32{}
	for _, passage := range missing {
		vectors[passage.InputTo(fact.Embedder)] = passage.Vector
	}
	if err := p.Publisher.Collection.SetVectors(ctx, slices.Compact(ids), vectors); err != nil {
		return graphError{err}
	}
	return failure
}

// embeddable leaves out the corrections, and the documents that hold something to mask. It names one of the latter.
func (p *Pipeline) embeddable(ctx context.Context, passages []graph.Passage) (kept []graph.Passage, example string, _ error) {
	unmasked := map[string]bool{}
	for _, passage := range passages {
		id := fact.DocumentOf(passage.SourceID)
		if id == fact.CorrectionsID {
			continue
		}
		if _, known := unmasked[id]; !known {
			row, err := p.Ledger.Document(id)
			if err == nil {
				unmasked[id], err = p.Unmasked(ctx, row.Published)
			}
			if err != nil {
				return nil, "", err
			}
		}
		if unmasked[id] {
			example = id
		} else {
			kept = append(kept, passage)
		}
	}
	return kept, example, nil
}
