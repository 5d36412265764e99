package sync

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"graphsync/fact"
	"graphsync/internal/ground"
	"graphsync/manifest"
)

// claim gives each passage its claims. Ruled holds the rules extractor's
// replies, or nils. Facts come from the first of these that has them: adopted
// claims, checkpoints, the published generation, and last a paid call.
func (r *run) claim(ctx context.Context, u *update, passages []fact.Passage, ruled []*fact.Reply, q *quote) error {
	standing := sync.OnceValues(func() (map[string]fact.Passage, error) { return r.standing(ctx, u) })
	var unpaid []int
	for i := range passages {
		from, err := r.claimFreely(ctx, u, &passages[i], ruled[i], standing, q == nil)
		switch {
		case !errors.Is(err, errUnpaid):
			if err != nil {
				return err
			}
		case q != nil:
			q.facts(passages[i].Text, from)
		default:
			unpaid = append(unpaid, i)
		}
	}
	// One failure does not stop the others: their replies are kept for the next try.
	failures := make([]error, len(unpaid))
	err := r.calls.each(ctx, len(unpaid), func(n int) {
		i := unpaid[n]
		found, err := r.facts(ctx, passages[i].Text, ruled[i], true)
		if failures[n] = err; err == nil {
			r.applySchema(&passages[i], found, true)
		}
	})
	return cmp.Or(err, worst(ctx, failures))
}

// claimFreely returns errUnpaid, and the stage at which calls would start, if
// the passage cannot be had for nothing.
func (r *run) claimFreely(ctx context.Context, u *update, p *fact.Passage, ruled *fact.Reply, standing func() (map[string]fact.Passage, error), count bool) (int, error) {
	if u.base.Adopted && !u.reextract {
		published, err := standing()
		if err != nil {
			return 0, err
		}
		if p.Adopted = published[p.Text].Adopted; p.Adopted != nil {
			r.applySchema(p, finding{reply: *p.Adopted, reused: true}, count)
			return 0, nil
		}
	}
	found, err := r.facts(ctx, p.Text, ruled, false)
	if err == nil {
		r.applySchema(p, found, count)
	}
	// The rules see more than the text, so equal text does not prove equal claims.
	if !errors.Is(err, errUnpaid) || ruled != nil || u.base.Recipe != u.change.Pointer.Recipe {
		return found.stage, err
	}
	published, err := standing()
	if was, ok := published[p.Text]; err != nil || ok && was.Adopted == nil {
		p.Claims = was.Claims
		if count {
			r.tell(func(report *Report) { report.Work.Reused++ })
		}
		return 0, err
	}
	return found.stage, errUnpaid
}

// standing returns the passages of the step's base generation, by text.
func (r *run) standing(ctx context.Context, u *update) (map[string]fact.Passage, error) {
	g, _, err := r.generation(ctx, u.base)
	byText := make(map[string]fact.Passage, len(g.Passages))
	for _, p := range g.Passages {
		byText[p.Text] = p
	}
	return byText, asAbort(err)
}

func (r *run) applySchema(p *fact.Passage, f finding, count bool) {
	var dropped fact.Drops
	p.Claims, dropped = r.vocabulary.Claims(f.reply)
	if !count {
		return
	}
	r.tell(func(report *Report) {
		report.Dropped.Merge(f.reply.Dropped)
		report.Dropped.Merge(dropped)
		if f.reused {
			report.Work.Reused++
			report.Work.TokensSaved += f.reply.Tokens
		}
	})
}

var errUnpaid = errors.New("there is no checkpoint")

// finding is a passage's facts before the schema.
type finding struct {
	reply fact.Reply
	// reused says that the extraction came from a checkpoint.
	reused bool
	// stage is the last that was reached: 0 for extraction, then each enricher.
	stage int
}

// facts runs extraction and the enrichers, each behind its checkpoint.
func (r *run) facts(ctx context.Context, text string, ruled *fact.Reply, pay bool) (f finding, err error) {
	input := fact.Digest([]byte(text))
	if ruled != nil {
		f.reply = *ruled
	} else {
		key := manifest.Key{Stage: manifest.Extract, Input: input, Fingerprint: r.recipe.extraction}
		f.reply, f.reused, err = r.reply(key, pay, fact.Reply{}, func() (fact.Reply, error) { return r.recipe.extractor.Extract(ctx, text) })
		if err != nil {
			return f, fmt.Errorf("extract: %w", err)
		}
	}
	if r.recipe.grounded {
		f.reply = ground.Filter(f.reply, text, r.folding.NameProperty)
	}
	for _, e := range r.recipe.enrichers {
		f.stage++
		given, err := json.Marshal(fact.Reply{Entities: f.reply.Entities, Relationships: f.reply.Relationships})
		if err != nil {
			return f, err
		}
		key := manifest.Key{Stage: manifest.Enrich, Input: input, Fingerprint: e.fingerprint, Given: fact.Digest(given)}
		additions, _, err := r.reply(key, pay, f.reply, func() (fact.Reply, error) { return e.Enrich(ctx, text, f.reply) })
		if err != nil {
			return f, fmt.Errorf("enricher %d: %w", f.stage, err)
		}
		f.reply = extended(f.reply, additions)
	}
	return f, nil
}

// reply returns a checkpointed reply, or with pay gets and stores one. A
// failure, or a reply whose ids clash with each other or with base's, is never stored.
func (r *run) reply(key manifest.Key, pay bool, base fact.Reply, call func() (fact.Reply, error)) (reply fact.Reply, reused bool, err error) {
	if pay {
		defer r.calls.exclusive(key)()
	}
	found, err := load(r, key, &reply)
	if err != nil || found && extended(base, reply).Validate() == nil {
		return reply, true, err
	}
	if !pay {
		return reply, false, errUnpaid
	}
	err = r.calls.pay(key.Stage, func() (err error) {
		if reply, err = call(); err != nil {
			return err
		}
		return extended(base, reply).Validate()
	})
	if err != nil {
		return reply, false, err
	}
	r.tell(func(report *Report) {
		if key.Stage == manifest.Enrich {
			report.Work.Enriched++
		} else if report.Work.Extracted++; r.recipe.llm == nil { // a model's tokens are in the budget
			report.Work.TokensSpent += reply.Tokens
		}
	})
	return reply, false, save(r, key, reply, nil)
}

func extended(base, additions fact.Reply) fact.Reply {
	if len(base.Entities) == 0 && base.Tokens == 0 && base.Dropped == nil {
		return additions
	}
	sum := fact.Reply{
		Entities: slices.Concat(base.Entities, additions.Entities), Relationships: slices.Concat(base.Relationships, additions.Relationships),
		Tokens: base.Tokens + additions.Tokens,
	}
	sum.Dropped.Merge(base.Dropped)
	sum.Dropped.Merge(additions.Dropped)
	return sum
}

// worst picks the failure that says most about what to do next.
func worst(ctx context.Context, failures []error) error {
	rank := func(err error) int {
		switch {
		case err == nil:
			return 0
		case fatal(ctx, err):
			return 5
		case errors.Is(err, fact.ErrRefused):
			return 4
		case errors.Is(err, fact.ErrBudget):
			return 1
		case errors.Is(err, fact.ErrUnavailable):
			return 2
		}
		return 3
	}
	return slices.MaxFunc(append(failures, nil), func(a, b error) int { return rank(a) - rank(b) })
}
