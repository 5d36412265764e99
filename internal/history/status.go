package history

import (
	"cmp"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// maxListed bounds each list of a source's status.
const maxListed = 1000

// Status returns each source's state, and the last refresh. Settings gives the digest of today's, or is nil if those are not known.
func (h History) Status(settings func(source string) string) (result.Status, error) {
	status := result.Status{Version: result.Version, Running: manifest.Holder(h.Dir), Sources: []result.SourceStatus{}}
	watch, watched := manifest.ReadWatch(h.Dir)
	if watched {
		status.Watch = &result.WatchStatus{PID: watch.PID, Since: watch.Since, PollSeconds: watch.Poll.Seconds()}
	}
	known, err := h.Ledger.Sources()
	if err != nil {
		return status, err
	}
	names, err := h.Ledger.SourcesInUse()
	if err != nil {
		return status, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == fact.CorrectionsSource })
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(names, maps.Keys(h.Sources))))) {
		source, err := sourceStatus(h.Ledger, name, known[name])
		if err != nil {
			return status, err
		}
		source.Polled = watch.Polled[name]
		source.Foreign = known[name].Name == "" && h.Sources[name].Name == ""
		applied, err := h.Ledger.Note(manifest.Applied(name))
		if err != nil {
			return status, err
		}
		source.Outdated = !source.Foreign && settings != nil && applied != settings(name)
		status.Sources = append(status.Sources, source)
	}
	if status.Unfinished, err = h.unfinished(); err != nil {
		return status, err
	}
	const lookBack = 100
	runs, err := h.runs(0, lookBack)
	if at := slices.IndexFunc(runs, func(r result.RunRecord) bool { return r.Operation == "refresh" && r.Outcome != result.OutcomeRunning }); at >= 0 {
		status.LastRefresh = &runs[at]
	}
	return status, err
}

func (h History) unfinished() (string, error) {
	for _, note := range []manifest.Note{manifest.EraseDue, manifest.ServerEraseDue} {
		if due, err := h.Ledger.Note(note); err != nil || due != "" {
			return "erasing purged text", err
		}
	}
	return h.Ledger.Note(manifest.Unfinished)
}

func sourceStatus(ledger *manifest.Store, name string, record manifest.Source) (result.SourceStatus, error) {
	s := result.SourceStatus{Name: name, LastGood: record.LastGood, Documents: map[string]int{}, Waiting: map[result.Wait]int{}, Problems: []result.Problem{}}
	add := func(p result.Problem) {
		if s.Troubled++; len(s.Problems) < maxListed {
			s.Problems = append(s.Problems, p)
		}
	}
	counts, err := ledger.Counts(name)
	if err != nil {
		return s, err
	}
	for _, state := range manifest.States() {
		s.Documents[string(state)] = counts[state]
	}
	for _, gap := range record.Gaps {
		add(result.Problem{Action: result.Unknown, Subject: fact.DocumentID(name, gap.Path), Reason: gap.Reason, Since: gap.Since})
	}
	err = ledger.Documents(name, manifest.Troubled(), func(row manifest.Document) error {
		switch state := row.State(); state { // the other states are only counted
		case manifest.Held:
			if s.HeldSince.IsZero() || row.Hold.Since.Before(s.HeldSince) {
				s.HeldSince = row.Hold.Since
			}
			if s.HeldReasons.Add(string(row.Hold.Kind), 1); len(s.Held) < maxListed {
				s.Held = append(s.Held, result.Problem{Action: result.Held, Subject: row.ID, Reason: string(row.Hold.Kind), Since: row.Hold.Since})
			}
		case manifest.Waiting:
			s.Waiting[result.Wait(row.Waiting)]++
		case manifest.Kept:
			if len(s.Kept) < maxListed {
				s.Kept = append(s.Kept, row.ID)
			}
		case manifest.Conflict:
			add(result.Problem{Action: result.Conflict, Subject: row.ID, Reason: cmp.Or(row.Failure.Error, manifest.ConflictReason), Since: row.Conflict})
		case manifest.Failed, manifest.Parked:
			add(result.Problem{Action: result.Action(state), Subject: row.ID, Reason: row.Failure.Error, Since: row.Failure.Since})
		}
		return nil
	})
	if err != nil {
		return s, err
	}
	s.DeadLinks, s.Omitted = []result.DeadLink{}, []result.Omission{}
	err = ledger.Documents(name, manifest.Incomplete(), func(row manifest.Document) error {
		addIncomplete(&s, row.ID, row.Published)
		return nil
	})
	return s, err
}

func addIncomplete(s *result.SourceStatus, id string, p fact.Pointer) {
	for _, link := range p.DeadLinks {
		if s.DeadLinkCount++; len(s.DeadLinks) < maxListed {
			s.DeadLinks = append(s.DeadLinks, result.DeadLink{Document: id, Link: link})
		}
	}
	if len(p.Omitted) > 0 {
		if s.OmittedCount++; len(s.Omitted) < maxListed {
			s.Omitted = append(s.Omitted, result.Omission{Document: id, Kinds: p.Omitted})
		}
	}
}
