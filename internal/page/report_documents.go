package page

import (
	"cmp"
	"slices"

	"graphsync/fact"
	"graphsync/internal/result"
)

// Document is what the run did to one document, and to the graph through it.
type Document struct {
	ID     string        `json:"id"`
	Title  string        `json:"title,omitempty"`
	Action result.Action `json:"action"`
	Reason string        `json:"reason"`
	// Expired says that the state folder lacks one of its versions.
	Expired bool `json:"expired,omitempty"`
	// Added, Changed and Withdrawn count its facts, and SentenceCount its sentences. The lists may be shorter.
	Added         int                     `json:"added"`
	Changed       int                     `json:"changed"`
	Withdrawn     int                     `json:"withdrawn"`
	SentenceCount int                     `json:"sentence_count"`
	Facts         []Fact                  `json:"facts"`
	Sentences     []result.SentenceChange `json:"sentences"`
	// Uncounted says that the run had too many documents for this one's changes to be worked out.
	Uncounted bool `json:"uncounted,omitempty"`
}

// More counts the changes that are not listed.
func (d Document) More() int {
	return d.Added + d.Changed + d.Withdrawn + d.SentenceCount - len(d.Facts) - len(d.Sentences)
}

// Fact is an entity, a relationship, or a value of either.
type Fact struct {
	Change       result.Action  `json:"change"`
	Entity       result.Mention `json:"entity"`
	Relationship string         `json:"relationship,omitempty"`
	To           result.Mention `json:"to,omitzero"`
	Property     string         `json:"property,omitempty"`
	Value        string         `json:"value,omitempty"`
	// Was is the value before a change.
	Was    string           `json:"was,omitempty"`
	Before *result.Citation `json:"before,omitempty"`
	After  *result.Citation `json:"after,omitempty"`

	from, to identity
}

type identity struct{ label, key string }

func newFact(c result.Change) Fact {
	f := Fact{
		Change: c.Action, Entity: c.Entity, Relationship: c.Relationship, Property: c.Property, Value: cmp.Or(c.Is, c.Was).Text(),
		Before: c.Before, After: c.After, from: identity{c.Entity.Type, c.Key},
	}
	if c.To != nil {
		f.To, f.to = *c.To, identity{c.To.Type, c.ToKey}
	}
	if c.Action == result.Changed {
		f.Was = c.Was.Text()
	}
	return f
}

// ends returns the one or two entities that a fact is about.
func (f Fact) ends() []identity {
	if f.Relationship == "" || f.to == f.from {
		return []identity{f.from}
	}
	return []identity{f.from, f.to}
}

// Detailed returns the ids of the documents whose changes are to be listed. The actions share the limit.
func Detailed(events []result.Event) (ids []string) {
	for _, e := range top(alternate(events, func(e result.Event) result.Action { return e.Action }), MaxDetailed) {
		ids = append(ids, e.Document)
	}
	return ids
}

// alternate takes an item of each action in turn.
func alternate[T result.Event | Document | result.Explained](items []T, action func(T) result.Action) []T {
	var turns [][]T
	seen := map[result.Action]int{}
	for _, item := range items {
		turn := seen[action(item)]
		if seen[action(item)]++; turn == len(turns) {
			turns = append(turns, nil)
		}
		turns[turn] = append(turns[turn], item)
	}
	return slices.Concat(turns...)
}

// listDocuments puts first what wants attention and what can take facts away, and within each action the largest change.
func listDocuments(in Input) []Document {
	byID := map[string]Document{}
	for _, e := range in.Log.Events {
		if in.Log.Runs[0].ID == in.Run.ID || !isTrouble(e.Action) {
			byID[e.Document] = Document{ID: e.Document, Action: e.Action, Reason: e.Reason, Uncounted: !isTrouble(e.Action)}
		}
	}
	for _, id := range Detailed(in.Log.Events) {
		if d, listed := byID[id]; listed {
			d.Uncounted = false
			byID[id] = d
		}
	}
	for _, c := range in.Changes {
		delete(byID, c.From)
		byID[c.ID] = byID[c.ID].with(c)
	}
	if in.Newest {
		for _, source := range in.Status.Sources {
			for _, p := range slices.Concat(source.Held, source.Problems) {
				d := byID[p.Subject]
				d.ID, d.Action, d.Reason = p.Subject, p.Action, p.Reason
				byID[p.Subject] = d
			}
		}
	}
	documents := make([]Document, 0, len(byID))
	for _, d := range byID {
		d.Reason, d.Facts, d.Sentences = fact.Clip(d.Reason, maxLineChars), append([]Fact{}, d.Facts...), append([]result.SentenceChange{}, d.Sentences...)
		documents = append(documents, d)
	}
	slices.SortFunc(documents, func(a, b Document) int {
		return cmp.Or(rank(a.Action)-rank(b.Action), len(b.Facts)-len(a.Facts), b.SentenceCount-a.SentenceCount, cmp.Compare(a.ID, b.ID))
	})
	return documents
}

func (d Document) with(c result.DocumentChange) Document {
	d.ID, d.Title, d.Expired, d.Uncounted, d.Sentences, d.SentenceCount = c.ID, c.Title, c.Incomplete, false, c.Sentences, len(c.Sentences)
	if d.Action = cmp.Or(d.Action, c.Action); c.From != "" {
		d.Action, d.Reason = result.Moved, "from "+c.From
	}
	var facts result.Tally
	for _, change := range c.Facts {
		facts.Count(change.Action)
		d.Facts = append(d.Facts, newFact(change))
	}
	d.Added, d.Changed, d.Withdrawn = facts.Added, facts.Changed, facts.Removed
	return d
}

func isTrouble(action result.Action) bool { return rank(action) < rank(result.Deleted) }

func rank(action result.Action) int {
	order := []result.Action{
		result.Failed, result.Parked, result.Conflict, result.Unknown, result.Held,
		result.Deleted, result.Changed, result.Added, result.Restored, result.Moved, result.Relinked,
	}
	if at := slices.Index(order, action); at >= 0 {
		return at
	}
	return len(order)
}

// shorten cuts the longest lists of changes, until all of them fit maxBytes with their passages.
func shorten(documents []Document) {
	const markup = 200 // bytes around each change
	longest := 0
	for _, d := range documents {
		longest = max(longest, len(d.Facts), len(d.Sentences))
	}
	for ; ; longest = longest * 3 / 4 {
		size, cited := 0, map[string]bool{}
		count := func(text string, quotes ...*result.Citation) {
			size += markup + len(text)
			for _, q := range quotes {
				if q != nil && !cited[q.SourceID] {
					size, cited[q.SourceID] = size+markup+len(q.Passage), true
				}
			}
		}
		for i := range documents {
			d := &documents[i]
			d.Facts, d.Sentences = top(d.Facts, longest), top(d.Sentences, longest)
			for _, f := range d.Facts {
				count(f.Value+f.Was, f.Before, f.After)
			}
			for _, s := range d.Sentences {
				count(cmp.Or(s.After, s.Before).Words, s.Before, s.After)
			}
		}
		if size <= maxBytes {
			return
		}
	}
}
