package query

import (
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/cite"
	"graphsync/internal/graph"
	"graphsync/internal/result"
)

// addFacts gives each shown passage of a document what it states, with the words that state it.
func (r Reader) addFacts(tx *graph.Tx, d graph.Document, passages []graph.Passage, shown []result.ShownPassage) error {
	w, err := r.newExplainer(tx, 0)
	if err != nil {
		return err
	}
	sourceIDs := make([]string, len(passages))
	for i, p := range passages {
		sourceIDs[i] = p.SourceID
	}
	read, err := w.readPassages(sourceIDs)
	if err != nil {
		return err
	}
	for i, p := range passages {
		eachStatement(d.ID, p.Claims, func(s result.Statement, a cite.Assertion) {
			shown[i].Facts = append(shown[i].Facts, result.MarkedStatement{Statement: s, Marks: w.quoter.Find(read[p.SourceID], a, d.Records > 0).Ranges()})
		})
	}
	return nil
}

// eachStatement leaves out that an entity exists if the passage says more about it, or if it is the document's own Page.
func eachStatement(document string, claims []fact.Claim, visit func(result.Statement, cite.Assertion)) {
	values := func(s result.Statement, a cite.Assertion, values fact.Values) {
		for _, property := range slices.Sorted(maps.Keys(values)) {
			s.Property, s.Value, a.Property, a.Value = property, values[property], property, values[property]
			visit(s, a)
		}
	}
	targets := map[string]bool{}
	for _, c := range claims {
		for _, l := range c.Links {
			targets[l.To] = true
		}
	}
	for _, c := range claims {
		s, a := result.Statement{Entity: result.Mention{Type: c.Label, Name: c.Name}, Key: c.Key}, cite.Assertion{Entity: c.Entity}
		if len(c.Values)+len(c.Links) == 0 && !targets[c.Entity] && c.Key != document {
			visit(s, a)
		}
		values(s, a, c.Values)
		for _, l := range c.Links {
			to, _ := fact.ClaimOn(claims, l.To)
			s.Relationship, s.To, s.ToKey, a.Link = l.Type, result.Mention{Type: to.Label, Name: to.Name}, to.Key, l
			visit(s, a)
			values(s, a, l.Values)
		}
	}
}
