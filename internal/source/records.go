package source

import (
	"cmp"
	"maps"
	"os"
	"slices"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// What the state folder remembers of its sources.

// ErrNone is for a command that has no source to read.
func ErrNone() error {
	return result.Usagef("there are no documents to read: give a folder or a repository, as in graph-sync refresh DIR, or list sources in graph-sync.yaml")
}

// Known lists the sources that have an upstream, and those that the state folder had before.
func (s *Set) Known() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(s.Names(), maps.Keys(s.records)))))
}

// Had reports whether the state folder has listed a source before.
func (s *Set) Had(name string) bool { return s.records[name].Name != "" }

// All returns the sources that a whole refresh covers: those with an upstream, and those
// that still have documents and were once this folder's. Owned says so of a source if
// the folder has been lost since. Any other source is another host's.
func (s *Set) All(owned func(name string) bool) ([]string, error) {
	inUse, err := s.ledger.SourcesInUse()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(s.forgetRemembered(inUse), s.forgetClones()); err != nil {
		return nil, err
	}
	names := s.Names()
	for _, name := range inUse {
		switch {
		case s.Has(name) || name == fact.CorrectionsSource:
		case s.Had(name) || owned(name):
			names = append(names, name)
		default:
			s.events.Notice("the collection also has the source %q, which this state folder never had: it is left alone; "+
				"if no host refreshes it any more, remove it with graph-sync delete --source %s", name, name)
		}
	}
	return slices.Sorted(slices.Values(names)), nil
}

// forgetRemembered drops the remembered folders that are gone, and the remembered repositories, if they have no documents left.
func (s *Set) forgetRemembered(inUse []string) error {
	for name := range s.remembered {
		_, err := os.Stat(s.definitions[name].Path)
		if s.definitions[name].Git == "" && !os.IsNotExist(err) || len(s.upstreams) == 1 {
			continue
		}
		counts, err := s.ledger.Counts(name)
		if err != nil {
			return err
		}
		if delete(counts, manifest.Excluded); slices.Contains(inUse, name) && len(counts) > 0 {
			continue
		}
		delete(s.remembered, name)
		delete(s.upstreams, name)
		if s.definitions[name].Git != "" {
			s.events.Notice("the repository of the source %q has no documents in the graph: it is forgotten", name)
		} else {
			s.events.Notice("the folder of the source %q is gone and it has no documents left: it is forgotten", name)
		}
	}
	return nil
}

// Remember stores the command's folders, and its repositories without their credentials. Call it once Observe has
// accepted them. A repository that has never been read is left out, since its address may be misspelt.
func (s *Set) Remember() error {
	return s.ledger.Bind(func(b *manifest.Binding) {
		folders := maps.Clone(s.remembered)
		for name := range s.remembered {
			switch d := s.definitions[name]; {
			case d.Git == "":
			case !slices.ContainsFunc(s.records[name].Gaps, func(g manifest.Gap) bool { return g.Path == "" }):
				folders[name] = d.WithoutSecrets().Git
			case b.Remembered[name] != "":
				folders[name] = b.Remembered[name]
			default:
				delete(folders, name)
			}
		}
		b.Remembered = folders
	})
}

// recordGaps reports what could not be seen, with its age. It also makes the source
// this folder's, before any of its documents is published.
func (s *Set) recordGaps(name string, scope Scope, gaps []fact.Gap) error {
	had, record := s.Had(name), s.records[name]
	before := record.Gaps
	since := map[string]manifest.Gap{}
	record.Name, record.Gaps = name, nil
	for _, gap := range before {
		if since[gap.Path] = gap; !scope.touches(gap.Path) {
			record.Gaps = append(record.Gaps, gap)
		}
	}
	for _, gap := range gaps {
		if !scope.touches(gap.Path) {
			continue
		}
		old, known := since[gap.Path]
		if !known {
			old.Since = s.events.Started()
		}
		record.Gaps = append(record.Gaps, manifest.Gap{Path: gap.Path, Reason: gap.Reason, Since: old.Since})
		s.events.Problem(result.Problem{Action: result.Unknown, Subject: fact.DocumentID(name, gap.Path), Reason: gap.Reason, Since: old.Since, New: !known})
	}
	if had && len(before)+len(gaps) == 0 {
		return nil
	}
	return s.save(record)
}

// RecordGood notes the time of a whole refresh of a source, unless its listing had gaps.
func (s *Set) RecordGood(name string) error {
	record := s.records[name]
	if len(record.Gaps) > 0 {
		return nil
	}
	record.LastGood = s.events.Now()
	return s.save(record)
}

func (s *Set) save(record manifest.Source) error {
	s.records[record.Name] = record
	return s.ledger.Update("source", func(l *manifest.Ledger) error { return l.SaveSource(record) })
}

// CheckMissing refuses a path that is neither on disk nor in the ledger, and so is probably misspelt.
func (s *Set) CheckMissing(selection Selection) error {
	for _, id := range slices.Sorted(maps.Keys(selection.Missing)) {
		if known, err := s.ledger.HasUnder(id); err != nil || !known {
			return cmp.Or(err, result.Usagef("%s does not exist, and no document ever had that path: check its spelling", selection.Missing[id]))
		}
	}
	return nil
}
