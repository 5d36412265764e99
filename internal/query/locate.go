package query

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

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
}

// newLocator reads the documents of the passages with those source ids.
func (r Reader) newLocator(tx *graph.Tx, sourceIDs []string) (locator, error) {
	ids := make([]string, len(sourceIDs))
	for i, id := range sourceIDs {
		ids[i] = fact.DocumentOf(id)
	}
	documents, err := tx.Documents(slices.Compact(slices.Sorted(slices.Values(ids))))
	l := locator{documents, map[string]map[string]fact.Position{}, r.PublicURLs}
	for id, d := range documents {
		l.positions[id] = d.Positions.BySourceID(id)
	}
	return l, err
}

func (l locator) locate(sourceID string, p fact.Passage) result.Location {
	id := fact.DocumentOf(sourceID)
	d := l.documents[id]
	location := result.Location{
		Title: cmp.Or(d.Title, path.Base(id)), Headings: split.Headings(p, d.Format), URI: d.URI, Lines: l.positions[id][sourceID].Lines,
	}
	if source, name := fact.SplitID(id); l.publicURLs[source] != "" {
		location.URI = strings.TrimSuffix(l.publicURLs[source], "/") + (&url.URL{Path: "/" + name}).EscapedPath()
	}
	return location
}
