package sync

import (
	"cmp"
	"context"
	"fmt"

	"graphsync/internal/failpoint"
	"graphsync/internal/graph"
	"graphsync/internal/pipeline"
	"graphsync/internal/plan"
	"graphsync/internal/prepare"
	"graphsync/internal/publish"
	"graphsync/internal/result"
	"graphsync/internal/source"
)

// openPublisher connects to the collection, and binds the state folder to it.
func (e *Engine) openPublisher(ctx context.Context, s openState, sources []string) (publish.Publisher, error) {
	store, err := e.dial(ctx, s.resources)
	if err != nil {
		return publish.Publisher{}, err
	}
	wanted := graph.Shared{Folding: e.schema.Folding, Language: e.settings.Language}
	wanted.Embedder, wanted.Dimensions = s.recipe.Embedding()
	// Reading the collection's state proves the database's name, so a misspelt one is not bound.
	publisher, err := publish.Open(ctx, publish.Settings{
		Graph: store, Ledger: s.ledger, Events: s.events, Target: s.mode.target(failpoint.From(ctx)), Run: s.run,
		Collection: e.settings.Collection, Wanted: wanted, PublicURLs: e.settings.PublicURLs(), Sources: sources, Owner: e.owner(), Window: e.settings.Guard.Window,
	})
	if err != nil {
		return publisher, err
	}
	return publisher, e.bind(ctx, s.ledger, s.binding, publisher.Mirror)
}

// pipelineOptions say how a command wants its pipeline.
type pipelineOptions struct {
	// remembered holds the folders and repositories from command lines that are sources.
	remembered map[string]string
	// needSources refuses to connect if there is none.
	needSources bool
	// thorough reads all of the graph's pointers, whatever its revision says.
	thorough bool
}

// withPipeline runs a command on a pipeline whose ledger agrees with the graph. After a purge, it erases the local server's files.
func (e *Engine) withPipeline(ctx context.Context, s openState, wanted pipelineOptions, command func(*pipeline.Pipeline) error) error {
	erase := false
	err := e.openPipeline(ctx, s, wanted, func(p *pipeline.Pipeline) (err error) {
		if err = command(p); err == nil {
			erase, err = e.decideServerErasure(ctx, p)
		}
		return err
	})
	if err != nil || !erase || s.mode.preview {
		return err
	}
	return e.eraseServer(ctx, s, wanted)
}

func (e *Engine) openPipeline(ctx context.Context, s openState, wanted pipelineOptions, command func(*pipeline.Pipeline) error) (err error) {
	corrections, err := e.readCorrections()
	if err != nil {
		return err
	}
	given := map[string]source.Upstream{}
	for name, upstream := range e.options.Upstreams {
		given[name] = upstream
	}
	sources, err := source.Open(source.Settings{Config: e.settings, Remembered: wanted.remembered, Given: given, Getenv: e.options.Getenv}, s.ledger, s.events)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, sources.Close()) }()
	if wanted.needSources && len(sources.Known()) == 0 {
		return source.ErrNone()
	}
	connected := s.events.Phase("connect")
	publisher, err := e.openPublisher(ctx, s, sources.Known())
	if err == nil {
		err = publisher.Mirror.Reconcile(ctx, wanted.thorough)
	}
	if connected(); err != nil {
		return err
	}
	p := &pipeline.Pipeline{
		Policy: e.policy(s.recipe), Recipe: s.recipe, Sources: sources, Corrections: corrections, Estimator: prepare.NewEstimator(s.recipe, s.ledger, s.events),
		Publisher: publisher, Ledger: s.ledger, Events: s.events, Settings: e.settingsDigest(s.recipe, corrections),
	}
	workers := e.coordinator(s)
	switch {
	case !s.mode.pays:
		p.Preparer = p.Estimator
	case e.settings.Distribute == nil:
		p.Preparer = prepare.New(s.recipe, s.ledger, s.events)
	default:
		p.Preparer = prepare.NewDistributed(s.recipe, s.ledger, s.events, workers)
	}
	if !s.mode.preview {
		p.EraseStore = workers.Erase
	}
	return cmp.Or(command(p), workers.Close(ctx), e.recordEffect(ctx, publisher, s.events))
}

func (e *Engine) recordEffect(ctx context.Context, publisher publish.Publisher, events *result.Recorder) error {
	effect, err := publisher.Collection.Effect(ctx, e.masker)
	events.Update(func(r *Report) { r.Graph = effect })
	return err
}

// withOthers adds the counts of others' data to the notices of a result that has no field for them.
func withOthers(notices []string, o Others) []string {
	if o == (Others{}) {
		return notices
	}
	return append(notices, fmt.Sprintf("of what others wrote: archived %d, put back %d, dropped as credentials %d", o.Archived, o.PutBack, o.Credentials))
}

func (e *Engine) policy(recipe *prepare.Recipe) plan.Policy {
	return plan.Policy{
		Recipe: plan.Recipe{
			Of: recipe.Of, Upgraded: recipe.Upgraded, Extractors: recipe.ExtractorsOf,
		},
		Guard: e.settings.Guard, HoldChanges: e.settings.OnChange == "hold", MaxAttempts: e.settings.MaxAttempts, Now: e.options.Now(),
	}
}
