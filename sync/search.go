package sync

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"graphsync/internal/graph"
	"graphsync/internal/query"
	"graphsync/internal/result"
	"graphsync/internal/search"
	"graphsync/internal/upstream"
)

// MaxHits is the largest limit of a search.
const MaxHits = 1000

// SearchOptions describe a search. The query is plain text.
type SearchOptions struct {
	Query string
	// Mode defaults to Graph.
	Mode SearchMode
	// Limit defaults to 10.
	Limit int
	// Hops is the number of steps through the graph in mode Graph: 1, which is the default, or 2.
	Hops int

	// Sources are names, and a document must be in one of them.
	Sources []string
	// Paths are globs, and a document's id or its path within its source must match one of them.
	Paths []string
	// Where holds conditions of the form FIELD=VALUE, and a document's front matter or metadata must meet all.
	Where []string
	// Since leaves out the documents that last changed upstream before it.
	Since time.Time
}

// Search finds passages. It sees one whole generation of each document, even
// while a refresh commits.
func (e *Engine) Search(ctx context.Context, options SearchOptions) (found SearchResult, err error) {
	if strings.TrimSpace(options.Query) == "" {
		return found, result.Usagef("give the words to search for")
	}
	request, err := e.searchRequest(options)
	if err != nil {
		return found, err
	}
	err = e.readGraph(ctx, func(r query.Reader) error {
		found, err = r.Search(ctx, request)
		return err
	})
	return found, err
}

func (e *Engine) searchRequest(options SearchOptions) (search.Request, error) {
	r := search.Request{Query: options.Query, Mode: cmp.Or(options.Mode, Graph), Hops: cmp.Or(options.Hops, 1), Limit: cmp.Or(options.Limit, 10)}
	switch {
	case r.Limit < 1 || r.Limit > MaxHits:
		return r, result.Usagef("--limit %d: give a number from 1 to %d", r.Limit, MaxHits)
	case !slices.Contains([]SearchMode{Graph, Keyword, Vector, Hybrid}, r.Mode):
		return r, result.Usagef("--mode %s: give graph, keyword, vector or hybrid", r.Mode)
	case r.Hops != 1 && r.Hops != 2:
		return r, result.Usagef("--hops %d: give 1 or 2", r.Hops)
	case options.Hops != 0 && r.Mode != Graph:
		return r, result.Usagef("--mode %s takes no steps through the graph: leave out --mode or --hops", r.Mode)
	}
	r.Filter.Sources, r.Filter.Since = options.Sources, options.Since
	for _, condition := range options.Where {
		name, value, _ := strings.Cut(condition, "=")
		if strings.TrimSpace(name) == "" || strings.TrimSpace(value) == "" {
			return r, result.Usagef("--where %s: give a field and its value, as in status=final", condition)
		}
		r.Filter.Fields = append(r.Filter.Fields, graph.Field(name, value))
	}
	if err := r.Filter.SetPaths(options.Paths); err != nil {
		return r, result.Usagef("--path: %v", err)
	}
	for _, w := range e.settings.Search.Weights {
		documents, _ := upstream.NewFilter([]string{w.Match}, nil) // the settings are checked
		r.Filter.Weights = append(r.Filter.Weights, search.Weight{Documents: documents, Factor: w.Weight})
	}
	return r, nil
}

// EvalOptions say how questions are asked.
type EvalOptions struct {
	Questions []Question
	// Mode defaults to each one that is set up.
	Mode SearchMode
	// Limit defaults to 5, and Hops to 1.
	Limit, Hops int
}

// Eval scores search by questions whose answers are known.
func (e *Engine) Eval(ctx context.Context, options EvalOptions) (evaluation Evaluation, err error) {
	if len(options.Questions) == 0 {
		return evaluation, result.Usagef("there are no questions")
	}
	for i, q := range options.Questions {
		if err := q.Check(); err != nil {
			return evaluation, result.Usagef("question %d: %v", i+1, err)
		}
	}
	request, err := e.searchRequest(SearchOptions{Mode: options.Mode, Limit: cmp.Or(options.Limit, 5), Hops: options.Hops})
	if err != nil {
		return evaluation, err
	}
	err = e.readGraph(ctx, func(r query.Reader) error {
		modes := []SearchMode{options.Mode}
		if options.Mode == "" {
			if modes = []SearchMode{Keyword, Graph}; r.Embedder != nil {
				modes = []SearchMode{Keyword, Vector, Hybrid, Graph}
			}
		}
		evaluation, err = r.Eval(ctx, options.Questions, modes, request)
		return err
	})
	return evaluation, err
}
