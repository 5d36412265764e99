package sync

import (
	"context"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/manifest"
)

// quote takes the place of paid calls: given one, preparation uses what
// checkpoints it has and notes what it would have bought. One goroutine uses it.
type quote struct {
	run      *run
	estimate Estimate
	// unpaid counts every missing reply; the estimate counts equal texts once.
	unpaid int
	noted  map[string]bool
}

func (r *run) newQuote() *quote { return &quote{run: r, noted: map[string]bool{}} }

func (q *quote) first(stage manifest.Stage, input string) bool {
	key := fact.Fingerprint(string(stage), input)
	defer func() { q.noted[key] = true }()
	return !q.noted[key]
}

// facts notes a passage whose calls would start at the given stage: 0 for
// extraction, or the number of an enricher.
func (q *quote) facts(text string, from int) {
	q.unpaid++
	if !q.first(manifest.Extract, text) {
		return
	}
	recipe := q.run.recipe
	q.estimate.Enrich += len(recipe.enrichers) - max(0, from-1)
	if from > 0 {
		return
	}
	q.estimate.Extract++
	if recipe.llm != nil {
		input, output := recipe.llm.Estimate(text)
		q.estimate.InputTokens, q.estimate.OutputTokens = q.estimate.InputTokens+input, q.estimate.OutputTokens+output
	}
}

func (q *quote) vector(text string) {
	if q.first(manifest.Embed, text) {
		q.estimate.Embed++
		q.estimate.EmbedTokens += q.run.recipe.embedder.Estimate(text)
	}
}

func (q *quote) total() *Estimate {
	total, settings := q.estimate, q.run.settings
	total.Cost = float64(total.InputTokens)*settings.Extract.InputPrice + float64(total.OutputTokens)*settings.Extract.OutputPrice
	if settings.Embed != nil {
		total.Cost += float64(total.EmbedTokens) * settings.Embed.Price
	}
	total.Cost /= 1e6
	return &total
}

// quoteVectors notes the published passages that a change of embedder has yet to embed.
func (r *run) quoteVectors(ctx context.Context, q *quote) error {
	if r.recipe.embedder == nil || r.state.Revision == "" || r.state.Embedder == r.recipe.embedding() && r.state.Vectors == "" {
		return nil
	}
	for after := graph.Cursor(""); ; {
		stored, next, err := r.passagePage(ctx, after, graph.Text)
		if err != nil || len(stored) == 0 {
			return err
		}
		for _, p := range stored {
			if err := r.embed(ctx, []fact.Passage{p.Passage}, q); err != nil {
				return err
			}
		}
		after = next
	}
}

// previewRefresh reports plans, and estimates their work, without applying them.
func (r *run) previewRefresh(ctx context.Context, plans []*plan) error {
	r.listSteps = true
	steps, err := r.arrears()
	if err != nil {
		return err
	}
	for _, p := range plans {
		r.report.Documents.Unchanged += p.proven
		r.report.Holds = append(r.report.Holds, p.holds(r.settings.Guard)...)
		for i := range p.steps {
			steps = append(steps, &p.steps[i])
		}
	}
	quote := r.newQuote()
	for i, s := range steps {
		work := *s
		if s.action == Waiting || s.action == Moved && s.make == carry { // held back by the gate, whose price a preview is asked for
			work.make = build
		}
		if work.make == build || work.make == carry {
			if _, err := r.prepare(ctx, &work, quote); fatal(ctx, err) {
				return err
			} else if err != nil {
				s.action, s.reason, s.fresh, s.row.Failure.Since = Failed, err.Error(), true, r.started
			}
		}
		r.account(s)
		r.options.Progress("estimating", i+1, len(steps))
	}
	if err := r.quoteVectors(ctx, quote); err != nil {
		return err
	}
	r.report.Estimate = quote.total()
	return nil
}
