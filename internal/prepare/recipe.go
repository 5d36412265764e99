package prepare

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"graphsync/fact"
	"graphsync/internal/command"
	"graphsync/internal/config"
	"graphsync/internal/ground"
	"graphsync/internal/model"
	"graphsync/internal/parse"
	"graphsync/internal/redact"
	"graphsync/internal/result"
	"graphsync/internal/rules"
)

// Extractor is sync.Extractor.
type Extractor interface {
	Fingerprint() string
	Extract(ctx context.Context, text string) (fact.Reply, error)
}

// Recipe holds the parser, the extractor, the enrichers and the embedder, with their
// fingerprints. It starts a program or an engine when that is first needed, and keeps it
// until Close. It is safe for concurrent use.
type Recipe struct {
	// Rules is nil unless they are the extractor, and Embedder is nil if there is none.
	Rules    *rules.Extractor
	Embedder *model.Embedder
	// Extraction is the extractor's fingerprint.
	Extraction string
	// ExtractorErr is set if the extractor's settings are wrong. The recipe can then serve only queries.
	ExtractorErr error
	// Budget counts the tokens of the model and the embedder.
	Budget *model.Budget

	settings   config.Config
	vocabulary *fact.Vocabulary
	parser     *parse.Parser
	masker     *redact.Masker
	// extractor is nil for the rules. If it is a model, llm is set too.
	extractor func(context.Context, fact.Input) (fact.Reply, error)
	llm       *model.Extractor
	grounded  bool
	enrichers []enricher
	// sendTo holds the stages that are sent a passage's context. Enrichers get it only if the settings say so outright.
	sendTo          fact.Receivers
	enrichInContext bool
	closers         []io.Closer

	// claiming is the fingerprint of all that leads from a passage's input to its claims.
	claiming string
	// sources holds the settings of each source by name, and recipes the results of Of.
	sources map[string]config.Source
	recipes sync.Map
}

type enricher struct {
	*command.Program
	// fingerprint covers the extractor and the enrichers before this one too.
	fingerprint string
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
	if err := r.chooseExtractor(extractor, getenv); err != nil {
		r.ExtractorErr = result.Usagef("extract: %w", err)
	}
	r.chooseReceivers()
	chain := r.Extraction
	for _, each := range settings.Enrich {
		program := r.program(command.Settings{Command: each.Command, Identity: each.Identity, Timeout: each.Timeout})
		chain = fact.Fingerprint(chain, program.Fingerprint())
		if r.enrichInContext {
			chain = fact.Fingerprint(chain, "in context")
		}
		r.enrichers = append(r.enrichers, enricher{program, chain})
	}
	if r.grounded {
		chain = fact.Fingerprint(chain, "grounded", ground.Version)
	}
	r.claiming = fact.Fingerprint(chain, vocabulary.Fingerprint())
	if err := r.chooseEmbedder(getenv); err != nil {
		return nil, result.Usagef("embed: %w", err)
	}
	return r, nil
}

// chooseReceivers counts the embedder in while there is none, so that adding one builds no document again.
func (r *Recipe) chooseReceivers() {
	asked := r.settings.Extract.Context
	r.enrichInContext = asked != nil && *asked
	if r.enrichInContext || asked == nil && r.ByModel() {
		r.sendTo |= fact.Extractor
	}
	if r.settings.Embed == nil || r.settings.Embed.Context {
		r.sendTo |= fact.Embedder
	}
}

func (r *Recipe) program(settings command.Settings) *command.Program {
	settings.Dir, settings.Workers = r.settings.Dir, r.settings.Workers
	program := command.New(settings)
	r.closers = append(r.closers, program)
	return program
}

func (r *Recipe) chooseExtractor(given Extractor, getenv func(string) string) (err error) {
	var fingerprint string
	switch s := r.settings.Extract; {
	case given != nil:
		fingerprint = given.Fingerprint()
		r.extractor = func(ctx context.Context, in fact.Input) (fact.Reply, error) { return given.Extract(ctx, in.String()) }
	case s.Kind == "command":
		program := r.program(command.Settings{Command: s.Command, Identity: s.Identity, Timeout: s.Timeout})
		fingerprint = program.Fingerprint()
		r.extractor = program.Extract
	case s.Kind == "llm":
		if r.llm, err = r.newModel(s, getenv); err != nil {
			return err
		}
		fingerprint, r.grounded = r.llm.Fingerprint(), s.Grounding
		r.extractor = r.llm.Extract
	default:
		if r.Rules, err = rules.New(s.Rules); err == nil {
			r.Extraction = fact.Fingerprint("rules", r.Rules.Fingerprint())
		}
		return err
	}
	r.Extraction = fact.Fingerprint("extractor", fingerprint)
	return nil
}

func (r *Recipe) newModel(s config.Extract, getenv func(string) string) (*model.Extractor, error) {
	prompt, err := config.ReadPrompt(s.PromptFile)
	if err != nil {
		return nil, err
	}
	return model.NewExtractor(model.Extraction{
		Service: model.Service{
			BaseURL: s.BaseURL, Model: s.Model, APIVersion: s.APIVersion, Identity: s.Identity,
			Key:     model.FindKey(s.BaseURL, s.APIKeyEnv, getenv),
			Timeout: s.Timeout, RequestsPerMinute: s.RequestsPerMinute, TokensPerMinute: s.TokensPerMinute, Budget: r.Budget,
		},
		Reply: s.Reply, Prompt: prompt, MaxOutputTokens: s.MaxOutputTokens,
		Labels: r.settings.Schema.Labels, Relationships: r.settings.Schema.Relationships,
	})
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

// ByModel reports whether the extractor is a model.
func (r *Recipe) ByModel() bool { return r.llm != nil }

// Pays reports whether any stage calls a program or a service.
func (r *Recipe) Pays() bool { return r.Rules == nil || r.Embedder != nil || len(r.enrichers) > 0 }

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
