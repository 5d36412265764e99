package query

import (
	"slices"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/result"
	"graphsync/internal/split"
)

// locator tells a person where to find some passages.
type locator struct {
	documents map[string]graph.Document
	positions map[string]map[string]fact.Position
	// publicURLs holds the setting public_url, by source.
	publicURLs map[string]string
	permalinks map[string]fact.SourceLink
}

// newLocator reads the documents of the passages with those source ids.
func (r Reader) newLocator(tx *graph.Tx, sourceIDs []string) (locator, error) {
	ids := make([]string, len(sourceIDs))
	for i, id := range sourceIDs {
		ids[i] = fact.DocumentOf(id)
	}
	documents, err := tx.Documents(slices.Compact(slices.Sorted(slices.Values(ids))))
	return r.locatorOf(tx, documents), err
}

func (r Reader) locatorOf(tx *graph.Tx, documents map[string]graph.Document) locator {
	l := locator{documents, map[string]map[string]fact.Position{}, r.PublicURLs, tx.State.Permalinks}
	for id, d := range documents {
		l.positions[id] = d.Positions.BySourceID(id)
	}
	return l
}

func (l locator) locate(sourceID string, p fact.Passage) result.Location {
	id := fact.DocumentOf(sourceID)
	d, lines := l.documents[id], l.positions[id][sourceID].Lines
	title := graph.Title(d.Pointer)
	if id == fact.CorrectionsID { // that id names no file
		title = "the corrections"
	}
	return result.Location{
		Title: title, Headings: split.Headings(p, d.Format), URI: d.Link(l.publicURLs, l.permalinks, lines), Lines: lines, Date: d.Date(),
	}
}
