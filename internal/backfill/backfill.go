// Package backfill gives provenance to a graph that another pipeline wrote, in place and
// with no model call. It turns that graph into a plan, can take the adoption back, and
// tidies the nodes that no collection owns.
package backfill

import (
	"cmp"
	"context"
	"os"
	"strings"

	"graphsync/internal/adopt"
	"graphsync/internal/graph"
	"graphsync/internal/pipeline"
	"graphsync/internal/plan"
	"graphsync/internal/prepare"
	"graphsync/internal/publish"
	"graphsync/internal/result"
	"graphsync/internal/source"
	"graphsync/manifest"
)

// Schema is what the settings say about names and labels.
type Schema struct {
	adopt.Settings
	// Internal are the labels of nodes that are no entities.
	Internal []string
}

// Backfill adopts another pipeline's graph into a collection, or undoes that.
type Backfill struct {
	Schema Schema
	// Prefixes is the setting backfill.prefixes.
	Prefixes map[string]string
	// Staged holds the entries of the other pipeline's manifest.json by their ids, and is nil without one.
	Staged map[string]adopt.Staged

	Graph     *graph.Store
	Ledger    *manifest.Store
	Sources   *source.Set
	Pipeline  *pipeline.Pipeline
	Publisher publish.Publisher
	// Parser must be no estimator, since the evidence is the documents' real text.
	Parser *prepare.Preparer
	Events *result.Recorder
}

// ReadStaged reads the manifest.json at a path. The empty path gives nil.
func ReadStaged(path string) (staged map[string]adopt.Staged, err error) {
	if path == "" {
		return staged, nil
	}
	data, err := os.ReadFile(path)
	if err == nil {
		staged, err = adopt.ReadStaged(data)
	}
	if err != nil {
		return nil, result.Usagef("--manifest %s: %w; give the manifest.json of the other pipeline's staging folder", path, err)
	}
	return staged, nil
}

// Adopt attributes the graph to documents, and publishes those. With prune it then removes
// what no document gives evidence of. A run that was stopped goes on when it is started again.
func (b Backfill) Adopt(ctx context.Context, prune bool) (result.Backfilled, error) {
	state := b.Publisher.Collection.State()
	if state.Backfill == graph.Undoing {
		return result.Backfilled{}, CheckFinished(state)
	}
	// The collection is made only once there is something to adopt.
	if b.Publisher.Collection.Exists() {
		if _, err := b.Pipeline.Begin(ctx, publish.KeepSettings); err != nil {
			return result.Backfilled{}, err
		}
	}
	a, err := b.attribute(ctx, state.Backfill == graph.Adopted)
	if err == nil && prune {
		err = b.checkEvidence(a)
	}
	if err != nil {
		return result.Backfilled{}, err
	}
	report := a.summary()
	steps, err := b.planAdoption(ctx, a, &report)
	if err != nil {
		return report, err
	}
	if len(report.Unmatched) > 0 && len(a.plan.Strays) == len(a.foreign.Records) {
		b.Events.Notice("no path in the graph matches a document: if they have moved, map the old paths with backfill.prefixes")
	}
	if b.Publisher.Collection.Wanted.Embedder != "" && len(steps) > 0 {
		b.Events.Notice("the next refresh embeds the adopted passages, since the old vectors belong to other chunks")
	}
	if len(b.Pipeline.Corrections.Rules) > 0 && len(steps) > 0 {
		b.Events.Notice("the next refresh applies the corrections to the adopted facts")
	}
	if len(steps)+report.Repaired > 0 || state.Backfill == graph.Adopting {
		err = b.publish(ctx, a, steps)
	}
	if err != nil || !prune {
		return report, err
	}
	pruning := a.unattributed()
	report.Pruned = &result.Pruned{Nodes: len(pruning.Entities), Relationships: len(pruning.Relationships), Records: len(pruning.Records)}
	return report, b.Publisher.Foreign.Prune(ctx, plan.Confirmed(), pruning)
}

func (b Backfill) publish(ctx context.Context, a *attribution, steps []plan.Step) error {
	if err := b.createCollection(ctx); err != nil {
		return err
	}
	if err := b.setStage(ctx, graph.Adopting); err != nil {
		return err
	}
	if err := b.Publisher.Foreign.RelabelPages(ctx, a.relabelled()); err != nil {
		return err
	}
	if _, err := b.Pipeline.Run(ctx, "adopting", plan.OfSteps(steps)); err != nil {
		return err
	}
	if err := b.importFailures(a); err != nil {
		return err
	}
	return b.setStage(ctx, graph.Adopted)
}

// createCollection first notes which indexes it will make, for an undoing to remove.
func (b Backfill) createCollection(ctx context.Context) error {
	if b.Publisher.Collection.Exists() {
		return nil
	}
	missing, err := b.Graph.MissingIndexes(ctx, b.Publisher.Collection.Wanted.Dimensions)
	if err != nil {
		return err
	}
	earlier, err := b.Ledger.Note(manifest.CreatedIndexes) // a run that died may have made some
	if err != nil {
		return err
	}
	if err := b.Ledger.SetNote(manifest.CreatedIndexes, earlier+" "+strings.Join(missing, " ")); err != nil {
		return err
	}
	_, err = b.Pipeline.Begin(ctx, publish.KeepSettings)
	return err
}

func (b Backfill) setStage(ctx context.Context, stage graph.BackfillStage) error {
	return b.Publisher.Collection.Update(ctx, func(state *graph.State) {
		if state.Backfill = stage; stage == graph.Adopting && state.Dimensions > 0 {
			state.Vectors = cmp.Or(state.Vectors, graph.Filling)
		}
	})
}

// importFailures carries over the attempts that the other pipeline spent on today's bytes.
func (b Backfill) importFailures(a *attribution) error {
	var rows []manifest.Document
	policy := b.Pipeline.Policy
	for id, c := range a.candidates {
		if c.entry == nil || c.entry.Status != "failed" {
			continue
		}
		row, err := b.Ledger.Document(id)
		if err != nil {
			return err
		}
		if row.Published.Recipe == "" && strings.EqualFold(c.entry.SHA256, row.Seen.SHA256) {
			row.Failure = manifest.Failure{
				Error: "it failed in the other pipeline", Since: policy.Now, Work: policy.Work(id, row.Seen),
				Attempts: c.entry.Attempts, Parked: c.entry.Attempts >= policy.MaxAttempts,
			}
			rows = append(rows, row)
		}
	}
	return b.Ledger.SaveRows("failure", rows)
}
