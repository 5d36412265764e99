package changes

import (
	"context"
	"slices"

	"graphsync/fact"
	"graphsync/manifest"
)

// subject is an entity or, if it has a type, a relationship from it.
type subject struct{ entity, kind, to string }

// stay is the time for which the graph had one passage with the same claims.
type stay struct {
	period
	document *document
	sourceID string
	// token is a generation that has the passage.
	token fact.Token
}

// vote is what one passage says of a subject.
type vote struct {
	*stay
	values fact.Values
	// claimed is the subject as the passage has it, before any move.
	claimed subject
}

// name is an entity as a claim gives it.
type name struct{ label, key, name string }

// ballot holds all that was said of one subject during a timeline.
type ballot struct {
	subject
	from, to name
	votes    []vote
	// constant folds the claims of the documents that did not change, and stated says that there are any.
	constant fact.Tally
	stated   bool
}

// comparison collects the ballots of one timeline.
type comparison struct {
	Reader
	*timeline
	ballots map[subject]*ballot
	// hidden holds the generations of purged documents that are not erased yet.
	hidden map[fact.Token]bool
}

func (r Reader) newComparison(since, until int64) (c comparison, err error) {
	c = comparison{Reader: r, ballots: map[subject]*ballot{}}
	if c.timeline, err = readTimeline(r.Ledger, since, until); err == nil {
		c.hidden, err = r.Ledger.UnerasedVersions()
	}
	return c, err
}

// recall is Store.Recall, but for what is purged.
func (c comparison) recall(token fact.Token, later manifest.Generation) (manifest.Generation, bool, error) {
	if c.hidden[token] {
		return manifest.Generation{}, false, nil
	}
	return c.Ledger.Recall(token, later)
}

// recallClaiming gives a generation no passages if it has no claim on any of some entities. Nil stands for all.
func (c comparison) recallClaiming(token fact.Token, later manifest.Generation, entities map[string]bool) (manifest.Generation, bool, error) {
	if entities != nil {
		if may, err := c.Ledger.MayClaim(token, entities); err != nil || !may {
			return manifest.Generation{}, true, err
		}
	}
	return c.recall(token, later)
}

// addDocuments adds the documents' votes on the subjects that are wanted. If entities is not nil, each of those has one of them at an end.
func (c comparison) addDocuments(ctx context.Context, documents []*document, entities map[string]bool, wanted func(subject) bool) error {
	for _, d := range documents {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := c.addDocument(d, entities, wanted); err != nil {
			return err
		}
	}
	return nil
}

// addDocument goes from the newest version back. A version that is missing is taken to equal
// the one before it, or else the one after it, so that it makes up no change.
func (c comparison) addDocument(d *document, entities map[string]bool, wanted func(subject) bool) error {
	type known struct {
		*stay
		claims []fact.Claim
	}
	var g manifest.Generation
	var gap period
	later := map[string]known{}
	d.missing = 0
	for _, v := range slices.Backward(d.versions) {
		var found bool
		var err error
		if g, found, err = c.recallClaiming(v.token, g, entities); err != nil {
			return err
		}
		if gap.from == v.to {
			v.to = gap.to
		}
		if gap = (period{}); !found {
			gap, d.missing = v.period, d.missing+1
			continue
		}
		here := make(map[string]known, len(g.Passages))
		for i, sourceID := range fact.SourceIDs(v.id, g.Passages) {
			claims := g.Passages[i].Claims
			if same, stayed := later[sourceID]; stayed && same.from == v.to && c.namedAlike(claims, v.from, same.from) && slices.EqualFunc(same.claims, claims, fact.Claim.Equal) {
				same.from, here[sourceID] = v.from, same
				continue
			}
			here[sourceID] = known{&stay{v.period, d, sourceID, v.token}, claims}
			c.addPassage(here[sourceID].stay, claims, c.movesAfter(v.from), wanted)
		}
		later = here
	}
	for _, first := range later {
		if first.from == gap.to {
			first.from = gap.from
		}
	}
	return nil
}

// namedAlike reports whether the Pages in some claims were those of the same documents after two runs.
func (c comparison) namedAlike(claims []fact.Claim, run, other int64) bool {
	return !slices.ContainsFunc(claims, func(claim fact.Claim) bool {
		return c.movesAfter(run).Entity(claim.Entity) != c.movesAfter(other).Entity(claim.Entity)
	})
}

func (c comparison) addPassage(s *stay, claims []fact.Claim, moves fact.Moves, wanted func(subject) bool) {
	add := func(about subject, from, to fact.Claim, v vote) {
		if !wanted(about) {
			return
		}
		if c.ballots[about] == nil {
			c.ballots[about] = &ballot{subject: about, from: name{from.Label, from.Key, from.Name}, to: name{to.Label, to.Key, to.Name}, constant: c.Folding.Tally("")}
		}
		c.ballots[about].votes = append(c.ballots[about].votes, v)
	}
	for _, claimed := range claims {
		from := moves.Claim(claimed)
		add(subject{entity: from.Entity}, from, fact.Claim{}, vote{s, c.Folding.Properties(from), subject{entity: claimed.Entity}})
		for _, l := range claimed.Links {
			to, _ := fact.ClaimOn(claims, l.To)
			add(subject{from.Entity, l.Type, moves.Entity(l.To)}, from, moves.Claim(to), vote{s, l.Values, subject{claimed.Entity, l.Type, l.To}})
		}
	}
}

// keepContested drops the ballots whose votes all lasted from the start to the end. It returns the entities of the others.
func (c comparison) keepContested() map[string]bool {
	entities := map[string]bool{}
	for about, b := range c.ballots {
		if slices.ContainsFunc(b.votes, func(v vote) bool { return v.period != period{c.since, forever} }) {
			entities[about.entity] = true
		} else {
			delete(c.ballots, about)
		}
	}
	return entities
}

// counted reports whether a document's votes were taken from its versions.
func (c comparison) counted(id string) bool {
	d := c.byID[id]
	return d != nil && (d.missing == 0 || d.missing < len(d.versions))
}

// addConstant counts a claim of a document that has not changed.
func (c comparison) addConstant(sourceID string, claim fact.Claim) {
	add := func(about subject, values fact.Values) {
		if b := c.ballots[about]; b != nil {
			b.constant.Add(sourceID, values)
			b.stated = true
		}
	}
	add(subject{entity: claim.Entity}, c.Folding.Properties(claim))
	for _, l := range claim.Links {
		add(subject{claim.Entity, l.Type, l.To}, l.Values)
	}
}
