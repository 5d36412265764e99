package sync

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"graphsync/internal/pipeline"
	"graphsync/internal/plan"
	"graphsync/internal/result"
	"graphsync/internal/source"
)

// TryOptions are the arguments of a trial.
type TryOptions struct {
	// Paths are the files and folders to try.
	Paths []string
}

// Try extracts some documents with today's settings, and says how the graph's facts would change. It publishes
// nothing and gives no consent. What it pays for is kept, so a later refresh does not pay for it again.
func (e *Engine) Try(ctx context.Context, options TryOptions) (trial Trial, _ error) {
	if len(options.Paths) == 0 {
		return trial, result.Usagef("give the files or folders to try")
	}
	paying := chooseMode(true)
	paying.pays = true
	scale := 1.0
	report, err := e.withSources(ctx, "try", paying, options.Paths, false, func(p *pipeline.Pipeline, selection source.Selection) (err error) {
		p.Policy.Trial, p.Policy.RetryFailed, p.Policy.HoldChanges = true, true, false
		var plans []plan.Plan
		for _, name := range slices.Sorted(maps.Keys(selection.Scopes)) {
			survey, err := p.Sources.Observe(ctx, source.Request{Source: name, Scope: selection.Scopes[name]})
			if err != nil {
				return err
			}
			plans = append(plans, p.Policy.Refresh(survey))
		}
		trial, scale, err = p.Try(ctx, plans...)
		return err
	})
	if trial.Report = report; err != nil {
		return trial, err
	}
	trial.Projected, err = e.project(ctx, options.Paths, scale)
	return trial, err
}

// project estimates a whole refresh. If the tried folder is in no source, it is all there is to refresh.
func (e *Engine) project(ctx context.Context, paths []string, scale float64) (Estimate, error) {
	whole := RefreshOptions{DryRun: true, AcceptRecipe: true, IgnoreUnadopted: true}
	report, err := e.Refresh(ctx, whole)
	if whole.Paths = paths; errors.As(err, new(*UsageError)) {
		report, err = e.Refresh(ctx, whole)
	}
	if err != nil {
		return Estimate{}, err
	}
	work := *report.Estimate
	scaled := func(tokens int) int { return int(math.Round(float64(tokens) * scale)) }
	work.InputTokens, work.OutputTokens = scaled(work.InputTokens), scaled(work.OutputTokens)
	embedding := 0.0
	if e.settings.Embed != nil {
		embedding = e.settings.Embed.Cost(work.EmbedTokens)
	}
	work.Cost = embedding + (work.Cost-embedding)*scale
	return work, nil
}
