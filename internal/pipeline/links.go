package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/internal/prepare"
	"graphsync/internal/rules"
	"graphsync/manifest"
)

// The rules extractor's claims depend on where a document's links lead. So they depend on which other
// documents its source has, on the names that those give themselves, and on the same in each source that is a site.

// linkedSites is the note of the sites for which the notes manifest.LinkedAt hold.
const linkedSites manifest.Note = "sites"

// LinkIndex returns the index in which links are resolved as the ledger stands.
func LinkIndex(ledger *manifest.Store, recipe *prepare.Recipe) *rules.Index {
	return rules.NewIndex(recipe.Sites(), func(source string) ([]rules.Target, error) {
		return targets(ledger, source, plan.Plan{}, nil)
	})
}

// targets lists the documents that links can reach in a source once its plan is done. Built gives the names of a Build.
func targets(ledger *manifest.Store, source string, p plan.Plan, built func(plan.Step) ([]string, error)) (all []rules.Target, _ error) {
	add := func(s plan.Step) {
		uri, ok := s.Target()
		if !ok {
			return
		}
		target := rules.Target{ID: s.Row.ID, URI: uri}
		if names, known := s.LinkNames(); !known {
			step := s
			target.Names = func() ([]string, error) { return built(step) }
		} else if names != nil {
			target.Names = func() ([]string, error) { return names, nil }
		}
		all = append(all, target)
	}
	planned := map[string]bool{}
	for _, s := range p.Steps() {
		if planned[s.Row.ID] = true; s.From != nil {
			planned[s.From.ID] = true
		}
		add(s)
	}
	err := ledger.Documents(source, manifest.All(), func(row manifest.Document) error {
		if !planned[row.ID] {
			add(plan.Step{Row: row})
		}
		return nil
	})
	return all, err
}

// builtNames reads a document ahead of its turn. It takes no share of the memory, since those who hold one may be waiting for it.
func (e *execution) builtNames(ctx context.Context, s plan.Step) ([]string, error) {
	if _, failed := e.unparsable.Load(s.Row.ID); failed && !s.KeepStatus {
		return s.Row.Published.LinkNames, nil
	}
	d, err := e.passages(ctx, s, s.Op.(plan.Build))
	if err == nil {
		return d.LinkNames(), nil
	}
	if Fatal(ctx, err) {
		return nil, err
	}
	return s.Row.Published.LinkNames, nil // the document will fail, and keep what it has
}

// relink returns the plans with steps for the documents whose links will lead elsewhere. If a
// site changes, it adds a plan for each other source that has such documents.
func (e *execution) relink(ctx context.Context, plans []plan.Plan) ([]plan.Plan, error) {
	if !e.Recipe.Uses(fact.ByRules) {
		return plans, nil
	}
	sites, bySource := e.Recipe.Sites(), map[string]plan.Plan{}
	for _, p := range plans {
		if p.Source() != "" {
			bySource[p.Source()] = p
		}
	}
	e.links = rules.NewIndex(sites, func(source string) ([]rules.Target, error) {
		return targets(e.Ledger, source, bySource[source], func(s plan.Step) ([]string, error) { return e.builtNames(ctx, s) })
	})
	if len(bySource) == 0 {
		return plans, nil
	}
	everywhere, err := e.noteSites(sites)
	if err != nil {
		return nil, err
	}
	unsettled := make([]bool, len(plans))
	for i, p := range plans {
		if unsettled[i], err = e.mayRelink(ctx, p); err != nil {
			return nil, err
		}
		everywhere = everywhere || unsettled[i] && slices.ContainsFunc(sites, func(s rules.Site) bool { return s.Source == p.Source() })
	}
	if e.linksSettled = !everywhere && !slices.Contains(unsettled, true); e.linksSettled {
		e.links.Has = e.isTarget
		return plans, nil
	}
	relinked := slices.Clone(plans)
	for i, p := range plans {
		if p.Source() != "" && (everywhere || unsettled[i]) {
			stale, err := e.staleLinks(p.Source())
			if relinked[i] = p.Relink(stale); err != nil {
				return nil, err
			}
		}
	}
	for _, source := range e.Sources.Names() {
		if _, planned := bySource[source]; everywhere && !planned {
			if stale, err := e.staleLinks(source); err != nil {
				return nil, err
			} else if stale != nil {
				relinked = append(relinked, e.Policy.ForLinks(source).Relink(stale))
			}
		}
	}
	return relinked, nil
}

// isTarget reports whether links can reach a document, as the ledger stands.
func (e *execution) isTarget(id string) (bool, error) {
	row, err := e.Ledger.Document(id)
	_, reachable := plan.Step{Row: row}.Target()
	return reachable, err
}

// knownAnswers returns where the links of a step's published version lead, if that cannot have changed.
// An edit then needs no index of all documents, unless it adds a link that is not an exact path.
func (e *execution) knownAnswers(s plan.Step) map[string]string {
	was, answers := s.Row.Published, s.Row.Answers
	if !e.linksSettled || was.Recipe != e.Recipe.Of(s.Row.ID, was.Format) || prepare.Resolved(s.Row.ID, answers) != was.Resolved {
		return nil
	}
	known := make(map[string]string, len(answers))
	for i, answer := range answers {
		known[was.Links[i]] = answer
	}
	return known
}

// noteSites reports whether the sites have changed. No source's links are then known to be right.
func (e *execution) noteSites(sites []rules.Site) (changed bool, _ error) {
	var today string
	if sites != nil {
		today = fact.Fingerprint(fmt.Sprint(sites))
	}
	if noted, err := e.Ledger.Note(linkedSites); err != nil || noted == today {
		return false, err
	}
	return true, e.Ledger.Update("note", func(l *manifest.Ledger) error {
		err := l.SetNote(linkedSites, today)
		for _, source := range e.Sources.Known() {
			err = cmp.Or(err, l.SetNote(manifest.LinkedAt(source), ""))
		}
		return err
	})
}

// mayRelink is false if all links of a plan's source were right at this revision, and its targets keep their names.
func (e *execution) mayRelink(ctx context.Context, p plan.Plan) (bool, error) {
	if p.Source() == "" {
		return false, nil
	}
	linkedAt, err := e.Ledger.Note(manifest.LinkedAt(p.Source()))
	if err != nil || linkedAt == "" || fact.Token(linkedAt) != e.Publisher.Collection.Revision() || p.ChangesTargets() {
		return true, err
	}
	for _, s := range p.Steps() {
		names, known := s.LinkNames()
		if !known {
			names, err = e.builtNames(ctx, s)
		}
		if err != nil || !slices.Equal(names, s.Row.Published.LinkNames) {
			return true, err
		}
	}
	return false, nil
}

// staleLinks returns the rows of a source whose links will lead elsewhere. Until a refresh
// succeeds, the source's links are not known to be right.
func (e *execution) staleLinks(source string) (stale []manifest.Document, _ error) {
	linkedAt, err := e.Ledger.Note(manifest.LinkedAt(source))
	if err == nil && linkedAt != "" {
		err = e.Ledger.SetNote(manifest.LinkedAt(source), "")
	}
	if err != nil {
		return nil, err
	}
	err = e.Ledger.Documents(source, manifest.Linked(), func(row manifest.Document) error {
		if prepare.Resolved(row.ID, prepare.Answers(row.Published.Links, e.links.Resolve)) != row.Published.Resolved {
			stale = append(stale, row)
		}
		return nil
	})
	return stale, cmp.Or(err, e.links.Err())
}
