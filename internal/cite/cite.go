// Package cite finds the words of a passage that state a fact, when they are asked for. The graph
// stores no positions, which an edit elsewhere in the document would change.
package cite

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/evidence"
	"graphsync/internal/rules"
)

// Settings say how facts were read from passages.
type Settings struct {
	Vocabulary *fact.Vocabulary
	// Aliases is the setting schema.aliases.
	Aliases map[string]string
	// Sites are the sources that links can reach by a web address.
	Sites []rules.Site
	// RulesFor returns the rules extractors of a document.
	RulesFor func(id string) []*rules.Extractor
}

// Documents returns the pointers of some documents, by id.
type Documents func(ids []string) (map[string]fact.Pointer, error)

// Assertion is what a citation is evidence for: that an entity exists, that it has
// a relationship, or that either has a value.
type Assertion struct {
	Entity   string
	Link     fact.Link
	Property string
	Value    fact.Value
}

// Source is a passage, with all that is needed to find the words that state a fact.
type Source struct {
	SourceID, Text string
	Context        fact.Context
	Shares         []fact.Share
	// Mentions are its claims. Their values and links are not needed.
	Mentions []fact.Claim
	// Definitions are the document's other passages that may define a reference link.
	Definitions []string
}

// Passage is a Source that has been read, so that any of its facts can be quoted.
type Passage struct {
	Source
	// places is empty unless the rules are among its extractors.
	places []placed
}

// placed is a place that the rules read, with its facts after the schema.
type placed struct {
	words  []evidence.Range
	claims []fact.Claim
}

// Quoter quotes passages.
type Quoter struct {
	Settings
	documents Documents
	// otherNames holds the aliases of each key.
	otherNames map[string][]string
}

// New returns a Quoter that resolves links among the documents.
func New(settings Settings, documents Documents) Quoter {
	q := Quoter{settings, documents, map[string][]string{}}
	for _, alias := range slices.Sorted(maps.Keys(q.Aliases)) {
		key, _ := q.Vocabulary.Name(alias)
		q.otherNames[key] = append(q.otherNames[key], alias)
	}
	return q
}

// Read readies a passage for Find.
func (q Quoter) Read(source Source) (Passage, error) {
	p := Passage{Source: source}
	for _, extractor := range q.RulesFor(fact.DocumentOf(p.SourceID)) {
		places, err := q.places(extractor, source)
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
func (q Quoter) places(extractor *rules.Extractor, p Source) ([]placed, error) {
	id := fact.DocumentOf(p.SourceID)
	pages := []string{id}
	for _, c := range p.Mentions {
		if strings.Contains(c.Key, "/") {
			pages = append(pages, c.Key)
		}
	}
	documents, err := q.documents(pages)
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

// Found is the words that state a fact.
type Found struct {
	// Words are on one line. If PassageOnly, none were found, and they are the whole passage.
	Words       string
	PassageOnly bool
	// Marks are the places in the passage of the names and the value.
	Marks []evidence.Range
}

// Ranges returns the marks as results have them.
func (f Found) Ranges() (ranges [][2]int) {
	for _, r := range f.Marks {
		ranges = append(ranges, [2]int{r.Start, r.End})
	}
	return ranges
}

// Find looks for a fact in a passage of prose or, if inRecord, of records.
func (q Quoter) Find(p Passage, a Assertion, inRecord bool) Found {
	document := fact.DocumentOf(p.SourceID)
	for _, place := range p.places {
		// Every place mentions its own page, in no words.
		if slices.ContainsFunc(place.claims, func(c fact.Claim) bool { return a.IsIn(c) && (c.Key != document || a.Property+a.Link.To != "") }) {
			return Found{Words: evidence.Quote(p.Text, place.words), Marks: place.words}
		}
	}
	find := evidence.Find
	if inRecord {
		find = evidence.FindInRecord
	}
	if words, marks := find(p.Text, q.describe(p, a)); marks != nil {
		return Found{Words: words, Marks: marks}
	}
	return Found{Words: strings.Join(strings.Fields(p.Text), " "), PassageOnly: true}
}

// IsIn reports whether a claim makes the assertion.
func (a Assertion) IsIn(c fact.Claim) bool {
	if c.Entity != a.Entity || a.Link.To == "" {
		return c.Entity == a.Entity && c.Values[a.Property] == a.Value
	}
	link, linked := c.Link(a.Link)
	return linked && link.Values[a.Property] == a.Value
}

func (q Quoter) describe(p Passage, a Assertion) evidence.Query {
	query := evidence.Query{Value: a.Value, Predicate: cmp.Or(a.Property, a.Link.Type)}
	names := map[string]evidence.Term{}
	for _, c := range p.Mentions {
		names[c.Entity] = append(evidence.Term{c.Name}, q.otherNames[c.Key]...)
		query.Known = append(query.Known, names[c.Entity]...)
	}
	query.Names = []evidence.Term{names[a.Entity]}
	if a.Link.To != "" {
		query.Names = append(query.Names, names[a.Link.To])
	}
	return query
}
