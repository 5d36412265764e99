package pipeline

import (
	"slices"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// RecordSuccess notes what a refresh has achieved for a source, of which it covered the
// whole or a part. A document that failed does not count against the source, but its links are checked again.
func (p *Pipeline) RecordSuccess(source string, whole bool) error {
	if whole {
		if err := p.noteApplied(source, p.Settings(source)); err != nil {
			return err
		}
	}
	report := p.Events.Report()
	if p.Recipe.Uses(fact.ByRules) && len(report.Problems)+report.Documents.Waiting == 0 {
		if err := p.Ledger.SetNote(manifest.LinkedAt(source), string(p.Publisher.Collection.Revision())); err != nil {
			return err
		}
	}
	held := slices.ContainsFunc(report.Holds, func(h result.Hold) bool { return h.Source == source })
	// Documents that wait after an upgrade are no problem of the run's.
	waiting := slices.ContainsFunc(report.Problems, func(p result.Problem) bool { return p.Action == result.Waiting && p.Subject == source })
	if !whole || held || waiting || p.Preparer.Halted() != nil {
		return nil
	}
	return p.Sources.RecordGood(source)
}

// forgetOtherSettings comes before a command publishes under today's settings. A source that was last refreshed
// under others is then whole under neither, even if those are put back.
func (p *Pipeline) forgetOtherSettings() error {
	for _, source := range p.Sources.Known() {
		applied, err := p.Ledger.Note(manifest.Applied(source))
		if err == nil && applied != p.Settings(source) {
			err = p.noteApplied(source, "")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// noteApplied writes nothing if the note is right, so that a run with no changes stays quick.
func (p *Pipeline) noteApplied(source, settings string) error {
	if applied, err := p.Ledger.Note(manifest.Applied(source)); err != nil || applied == settings {
		return err
	}
	return p.Ledger.SetNote(manifest.Applied(source), settings)
}
