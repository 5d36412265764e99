package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/model"
	"graphsync/internal/result"
	"graphsync/internal/search"
)

// Search finds passages. It sets the request's vector.
func (r Reader) Search(ctx context.Context, request search.Request) (result.SearchResult, error) {
	// The model is called first, since a read that overlaps a commit is done again.
	vector, notices, err := r.embedQuery(ctx, request.Query, request.Mode)
	if err != nil {
		return result.SearchResult{Version: result.Version, Mode: request.Mode, Hits: []result.Hit{}}, err
	}
	request.Vector = vector
	found, err := r.search(ctx, request)
	found.Notices = append(notices, found.Notices...)
	return found, err
}

func (r Reader) search(ctx context.Context, request search.Request) (result.SearchResult, error) {
	found := result.SearchResult{Version: result.Version, Mode: request.Mode, Hits: []result.Hit{}}
	if request.Mode == result.Graph {
		if found.Base = result.Keyword; request.Vector != nil {
			found.Base = result.Hybrid
		}
	}
	err := r.Graph.View(ctx, func(tx *graph.Tx) error {
		if request.Vector != nil { // the collection's embedder may have changed since
			if err := checkVectors(tx.State, r.Embedder); err != nil {
				return err
			}
		}
		if found.Notices = nil; !tx.State.HasTerms() {
			if len(request.Filter.Fields) > 0 {
				return result.Usagef("--where needs the search index, which is not complete: run graph-sync refresh")
			}
			found.Notices = []string{"the search index is not complete, so words are matched only as they are written: run graph-sync refresh"}
		}
		hits, err := search.Run(tx, request)
		if err == nil && len(hits) == 0 {
			err = checkSources(request.Filter.Sources, tx.State)
		}
		if err == nil {
			found.Hits, err = r.cited(tx, hits)
		}
		return err
	})
	return found, err
}

// embedQuery returns the query's vector, if the mode uses one. Mode Graph does without, and says why.
func (r Reader) embedQuery(ctx context.Context, text string, mode result.SearchMode) (vector []float32, notices []string, _ error) {
	optional := mode == result.Graph
	if mode == result.Keyword || optional && r.Embedder == nil {
		return nil, nil, nil
	}
	state, _, err := r.Graph.State(ctx, "")
	if err != nil {
		return nil, nil, err
	}
	if state.Vectors == graph.Filling {
		if notices = []string{"some passages have no vector yet: run graph-sync refresh"}; optional {
			return nil, notices, nil
		}
	}
	if err = checkVectors(state, r.Embedder); err == nil {
		if vector, err = r.Embedder.EmbedQuery(ctx, text); err != nil && !optional {
			err = fmt.Errorf("embed the query: %w, or use --mode keyword", err)
		}
	}
	if err != nil && optional && ctx.Err() == nil {
		return nil, []string{"searching by keyword only: " + err.Error()}, nil
	}
	return vector, notices, err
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

// checkSources explains an empty result by a source that the collection never had.
func checkSources(names []string, state graph.State) error {
	for _, name := range names {
		if _, known := state.Owners[name]; !known {
			return result.Usagef("--source %s: the collection has only the sources %s", name, strings.Join(slices.Sorted(maps.Keys(state.Owners)), ", "))
		}
	}
	return nil
}

func (r Reader) cited(tx *graph.Tx, found []search.Hit) ([]result.Hit, error) {
	sourceIDs := make([]string, len(found))
	for i, h := range found {
		sourceIDs[i] = h.SourceID
	}
	locator, err := r.newLocator(tx, sourceIDs)
	hits := make([]result.Hit, len(found))
	for i, h := range found {
		hits[i] = result.Hit{
			Document: fact.DocumentOf(h.SourceID), SourceID: h.SourceID, Page: h.Page, Location: locator.locate(h.SourceID, h.Passage.Passage), Score: h.Score,
			Text: h.Text, Excerpt: h.Excerpt.Text, Marks: h.Excerpt.Marks, Entities: mentionsOf(h.Claims), Via: h.Via,
		}
	}
	return hits, err
}

func mentionsOf(claims []fact.Claim) []result.Mention {
	mentions := make([]result.Mention, len(claims))
	for i, c := range claims {
		mentions[i] = result.Mention{Type: c.Label, Name: c.Name}
	}
	slices.SortFunc(mentions, func(a, b result.Mention) int {
		return cmp.Or(strings.Compare(a.Type, b.Type), strings.Compare(a.Name, b.Name))
	})
	return mentions
}
