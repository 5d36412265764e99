package prepare

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"graphsync/fact"
	"graphsync/internal/command"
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
	// Answers holds those of the index's answers that are known already, which may spare building it.
	Answers map[string]string
	// Inspection, if set, is told the details.
	Inspection *Inspection
}

// extraction is a passage on its way to its claims.
type extraction struct {
	passage *fact.Passage
	// replies holds that of each of the pool's extractors, or nil where one is yet to be called.
	replies []*fact.Reply
	// enriched counts the enrichers whose replies are known.
	enriched int
	// reused says that a reply was paid for earlier, and called that one was paid for now.
	reused, called bool
}

var errNoCheckpoint = errors.New("there is no checkpoint")

// Extract gives each passage its claims. Those of a paid extractor come from the first of these that has
// them: what backfill adopted, the checkpoints, a stored generation with the same input, and a call.
func (p *Preparer) Extract(ctx context.Context, d *Draft, job Job) (err error) {
	members := d.pool.members
	d.inspection = job.Inspection
	free, published := make([]func(passage int) fact.Reply, len(members)), make([]*reusable, len(members))
	for m, e := range members {
		switch {
		case e.call != nil:
			published[m] = p.newReusable(e, d.pool, job)
		case e.records != nil:
			free[m] = d.mapRecords(e)
		default:
			if free[m], err = p.applyRules(d, e, job); err != nil {
				return err
			}
		}
	}
	p.checkRecords(d, job.Base)
	adopted := map[string]*fact.Reply{}
	for _, was := range job.Previous {
		if was.Adopted != nil && !job.Reextract {
			adopted[was.Text] = was.Adopted
		}
	}
	var missing []extraction
	for i := range d.Passages {
		x := extraction{passage: &d.Passages[i], replies: make([]*fact.Reply, len(members))}
		if x.passage.Adopted = adopted[x.passage.Text]; x.passage.Adopted != nil {
			p.applySchema(d, x.passage, true, *x.passage.Adopted)
			continue
		}
		for m, reply := range free {
			if reply != nil {
				x.replies[m] = new(reply(i))
			}
		}
		given := slices.Clone(x.replies)
		paid, err := p.storedClaims(ctx, d, &x, published)
		if err == nil && !paid && job.KeepPaid {
			paid, err = d.keepAlone(x.passage, fact.Extractor, func(alone *fact.Passage) (bool, error) {
				return p.storedClaims(ctx, d, &extraction{passage: alone, replies: given}, published)
			})
		}
		if err != nil {
			return err
		}
		if !paid {
			missing = append(missing, x)
		}
	}
	if job.KeepPaid && p.recipe.Embedder != nil {
		if err := p.keepVectors(d); err != nil {
			return err
		}
	}
	err = p.supplier.extract(ctx, d, missing)
	d.Pointer.Extractors = d.pool.count(d.Passages)
	return err
}

// storedClaims gives a passage its claims if that takes no call. Otherwise it leaves in x what is known.
func (p *Preparer) storedClaims(ctx context.Context, d *Draft, x *extraction, published []*reusable) (paid bool, err error) {
	input, whole := x.passage.InputTo(fact.Extractor), d.pool.enrichesOne()
	for m, e := range d.pool.members {
		if x.replies[m] != nil {
			continue
		}
		err := p.ask(ctx, d, x, m, p.storedReply)
		if errors.Is(err, errNoCheckpoint) && !whole {
			x.replies[m], err = published[m].find(e.view(input))
			x.reused = x.reused || x.replies[m] != nil
		}
		if err != nil && !errors.Is(err, errNoCheckpoint) {
			return false, err
		}
	}
	if err = errNoCheckpoint; !slices.Contains(x.replies, nil) {
		err = p.finish(ctx, d, x, p.storedReply)
	}
	if !errors.Is(err, errNoCheckpoint) {
		return err == nil, err
	}
	if !whole || published[0] == nil {
		return false, nil
	}
	reply, err := published[0].find(input)
	if reply != nil {
		p.applySchema(d, x.passage, true, *reply)
	}
	return reply != nil, err
}

// request asks an extractor, or else an enricher, about a passage.
type request struct {
	key       manifest.Key
	input     fact.Input
	extractor *extractor
	enricher  *command.Program
	// facts holds those that an enricher adds to.
	facts fact.Reply
}

// replier returns the reply to a request.
type replier func(ctx context.Context, q request) (reply fact.Reply, reused bool, err error)

// storedReply is the replier that makes no call. A reply whose ids clash with those of the facts so far is a miss.
func (p *Preparer) storedReply(_ context.Context, q request) (fact.Reply, bool, error) {
	reply, found, err := load[fact.Reply](p.ledger, q.key)
	if err == nil && (!found || q.facts.Extended(reply).Validate() != nil) {
		err = errNoCheckpoint
	}
	return reply, true, err
}

func (e *extractor) key(in fact.Input) manifest.Key {
	return manifest.Key{Stage: manifest.Extract, Input: in.Digest(), Fingerprint: e.fingerprint}
}

// ask gets the reply of the paid extractor at place m in the pool, and grounds it.
func (p *Preparer) ask(ctx context.Context, d *Draft, x *extraction, m int, get replier) error {
	e := d.pool.members[m]
	in := e.view(x.passage.InputTo(fact.Extractor))
	reply, reused, err := get(ctx, request{key: e.key(in), input: in, extractor: e})
	if err != nil {
		return err
	}
	d.inspection.replied(e, in, reply)
	reply = e.mended(reply, in)
	if whole := reply; e.grounded() {
		filter := func(r fact.Reply) fact.Reply {
			return ground.Filter(r, in.String(), p.recipe.settings.Schema.NameProperty)
		}
		reply = filter(whole)
		d.inspection.filtered(d.id, whole, reply.Dropped, func(r fact.Reply) fact.Drops { return filter(r).Dropped })
	}
	x.replies[m], x.reused, x.called = &reply, x.reused || reused, x.called || !reused
	return nil
}

// mended undoes a model's slips after the checkpoint, so that stored replies are mended too.
func (e *extractor) mended(facts fact.Reply, in fact.Input) fact.Reply {
	if e.llm == nil {
		return facts
	}
	return reply.RestoreBackslashes(facts, in.String())
}

// finish runs the enrichers on the extractors' replies, and gives the passage its claims.
func (p *Preparer) finish(ctx context.Context, d *Draft, x *extraction, get replier) error {
	replies := make([]fact.Reply, len(x.replies))
	for m, reply := range x.replies {
		replies[m] = *reply
	}
	if len(d.pool.enrichers) > 0 {
		enriched, err := p.enrich(ctx, d.pool, x, get)
		if err != nil {
			return err
		}
		if replies = append(replies, enriched); !d.pool.several() {
			replies = replies[1:]
		}
	}
	p.applySchema(d, x.passage, x.reused && !x.called, replies...)
	return nil
}

// enrich returns all the extractors' facts together with what the enrichers add.
func (p *Preparer) enrich(ctx context.Context, pool *pool, x *extraction, get replier) (facts fact.Reply, _ error) {
	for m, reply := range x.replies {
		if pool.several() {
			reply = new(renumbered(*reply, strconv.Itoa(m+1)+"."))
		}
		facts = facts.Extended(*reply)
	}
	in := x.passage.InputTo(fact.Extractor)
	input := in.Digest()
	if !pool.enrichInContext {
		in.Context = ""
	}
	for i, e := range pool.enrichers {
		key := manifest.Key{Stage: manifest.Enrich, Input: input, Fingerprint: e.fingerprint, Given: fact.Digest(encodeFacts(facts))}
		additions, _, err := get(ctx, request{key: key, input: in, enricher: e.Program, facts: facts})
		if err != nil {
			return facts, fmt.Errorf("enricher %d: %w", i+1, err)
		}
		facts, x.enriched = facts.Extended(additions), i+1
	}
	return facts, nil
}

// encodeFacts returns what an enricher is given of a reply.
func encodeFacts(r fact.Reply) []byte {
	encoded, _ := json.Marshal(fact.Reply{Entities: r.Entities, Relationships: r.Relationships}) // they have been stored as JSON already
	return encoded
}

// renumbered returns a reply's facts with a prefix before each id, so that they can stand beside those of another.
func renumbered(r fact.Reply, prefix string) fact.Reply {
	r = fact.Reply{Entities: slices.Clone(r.Entities), Relationships: slices.Clone(r.Relationships)}
	for i := range r.Entities {
		r.Entities[i].ID = prefix + r.Entities[i].ID
	}
	for i, each := range r.Relationships {
		r.Relationships[i].From, r.Relationships[i].To = prefix+each.From, prefix+each.To
	}
	return r
}

// applySchema takes one reply for the whole passage, or one for each of several extractors and then any of the enrichers.
func (p *Preparer) applySchema(d *Draft, passage *fact.Passage, reused bool, replies ...fact.Reply) {
	var dropped fact.Drops
	shares, tokens := make([]fact.Share, len(replies)), 0
	for m, reply := range replies {
		claims, unfit := p.recipe.vocabulary.Claims(reply)
		dropped.Merge(reply.Dropped)
		switch shares[m].Claims, tokens = claims, tokens+reply.Tokens; {
		case !d.pool.several() || passage.Adopted != nil:
		case m < len(d.pool.members):
			shares[m].By = d.pool.members[m].name
		default:
			shares[m].By, unfit = fact.ByEnrichers, nil // what it was given is counted already
		}
		dropped.Merge(unfit)
		if d.inspection != nil {
			d.inspectSchema(p.recipe.vocabulary, m, reply, unfit)
		}
	}
	passage.Pool(shares)
	p.events.Drop(d.id, dropped)
	p.events.Update(func(r *result.Report) {
		if reused {
			r.Work.Reused++
			r.Work.TokensSaved += tokens
		}
	})
}
