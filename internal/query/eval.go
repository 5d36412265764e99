package query

import (
	"context"
	"fmt"
	"slices"

	"graphsync/internal/graph"
	"graphsync/internal/result"
	"graphsync/internal/search"
	"graphsync/internal/terms"
)

// Eval asks each question in each mode, with the rest of the request as given. It embeds a question once for all modes.
func (r Reader) Eval(ctx context.Context, questions []result.Question, modes []result.SearchMode, request search.Request) (result.Evaluation, error) {
	e := result.Evaluation{Version: result.Version, Questions: len(questions), Limit: request.Limit}
	// An embedder that fails is an error here: figures that mix two kinds of search would mislead.
	embedAs := result.Keyword
	for _, mode := range modes {
		if e.Modes = append(e.Modes, result.ModeScore{Mode: mode, Misses: []result.Miss{}}); mode != result.Keyword && (mode != result.Graph || r.Embedder != nil) {
			embedAs = result.Vector
		}
	}
	for _, q := range questions {
		vector, notices, err := r.embedQuery(ctx, q.Question, embedAs)
		if err != nil {
			return e, err
		}
		unmet, err := r.unmeetable(ctx, q)
		if err != nil {
			return e, err
		}
		notices = append(notices, unmet...)
		for i, mode := range modes {
			request.Query, request.Mode, request.Vector = q.Question, mode, vector
			found, err := r.search(ctx, request)
			if err != nil {
				return e, err
			}
			score(&e.Modes[i], q, found.Hits)
			notices = append(notices, found.Notices...)
		}
		for _, notice := range notices {
			if !slices.Contains(e.Notices, notice) {
				e.Notices = append(e.Notices, notice)
			}
		}
	}
	for i := range e.Modes {
		e.Modes[i].Recall /= float64(len(questions))
		e.Modes[i].ReciprocalRank /= float64(len(questions))
	}
	return e, nil
}

// score adds one question to a mode's sums.
func score(sums *result.ModeScore, q result.Question, hits []result.Hit) {
	miss, first := result.Miss{Question: result.Question{Question: q.Question}, Found: []string{}}, len(hits)
	for _, need := range q.Needs {
		at := slices.IndexFunc(hits, func(h result.Hit) bool { return h.Document == need.Document && terms.Contains(h.Text, need.Words) })
		if at < 0 {
			miss.Needs = append(miss.Needs, need)
		} else {
			first = min(first, at)
		}
	}
	if sums.Recall += 1 - float64(len(miss.Needs))/float64(len(q.Needs)); first < len(hits) {
		sums.ReciprocalRank += 1 / float64(first+1)
	}
	if len(miss.Needs) > 0 {
		for _, h := range hits {
			miss.Found = append(miss.Found, h.Document)
		}
		sums.Misses = append(sums.Misses, miss)
	}
}

// unmeetable names the needs that no search could meet, since they are mistyped or out of date.
func (r Reader) unmeetable(ctx context.Context, q result.Question) (notices []string, _ error) {
	err := r.Graph.View(ctx, func(tx *graph.Tx) error {
		notices = nil
		for _, need := range q.Needs {
			documents, passages, err := tx.Whole([]string{need.Document}, graph.Text)
			switch {
			case err != nil:
				return err
			case !documents[need.Document].Live():
				notices = append(notices, fmt.Sprintf("the graph has no document %q, so that need is missed: write its id, which starts with its source's name", need.Document))
			case !slices.ContainsFunc(passages[need.Document], func(p graph.Passage) bool { return terms.Contains(p.Text, need.Words) }):
				notices = append(notices, fmt.Sprintf("no passage of %s has the words %q, so that need is missed", need.Document, need.Words))
			}
		}
		return nil
	})
	return notices, err
}
