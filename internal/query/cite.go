package query

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/evidence"
	"graphsync/internal/graph"
	"graphsync/internal/rules"
)

// assertion is what a citation is evidence for: that an entity exists, that it has
// a relationship, or that either has a value.
type assertion struct {
	entity   string
	link     fact.Link
	property string
	value    fact.Value
}

// citedPassage is a passage, read so that any of its facts can be quoted.
type citedPassage struct {
	graph.Quotable
	// places is empty unless the rules are among its extractors.
	places []placed
}

// placed is a place that the rules read, with its facts after the schema.
type placed struct {
	words  []evidence.Range
	claims []fact.Claim
}

// quoter finds a fact's words when they are asked for. The graph stores no
// positions, which an edit elsewhere in the document would change.
type quoter struct {
	Reader
	tx *graph.Tx
	// otherNames holds the aliases of each key.
	otherNames map[string][]string
}

func (r Reader) newQuoter(tx *graph.Tx) quoter {
	q := quoter{r, tx, map[string][]string{}}
	for _, alias := range slices.Sorted(maps.Keys(r.Aliases)) {
		key, _ := r.Vocabulary.Name(alias)
		q.otherNames[key] = append(q.otherNames[key], alias)
	}
	return q
}

// read returns some passages by source id.
func (q quoter) read(sources []string) (map[string]citedPassage, error) {
	found, err := q.tx.Quotables(sources)
	if err != nil {
		return nil, err
	}
	passages := make(map[string]citedPassage, len(found))
	for _, each := range found {
		if passages[each.SourceID], err = q.prepare(each); err != nil {
			return nil, err
		}
	}
	return passages, nil
}

func (q quoter) prepare(quotable graph.Quotable) (citedPassage, error) {
	p := citedPassage{Quotable: quotable}
	for _, extractor := range q.RulesFor(fact.DocumentOf(p.SourceID)) {
		places, err := q.places(extractor, quotable)
		if err != nil {
			return p, err
		}
		p.places = append(p.places, places...)
	}
	return p, nil
}

// places asks the rules about a passage. The pages that it claims are the best
// matches for its links in the whole collection, so an index of them alone gives the
// same answers.
func (q quoter) places(extractor *rules.Extractor, p graph.Quotable) ([]placed, error) {
	id := fact.DocumentOf(p.SourceID)
	pages := []string{id}
	for _, c := range p.Mentions {
		if strings.Contains(c.Key, "/") {
			pages = append(pages, c.Key)
		}
	}
	documents, err := q.tx.Documents(pages)
	if err != nil {
		return nil, err
	}
	index := rules.NewIndex(q.Sites, func(source string) (targets []rules.Target, _ error) {
		for _, page := range pages {
			if d := documents[page]; strings.HasPrefix(page, source+"/") {
				targets = append(targets, rules.Target{ID: page, URI: d.URI, Names: func() ([]string, error) { return d.LinkNames, nil }})
			}
		}
		return targets, nil
	})
	published := rules.Published{
		Document: id, URI: documents[id].URI, Format: documents[id].Format, Title: documents[id].Title,
		Text: p.Text, Context: p.Context, Siblings: p.Definitions,
	}
	var all []placed
	for _, place := range extractor.Places(published, index.Resolve) {
		claims, _ := q.Vocabulary.Claims(place.Reply)
		all = append(all, placed{place.Words, claims})
	}
	return all, nil
}

// words returns the words that state a fact, or else the whole passage.
func (q quoter) words(p citedPassage, a assertion, inRecord bool) (words string, passageOnly bool) {
	document := fact.DocumentOf(p.SourceID)
	for _, place := range p.places {
		// Every place mentions its own page, in no words.
		if slices.ContainsFunc(place.claims, func(c fact.Claim) bool { return a.isIn(c) && (c.Key != document || a.property+a.link.To != "") }) {
			return evidence.Quote(p.Text, place.words), false
		}
	}
	find := evidence.Find
	if inRecord {
		find = evidence.FindInRecord
	}
	if words, found := find(p.Text, q.describe(p, a)); found {
		return words, false
	}
	return strings.Join(strings.Fields(p.Text), " "), true
}

func (a assertion) isIn(c fact.Claim) bool {
	if c.Entity != a.entity || a.link.To == "" {
		return c.Entity == a.entity && c.Values[a.property] == a.value
	}
	link, linked := c.Link(a.link)
	return linked && link.Values[a.property] == a.value
}

func (q quoter) describe(p citedPassage, a assertion) evidence.Query {
	query := evidence.Query{Value: a.value, Predicate: cmp.Or(a.property, a.link.Type)}
	names := map[string]evidence.Term{}
	for _, c := range p.Mentions {
		names[c.Entity] = append(evidence.Term{c.Name}, q.otherNames[c.Key]...)
		query.Known = append(query.Known, names[c.Entity]...)
	}
	query.Names = []evidence.Term{names[a.entity]}
	if a.link.To != "" {
		query.Names = append(query.Names, names[a.link.To])
	}
	return query
}
