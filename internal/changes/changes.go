// Package changes works out how the graph differs between two runs. No fact is stored for that. The log
// names each document's generations, so every claim has the runs for which it was in the graph, and the
// graph after any run is the fold of the claims that it had then.
package changes

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/cite"
	"graphsync/internal/redact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Reader reads the history of one state folder. It takes no lock.
type Reader struct {
	Ledger  *manifest.Store
	Folding fact.Folding
	Citing  cite.Settings
	// PublicURLs holds the setting public_url, by source.
	PublicURLs map[string]string
	// Masker applies today's rules to what is told of earlier versions.
	Masker *redact.Masker
}

// Claims visits the published claims on some entities, but for those of the documents that skip takes.
type Claims func(entities map[string]bool, skip func(document string) bool, visit func(sourceID string, c fact.Claim)) error

// Request chooses the runs after Since, up to and including Until. It may narrow them by Documents or by Entities.
type Request struct {
	Since, Until int64
	// Documents holds the ids of those whose changes are wanted.
	Documents map[string]bool
	// Entities holds the ids of those whose facts are wanted, and Name is what sentences call them.
	Entities map[string]bool
	Name     string
	// Offset and Limit select some of the documents that have changes. A Limit of 0 is none.
	Offset, Limit int
}

// Between returns the net changes, by document, and the number of all such documents. Published gives the claims of the documents that have not changed.
func (r Reader) Between(ctx context.Context, request Request, published Claims) (_ []result.DocumentChange, total int, _ error) {
	c, err := r.newComparison(request.Since, request.Until)
	if err != nil {
		return nil, 0, err
	}
	chosen := func(d *document) bool {
		return len(d.runs) > 0 && (request.Documents == nil || slices.ContainsFunc(d.names, func(id string) bool { return request.Documents[id] }))
	}
	documents := slices.DeleteFunc(slices.Clone(c.documents), func(d *document) bool { return !chosen(d) })
	others, entities := slices.DeleteFunc(slices.Clone(c.documents), chosen), c.withMovedPages(request.Entities)
	if err := c.addDocuments(ctx, documents, entities, about(entities)); err != nil {
		return nil, 0, err
	}
	contested := c.keepContested()
	if err := c.addDocuments(ctx, others, c.withMovedPages(contested), func(s subject) bool { return c.ballots[s] != nil }); err != nil {
		return nil, 0, err
	}
	if err := published(contested, c.counted, c.addConstant); err != nil {
		return nil, 0, err
	}
	changes := map[*document][]change{}
	for _, b := range c.ballots {
		for _, ch := range c.compare(b, c.since) {
			if at := slices.IndexFunc(ch.causes, chosen); at >= 0 {
				ch.causes = ch.causes[at:]
				changes[ch.causes[0]] = append(changes[ch.causes[0]], ch)
			}
		}
	}
	return c.describe(ctx, documents, changes, request, entities)
}

// about returns what takes the subjects that have one of some entities at an end, or all if that is nil.
func about(entities map[string]bool) func(subject) bool {
	return func(s subject) bool { return entities == nil || entities[s.entity] || entities[s.to] }
}

// compareChanges puts the changes of a run together, and there each entity's values and relationships after it.
// The Page of the document that caused them comes first.
func compareChanges(a, b change) int {
	order := func(c change) []string {
		to, page := cmp.Or(c.To, &result.Mention{}), "other"
		if c.Key == c.causes[0].id {
			page = ""
		}
		return []string{page, c.Entity.Type, strings.ToLower(c.Entity.Name), c.Key, c.Relationship, to.Type, strings.ToLower(to.Name), c.ToKey, c.Property}
	}
	if a.Run != b.Run {
		return cmp.Compare(a.Run, b.Run)
	}
	return slices.Compare(order(a), order(b))
}

// InLedger is Claims from the state folder's generations. It needs no graph, but reads
// every one of them, and lacks the documents of the sources that only other hosts have.
func (r Reader) InLedger(entities map[string]bool, skip func(document string) bool, visit func(sourceID string, c fact.Claim)) error {
	return r.Ledger.EachClaiming(entities, skip, func(id string, g manifest.Generation) {
		for i, sourceID := range fact.SourceIDs(id, g.Passages) {
			for _, c := range g.Passages[i].Claims {
				if entities[c.Entity] {
					visit(sourceID, c)
				}
			}
		}
	})
}
