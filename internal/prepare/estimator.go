package prepare

import (
	"context"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// estimator is the supplier that does no work, and lists what the buyer would do.
type estimator struct{ *Preparer }

func unpaid(stage manifest.Stage, input string, work result.Estimate) result.Unpaid {
	return result.Unpaid{Key: fact.Fingerprint(string(stage), input), Estimate: work}
}

func (e estimator) parse(ctx context.Context, d *Draft, key manifest.Key, how decoding) error {
	_, err := e.readSnapshot(ctx, d, how, func(page manifest.Key, _ func() (string, error)) (string, error) {
		d.Unpaid = append(d.Unpaid, unpaid(manifest.OCR, page.Input, result.Estimate{OCR: 1}))
		return "The text of the scanned page " + page.Input + ".", nil // it counts as one passage, unlike any other
	})
	d.Unpaid = append(d.Unpaid, unpaid(manifest.Parse, key.Input+key.Fingerprint, result.Estimate{Parse: 1}))
	return err
}

func (estimator) extract(_ context.Context, d *Draft, passages []extraction) error {
	for _, x := range passages {
		input := x.passage.InputTo(fact.Extractor)
		for m, e := range d.pool.members {
			if in := e.view(input); x.replies[m] == nil {
				d.Unpaid = append(d.Unpaid, unpaid(manifest.Extract, in.Digest()+e.fingerprint, e.estimate(in)))
			}
		}
		if n := len(d.pool.enrichers) - x.enriched; n > 0 {
			d.Unpaid = append(d.Unpaid, unpaid(manifest.Enrich, input.Digest()+d.pool.extraction, result.Estimate{Enrich: n}))
		}
	}
	return nil
}

func (e *extractor) estimate(in fact.Input) result.Estimate {
	work := result.Estimate{Extract: 1}
	if e.llm != nil {
		work.InputTokens, work.OutputTokens = e.llm.Estimate(in)
		work.Cost = e.settings.Cost(work.InputTokens, work.OutputTokens)
	}
	return work
}

func (e estimator) embed(_ context.Context, passages []*fact.Passage) (work []result.Unpaid, _ error) {
	for _, p := range passages {
		input := p.InputTo(fact.Embedder)
		tokens := e.recipe.Embedder.Estimate(input.String())
		work = append(work, unpaid(manifest.Embed, input.Digest(), result.Estimate{Embed: 1, EmbedTokens: tokens, Cost: e.recipe.settings.Embed.Cost(tokens)}))
	}
	return work, nil
}
