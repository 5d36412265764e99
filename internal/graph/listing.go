package graph

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"graphsync/cypher"
	"graphsync/fact"
	"graphsync/internal/terms"
)

// listing is what a passage carries so that it can be found: its terms for our search,
// and its document's title and address for stock retrievers. All of it follows from
// what the graph has, so it can be made again with no upstream and no model.
type listing struct {
	// title and uri are in the driver's types, since someone else may have written them.
	title, uri any
	terms      string
}

func (l listing) equal(other listing) bool {
	return as[string](l.title) == as[string](other.title) && as[string](l.uri) == as[string](other.uri) && l.terms == other.terms
}

// listedAlike reports whether a passage that is in two generations has the same listing in both.
func listedAlike(a, b fact.Pointer) bool { return a.ID == b.ID && a.Title == b.Title && a.URI == b.URI }

// Title returns a document's title, or else its file's name.
func Title(p fact.Pointer) string { return cmp.Or(p.Title, path.Base(p.ID)) }

type lister struct {
	tx       *Tx
	analyzer *terms.Analyzer
}

func (tx *Tx) newLister() lister { return lister{tx, terms.New(tx.State.Language)} }

func (l lister) list(document fact.Pointer, sourceID string, p fact.Passage) listing {
	return listing{Title(document), orNull(document.Address(l.tx.State.PublicURLs)), strings.Join(l.analyzer.Passage(sourceID, document.Title, p), " ")}
}

// listPassages makes the listings that the batch will write, unless it has them.
func (b *Batch) listPassages() {
	l := b.tx.newLister()
	for _, p := range b.passages {
		if !p.unchanged() && p.listing.terms == "" {
			p.listing = l.list(p.document.pointer, p.sourceID, p.Passage)
		}
	}
}

// passageRow returns a row for CreatePassages or UpdatePassages, and adds to the passage's other properties.
func (s *Store) passageRow(listed listing, properties Params) Params {
	properties["title"], properties["uri"] = listed.title, listed.uri
	return Params{"properties": properties, "terms": Params{s.termsProperty(): listed.terms}}
}

func (s State) analysis() string { return s.Language + "/" + terms.Version }

// HasTerms reports whether all passages have the terms that this release makes in the collection's language.
func (s State) HasTerms() bool { return s.Analysis == s.analysis() }

// BeginAnalysis records that the terms of every passage must be made again, unless they are right or the right ones are being made.
func (s *State) BeginAnalysis() {
	if begun := s.analysis() + " begun"; !s.HasTerms() && s.Analysis != begun {
		s.Analysis, s.Relisting, s.RelistedTo = begun, true, ""
	}
}

// RelistPage mends the listings of the next documents, and notes in tx.State how far it came.
// It returns the number of their passages.
func (tx *Tx) RelistPage() (count int, _ error) {
	documents, passages, next, err := tx.DocumentsWithPassages(tx.State.RelistedTo, Text|Listing)
	if err != nil {
		return 0, err
	}
	if tx.State.RelistedTo = next; len(documents) == 0 {
		tx.State.Analysis, tx.State.Relisting, tx.State.RelistedTo = tx.State.analysis(), false, ""
	}
	var documentRows, passageRows []Params
	l := tx.newLister()
	for _, d := range documents {
		if fields := storedFields(d, passages[d.ID]); !slices.Equal(fields, d.fields) {
			documentRows = append(documentRows, Params{"element": d.Element, "properties": Params{fieldsProperty: listOrNull(fields)}})
		}
		for _, p := range passages[d.ID] {
			listed, theirs := l.list(d.Pointer, p.SourceID, p.Passage), Properties{}
			if count++; listed.equal(p.listing) {
				continue
			}
			if p.listing.terms == "" { // we have not listed it yet, so a title or an address is someone else's
				theirs = displaced(Properties{"title": p.listing.title, "uri": p.listing.uri})
			}
			row := tx.store.passageRow(listed, theirs)
			row["element"], passageRows = p.Element, append(passageRows, row)
		}
	}
	if _, err := listOver(tx, cypher.UpdateNodes(), "rows", documentRows); err != nil {
		return 0, err
	}
	_, err = listOver(tx, cypher.UpdatePassages(), "rows", passageRows)
	return count, err
}

// displaced renames the title and the uri that others gave a passage before those names were ours.
func displaced(theirs Properties) Properties {
	theirs = maps.Clone(theirs)
	for _, name := range []string{"title", "uri"} {
		if theirs[name] != nil {
			theirs["former_"+name] = theirs[name]
		}
		delete(theirs, name)
	}
	return theirs
}

// CheckListings returns, by document, what is wrong with the listings of passages that were read with Text and Listing.
func (tx *Tx) CheckListings(documents []Document, passages map[string][]Passage) map[string][]Difference {
	if tx.State.Relisting || !tx.State.HasTerms() {
		return nil
	}
	differences, l := map[string][]Difference{}, tx.newLister()
	for _, d := range documents {
		if !slices.Equal(storedFields(d, passages[d.ID]), d.fields) {
			differences[d.ID] = append(differences[d.ID], Difference{d.ID, "has other fields to filter by than its front matter"})
		}
		for _, p := range passages[d.ID] {
			if !l.list(d.Pointer, p.SourceID, p.Passage).equal(p.listing) {
				differences[d.ID] = append(differences[d.ID], Difference{p.SourceID, "has another title, address or search terms"})
			}
		}
	}
	return differences
}
