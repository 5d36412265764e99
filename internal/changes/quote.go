package changes

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/cite"
	"graphsync/internal/diff"
	"graphsync/internal/evidence"
	"graphsync/internal/redact"
	"graphsync/internal/result"
	"graphsync/internal/split"
	"graphsync/internal/upstream"
	"graphsync/manifest"
)

// pointer returns the last that the state folder knows of a document while it was in the graph.
func (c comparison) pointer(id string) (fact.Pointer, error) {
	row, err := c.Ledger.Document(id)
	if err != nil || row.Published.Live() {
		return row.Published, err
	}
	archived, err := c.Ledger.ArchivedVersions(id)
	if len(archived) > 0 && row.Decision.Verdict != fact.Purged {
		return archived[0].Pointer, err
	}
	format, _ := upstream.FormatOf(id)
	return fact.Pointer{ID: id, Format: cmp.Or(format, fact.Markdown)}, err
}

// quotable is a generation that is ready to be quoted.
type quotable struct {
	id string
	// passages are masked, and sourceIDs are those of the texts before that.
	passages   []fact.Passage
	sourceIDs  []string
	pointer    fact.Pointer
	publicURLs map[string]string
	// positions has only the passages that the document's last version has too.
	positions map[string]fact.Position
	masker    *redact.Masker
}

func (c comparison) open(id string, g manifest.Generation) (quotable, error) {
	pointer, err := c.pointer(id)
	return quotable{
		id: id, passages: c.Masker.Passages(g.Passages), sourceIDs: fact.SourceIDs(id, g.Passages),
		pointer: pointer, publicURLs: c.PublicURLs, positions: pointer.Positions.BySourceID(id), masker: c.Masker,
	}, err
}

// link leads to the commit that changed a document of a repository, since the history is read without the graph.
func (p quotable) link(sourceID string) string {
	return p.pointer.Link(p.publicURLs, nil, p.positions[sourceID].Lines)
}

func (p quotable) quote(passage int, found cite.Found) *result.Citation {
	text, sourceID := p.passages[passage], p.sourceIDs[passage]
	q := &result.Citation{
		Document: p.id, SourceID: sourceID, Page: text.Page, Words: found.Words, PassageOnly: found.PassageOnly, Passage: text.Text, Marks: found.Ranges(),
		Location: result.Location{
			Title: p.masker.Plain(cmp.Or(p.pointer.Title, path.Base(p.id))), Headings: split.Headings(text, p.pointer.Format), URI: p.link(sourceID), Lines: p.positions[sourceID].Lines,
		},
	}
	if len(q.Marks) > 0 {
		sections, _ := split.SectionsWithin(text, p.pointer.Format)
		q.Headings = append([]string{}, sections.Above(q.Marks[0][0])...)
	}
	for i, heading := range q.Headings {
		q.Headings[i] = p.masker.Plain(heading)
	}
	return q
}

func (p quotable) quoteSentence(s diff.Sentence) *result.Citation {
	if s.Text == "" {
		return nil
	}
	return p.quote(s.Passage, cite.Found{Words: s.Text, Marks: []evidence.Range{s.Range}})
}

// citation is a quotation that is yet to be made.
type citation struct {
	vote
	document, property string
	into               **result.Citation
}

// quote gives the changes their citations, and masks them. It reads each generation once.
func (c comparison) quote(ctx context.Context, changes []change) error {
	var wanted []citation
	for i := range changes {
		ch := &changes[i]
		for _, each := range []citation{{vote: ch.before, into: &ch.Before}, {vote: ch.after, into: &ch.After}} {
			if each.stay != nil {
				each.document, each.property = fact.DocumentOf(each.sourceID), ch.Property
				wanted = append(wanted, each)
			}
		}
		c.mask(&ch.Change)
	}
	order := func(a, b citation) int {
		return cmp.Or(strings.Compare(a.document, b.document), cmp.Compare(b.token, a.token))
	}
	slices.SortFunc(wanted, order)
	quoter := cite.New(c.Citing, c.pointers())
	var g manifest.Generation
	for len(wanted) > 0 {
		same := 1
		for same < len(wanted) && order(wanted[0], wanted[same]) == 0 {
			same++
		}
		pointer, err := c.pointer(wanted[0].document)
		if err = cmp.Or(err, context.Cause(ctx)); err == nil {
			g, _, err = c.recall(cmp.Or(wanted[0].token, pointer.Generation), g)
		}
		if err == nil {
			err = c.quoteIn(quoter, g, wanted[:same])
		}
		if err != nil {
			return err
		}
		wanted = wanted[same:]
	}
	return nil
}

// pointers returns what reads those of some documents, each only once.
func (c comparison) pointers() cite.Documents {
	known := map[string]fact.Pointer{}
	return func(ids []string) (_ map[string]fact.Pointer, err error) {
		for _, id := range ids {
			if _, read := known[id]; !read && err == nil {
				known[id], err = c.pointer(id)
			}
		}
		return known, err
	}
}

// quoteIn makes the citations of one generation. Those of a document that only another host has get no words.
func (c comparison) quoteIn(quoter cite.Quoter, g manifest.Generation, wanted []citation) error {
	p, err := c.open(wanted[0].document, g)
	if err != nil {
		return err
	}
	places, definitions, read := map[string]int{}, []string{}, map[int]cite.Passage{}
	for i, id := range p.sourceIDs {
		if places[id] = i; strings.Contains(p.passages[i].Text, "]:") {
			definitions = append(definitions, p.passages[i].Text)
		}
	}
	for _, w := range wanted {
		at, stored := places[w.sourceID]
		if !stored {
			*w.into = &result.Citation{Document: w.document, SourceID: w.sourceID, PassageOnly: true, Location: result.Location{Headings: []string{}, URI: p.link(w.sourceID)}}
			continue
		}
		passage := p.passages[at]
		if _, done := read[at]; !done {
			source := cite.Source{SourceID: w.sourceID, Text: passage.Text, Context: passage.Context, Mentions: passage.Claims}
			if strings.Contains(passage.Text, "[") {
				source.Definitions = definitions
			}
			if read[at], err = quoter.Read(source); err != nil {
				return err
			}
		}
		*w.into = p.quote(at, quoter.Find(read[at], c.assertion(passage, w), p.pointer.Records > 0))
	}
	return nil
}

// assertion returns what a citation is evidence for, with the value as its own passage has it.
func (c comparison) assertion(p fact.Passage, w citation) cite.Assertion {
	a := cite.Assertion{Entity: w.claimed.entity, Link: fact.Link{Type: w.claimed.kind, To: w.claimed.to}}
	claim, _ := fact.ClaimOn(p.Claims, a.Entity)
	if link, linked := claim.Link(a.Link); linked {
		claim.Values = link.Values
	}
	property := w.property
	if claim.Label == fact.PageLabel && a.Link.To+property == "" { // no words state that a Page exists
		property = "title"
	}
	if value := claim.Values[property]; value != "" { // whatever states an entity states its name
		a.Property, a.Value = property, value
	}
	return a
}

func (c comparison) mask(ch *result.Change) {
	if c.Masker.Entity(&ch.Entity.Type, &ch.Entity.Name, &ch.Key); ch.To != nil {
		c.Masker.Entity(&ch.To.Type, &ch.To.Name, &ch.ToKey)
	}
	ch.Relationship, ch.Property = c.Masker.Plain(ch.Relationship), c.Masker.Plain(ch.Property)
	ch.Was, ch.Is = c.Masker.Value(ch.Was), c.Masker.Value(ch.Is)
	for i, between := range ch.Through {
		ch.Through[i].Value = c.Masker.Value(between.Value)
	}
}
