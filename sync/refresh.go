package sync

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"graphsync/internal/backfill"
	"graphsync/internal/operate"
	"graphsync/internal/pipeline"
	"graphsync/internal/plan"
	"graphsync/internal/publish"
	"graphsync/internal/result"
	"graphsync/internal/source"
	"graphsync/manifest"
)

// RefreshOptions are the flags of a refresh.
type RefreshOptions struct {
	// Paths, if there are any, are the only files and folders to refresh. A folder that
	// lies in no source, or a repository's address, becomes one, and is remembered for later commands.
	Paths []string
	// Dir, if set, is one more of the Paths.
	Dir string
	// SwitchFolder lets a folder take the place of another that has the same name
	// and few of the same documents.
	SwitchFolder bool
	// DryRun plans and estimates. It calls no model and changes nothing.
	DryRun bool
	// Full reads every document and trusts no timestamp or validator.
	Full bool
	// RetryFailed gives parked documents their attempts back.
	RetryFailed bool
	// AcceptRecipe agrees to pay again after an upgrade or a change of model or
	// prompt, and to overrule the collection's settings.
	AcceptRecipe bool
	// Reextract replaces adopted claims with extracted ones.
	Reextract bool
	// IgnoreUnadopted pays for extraction although another pipeline's graph is there to adopt.
	IgnoreUnadopted bool
}

// Refresh brings the graph up to date with the sources. Documents that fail or are held
// make no error: the report names them. It is also valid beside an error.
func (e *Engine) Refresh(ctx context.Context, options RefreshOptions) (Report, error) {
	paths := withDir(options.Paths, options.Dir)
	return e.withSources(ctx, "refresh", chooseMode(options.DryRun), paths, options.Full, func(p *pipeline.Pipeline, selection source.Selection) error {
		if options.DryRun { // its report names each document, and has an estimate even if that is zero
			p.Events.ListSteps()
			p.Events.Estimate([]result.Unpaid{{}})
		}
		return e.refresh(ctx, p, selection, options)
	})
}

func withDir(paths []string, dir string) []string {
	if dir == "" {
		return paths
	}
	return append(slices.Clip(paths), dir)
}

// withSources runs a command that reads the sources, with the folders among paths added to them.
func (e *Engine) withSources(ctx context.Context, operation string, m mode, paths []string, thorough bool, command func(*pipeline.Pipeline, source.Selection) error) (Report, error) {
	if _, err := e.selectSources(paths); err != nil {
		return Report{Version: result.Version}, err
	}
	choose := func(remembered map[string]string) (source.Selection, error) {
		return source.Select(e.settings, remembered, paths)
	}
	return e.withSelection(ctx, operation, m, choose, thorough, command)
}

// selectSources needs no state folder, so that wrong paths are refused before one is made.
func (e *Engine) selectSources(paths []string) (source.Selection, error) {
	binding, err := manifest.ReadBinding(e.settings.State)
	if err != nil {
		return source.Selection{}, err
	}
	if len(paths)+len(e.settings.Sources)+len(e.options.Upstreams) == 0 && !manifest.Exists(e.settings.State) {
		return source.Selection{}, source.ErrNone()
	}
	return source.Select(e.settings, binding.Remembered, paths)
}

// withSelection runs a command on the sources that choose picks under the lock, given the remembered folders.
func (e *Engine) withSelection(
	ctx context.Context, operation string, m mode, choose func(map[string]string) (source.Selection, error), thorough bool, command func(*pipeline.Pipeline, source.Selection) error,
) (Report, error) {
	return e.withState(ctx, operation, m, func(s openState) error {
		selection, err := choose(s.binding.Remembered)
		if err != nil {
			return err
		}
		for _, notice := range selection.Notices {
			s.events.Notice("%s", notice)
		}
		return e.withPipeline(ctx, s, pipelineOptions{remembered: selection.Remembered, needSources: true, thorough: thorough}, func(p *pipeline.Pipeline) error {
			if err := p.Sources.CheckMissing(selection); err != nil {
				return err
			}
			return command(p, selection)
		})
	})
}

func (e *Engine) refresh(ctx context.Context, p *pipeline.Pipeline, selection source.Selection, options RefreshOptions) error {
	p.Policy.RetryFailed, p.Policy.Reextract, p.Accept = options.RetryFailed, options.Reextract, options.AcceptRecipe
	p.AcceptOnce = e.options.MaxTokens != 0
	if err := backfill.CheckFinished(p.Publisher.Collection.State()); err != nil {
		return err
	}
	if err := backfill.CheckUnadopted(ctx, p, e.schema, options.IgnoreUnadopted); err != nil {
		return err
	}
	authority := publish.OwnChange
	if options.AcceptRecipe {
		authority = publish.AnyChange
	}
	refilled, err := p.Begin(ctx, authority)
	if err != nil {
		return err
	}
	republished, err := p.Correct(ctx)
	if err != nil {
		return err
	}
	maps.Copy(republished, refilled)
	names := slices.Sorted(maps.Keys(selection.Scopes))
	if len(names) == 0 {
		if names, err = p.Sources.All(p.Publisher.Collection.Owns); err != nil {
			return err
		}
	}
	plans := make([]plan.Plan, len(names))
	for i, name := range names {
		request := source.Request{Source: name, Scope: selection.Scopes[name], Full: options.Full, SwitchFolder: options.SwitchFolder, Refilled: republished, Watch: selection.Watch}
		if !options.Reextract { // an adopted document is rebuilt although it is unchanged
			request.Recipe = p.Recipe.Of
		}
		survey, err := p.Sources.Observe(ctx, request)
		if err != nil {
			return err
		}
		plans[i] = p.Policy.Refresh(survey)
	}
	if err := p.Sources.Remember(); err != nil {
		return err
	}
	outcomes, err := p.Run(ctx, "publishing", plans...)
	if err != nil {
		return err
	}
	if !options.DryRun {
		effect, err := p.Publisher.Collection.Effect(ctx, e.masker)
		if err = cmp.Or(err, p.NoteLosses(ctx, outcomes, effect)); err != nil {
			return err
		}
	}
	if err := p.FillVectors(ctx); err != nil {
		return err
	}
	if err := operate.ErasePurged(ctx, p); err != nil {
		return err
	}
	for _, name := range names {
		if err := p.RecordPermalink(ctx, name); err != nil {
			return err
		}
	}
	for _, name := range names {
		if err := p.RecordSuccess(name, len(selection.Scopes[name]) == 0); err != nil {
			return err
		}
	}
	if options.DryRun { // the checks below go by what was published
		return nil
	}
	return cmp.Or(p.CheckMappings(), p.NoteIdleCorrections(ctx))
}
