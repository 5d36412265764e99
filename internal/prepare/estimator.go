package prepare

import (
	"context"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// estimator is the supplier that does no work, and lists what the buyer would do.
type estimator struct{ recipe *Recipe }

func unpaid(stage manifest.Stage, input string, work result.Estimate) result.Unpaid {
	return result.Unpaid{Key: fact.Fingerprint(string(stage), input), Estimate: work}
}

func (estimator) recognize(d *Draft, key manifest.Key, _ func() (string, error)) (string, error) {
	d.Unpaid = append(d.Unpaid, unpaid(manifest.OCR, key.Input, result.Estimate{OCR: 1}))
	return "The text of the scanned page " + key.Input + ".", nil // it counts as one passage, unlike any other
}

func (estimator) parsed(d *Draft, key manifest.Key, _ []string) error {
	d.Unpaid = append(d.Unpaid, unpaid(manifest.Parse, key.Input+key.Fingerprint, result.Estimate{Parse: 1}))
	return nil
}

func (e estimator) extract(_ context.Context, d *Draft, passages []unextracted) error {
	for _, p := range passages {
		input := p.passage.InputTo(fact.Extractor)
		work := result.Estimate{Enrich: len(e.recipe.enrichers) - max(0, p.stage-1)}
		if p.stage == 0 {
			work.Extract = 1
			if e.recipe.ByModel() {
				work.InputTokens, work.OutputTokens = e.recipe.llm.Estimate(input)
			}
		}
		d.Unpaid = append(d.Unpaid, unpaid(manifest.Extract, input.Digest(), work))
	}
	return nil
}

func (e estimator) embed(_ context.Context, passages []*fact.Passage) (work []result.Unpaid, _ error) {
	for _, p := range passages {
		input := p.InputTo(fact.Embedder)
		work = append(work, unpaid(manifest.Embed, input.Digest(), result.Estimate{Embed: 1, EmbedTokens: e.recipe.Embedder.Estimate(input.String())}))
	}
	return work, nil
}

// Price returns what an estimate costs at the prices in the settings.
func (r *Recipe) Price(e result.Estimate) float64 {
	cost := float64(e.InputTokens)*r.settings.Extract.InputPrice + float64(e.OutputTokens)*r.settings.Extract.OutputPrice
	if r.settings.Embed != nil {
		cost += float64(e.EmbedTokens) * r.settings.Embed.Price
	}
	return cost / 1e6
}
