package pipeline

import (
	"context"
	"maps"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/manifest"
)

// RecordPermalink makes all citations of a source lead to the commit that was just read, with one write. It does nothing
// while any published document differs from that commit, as one that is held or has failed does.
func (p *Pipeline) RecordPermalink(ctx context.Context, source string) error {
	collection := p.Publisher.Collection
	permalink, inStep := p.Sources.Permalink(source)
	if !inStep || permalink == collection.State().Permalinks[source].Permalink {
		return nil
	}
	err := p.Ledger.Documents(source, manifest.WithoutKey(), func(row manifest.Document) error {
		inStep = inStep && (!row.Published.Live() || row.Seen.SHA256 == row.Published.SHA256)
		return nil
	})
	if err != nil || !inStep {
		return err
	}
	link := fact.SourceLink{Permalink: permalink, At: collection.Revision().Next(p.Events.Now())}
	return collection.Update(ctx, func(state *graph.State) {
		// Another host that has committed meanwhile may have read another commit.
		if state.Revision == collection.Revision() {
			links := map[string]fact.SourceLink{}
			maps.Copy(links, state.Permalinks)
			links[source], state.Permalinks = link, links
		}
	})
}
