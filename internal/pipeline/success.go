package pipeline

import (
	"slices"

	"graphsync/internal/result"
	"graphsync/manifest"
)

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
