package sync

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"graphsync/internal/query"
	"graphsync/internal/result"
)

// MaxHits is the largest limit of a search.
const MaxHits = 1000

// SearchOptions describe a search. The query is plain text.
type SearchOptions struct {
	Query string
	Mode  SearchMode
	// Limit defaults to 10.
	Limit int
}

// Search finds passages. It sees one whole generation of each document, even
// while a refresh commits.
func (e *Engine) Search(ctx context.Context, options SearchOptions) (found SearchResult, err error) {
	limit := cmp.Or(options.Limit, 10)
	switch {
	case strings.TrimSpace(options.Query) == "":
		return found, result.Usagef("give the words to search for")
	case limit < 1 || limit > MaxHits:
		return found, result.Usagef("--limit %d: give a number from 1 to %d", limit, MaxHits)
	case !slices.Contains([]SearchMode{"", Keyword, Vector, Hybrid}, options.Mode):
		return found, result.Usagef("--mode %s: give keyword, vector or hybrid", options.Mode)
	}
	err = e.readGraph(ctx, func(r query.Reader) error {
		found, err = r.Search(ctx, options.Query, options.Mode, limit)
		return err
	})
	return found, err
}

// WhyOptions name an entity, or with Type and Other a relationship between two.
type WhyOptions struct {
	Name, Type, Other string
	// Limit bounds each list of passages. It defaults to 5.
	Limit int
}

// Why finds names as a person types them, and says where their facts come from.
func (e *Engine) Why(ctx context.Context, options WhyOptions) (explanation Explanation, err error) {
	if options.Limit < 0 {
		return explanation, result.Usagef("--limit %d: give a number above 0", options.Limit)
	}
	err = e.readGraph(ctx, func(r query.Reader) error {
		explanation, err = r.Why(ctx, options.Name, options.Type, options.Other, cmp.Or(options.Limit, 5))
		return err
	})
	return explanation, err
}

// Export writes the collection as sorted JSON Lines, with no bookkeeping, times or
// local paths, so that two graphs can be compared with diff. If commits keep it
// from seeing one revision, each document and each entity is still whole, and it logs a warning.
func (e *Engine) Export(ctx context.Context, w io.Writer) error {
	return e.readGraph(ctx, func(r query.Reader) error {
		oneRevision, err := r.Export(ctx, w)
		if err == nil && !oneRevision {
			e.log.Warn("the collection kept changing, so the export is not of one revision: each document and each entity in it is whole")
		}
		return err
	})
}

func (e *Engine) readGraph(ctx context.Context, read func(query.Reader) error) error {
	if err := e.requireGraph(); err != nil {
		return err
	}
	return e.withResources(func(s *resources) error {
		store, err := e.dial(ctx, s)
		if err != nil {
			return err
		}
		publicURLs := map[string]string{}
		for _, source := range e.settings.Sources {
			publicURLs[source.Name] = source.PublicURL
		}
		return read(query.Reader{
			Graph: store, Vocabulary: e.schema.Vocabulary, Aliases: e.schema.Aliases, PublicURLs: publicURLs,
			Sites: s.recipe.Sites(), RulesFor: s.recipe.RulesFor, Several: len(s.recipe.Names()) > 1, Embedder: s.recipe.Embedder,
		})
	})
}
