package sync

import (
	"context"

	"graphsync/internal/distribute"
	"graphsync/internal/result"
)

// Work does the costly stages for whoever refreshes under the same setting distribute, until ctx ends, which is no error. It then
// finishes the calls that it has begun. It needs no state folder, no Neo4j and no upstream, and runs only the commands of its own settings.
func (e *Engine) Work(ctx context.Context) error {
	if e.settings.Distribute == nil {
		return result.Usagef("a worker needs the setting distribute, as in {temporal: \"127.0.0.1:7233\", store: /shared/folder}: give it the settings of the host that refreshes")
	}
	return e.withResources(func(r *resources) error {
		if r.recipe.ExtractorErr != nil {
			return r.recipe.ExtractorErr
		}
		if err := distribute.Work(ctx, e.distribution(), r.recipe, e.settings.Workers); ctx.Err() == nil {
			return err
		}
		return nil
	})
}

// Distribution says who is working and what is queued. It is nil without the setting distribute.
func (e *Engine) Distribution(ctx context.Context) (d *Distribution, _ error) {
	if e.settings.Distribute == nil {
		return nil, nil
	}
	err := e.withResources(func(r *resources) error {
		d = new(distribute.Describe(ctx, e.distribution(), e.settings.State, r.recipe.Needs()))
		return nil
	})
	return d, err
}

func (e *Engine) distribution() distribute.Settings {
	s := distribute.Settings{Getenv: e.options.Getenv, Log: e.log}
	if e.settings.Distribute != nil {
		s.Distribute = *e.settings.Distribute
	}
	return s
}

func (e *Engine) coordinator(s openState) *distribute.Coordinator {
	return &distribute.Coordinator{Settings: e.distribution(), State: e.settings.State, Collection: e.settings.Collection, Ledger: s.ledger, Events: s.events, Budget: s.recipe.Budget}
}
