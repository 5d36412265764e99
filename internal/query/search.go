package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/model"
	"graphsync/internal/result"
)

// Search finds passages. The empty mode is the best that is set up.
func (r Reader) Search(ctx context.Context, text string, mode result.SearchMode, limit int) (result.SearchResult, error) {
	found := result.SearchResult{Version: result.Version, Hits: []result.Hit{}}
	// The model is called first, since a read that overlaps a commit is done again.
	vector, err := r.embedQuery(ctx, text, mode, &found)
	if err != nil {
		return found, err
	}
	err = r.Graph.View(ctx, func(tx *graph.Tx) error {
		if found.Mode != result.Keyword { // the collection's embedder may have changed since
			if err := checkVectors(tx.State, r.Embedder); err != nil {
				return err
			}
		}
		hits, err := searchIn(tx, found.Mode, text, vector, limit)
		if err != nil {
			return err
		}
		sourceIDs := make([]string, len(hits))
		for i, h := range hits {
			sourceIDs[i] = h.SourceID
		}
		locator, err := r.newLocator(tx, sourceIDs)
		found.Hits = hitsOf(hits, text, locator)
		return err
	})
	return found, err
}

// embedQuery sets the mode that will be used, and returns the query's vector if that mode needs one.
func (r Reader) embedQuery(ctx context.Context, text string, mode result.SearchMode, found *result.SearchResult) ([]float32, error) {
	if found.Mode = result.Keyword; mode == result.Keyword || mode == "" && r.Embedder == nil {
		return nil, nil
	}
	state, _, err := r.Graph.State(ctx, "")
	if err != nil {
		return nil, err
	}
	if state.Vectors == graph.Filling {
		found.Notices = append(found.Notices, "some passages have no vector yet: run graph-sync refresh")
		if mode == "" {
			return nil, nil
		}
	}
	var vector []float32
	if err = checkVectors(state, r.Embedder); err == nil {
		if vector, err = r.Embedder.EmbedQuery(ctx, text); err != nil && mode != "" {
			return nil, fmt.Errorf("embed the query: %w, or use --mode keyword", err)
		}
	}
	switch {
	case err == nil:
		found.Mode = cmp.Or(mode, result.Hybrid)
		return vector, nil
	case mode == "" && ctx.Err() == nil:
		found.Notices = append(found.Notices, "searching by keyword only: "+err.Error())
		return nil, nil
	}
	return nil, err
}

func checkVectors(state graph.State, embedder *model.Embedder) error {
	switch {
	case embedder == nil:
		return result.Usagef("searching by vector needs an embedder: set embed in the settings and run graph-sync refresh, or use --mode keyword")
	case state.Embedder != embedder.Fingerprint() || state.Vectors == graph.Clearing:
		return result.Usagef("the graph's vectors are not from this embedder: run graph-sync refresh, or use --mode keyword")
	}
	return nil
}

func searchIn(tx *graph.Tx, mode result.SearchMode, text string, vector []float32, limit int) ([]graph.Hit, error) {
	if mode == result.Keyword {
		return tx.SearchKeywords(text, limit)
	}
	if mode == result.Vector {
		return tx.SearchVectors(vector, limit)
	}
	// A passage that is middling in both lists can beat one that leads only one.
	depth := max(4*limit, 40)
	byWords, err := tx.SearchKeywords(text, depth)
	if err != nil {
		return nil, err
	}
	byMeaning, err := tx.SearchVectors(vector, depth)
	fused := fuse(byWords, byMeaning)
	return fused[:min(limit, len(fused))], err
}

// fuse is reciprocal rank fusion, with the usual constant.
func fuse(lists ...[]graph.Hit) []graph.Hit {
	const damping = 60
	var fused []graph.Hit
	at := map[string]int{}
	for _, list := range lists {
		for rank, hit := range list {
			if _, ok := at[hit.SourceID]; !ok {
				hit.Score, at[hit.SourceID] = 0, len(fused)
				fused = append(fused, hit)
			}
			fused[at[hit.SourceID]].Score += 1 / float64(damping+rank+1)
		}
	}
	slices.SortStableFunc(fused, func(a, b graph.Hit) int { return cmp.Compare(b.Score, a.Score) })
	return fused
}

func hitsOf(found []graph.Hit, query string, locator locator) []result.Hit {
	// The longest word is likely to be the rarest.
	words := strings.Fields(query)
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	phrases := append([]string{query}, words[:min(len(words), 10)]...)
	hits := make([]result.Hit, len(found))
	for i, h := range found {
		hits[i] = result.Hit{
			Document: fact.DocumentOf(h.SourceID), SourceID: h.SourceID, Page: h.Page, Location: locator.locate(h.SourceID, h.Passage), Score: h.Score,
			Text: h.Text, Excerpt: excerpt(h.Text, phrases...), Entities: []result.Mention{},
		}
		for _, c := range h.Claims {
			hits[i].Entities = append(hits[i].Entities, result.Mention{Type: c.Label, Name: c.Name})
		}
		slices.SortFunc(hits[i].Entities, func(a, b result.Mention) int {
			return cmp.Or(strings.Compare(a.Type, b.Type), strings.Compare(a.Name, b.Name))
		})
	}
	slices.SortStableFunc(hits, func(a, b result.Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.SourceID, b.SourceID))
	})
	return hits
}
