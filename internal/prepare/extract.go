package prepare

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"graphsync/fact"
	"graphsync/internal/ground"
	"graphsync/internal/reply"
	"graphsync/internal/result"
	"graphsync/internal/rules"
	"graphsync/manifest"
)

// Job is what extraction needs besides a draft.
type Job struct {
	// Base is the generation that the draft replaces, and Previous are its passages.
	Base     fact.Pointer
	Previous []fact.Passage
	// Reextract reuses no adopted claims.
	Reextract bool
	// KeepPaid takes the work that was paid for without a context, where there is none with it.
	KeepPaid bool
	// Links is the index that the document's links are resolved in.
	Links *rules.Index
}

// unextracted is a passage for which a program or a model must be called.
type unextracted struct {
	passage *fact.Passage
	// ruled is the rules extractor's reply, or nil.
	ruled *fact.Reply
	// stage is the first without a checkpoint: 0 for extraction, or the number of an enricher.
	stage int
}

// reusableClaims holds the claims of the stored generations that were read for one draft, so that none is read twice.
type reusableClaims struct {
	of   map[fact.Input][]fact.Claim
	read map[fact.Token]bool
}

var errNoCheckpoint = errors.New("there is no checkpoint")

// Extract gives each passage its claims, from the first of these that has them: what
// backfill adopted, the checkpoints, a stored generation with the same input, and a paid call.
func (p *Preparer) Extract(ctx context.Context, d *Draft, job Job) error {
	ruled, err := p.applyRules(d, job)
	if err != nil {
		return err
	}
	adopted, reusable := map[string]*fact.Reply{}, reusableClaims{map[fact.Input][]fact.Claim{}, map[fact.Token]bool{}}
	reuses := p.Reuses(job.Base)
	for _, was := range job.Previous {
		if was.Adopted != nil && !job.Reextract {
			adopted[was.Text] = was.Adopted
		} else if was.Adopted == nil && reuses {
			reusable.of[was.InputTo(fact.Extractor)] = was.Claims
		}
	}
	var missing []unextracted
	for i := range d.Passages {
		passage := &d.Passages[i]
		if passage.Adopted = adopted[passage.Text]; passage.Adopted != nil {
			p.applySchema(passage, finding{reply: *passage.Adopted, reused: true})
			continue
		}
		paid, stage, err := p.storedClaims(ctx, passage, ruled[i], reusable)
		if err == nil && !paid && job.KeepPaid {
			paid, err = d.keepAlone(passage, fact.Extractor, func(alone *fact.Passage) (bool, error) {
				paid, _, err := p.storedClaims(ctx, alone, ruled[i], reusable)
				return paid, err
			})
		}
		if err != nil {
			return err
		}
		if !paid {
			missing = append(missing, unextracted{passage, ruled[i], stage})
		}
	}
	if job.KeepPaid && p.recipe.Embedder != nil {
		if err := p.keepVectors(d); err != nil {
			return err
		}
	}
	return p.supplier.extract(ctx, d, missing)
}

// Reuses reports whether a generation's claims are those that today's recipe gives for equal inputs.
// That never holds for the rules, which see more than a passage.
func (p *Preparer) Reuses(base fact.Pointer) bool {
	return p.recipe.Rules == nil && slices.ContainsFunc(base.Fingerprints(), func(f string) bool { return slices.Contains(p.reusable(), f) })
}

// storedClaims gives a passage its claims if that takes no call. Otherwise it returns the stage, as in unextracted.
func (p *Preparer) storedClaims(ctx context.Context, passage *fact.Passage, ruled *fact.Reply, reusable reusableClaims) (paid bool, stage int, err error) {
	input := passage.InputTo(fact.Extractor)
	found, err := p.facts(ctx, input, ruled, p.storedReply)
	if errors.Is(err, errNoCheckpoint) && ruled == nil {
		found.reply, err = p.publishedReply(input, reusable)
		found.reply, found.reused = p.recipe.mended(found.reply, input), true
	}
	if err == nil {
		p.applySchema(passage, found)
	}
	if errors.Is(err, errNoCheckpoint) {
		return false, found.stage, nil
	}
	return err == nil, 0, err
}

// publishedReply returns the claims that an input has in any generation that can be reused, as a reply.
// Another host's work, and ours after the checkpoints were lost, is only there.
func (p *Preparer) publishedReply(input fact.Input, reusable reusableClaims) (fact.Reply, error) {
	if claims, found := reusable.of[input]; found {
		return fact.ReplyOf(claims), nil
	}
	index, err := p.published()
	if err != nil {
		return fact.Reply{}, err
	}
	for token := range index.Candidates(input) {
		if reusable.read[token] {
			continue
		}
		reusable.read[token] = true
		g, _, err := p.ledger.Generation(token)
		if err != nil {
			return fact.Reply{}, err
		}
		for _, other := range g.Passages {
			if !other.HasAdopted() {
				reusable.of[other.InputTo(fact.Extractor)] = other.Claims
			}
		}
		if claims, found := reusable.of[input]; found {
			return fact.ReplyOf(claims), nil
		}
	}
	return fact.Reply{}, errNoCheckpoint
}

// finding is a passage's facts before the schema is applied.
type finding struct {
	reply fact.Reply
	// reused says that the extraction came from a checkpoint.
	reused bool
	// stage is the last that was reached, as in unextracted.
	stage int
}

// replier returns the reply for a key, which call would make. Base holds the facts so far.
type replier func(key manifest.Key, base fact.Reply, call func() (fact.Reply, error)) (reply fact.Reply, reused bool, err error)

// storedReply is the replier that makes no call. A reply whose ids clash with base's is a miss.
func (p *Preparer) storedReply(key manifest.Key, base fact.Reply, _ func() (fact.Reply, error)) (fact.Reply, bool, error) {
	reply, found, err := load[fact.Reply](p.ledger, key)
	if err == nil && (!found || base.Extended(reply).Validate() != nil) {
		err = errNoCheckpoint
	}
	return reply, true, err
}

// facts runs a passage through extraction, grounding and the enrichers.
func (p *Preparer) facts(ctx context.Context, in fact.Input, ruled *fact.Reply, get replier) (f finding, err error) {
	input := in.Digest()
	if ruled != nil {
		f.reply = *ruled
	} else {
		key := manifest.Key{Stage: manifest.Extract, Input: input, Fingerprint: p.recipe.Extraction}
		f.reply, f.reused, err = get(key, fact.Reply{}, func() (fact.Reply, error) { return p.recipe.extractor(ctx, in) })
		if err != nil {
			return f, fmt.Errorf("extract: %w", err)
		}
	}
	f.reply = p.recipe.mended(f.reply, in)
	if p.recipe.grounded {
		f.reply = ground.Filter(f.reply, in.String(), p.recipe.settings.Schema.NameProperty)
	}
	if !p.recipe.enrichInContext {
		in.Context = ""
	}
	for _, e := range p.recipe.enrichers {
		f.stage++
		given, err := json.Marshal(fact.Reply{Entities: f.reply.Entities, Relationships: f.reply.Relationships})
		if err != nil {
			return f, err
		}
		key := manifest.Key{Stage: manifest.Enrich, Input: input, Fingerprint: e.fingerprint, Given: fact.Digest(given)}
		additions, _, err := get(key, f.reply, func() (fact.Reply, error) { return e.Enrich(ctx, in, f.reply) })
		if err != nil {
			return f, fmt.Errorf("enricher %d: %w", f.stage, err)
		}
		f.reply = f.reply.Extended(additions)
	}
	return f, nil
}

// mended undoes a model's slips after the checkpoint, so that stored replies are mended too.
func (r *Recipe) mended(facts fact.Reply, in fact.Input) fact.Reply {
	if !r.ByModel() {
		return facts
	}
	return reply.RestoreBackslashes(facts, in.String())
}

func (p *Preparer) applySchema(passage *fact.Passage, f finding) {
	var dropped fact.Drops
	passage.Claims, dropped = p.recipe.vocabulary.Claims(f.reply)
	p.events.Update(func(r *result.Report) {
		r.Dropped.Merge(f.reply.Dropped)
		r.Dropped.Merge(dropped)
		if f.reused {
			r.Work.Reused++
			r.Work.TokensSaved += f.reply.Tokens
		}
	})
}
