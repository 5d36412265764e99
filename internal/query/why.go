package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/result"
	"graphsync/internal/suggest"
)

// Why explains the entities that have a name or, given a relationship's type and
// another name, the relationships between them. Limit bounds each list of passages.
func (r Reader) Why(ctx context.Context, name, relationship, other string, limit int) (result.Explanation, error) {
	explanation := result.Explanation{Version: result.Version}
	err := r.Graph.View(ctx, func(tx *graph.Tx) error {
		rules, err := r.publishedRules(tx)
		if err != nil {
			return err
		}
		w := explainer{tx, r.newQuoter(tx), limit, rules}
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
		n.key, _ = w.quoter.Vocabulary.Name(name)
		n.entities, err = w.quoter.findEntities(w.tx, name)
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

// findEntities returns the entities whose key is the name, ignoring diacritics, and
// the pages whose title or file name it is.
func (r Reader) findEntities(tx *graph.Tx, name string) ([]graph.Entity, error) {
	aliased, _ := r.Vocabulary.Name(name)
	found, err := tx.EntitiesWithKey(aliased, fact.Key(name), name)
	if err != nil {
		return nil, err
	}
	const candidates = 200
	like, err := tx.EntitiesLike(name, candidates)
	if err != nil {
		return nil, err
	}
	near, typed := suggest.To(name), fact.Loose(name)
	for _, each := range like {
		file := path.Base(each.Key)
		spellings := []string{each.Key, cmp.Or(each.Title, each.Key)}
		if each.Label == "Page" {
			spellings = append(spellings, file, strings.TrimSuffix(file, path.Ext(file)))
		}
		if slices.ContainsFunc(spellings, func(s string) bool { return fact.Loose(s) == typed }) {
			found = append(found, each)
		}
		near.Consider(fmt.Sprintf("%q", cmp.Or(each.Title, each.Key)), spellings...)
	}
	if len(found) == 0 {
		return nil, result.Usagef("no entity is named %q%s", name, near.Hint("; graph-sync search finds passages by their words"))
	}
	entities, err := tx.Entities(slices.Compact(slices.Sorted(slices.Values(graph.IDsOf(found)))))
	slices.SortFunc(entities, func(a, b graph.Entity) int {
		return cmp.Or(len(b.Claims)-len(a.Claims), strings.Compare(a.Label+a.Key, b.Label+b.Key))
	})
	return entities, err
}

// explainer answers one question, within one read of the graph.
type explainer struct {
	tx     *graph.Tx
	quoter quoter
	limit  int
	rules  []publishedRule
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
	return nil, result.Usagef("there is no %s between %q and %q: %s", kind, w.mention(these[0]).Name, w.mention(those[0]).Name, hint)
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
		if i < w.limit {
			explained.Passages = append(explained.Passages, cite(t, "", t.Origin == fact.Inferred || t.Origin != "" && explained.To != nil))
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
			v.From, won = append(v.From, cite(t, value, t.Origin != "")), append(won, value)
		case value != "" && !slices.Contains(won, value):
			if v.Losers++; len(v.Lost) < w.limit {
				v.Lost = append(v.Lost, cite(t, value, t.Origin != ""))
			}
		}
	}
	return v
}

func cite(t passageClaim, value fact.Value, inferred bool) result.Citation {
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
	passages, err := w.quoter.read(sources)
	if err != nil {
		return err
	}
	locator, err := w.quoter.newLocator(w.tx, sources)
	for n, list := range lists {
		for i, c := range list {
			w.fill(&list[i], passages[c.SourceID], assertion{owner.ID, link, properties[n], c.Value}, locator)
		}
	}
	return err
}

// fill gives a citation its location, the words that state a fact, and the extractors that found it.
func (w explainer) fill(c *result.Citation, p citedPassage, a assertion, l locator) {
	c.Location = l.locate(c.SourceID, fact.Passage{Text: p.Text, Context: p.Context})
	if at := slices.IndexFunc(w.rules, func(r publishedRule) bool { return r.sourceID == c.SourceID }); at >= 0 {
		c.Words, c.By = w.rules[at].String(), []string{"corrections"}
		return
	}
	if a.link.To == "" && a.property == w.tx.State.Folding.NameProperty {
		a.property, a.value = "", "" // whatever states the entity states its name
	}
	c.Words, c.PassageOnly = w.quoter.words(p, a, l.documents[c.Document].Records > 0)
	for _, share := range p.Shares {
		stated := share.Claims == nil || slices.ContainsFunc(share.Claims, a.isIn)
		if share.By != "" && stated && (share.By != fact.ByEnrichers || c.By == nil) {
			c.By = append(c.By, share.By)
		}
	}
	if only := l.documents[c.Document].Extractors; w.quoter.Several && len(only) == 1 {
		c.By = slices.Collect(maps.Keys(only))
	}
}
