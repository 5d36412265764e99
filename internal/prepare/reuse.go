package prepare

import (
	"slices"
	"sync"

	"graphsync/fact"
	"graphsync/manifest"
)

// Another host's paid work, and ours after the checkpoints were lost, is only in the published generations.

// maker is a way of making claims that a stored generation can stand in for: an extractor, or a lone one with its enrichers.
type maker struct {
	extractor *extractor
	// alone holds the fingerprints of generations whose claims are all the maker's. Pooled, if
	// set, is that of generations in which they are the extractor's share.
	alone  []string
	pooled string
	// anyStored is asked once, since a generation that this command stores has checkpoints for its new work.
	anyStored func() (bool, error)
}

func (p *Preparer) makerOf(e *extractor, pool *pool) *maker {
	claiming, pooled := e.alone, e.pooled
	if pool.enrichesOne() {
		claiming, pooled = pool.whole, ""
	}
	if known, ok := p.makers.Load(claiming + pooled); ok {
		return known.(*maker)
	}
	m := &maker{extractor: e, alone: p.recipe.withFirstRelease(claiming), pooled: pooled, anyStored: sync.OnceValues(p.ledger.HasGenerations)}
	known, _ := p.makers.LoadOrStore(claiming+pooled, m)
	return known.(*maker)
}

// enrichesOne reports whether the pool's claims mix those of one extractor and the enrichers.
func (p *pool) enrichesOne() bool { return !p.several() && len(p.enrichers) > 0 }

func (m *maker) made(fingerprints []string) bool {
	return slices.ContainsFunc(fingerprints, func(f string) bool { return f == m.pooled || slices.Contains(m.alone, f) })
}

// Reuses reports whether a generation has paid work that a draft would take for equal inputs.
func (p *Preparer) Reuses(d *Draft, base fact.Pointer) bool {
	return slices.ContainsFunc(d.pool.members, func(e *extractor) bool {
		return e.call != nil && p.makerOf(e, d.pool).made(base.Fingerprints())
	})
}

// shareOf returns an extractor's claims in a passage. A share with no name is that of the document's only extractor.
func shareOf(p fact.Passage, name string) []fact.Claim {
	for _, share := range p.Stated() {
		if share.By == "" || share.By == name {
			return share.Claims
		}
	}
	return nil
}

// reusable holds a maker's claims in the stored generations that were read for one draft, so that none is read twice.
type reusable struct {
	*maker
	ledger *manifest.Store
	claims map[fact.Input][]fact.Claim
	read   map[fact.Token]bool
}

func (p *Preparer) newReusable(e *extractor, pool *pool, job Job) *reusable {
	r := &reusable{p.makerOf(e, pool), p.ledger, map[fact.Input][]fact.Claim{}, map[fact.Token]bool{}}
	if base := job.Base.Fingerprints(); r.made(base) {
		r.add(manifest.Generation{Token: job.Base.Generation, Passages: job.Previous, Fingerprints: base})
	}
	return r
}

func (r *reusable) add(g manifest.Generation) {
	r.read[g.Token] = true
	pooled := slices.Contains(g.Fingerprints, r.pooled)
	for _, passage := range g.Passages {
		in := passage.InputTo(fact.Extractor)
		if pooled {
			in = r.extractor.view(in)
		}
		if !passage.HasAdopted() {
			r.claims[in] = shareOf(passage, r.extractor.name)
		}
	}
}

// find returns the maker's claims for an input as a reply, or nil if no generation has them.
func (r *reusable) find(in fact.Input) (*fact.Reply, error) {
	if _, found := r.claims[in]; !found {
		if err := r.search(in); err != nil {
			return nil, err
		}
	}
	claims, found := r.claims[in]
	if !found {
		return nil, nil
	}
	return new(r.extractor.mended(fact.ReplyOf(claims), in)), nil
}

// search reads stored generations until one has the input.
func (r *reusable) search(in fact.Input) error {
	if stored, err := r.anyStored(); !stored {
		return err
	}
	tokens, err := r.ledger.GenerationsWith(in, append([]string{r.pooled}, r.alone...))
	for _, token := range tokens {
		if _, found := r.claims[in]; found || r.read[token] {
			continue
		}
		g, _, err := r.ledger.Generation(token)
		if g.Token = token; err != nil {
			return err
		}
		r.add(g)
	}
	return err
}
