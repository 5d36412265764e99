package pipeline

import (
	"context"
	"maps"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/manifest"
)

// maxExceptions bounds the collection's state, which every question reads.
const maxExceptions = 200

// RecordPermalink makes the citations of a source lead to the commit that was just read, with one write. It does nothing
// while very many published documents differ from that commit, as when most of the source is held.
func (p *Pipeline) RecordPermalink(ctx context.Context, source string) error {
	collection := p.Publisher.Collection
	commit, listed := p.Sources.Commit(source)
	if !listed || commit.Permalink == collection.State().Permalinks[source].Permalink {
		return nil
	}
	link := fact.SourceLink{Permalink: commit.Permalink, At: collection.Revision().Next(p.Events.Now()), Except: commit.Unknown}
	err := p.Ledger.Documents(source, manifest.WithoutKey(), func(row manifest.Document) error {
		if row.Published.Live() && row.Seen.SHA256 != row.Published.SHA256 {
			link.Except = append(link.Except, row.ID)
		}
		return nil
	})
	if err != nil || len(link.Except) > maxExceptions {
		return err
	}
	return collection.Update(ctx, func(state *graph.State) {
		// Another host that has committed meanwhile may have read another commit.
		if state.Revision == collection.Revision() {
			links := map[string]fact.SourceLink{}
			maps.Copy(links, state.Permalinks)
			links[source], state.Permalinks = link, links
		}
	})
}
