package prepare

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"graphsync/fact"
	"graphsync/internal/ground"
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
	// Links returns the index that the document's links are resolved in.
	Links func() (*rules.Index, error)
}

// unextracted is a passage for which a program or a model must be called.
type unextracted struct {
	passage *fact.Passage
	// ruled is the rules extractor's reply, or nil.
	ruled *fact.Reply
	// stage is the first without a checkpoint: 0 for extraction, or the number of an enricher.
	stage int
}

var errNoCheckpoint = errors.New("there is no checkpoint")

// Extract gives each passage its claims, from the first of these that has them: what
// backfill adopted, the checkpoints, a stored generation with the same text, and a paid call.
func (p *Preparer) Extract(ctx context.Context, d *Draft, job Job) error {
	ruled, err := p.applyRules(d, job)
	if err != nil {
		return err
	}
	adopted, reusable := map[string]*fact.Reply{}, map[string][]fact.Claim{}
	for _, was := range job.Previous {
		if was.Adopted != nil && !job.Reextract {
			adopted[was.Text] = was.Adopted
		} else if was.Adopted == nil && job.Base.Recipe == d.Pointer.Recipe {
			reusable[was.Text] = was.Claims
		}
	}
	var missing []unextracted
	for i := range d.Passages {
		passage := &d.Passages[i]
		if passage.Adopted = adopted[passage.Text]; passage.Adopted != nil {
			p.applySchema(passage, finding{reply: *passage.Adopted, reused: true})
			continue
		}
		found, err := p.facts(ctx, passage.Text, ruled[i], p.storedReply)
		if err == nil {
			p.applySchema(passage, found)
			continue
		}
		// The rules see more than the text, so for them equal text does not prove equal claims.
		if errors.Is(err, errNoCheckpoint) && ruled[i] == nil {
			err = p.reuseClaims(passage, reusable)
		}
		if errors.Is(err, errNoCheckpoint) {
			missing = append(missing, unextracted{passage, ruled[i], found.stage})
		} else if err != nil {
			return err
		}
	}
	return p.supplier.extract(ctx, d, missing)
}

// reuseClaims gives a passage the claims that its text has in any generation of today's
// recipe. Another host's work, and ours after the checkpoints were lost, is only there.
// Reusable holds the claims that were found so far, by text.
func (p *Preparer) reuseClaims(passage *fact.Passage, reusable map[string][]fact.Claim) error {
	if _, found := reusable[passage.Text]; !found {
		index, err := p.published()
		if err != nil {
			return err
		}
		for token := range index.Candidates(passage.Text) {
			g, _, err := p.ledger.Generation(token)
			if err != nil {
				return err
			}
			for _, other := range g.Passages {
				if !other.HasAdopted() {
					reusable[other.Text] = other.Claims
				}
			}
			if _, found = reusable[passage.Text]; found {
				break
			}
		}
		if !found {
			return errNoCheckpoint
		}
	}
	passage.Claims = reusable[passage.Text]
	p.events.Update(func(r *result.Report) { r.Work.Reused++ })
	return nil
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
func (p *Preparer) facts(ctx context.Context, text string, ruled *fact.Reply, get replier) (f finding, err error) {
	input := fact.Digest([]byte(text))
	if ruled != nil {
		f.reply = *ruled
	} else {
		key := manifest.Key{Stage: manifest.Extract, Input: input, Fingerprint: p.recipe.Extraction}
		f.reply, f.reused, err = get(key, fact.Reply{}, func() (fact.Reply, error) { return p.recipe.extractor.Extract(ctx, text) })
		if err != nil {
			return f, fmt.Errorf("extract: %w", err)
		}
	}
	if p.recipe.grounded {
		f.reply = ground.Filter(f.reply, text, p.recipe.settings.Schema.NameProperty)
	}
	for _, e := range p.recipe.enrichers {
		f.stage++
		given, err := json.Marshal(fact.Reply{Entities: f.reply.Entities, Relationships: f.reply.Relationships})
		if err != nil {
			return f, err
		}
		key := manifest.Key{Stage: manifest.Enrich, Input: input, Fingerprint: e.fingerprint, Given: fact.Digest(given)}
		additions, _, err := get(key, f.reply, func() (fact.Reply, error) { return e.Enrich(ctx, text, f.reply) })
		if err != nil {
			return f, fmt.Errorf("enricher %d: %w", f.stage, err)
		}
		f.reply = f.reply.Extended(additions)
	}
	return f, nil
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
