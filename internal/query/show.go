package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/text/unicode/norm"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/result"
)

// shownCitations is the number of passages that Show cites for each fact. Why gives more.
const shownCitations = 3

// ShowRequest asks for a page of a document's passages, or of an entity's relationships.
type ShowRequest struct {
	Name string
	// Entity takes a document's id for the name of its Page.
	Entity bool
	// Document takes Name for nothing but a document's id.
	Document bool
	// Limit is 0 for the default.
	Offset, Limit int
	// Passage is a source id. If the document has it, the page that holds it takes the place of Offset.
	Passage string
	// Facts gives each passage the facts that it states.
	Facts bool
}

// Show returns the document that has the name as its id, or else the entities that have that name.
func (r Reader) Show(ctx context.Context, request ShowRequest) (shown result.Shown, _ error) {
	err := r.Graph.View(ctx, func(tx *graph.Tx) error {
		shown = result.Shown{Version: result.Version, Entities: []result.ShownEntity{}}
		// A name is typed with composed accents, and macOS stores them apart.
		decomposed := norm.NFD.String(request.Name)
		documents, err := tx.Documents([]string{request.Name, decomposed})
		if err != nil {
			return err
		}
		d, known := documents[request.Name]
		if !known {
			d = documents[decomposed]
		}
		switch {
		case request.Entity:
		case d.Live():
			shown.Document, err = r.showDocument(tx, d, request)
			return err
		case d.MovedTo != "":
			return result.NotFoundf("%s has moved to %s", d.ID, d.MovedTo)
		case d.Deleted:
			return result.NotFoundf("%s is no longer in the graph: graph-sync log says when it left", d.ID)
		case request.Document:
			return r.noDocument(tx, request.Name)
		}
		shown.Entities, err = r.showEntities(tx, request)
		return err
	})
	return shown, err
}

// noDocument suggests the document whose title or file name was given for its id.
func (r Reader) noDocument(tx *graph.Tx, name string) error {
	found, _, err := r.entitiesNamed(tx, name)
	hint := "graph-sync search gives each passage's document"
	if at := slices.IndexFunc(found, func(e graph.Named) bool { return e.Label == fact.PageLabel }); at >= 0 {
		hint = fmt.Sprintf("did you mean %q?", found[at].Key)
	}
	return cmp.Or(err, result.NotFoundf("no document has the id %q; %s", name, hint))
}

func (r Reader) showDocument(tx *graph.Tx, d graph.Document, request ShowRequest) (*result.ShownDocument, error) {
	all, err := tx.Passages([]graph.Document{d}, 0)
	if err != nil {
		return nil, err
	}
	ordered := graph.InOrder(d, all[d.ID])
	if at := slices.IndexFunc(ordered, func(p graph.Passage) bool { return p.SourceID == request.Passage }); at >= 0 && request.Limit > 0 {
		request.Offset = at - at%request.Limit
	}
	var elements []string
	for i, p := range ordered {
		if i >= request.Offset && (request.Limit == 0 || len(elements) < request.Limit) {
			elements = append(elements, p.Element)
		}
	}
	passages, err := tx.PassagesAt(elements, graph.Text|graph.Claims)
	l := r.locatorOf(tx, map[string]graph.Document{d.ID: d})
	shown := &result.ShownDocument{
		ID: d.ID, Location: l.locate(d.ID+"#", fact.Passage{}),
		Total: len(all[d.ID]), Passages: []result.ShownPassage{}, Offset: request.Offset, Generation: d.Generation, Format: d.Format,
	}
	for _, p := range passages {
		shown.Passages = append(shown.Passages, result.ShownPassage{
			SourceID: p.SourceID, Page: p.Page, Location: l.locate(p.SourceID, p.Passage), Text: p.Text, Entities: mentionsOf(p.Claims), Context: p.Context,
		})
	}
	if err == nil && request.Facts {
		err = r.addFacts(tx, d, passages, shown.Passages)
	}
	return shown, err
}

func (r Reader) showEntities(tx *graph.Tx, request ShowRequest) ([]result.ShownEntity, error) {
	w, err := r.newExplainer(tx, shownCitations)
	if err != nil {
		return nil, err
	}
	entities, err := r.findEntities(tx, request.Name)
	if err != nil {
		return nil, err
	}
	explained, err := w.entities(entities)
	shown := make([]result.ShownEntity, len(explained))
	for i := 0; i < len(shown) && err == nil; i++ {
		shown[i].Explained = explained[i]
		shown[i].Relationships, shown[i].Total, err = w.related(entities[i], request)
	}
	return shown, err
}

// related cites a page of an entity's relationships, in both directions.
func (w explainer) related(e graph.Entity, request ShowRequest) ([]result.Explained, int, error) {
	const defaultLimit = 50
	page, total, err := w.tx.Related(e, request.Offset, cmp.Or(request.Limit, defaultLimit))
	if err != nil {
		return nil, 0, err
	}
	var ids []string
	for _, r := range page {
		ids = append(ids, r.Other)
	}
	others, err := w.tx.Entities(slices.Compact(slices.Sorted(slices.Values(ids))))
	if err != nil {
		return nil, 0, err
	}
	all := []result.Explained{}
	for _, r := range page {
		from, to := e, others[slices.IndexFunc(others, func(other graph.Entity) bool { return other.ID == r.Other })]
		if !r.Outgoing {
			from, to = to, from
		}
		links, err := w.linksBetween(from, []graph.Entity{to})
		if err != nil {
			return nil, 0, err
		}
		// Ours comes first, and stands for any that others added with the same ends and type.
		if at := slices.IndexFunc(links, func(l claimedLink) bool { return l.Type == r.Type }); at >= 0 {
			explained, err := w.explainLink(from, links[at])
			if err != nil {
				return nil, 0, err
			}
			all = append(all, explained)
		}
	}
	return all, total, nil
}
