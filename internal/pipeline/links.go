package pipeline

import (
	"sync"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/internal/prepare"
	"graphsync/internal/rules"
	"graphsync/manifest"
)

// The rules extractor's claims depend on where a document's links lead, and so on
// which other documents its source has.

// linkIndexes builds the index of each source's link targets when it is first needed.
type linkIndexes struct {
	ledger   *manifest.Store
	bySource sync.Map
}

// of returns the builder of the index for a document.
func (l *linkIndexes) of(id string) func() (*rules.Index, error) {
	source, _ := fact.SplitID(id)
	if build, ok := l.bySource.Load(source); ok {
		return build.(func() (*rules.Index, error))
	}
	return l.after(source, plan.Plan{})
}

// after sets a source's index to the targets that it will have after a plan, unless it has one.
func (l *linkIndexes) after(source string, p plan.Plan) func() (*rules.Index, error) {
	build, _ := l.bySource.LoadOrStore(source, sync.OnceValues(func() (*rules.Index, error) {
		index, planned := rules.NewIndex(), map[string]bool{}
		add := func(s plan.Step) {
			if uri, ok := s.Target(); ok {
				index.Add(s.Row.ID, uri)
			}
		}
		for s := range p.Steps() {
			if planned[s.Row.ID] = true; s.From != nil {
				planned[s.From.ID] = true
			}
			add(s)
		}
		return index, l.ledger.Documents(source, manifest.All(), func(row manifest.Document) error {
			if !planned[row.ID] {
				add(plan.Step{Row: row})
			}
			return nil
		})
	}))
	return build.(func() (*rules.Index, error))
}

// LinkIndex returns a function that builds, once for each source, the index in which a
// document's links are resolved as the ledger stands.
func LinkIndex(ledger *manifest.Store) func(id string) func() (*rules.Index, error) {
	return (&linkIndexes{ledger: ledger}).of
}

// relink returns the plan with steps for the documents whose links will lead elsewhere.
func (e *execution) relink(p plan.Plan) (plan.Plan, error) {
	if e.Recipe.Rules == nil || p.Source() == "" {
		return p, nil
	}
	index, note := e.links.after(p.Source(), p), manifest.LinkedAt(p.Source())
	// No link can lead elsewhere if all were right at this revision, and the targets stay the same.
	linkedAt, err := e.Ledger.Note(note)
	if err != nil || linkedAt != "" && fact.Token(linkedAt) == e.Publisher.Collection.Revision() && !p.ChangesTargets() {
		return p, err
	}
	if linkedAt != "" {
		if err := e.Ledger.SetNote(note, ""); err != nil {
			return p, err
		}
	}
	var stale []manifest.Document
	err = e.Ledger.Documents(p.Source(), manifest.Linked(), func(row manifest.Document) error {
		targets, err := index()
		if err == nil && prepare.Resolved(row.ID, row.Published.Links, targets) != row.Published.Resolved {
			stale = append(stale, row)
		}
		return err
	})
	return p.Relink(stale), err
}
