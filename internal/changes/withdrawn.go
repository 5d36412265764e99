package changes

import (
	"cmp"
	"context"
	"slices"

	"graphsync/fact"
	"graphsync/internal/result"
)

// replaced returns the documents that have a version which the graph no longer has.
func (t *timeline) replaced() []*document {
	return slices.DeleteFunc(slices.Clone(t.documents), func(d *document) bool { return len(d.versions) == 0 || d.versions[0].to == forever })
}

// Named returns the ids of the entities that have a name in some version which the graph no longer has.
func (r Reader) Named(ctx context.Context, name string) (map[string]bool, error) {
	c, err := r.newComparison(0, forever)
	if err != nil {
		return nil, err
	}
	key, _ := r.Citing.Vocabulary.Name(name)
	typed, entities, seen := fact.Loose(name), map[string]bool{}, map[[2]string]bool{}
	isTyped := func(spelling string) bool { return fact.Loose(spelling) == typed }
	match := func(s stored) error {
		for _, p := range s.Passages {
			for _, claim := range p.Claims {
				title := claim.Values["title"]
				spelt := [2]string{claim.Entity, string(title)}
				if !seen[spelt] && (claim.Key == key || slices.ContainsFunc(fact.Spellings(claim.Label, claim.Key, title.Text()), isTyped)) {
					entities[claim.Entity] = true
				}
				seen[spelt] = true
			}
		}
		return context.Cause(ctx)
	}
	for _, d := range c.replaced() {
		if err := cmp.Or(c.eachStored(d, match), context.Cause(ctx)); err != nil {
			return nil, err
		}
	}
	return entities, nil
}

// Gone asks for what the graph is known to lack: some entities or, if Type is set, the
// relationships of that type between them and some others, in either direction.
type Gone struct {
	These, Those map[string]bool
	Type         string
}

func (g Gone) takes(s subject) bool {
	if g.Type == "" {
		return g.These[s.entity] || g.These[s.to]
	}
	return fact.Bare(s.kind) == fact.Bare(g.Type) && (g.These[s.entity] && g.Those[s.to] || g.Those[s.entity] && g.These[s.to])
}

// Withdrawals returns up to limit of the facts that went, the latest first. An entity comes with its values and
// relationships. A Page that has only moved gets a UsageError that says where.
func (r Reader) Withdrawals(ctx context.Context, gone Gone, limit int) ([]result.Withdrawal, error) {
	if len(gone.These) == 0 {
		return nil, nil
	}
	c, err := r.newComparison(0, forever)
	if err != nil {
		return nil, err
	}
	asked := gone.These
	gone.These, gone.Those = c.withMovedPages(gone.These), c.withMovedPages(gone.Those)
	if err := c.addDocuments(ctx, c.replaced(), gone.These, gone.takes); err != nil {
		return nil, err
	}
	for _, d := range c.moved {
		if gone.Type == "" && d.liveAt(forever-1) && d.isAmong(asked) {
			return nil, result.NotFoundf("the document of that name has moved to %s", d.id)
		}
	}
	var changes []change
	for _, b := range c.ballots {
		if last := slices.MaxFunc(b.votes, func(a, b vote) int { return cmp.Compare(a.to, b.to) }); last.to != forever {
			changes = append(changes, c.compare(b, last.to-1)...)
		}
	}
	slices.SortFunc(changes, func(a, b change) int {
		return cmp.Or(cmp.Compare(b.Run, a.Run), cmp.Compare(min(1, len(a.Relationship)), min(1, len(b.Relationship))), compareChanges(a, b))
	})
	changes = changes[:min(len(changes), limit)]
	err = c.quote(ctx, changes)
	var all []result.Withdrawal
	for _, ch := range changes {
		w := result.Withdrawal{Change: ch.Change, Document: ch.causes[0].id}
		for _, cause := range ch.causes[0].runs {
			if cause.Run == ch.Run {
				w.Reason = cause.Reason
			}
		}
		all = append(all, w)
	}
	return all, err
}
