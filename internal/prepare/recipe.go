package prepare

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"graphsync/fact"
	"graphsync/internal/command"
	"graphsync/internal/config"
	"graphsync/internal/model"
	"graphsync/internal/parse"
	"graphsync/internal/redact"
	"graphsync/internal/result"
)

// Recipe holds the parser, the extractors, the enrichers and the embedder, with their
// fingerprints. It starts a program or an engine when that is first needed, and keeps it
// until Close. It is safe for concurrent use.
type Recipe struct {
	// Embedder is nil if there is none.
	Embedder *model.Embedder
	// ExtractorErr is set if an extractor's settings are wrong. The recipe can then serve only queries.
	ExtractorErr error
	// Budget counts the tokens of the model and the embedder.
	Budget *model.Budget

	settings   config.Config
	vocabulary *fact.Vocabulary
	parser     *parse.Parser
	masker     *redact.Masker
	extractors []*extractor
	enrichers  []*command.Program
	closers    []io.Closer

	// sources holds the settings of each source by name. Pools and recipes hold the results of poolOf and Of.
	sources        map[string]config.Source
	pools, recipes sync.Map
}

// NewRecipe checks the settings. An extractor that is not nil replaces theirs.
func NewRecipe(settings config.Config, vocabulary *fact.Vocabulary, masker *redact.Masker, extractor Extractor, getenv func(string) string) (*Recipe, error) {
	cache, _ := os.UserCacheDir() // without one, the PDF engine is compiled each time it starts
	if cache != "" {
		cache = filepath.Join(cache, "graph-sync")
	}
	r := &Recipe{
		settings: settings, vocabulary: vocabulary, masker: masker, sources: map[string]config.Source{},
		parser: parse.New(parse.Settings{OCRLanguages: settings.OCR.Languages, OCRDPI: settings.OCR.DPI, CacheDir: cache}),
		Budget: model.NewBudget(settings.Budget.MaxTokens),
	}
	r.closers = []io.Closer{r.parser}
	for _, s := range settings.Sources {
		r.sources[s.Name] = s
	}
	if err := r.chooseExtractors(extractor, getenv); err != nil {
		r.ExtractorErr = result.Usagef("extract: %w", err)
	}
	for _, each := range settings.Enrich {
		r.enrichers = append(r.enrichers, r.program(command.Settings{Command: each.Command, Identity: each.Identity, Timeout: each.Timeout}))
	}
	if err := r.chooseEmbedder(getenv); err != nil {
		return nil, result.Usagef("embed: %w", err)
	}
	return r, nil
}

func (r *Recipe) program(settings command.Settings) *command.Program {
	settings.Dir, settings.Workers = r.settings.Dir, r.settings.Workers
	program := command.New(settings)
	r.closers = append(r.closers, program)
	return program
}

func (r *Recipe) chooseEmbedder(getenv func(string) string) (err error) {
	s := r.settings.Embed
	if s == nil {
		return nil
	}
	r.Embedder, err = model.NewEmbedder(model.Embedding{
		Service: model.Service{
			BaseURL: s.BaseURL, Model: s.Model, APIVersion: s.APIVersion, Identity: s.Identity,
			Key:     model.FindKey(s.BaseURL, s.APIKeyEnv, getenv),
			Timeout: s.Timeout, RequestsPerMinute: s.RequestsPerMinute, TokensPerMinute: s.TokensPerMinute, Budget: r.Budget,
		},
		Dimensions: s.Dimensions, Shorten: s.Shorten, BatchSize: s.BatchSize, QueryPrefix: s.QueryPrefix, PassagePrefix: s.PassagePrefix,
	})
	return err
}

// Pays reports whether any stage calls a program or a service.
func (r *Recipe) Pays() bool {
	return anyPaid(r.extractors) || r.Embedder != nil || len(r.enrichers) > 0
}

// MaxChars is the size of the longest passage.
func (r *Recipe) MaxChars() int { return r.settings.Split.MaxChars }

// Close stops the programs and engines that were started.
func (r *Recipe) Close() error {
	failures := make([]error, len(r.closers))
	var closing sync.WaitGroup
	for i, closer := range r.closers {
		closing.Go(func() { failures[i] = closer.Close() })
	}
	closing.Wait()
	return errors.Join(failures...)
}
