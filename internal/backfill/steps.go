package backfill

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/internal/prepare"
	"graphsync/internal/result"
	"graphsync/internal/upstream/web"
)

// planAdoption stores a generation for each document that has something to adopt, and
// returns the steps that publish those. It counts them, and what is left to extract, in the report.
func (b Backfill) planAdoption(ctx context.Context, a *attribution, report *result.Backfilled) (steps []plan.Step, _ error) {
	for _, id := range slices.Sorted(maps.Keys(a.candidates)) {
		c := a.candidates[id]
		published := c.row.Published.Live()
		entities, _ := a.plan.Contents(c.Document, true)
		if len(c.Untied())+len(entities) == 0 && (published || c.entry == nil || a.finished) {
			if !published {
				report.Unextracted += c.Len()
			}
			continue
		}
		d, err := b.text(ctx, c.row)
		if err != nil {
			return nil, err
		}
		s := plan.Step{Action: result.Changed, Reason: "backfill adopted it", Row: c.row, Decision: c.row.Decision, KeepStatus: published}
		if !published {
			s.Action = result.Added
			report.Unextracted += b.claim(a, c, d)
		} else if !b.extend(a, c, d) && len(c.Untied()) == 0 {
			continue
		}
		d.Pointer.Adopted, d.Pointer.Corrections = true, nil
		generation, pointer := d.Generation(c.row.NextToken(b.Events.Now()))
		if err := b.Ledger.SaveGeneration(generation, b.Events.Now()); err != nil {
			return nil, err
		}
		s.Op = plan.Republish{Pointer: pointer, New: true, SkipVectors: true, Adoption: &plan.Adoption{Plan: a.plan, Document: c.Document}}
		steps = append(steps, s)
	}
	report.Documents = len(steps)
	return steps, nil
}

// claim gives a new document's passages their claims, and returns how many of them the other
// pipeline never read in today's form. Those hold the facts only until the next refresh extracts them.
func (b Backfill) claim(a *attribution, c *candidate, d *prepare.Draft) (unread int) {
	outdated := b.outdated(c)
	for i := range d.Passages {
		p, reply := &d.Passages[i], a.plan.Reply(c.Document, i, false)
		if p.Claims, _ = b.Schema.Vocabulary.Claims(reply); outdated || a.plan.Unread(c.Document, i) {
			d.Pointer.Recipe, unread = "", unread+1
		} else {
			p.Adopted = &reply
		}
	}
	return unread
}

// extend adds to published passages the claims that they lack, and reports whether they lacked any.
func (b Backfill) extend(a *attribution, c *candidate, d *prepare.Draft) (changed bool) {
	for i := range d.Passages {
		p := &d.Passages[i]
		p.Uncorrect()
		reply := cmp.Or(p.Adopted, new(fact.ReplyOf(p.Claims))).Extended(a.plan.Reply(c.Document, i, true))
		claims, _ := b.Schema.Vocabulary.Claims(reply)
		if slices.EqualFunc(claims, p.Claims, fact.Claim.Equal) {
			continue
		}
		// An extracted claim that gains adopted values counts as adopted, so that a purge looks into it.
		for j, claim := range claims {
			if !slices.ContainsFunc(p.Claims, claim.Equal) {
				claims[j].Origin = cmp.Or(claim.Origin, fact.Inferred)
			}
		}
		p.Claims, p.Shares, p.Adopted, changed = claims, nil, new(fact.ReplyOf(claims)), true
	}
	return changed
}

// outdated reports whether the other pipeline's manifest shows that the graph lacks today's version.
func (b Backfill) outdated(c *candidate) bool {
	if c.entry == nil {
		return b.Staged != nil
	}
	name, _ := fact.SplitID(c.ID)
	v := c.row.Seen
	etag, modified := web.Validators(v.Memo)
	return !c.entry.Processed() || c.entry.Differs(v.SHA256, etag, modified, b.Sources.Definition(name).URL != "" && v.Format == fact.Markdown)
}
