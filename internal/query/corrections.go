package query

import (
	"slices"

	"graphsync/fact"
	"graphsync/internal/cite"
	"graphsync/internal/correct"
	"graphsync/internal/graph"
	"graphsync/internal/result"
)

// publishedRule is a correction as the graph has it, which may not be as the file has it now.
type publishedRule struct {
	correct.Rule
	sourceID string
}

// publishedRules leaves out a correction that today's schema cannot resolve.
func (r Reader) publishedRules(tx *graph.Tx) (rules []publishedRule, _ error) {
	_, passages, err := tx.Whole([]string{fact.CorrectionsID}, graph.Text)
	for _, p := range passages[fact.CorrectionsID] {
		if c, err := correct.FromText(p.Text); err == nil {
			if rule, err := correct.Resolve(c, r.Citing.Vocabulary); err == nil {
				rules = append(rules, publishedRule{rule, p.SourceID})
			}
		}
	}
	return rules, err
}

// corrections returns those that bear on an entity or, given a type and another name, on a relationship.
// Each name comes with the entities that were found for it, since a page has several names.
func (w explainer) corrections(these, those named, kind string) (all []result.Correction, _ error) {
	for _, r := range w.rules {
		bears := these.is(r.Subject) || these.is(r.Target)
		switch links := r.Subject.Links; {
		case kind == "":
		case links == nil: // a relationship goes with an entity that is denied
			bears = r.Deny != nil && (bears || those.is(r.Subject))
		default:
			bears = fact.Bare(links[0].Type) == fact.Bare(kind) && (these.is(r.Subject) && those.is(r.Target) || these.is(r.Target) && those.is(r.Subject))
		}
		if !bears {
			continue
		}
		c, err := w.correction(r)
		if err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	slices.SortStableFunc(all, func(a, b result.Correction) int { return a.Lines[0] - b.Lines[0] })
	return all, nil
}

// named is a name that was asked about, with the entities that have it.
type named struct {
	key      string
	entities []graph.Entity
}

func (n named) is(c fact.Claim) bool {
	return c.Entity != "" && (fact.Loose(c.Key) == fact.Loose(n.key) || slices.ContainsFunc(n.entities, func(e graph.Entity) bool { return e.ID == c.Entity }))
}

func (w explainer) correction(r publishedRule) (result.Correction, error) {
	c := result.Correction{Says: r.String(), Reason: r.Reason, Overruled: []result.Overruled{}}
	ids, err := w.tx.CorrectedDocuments(r.ID)
	if err != nil {
		return c, err
	}
	c.Documents, ids = len(ids), ids[:min(len(ids), w.limit)]
	_, passages, err := w.tx.Whole(ids, graph.Claims|graph.Text)
	if err != nil {
		return c, err
	}
	sources := []string{r.sourceID}
	for _, id := range ids {
		sources = append(sources, id+"#")
	}
	locator, err := w.newLocator(w.tx, sources)
	c.Location = locator.locate(r.sourceID, fact.Passage{})
	for _, id := range ids {
		for _, p := range passages[id] {
			if err == nil && len(c.Overruled) < w.limit {
				var some []result.Overruled
				some, err = w.overruled(r.Rule, p, locator)
				c.Overruled = append(c.Overruled, some...)
			}
		}
	}
	return c, err
}

// overruled quotes what a rule takes out of one passage.
func (w explainer) overruled(r correct.Rule, p graph.Passage, l locator) (all []result.Overruled, _ error) {
	p.Uncorrect()
	claim, found := fact.ClaimOn(p.Claims, r.Subject.Entity)
	if !found || !r.Overrules(claim) {
		return nil, nil
	}
	assertions := []cite.Assertion{{Entity: claim.Entity, Link: append(r.Subject.Links, fact.Link{})[0]}}
	if r.Deny == nil {
		assertions = nil
		for _, property := range r.Overruled(claim.Values) {
			assertions = append(assertions, cite.Assertion{Entity: claim.Entity, Property: property, Value: claim.Values[property]})
		}
	}
	cited, err := w.quoter.Read(cite.Source{SourceID: p.SourceID, Text: p.Text, Context: p.Context, Shares: p.Shares, Mentions: p.Claims})
	for _, a := range assertions {
		c := result.Citation{Document: fact.DocumentOf(p.SourceID), SourceID: p.SourceID, Page: p.Page, Value: a.Value}
		w.fill(&c, cited, a, l)
		all = append(all, result.Overruled{Property: a.Property, Citation: c})
	}
	return all, err
}
