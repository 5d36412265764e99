package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/cite"
	"graphsync/internal/graph"
	"graphsync/internal/result"
	"graphsync/internal/suggest"
)

// Why explains the entities that have a name or, given a relationship's type and
// another name, the relationships between them. Offset and limit select a part of each list of passages.
func (r Reader) Why(ctx context.Context, name, relationship, other string, offset, limit int) (result.Explanation, error) {
	explanation := result.Explanation{Version: result.Version}
	err := r.Graph.View(ctx, func(tx *graph.Tx) error {
		w, err := r.newExplainer(tx, limit)
		if err != nil {
			return err
		}
		w.offset = offset
		these, those, facts, unknown := w.facts(name, relationship, other)
		if unknown != nil && !errors.As(unknown, new(*result.UsageError)) {
			return unknown
		}
		// What a correction denies is not in the graph, and still has an explanation.
		explanation.Facts = append([]result.Explained{}, facts...)
		if explanation.Corrections, err = w.corrections(these, those, relationship); err != nil || len(explanation.Corrections) > 0 {
			return err
		}
		return unknown
	})
	return explanation, err
}

// facts returns a UsageError if the graph lacks what was asked about.
func (w explainer) facts(name, relationship, other string) (these, those named, facts []result.Explained, err error) {
	find := func(name string) (n named, err error) {
		n.key, _ = w.Citing.Vocabulary.Name(name)
		n.entities, err = w.findEntities(w.tx, name)
		return n, err
	}
	these, err = find(name)
	if relationship == "" && err == nil {
		facts, err = w.entities(these.entities)
	}
	if relationship == "" {
		return these, those, facts, err
	}
	those, otherErr := find(other)
	if err = cmp.Or(err, otherErr); err == nil {
		facts, err = w.relationships(these.entities, those.entities, relationship)
	}
	return these, those, facts, err
}

// entitiesNamed returns the entities whose key is the name, ignoring diacritics, and
// the pages whose title or file name it is. Hint suggests a near name.
func (r Reader) entitiesNamed(tx *graph.Tx, name string) (found []graph.Named, hint string, err error) {
	aliased, _ := r.Citing.Vocabulary.Name(name)
	if found, err = tx.EntitiesWithKey(aliased, fact.Key(name), name); err != nil {
		return nil, "", err
	}
	const candidates = 200
	like, err := tx.EntitiesLike(name, candidates)
	near, typed := suggest.To(name), fact.Loose(name)
	for _, each := range like {
		spellings := fact.Spellings(each.Label, each.Key, each.Title)
		if slices.ContainsFunc(spellings, func(s string) bool { return fact.Loose(s) == typed }) {
			found = append(found, each)
		}
		near.Consider(fmt.Sprintf("%q", cmp.Or(each.Title, each.Key)), spellings...)
	}
	return found, near.Hint("; graph-sync search finds passages by their words"), err
}

// findEntities reads the entities that have a name, those with the most claims first.
func (r Reader) findEntities(tx *graph.Tx, name string) ([]graph.Entity, error) {
	found, hint, err := r.entitiesNamed(tx, name)
	if err != nil || len(found) == 0 {
		return nil, cmp.Or(err, result.NotFoundf("no entity is named %q%s", name, hint))
	}
	entities, err := tx.Entities(slices.Compact(slices.Sorted(slices.Values(graph.IDsOf(found)))))
	slices.SortFunc(entities, func(a, b graph.Entity) int {
		return cmp.Or(len(b.Claims)-len(a.Claims), strings.Compare(a.Label+a.Key, b.Label+b.Key))
	})
	return entities, err
}

// explainer answers one question, within one read of the graph.
type explainer struct {
	Reader
	tx            *graph.Tx
	quoter        cite.Quoter
	offset, limit int
	rules         []publishedRule
}

func (r Reader) newExplainer(tx *graph.Tx, limit int) (explainer, error) {
	rules, err := r.publishedRules(tx)
	return explainer{Reader: r, tx: tx, limit: limit, rules: rules, quoter: cite.New(r.Citing, func(ids []string) (map[string]fact.Pointer, error) {
		documents, err := tx.Documents(ids)
		pointers := map[string]fact.Pointer{}
		for id, d := range documents {
			pointers[id] = d.Pointer
		}
		return pointers, err
	})}, err
}

// passageClaim is what one passage says of an entity or a relationship.
type passageClaim struct {
	graph.Cited
	values fact.Values
}

func (w explainer) mention(e graph.Entity) result.Mention {
	return result.Mention{Type: e.Label, Name: cmp.Or(e.Values[w.tx.State.Folding.NameProperty].Text(), e.Key)}
}

func (w explainer) entities(entities []graph.Entity) ([]result.Explained, error) {
	var all []result.Explained
	for _, e := range entities {
		said := make([]passageClaim, len(e.Claims))
		for i, c := range e.Claims {
			said[i] = passageClaim{c, w.tx.State.Folding.Properties(c.Claim)}
		}
		explained, err := w.explain(result.Explained{Entity: w.mention(e)}, e, fact.Link{}, e.Values, said)
		if err != nil {
			return nil, err
		}
		all = append(all, explained)
	}
	return all, nil
}

// relationships looks both ways, since people do not remember directions.
func (w explainer) relationships(these, those []graph.Entity, kind string) ([]result.Explained, error) {
	var all []result.Explained
	var kinds []string
	for _, ends := range [][2][]graph.Entity{{these, those}, {those, these}} {
		for _, from := range ends[0] {
			links, err := w.linksBetween(from, ends[1])
			if err != nil {
				return nil, err
			}
			for _, l := range links {
				if kinds = append(kinds, l.Type); fact.Bare(l.Type) != fact.Bare(kind) {
					continue
				}
				explained, err := w.explainLink(from, l)
				if err != nil {
					return nil, err
				}
				all = append(all, explained)
			}
		}
		if len(all) > 0 {
			return all, nil
		}
	}
	hint := "no relationship joins them"
	if len(kinds) > 0 {
		hint = "they are joined by " + strings.Join(slices.Compact(slices.Sorted(slices.Values(kinds))), ", ")
	}
	return nil, result.NotFoundf("there is no %s between %q and %q: %s", kind, w.mention(these[0]).Name, w.mention(those[0]).Name, hint)
}

// claimedLink is a relationship, and what passages say of it.
type claimedLink struct {
	fact.Link
	target result.Mention
	said   []passageClaim
}

// linksBetween lists our relationships from an entity to some others, and then
// those that someone else added, of which no passage says anything.
func (w explainer) linksBetween(from graph.Entity, to []graph.Entity) ([]claimedLink, error) {
	targets := map[string]result.Mention{}
	for _, e := range to {
		targets[e.ID] = w.mention(e)
	}
	var links []claimedLink
	for _, r := range from.Relationships {
		target, wanted := targets[r.To]
		if !wanted {
			continue
		}
		l := claimedLink{Link: r.Link, target: target}
		for _, c := range from.Claims {
			if link, ok := c.Link(r.Link); ok {
				l.said = append(l.said, passageClaim{c, link.Values})
			}
		}
		links = append(links, l)
	}
	others, err := w.tx.OthersLinks(from, to)
	for _, l := range others {
		links = append(links, claimedLink{Link: l, target: targets[l.To]})
	}
	return links, err
}

func (w explainer) explainLink(from graph.Entity, l claimedLink) (result.Explained, error) {
	return w.explain(result.Explained{Entity: w.mention(from), Relationship: l.Type, To: &l.target}, from, l.Link, l.Values, l.said)
}

// explain cites an entity, or its link if that is not the zero Link.
func (w explainer) explain(explained result.Explained, owner graph.Entity, link fact.Link, values fact.Values, said []passageClaim) (result.Explained, error) {
	tally := w.tx.State.Folding.Tally("")
	explained.Claims, explained.Passages, explained.Values = len(said), []result.Citation{}, []result.ExplainedValue{}
	for i, t := range said {
		tally.Add(t.SourceID, t.values)
		if i >= w.offset && len(explained.Passages) < w.limit {
			explained.Passages = append(explained.Passages, citationOf(t, "", t.Origin == fact.Inferred || t.Origin != "" && explained.To != nil))
		}
	}
	folded := tally.Values()
	for _, property := range slices.Sorted(maps.Keys(values)) {
		winners := tally.Winners(property)
		if values[property] != folded[property] {
			// Someone changed the value, so only a passage that happens to agree supports it.
			winners = nil
			if at := slices.IndexFunc(said, func(t passageClaim) bool { return t.values[property] == values[property] }); at >= 0 {
				winners = []string{said[at].SourceID}
			}
		}
		explained.Values = append(explained.Values, w.explainValue(property, values[property], winners, said))
	}
	return explained, w.quote(explained, owner, link)
}

func (w explainer) explainValue(property string, value fact.Value, winners []string, said []passageClaim) result.ExplainedValue {
	v := result.ExplainedValue{Property: property, Value: value, From: []result.Citation{}}
	var won []fact.Value
	for _, t := range said {
		switch value := t.values[property]; {
		case slices.Contains(winners, t.SourceID):
			v.From, won = append(v.From, citationOf(t, value, t.Origin != "")), append(won, value)
		case value != "" && !slices.Contains(won, value):
			if v.Losers++; v.Losers > w.offset && len(v.Lost) < w.limit {
				v.Lost = append(v.Lost, citationOf(t, value, t.Origin != ""))
			}
		}
	}
	return v
}

func citationOf(t passageClaim, value fact.Value, inferred bool) result.Citation {
	return result.Citation{Document: fact.DocumentOf(t.SourceID), SourceID: t.SourceID, Page: t.Page, Value: value, Inferred: inferred}
}

// quote fills in the words and the locations of all citations, which share their arrays with explained.
func (w explainer) quote(explained result.Explained, owner graph.Entity, link fact.Link) error {
	lists, properties := [][]result.Citation{explained.Passages}, []string{""}
	for _, v := range explained.Values {
		lists, properties = append(lists, v.From, v.Lost), append(properties, v.Property, v.Property)
	}
	sources := []string{}
	for _, c := range slices.Concat(lists...) {
		sources = append(sources, c.SourceID)
	}
	passages, err := w.readPassages(sources)
	if err != nil {
		return err
	}
	locator, err := w.newLocator(w.tx, sources)
	for n, list := range lists {
		for i, c := range list {
			w.fill(&list[i], passages[c.SourceID], cite.Assertion{Entity: owner.ID, Link: link, Property: properties[n], Value: c.Value}, locator)
		}
	}
	return err
}

// readPassages readies some passages for quoting, and returns them by source id.
func (w explainer) readPassages(sourceIDs []string) (map[string]cite.Passage, error) {
	found, err := w.tx.Quotables(sourceIDs)
	passages := make(map[string]cite.Passage, len(found))
	for _, each := range found {
		if err == nil {
			passages[each.SourceID], err = w.quoter.Read(cite.Source(each))
		}
	}
	return passages, err
}

// fill gives a citation its location, the words that state a fact, and the extractors that found it.
func (w explainer) fill(c *result.Citation, p cite.Passage, a cite.Assertion, l locator) {
	c.Location = l.locate(c.SourceID, fact.Passage{Text: p.Text, Context: p.Context})
	if at := slices.IndexFunc(w.rules, func(r publishedRule) bool { return r.sourceID == c.SourceID }); at >= 0 {
		c.Words, c.Passage, c.By = w.rules[at].String(), p.Text, []string{"corrections"}
		return
	}
	if a.Link.To == "" && a.Property == w.tx.State.Folding.NameProperty {
		a.Property, a.Value = "", "" // whatever states the entity states its name
	}
	found := w.quoter.Find(p, a, l.documents[c.Document].Records > 0)
	c.Words, c.PassageOnly, c.Passage, c.Marks = found.Words, found.PassageOnly, p.Text, found.Ranges()
	for _, share := range p.Shares {
		stated := share.Claims == nil || slices.ContainsFunc(share.Claims, a.IsIn)
		if share.By != "" && stated && (share.By != fact.ByEnrichers || c.By == nil) {
			c.By = append(c.By, share.By)
		}
	}
	if only := l.documents[c.Document].Extractors; w.Several && len(only) == 1 {
		c.By = slices.Collect(maps.Keys(only))
	}
}
