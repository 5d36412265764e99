package pipeline

import (
	"context"
	"maps"
	"slices"

	"graphsync/internal/graph"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// TakeUp returns the sources that a refresh covers: the named ones, or else all of this
// state folder's. For a source that is new to the folder it copies what is published, and
// records the folder as its owner in the graph. So the source is still known to be this
// folder's, and its documents are held, if the folder is lost and the source leaves the settings.
func (p *Pipeline) TakeUp(ctx context.Context, names []string, owner string) (_ []string, err error) {
	owners := p.Publisher.Collection.State().Owners
	if len(names) == 0 {
		if names, err = p.Sources.All(func(name string) bool { return owners[name] == owner }); err != nil {
			return nil, err
		}
	}
	taken := map[string]string{}
	for _, name := range names {
		if !p.Sources.Had(name) {
			if err := p.Publisher.Mirror.PullSource(ctx, name); err != nil {
				return nil, err
			}
		}
		if owners[name] == "" || owners[name] != owner && !p.Sources.Had(name) {
			taken[name] = owner
		}
	}
	if len(taken) == 0 {
		return names, nil
	}
	return names, p.Publisher.Collection.Update(ctx, func(state *graph.State) { maps.Copy(state.Owners, taken) })
}

// RecordSuccess notes what a refresh has achieved for a source, of which it covered the
// whole or a part. A document that failed does not count against the source, but its links are checked again.
func (p *Pipeline) RecordSuccess(source string, whole bool) error {
	report := p.Events.Report()
	if report.Documents.Waiting > 0 {
		return nil
	}
	if p.Recipe.Rules != nil && len(report.Problems) == 0 {
		if err := p.Ledger.SetNote(manifest.LinkedAt(source), string(p.Publisher.Collection.Revision())); err != nil {
			return err
		}
	}
	if !whole || p.Preparer.Halted() != nil || slices.ContainsFunc(report.Holds, func(h result.Hold) bool { return h.Source == source }) {
		return nil
	}
	return p.Sources.RecordGood(source)
}
