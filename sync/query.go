package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"graphsync/internal/cite"
	"graphsync/internal/graph"
	"graphsync/internal/query"
	"graphsync/internal/result"
)

// ShowOptions name a document by its id, or else an entity.
type ShowOptions struct {
	Name string
	// Entity takes a document's id for the name of its Page.
	Entity bool
	// Document takes Name for nothing but a document's id.
	Document bool
	// Offset and Limit select some of a document's passages, by default all, or some of an entity's relationships, by default 50.
	Offset, Limit int
	// Passage is a source id. If the document has it, the page of Limit passages that holds it takes the place of Offset.
	Passage string
	// Facts gives each passage of a document the facts that it states.
	Facts bool
}

// Show returns a document's passages in order, or an entity's values and relationships with their citations.
func (e *Engine) Show(ctx context.Context, options ShowOptions) (shown Shown, err error) {
	if strings.TrimSpace(options.Name) == "" {
		return shown, result.Usagef("give an entity's name, or a document's id")
	}
	if err := checkPage(options.Offset, options.Limit); err != nil {
		return shown, err
	}
	err = e.readGraph(ctx, func(r query.Reader) error {
		shown, err = r.Show(ctx, query.ShowRequest(options))
		return err
	})
	return shown, err
}

func checkPage(offset, limit int) error {
	if limit < 0 || offset < 0 || max(limit, offset) > math.MaxInt32 {
		return result.Usagef("give --limit and --offset numbers from 0 to %d", math.MaxInt32)
	}
	return nil
}

// Schema counts the types of entity and relationship in the collection, and their properties.
func (e *Engine) Schema(ctx context.Context) (schema Schema, err error) {
	err = e.readGraph(ctx, func(r query.Reader) error {
		schema, err = r.Schema(ctx)
		return err
	})
	schema.Collection = e.settings.Collection
	return schema, err
}

// WhyOptions name an entity, or with Type and Other a relationship between two.
type WhyOptions struct {
	Name, Type, Other string
	// Limit bounds each list of passages. It defaults to 5. Offset skips the first of each.
	Limit, Offset int
}

// Why finds names as a person types them, and says where their facts come from. Of what
// the graph has lost, it says when and why that went.
func (e *Engine) Why(ctx context.Context, options WhyOptions) (explanation Explanation, err error) {
	if options.Limit < 0 {
		return explanation, result.Usagef("--limit %d: give a number above 0", options.Limit)
	}
	if err := checkPage(options.Offset, 0); err != nil {
		return explanation, err
	}
	err = e.readGraph(ctx, func(r query.Reader) error {
		explanation, err = r.Why(ctx, options.Name, options.Type, options.Other, options.Offset, cmp.Or(options.Limit, 5))
		if !errors.As(err, new(*UsageError)) && !errors.Is(err, graph.ErrNoCollection) {
			return err
		}
		withdrawn, historyErr := e.withdrawals(ctx, r, options)
		switch {
		case len(withdrawn) > 0 || errors.As(historyErr, new(*UsageError)):
			explanation.Facts, explanation.Withdrawn = []Explained{}, withdrawn
			return historyErr
		case historyErr != nil:
			return fmt.Errorf("%w; and the history cannot be read: %w", err, historyErr)
		}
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
		return read(query.Reader{Graph: store, Citing: e.citing(s), PublicURLs: e.settings.PublicURLs(), Several: len(s.recipe.Names()) > 1, Embedder: s.recipe.Embedder})
	})
}

func (e *Engine) citing(s *resources) cite.Settings {
	return cite.Settings{Vocabulary: e.schema.Vocabulary, Aliases: e.schema.Aliases, Sites: s.recipe.Sites(), RulesFor: s.recipe.RulesFor}
}

// Ping returns nil if the collection can be read now.
func (e *Engine) Ping(ctx context.Context) error {
	return e.readGraph(ctx, func(r query.Reader) error {
		_, _, err := r.Graph.State(ctx, "")
		return err
	})
}
