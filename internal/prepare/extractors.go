package prepare

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"graphsync/fact"
	"graphsync/internal/command"
	"graphsync/internal/config"
	"graphsync/internal/ground"
	"graphsync/internal/model"
	"graphsync/internal/records"
	"graphsync/internal/rules"
)

// Extractor is sync.Extractor.
type Extractor interface {
	Fingerprint() string
	Extract(ctx context.Context, text string) (fact.Reply, error)
}

// extractor is one entry of the setting extract. Exactly one of rules, records and call is set.
type extractor struct {
	settings config.Extract
	// name starts with the kind, and is unique among the recipe's extractors.
	name    string
	matches func(id string) bool
	// fingerprint is that of its checkpoints.
	fingerprint string

	rules   *rules.Extractor
	records *records.Extractor
	call    func(context.Context, fact.Input) (fact.Reply, error)
	// llm is set if call is a model's.
	llm *model.Extractor
	// program is set if call is a command's.
	program *command.Program

	// alone and pooled are what a generation stores as Claiming if this is its only
	// extractor and it has no enricher, and if this is one of several.
	alone, pooled string
}

func (e *extractor) grounded() bool { return e.llm != nil && e.settings.Grounding }

// askedForContext reports whether the settings turn the context on outright.
func (e *extractor) askedForContext() bool { return e.settings.Context != nil && *e.settings.Context }

func (e *extractor) inContext() bool {
	return e.askedForContext() || e.settings.Context == nil && e.llm != nil
}

// view returns what the extractor is sent of an input.
func (e *extractor) view(in fact.Input) fact.Input {
	if !e.inContext() {
		in.Context = ""
	}
	return in
}

// chooseExtractors makes the settings' extractors, or the given one in their place.
func (r *Recipe) chooseExtractors(given Extractor, getenv func(string) string) error {
	all := r.settings.Extract
	if given != nil {
		all = []config.Extract{{}}
		if len(r.settings.Extract) == 1 {
			all[0].Context = r.settings.Extract[0].Context
		}
	}
	for _, s := range all {
		e := &extractor{settings: s, name: s.Kind, matches: s.Matcher()}
		if err := r.equip(e, given, getenv); err != nil {
			return err
		}
		for base, n := e.name, 2; slices.ContainsFunc(r.extractors, func(other *extractor) bool { return other.name == e.name }); n++ {
			e.name = fmt.Sprintf("%s (%d)", base, n)
		}
		e.alone = r.claimingAfter(e.fingerprint, e.grounded())
		e.pooled = fact.Fingerprint(e.alone, e.name, strconv.FormatBool(e.inContext()))
		r.extractors = append(r.extractors, e)
	}
	return nil
}

// claimingAfter adds grounding and the schema to the fingerprint of some replies.
func (r *Recipe) claimingAfter(replies string, grounded bool) string {
	if grounded {
		replies = fact.Fingerprint(replies, "grounded", ground.Version)
	}
	return fact.Fingerprint(replies, r.vocabulary.Fingerprint())
}

func (r *Recipe) equip(e *extractor, given Extractor, getenv func(string) string) (err error) {
	switch s := e.settings; {
	case given != nil:
		e.name, e.fingerprint = "program", fact.Fingerprint("extractor", given.Fingerprint())
		e.call = func(ctx context.Context, in fact.Input) (fact.Reply, error) { return given.Extract(ctx, in.String()) }
	case s.Kind == fact.ByCommand:
		program := r.program(command.Settings{Command: s.Command, Identity: s.Identity, Timeout: s.Timeout})
		e.program = program
		// The arguments are left out of the name, since one may be a secret.
		e.name, e.fingerprint, e.call = s.Kind+" "+filepath.Base(s.Command[0]), fact.Fingerprint("extractor", program.Fingerprint()), program.Extract
	case s.Kind == fact.ByModel:
		if e.llm, err = r.newModel(s, getenv); err == nil {
			e.name, e.fingerprint, e.call = s.Kind+" "+s.Model, fact.Fingerprint("extractor", e.llm.Fingerprint()), e.llm.Extract
		}
	case s.Kind == fact.ByRecords:
		if e.records, err = records.New(s.Records); err == nil {
			e.fingerprint = fact.Fingerprint("records", e.records.Fingerprint())
		}
	default:
		if e.rules, err = rules.New(s.Rules); err == nil {
			e.fingerprint = fact.Fingerprint("rules", e.rules.Fingerprint())
		}
	}
	return err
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

// Extraction identifies the extractors, with the documents that each is for.
func (r *Recipe) Extraction() string {
	if len(r.extractors) == 1 && len(r.extractors[0].settings.Match) == 0 {
		return r.extractors[0].fingerprint
	}
	var parts []string
	for _, e := range r.extractors {
		parts = append(parts, e.fingerprint, fact.Fingerprint(e.settings.Match...))
	}
	return fact.Fingerprint(parts...)
}

// Uses reports whether some extractor is of a kind.
func (r *Recipe) Uses(kind string) bool { return uses(r.extractors, kind) }

func uses(extractors []*extractor, kind string) bool {
	return slices.ContainsFunc(extractors, func(e *extractor) bool { return e.settings.Kind == kind })
}

func anyPaid(extractors []*extractor) bool {
	return slices.ContainsFunc(extractors, func(e *extractor) bool { return e.call != nil })
}

// RulesFor returns the rules that are for a document.
func (r *Recipe) RulesFor(id string) (all []*rules.Extractor) {
	for _, e := range r.extractors {
		if e.rules != nil && e.matches(id) {
			all = append(all, e.rules)
		}
	}
	return all
}

// Selective reports whether an extractor may be for no document, or may find nothing, by a slip in the settings.
func (r *Recipe) Selective() bool {
	return slices.ContainsFunc(r.extractors, func(e *extractor) bool { return e.records != nil || len(e.settings.Match) > 0 })
}

// Glob is one item of an extractor's match.
type Glob struct {
	Extractor, Text string
	Matches         func(id string) bool
}

// Globs lists those of all extractors.
func (r *Recipe) Globs() (all []Glob) {
	for _, e := range r.extractors {
		for _, text := range e.settings.Match {
			all = append(all, Glob{e.name, text, config.Extract{Match: []string{text}}.Matcher()})
		}
	}
	return all
}

// Names lists the names of all extractors.
func (r *Recipe) Names() []string { return namesOf(r.extractors) }

// NamesOf lists the names of a document's extractors.
func (r *Recipe) NamesOf(id string, format fact.Format) []string {
	return namesOf(r.poolOf(id, format).members)
}

func namesOf(extractors []*extractor) (names []string) {
	for _, e := range extractors {
		names = append(names, e.name)
	}
	return names
}

// SettingsFile is the name of the file that has the extractors' settings.
func (r *Recipe) SettingsFile() string { return filepath.Base(r.settings.File) }
