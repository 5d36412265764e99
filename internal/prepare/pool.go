package prepare

import (
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/command"
	"graphsync/internal/records"
)

// pool is the extractors that are for one document, in the order of the settings, and the enrichers after them.
type pool struct {
	members   []*extractor
	enrichers []enricher
	// sendTo holds the stages that are sent a passage's context. Enrichers get it only if the settings say so outright.
	sendTo          fact.Receivers
	enrichInContext bool

	// extraction is the fingerprint of the members, and whole that of all that leads from a passage's input to its claims.
	extraction, whole string
	// claiming is what fact.Pointer stores under that name.
	claiming string
}

type enricher struct {
	*command.Program
	// fingerprint covers the extractors and the enrichers before this one too.
	fingerprint string
}

func (r *Recipe) poolOf(id string, format fact.Format) *pool {
	chosen := make([]byte, len(r.extractors))
	for i, e := range r.extractors {
		if e.matches(id) && (e.records == nil || records.Reads(format)) {
			chosen[i] = 1
		}
	}
	if known, ok := r.pools.Load(string(chosen)); ok {
		return known.(*pool)
	}
	var members []*extractor
	for i, e := range r.extractors {
		if chosen[i] == 1 {
			members = append(members, e)
		}
	}
	p, _ := r.pools.LoadOrStore(string(chosen), r.newPool(members))
	return p.(*pool)
}

func (r *Recipe) newPool(members []*extractor) *pool {
	p := &pool{members: members, enrichInContext: slices.ContainsFunc(members, (*extractor).askedForContext)}
	if slices.ContainsFunc(members, (*extractor).inContext) {
		p.sendTo |= fact.Extractor
	}
	// The embedder counts while there is none, so that adding one builds no document again.
	if r.settings.Embed == nil || r.settings.Embed.Context {
		p.sendTo |= fact.Embedder
	}
	var replies, shares, paid []string
	for _, e := range members {
		if replies, shares = append(replies, e.fingerprint), append(shares, e.pooled); e.call != nil {
			paid = append(paid, e.pooled)
		}
	}
	if p.extraction = fact.Fingerprint(replies...); !p.several() {
		p.extraction = replies[0]
	}
	chain := p.extraction
	for _, program := range r.enrichers {
		if chain = fact.Fingerprint(chain, program.Fingerprint()); p.enrichInContext {
			chain = fact.Fingerprint(chain, "in context")
		}
		p.enrichers = append(p.enrichers, enricher{program, chain})
	}
	if p.several() {
		p.whole, p.claiming = r.claimingAfter(fact.Fingerprint(append(shares, chain)...), false), strings.Join(paid, " ")
	} else {
		p.whole = r.claimingAfter(chain, members[0].grounded())
		p.claiming = p.whole
	}
	return p
}

// several reports whether the pool's passages keep each extractor's share apart. That holds for an empty pool too.
func (p *pool) several() bool { return len(p.members) != 1 }

// addressed returns a context with the stages that are to be sent it.
func (p *pool) addressed(c fact.Context) fact.Context {
	if !c.IsZero() {
		c.SentTo = p.sendTo
	}
	return c
}

// count returns what fact.Pointer stores as Extractors.
func (p *pool) count(passages []fact.Passage) map[string]int {
	if len(p.members) == 0 {
		return nil
	}
	counts := map[string]int{}
	for _, e := range p.members {
		name := e.name
		if !p.several() && len(p.enrichers) > 0 {
			name += " and " + fact.ByEnrichers
		}
		counts[name] = 0
		for _, passage := range passages {
			counts[name] += len(shareOf(passage, e.name))
		}
	}
	return counts
}

// ExtractorsOf returns the fingerprint of a document's extractors, and their kinds.
func (r *Recipe) ExtractorsOf(id string, format fact.Format) (extraction string, kinds []string) {
	p := r.poolOf(id, format)
	for _, e := range p.members {
		kinds = append(kinds, e.settings.Kind)
	}
	return p.extraction, kinds
}
