package source

import (
	"context"
	"errors"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/internal/upstream"
	"graphsync/manifest"
)

// readBatch passes on each document that arrives or is too large. It makes the others unknown, and returns their gaps.
func readBatch(ctx context.Context, from upstream.BatchReader, unread []*plan.Observation, arrived func(*plan.Observation, fact.Content, error)) (gaps []fact.Gap, outage error) {
	entries := make([]fact.Entry, len(unread))
	for i, o := range unread {
		entries[i] = entryOf(o)
	}
	outage = from.ReadBatch(ctx, entries, func(i int, content fact.Content, err error) {
		if err == nil || errors.Is(err, upstream.ErrTooLarge) {
			arrived(unread[i], content, err)
			return
		}
		gap := fact.Gap{Path: entries[i].Path, Reason: err.Error()}
		unread[i].Presence, unread[i].Gap, gaps = plan.Unknown, gap, append(gaps, gap)
	})
	return gaps, outage
}

// abandon makes a whole source unknown, after its upstream went away between the listing and the last download. To publish
// the part that arrived would remove the old name of a moved file before its new one is there. New documents that did arrive
// are recorded as pending, so that a long first load over a poor connection still comes to an end.
func (s *Set) abandon(survey plan.Survey, outage error) (plan.Survey, error) {
	gap := fact.Gap{Reason: outage.Error()}
	survey.Unread = []fact.Gap{gap}
	var pending []manifest.Document
	for i, o := range survey.Observations {
		if o.Row.State() == manifest.Gone && o.Version.SHA256 != "" {
			o.Row.Seen = o.Version
			pending = append(pending, o.Row)
		}
		survey.Observations[i] = plan.Observation{Row: o.Row, Presence: plan.Unknown, Gap: gap, Outside: o.Outside, Refilled: o.Refilled}
	}
	return survey, s.ledger.SaveRows("plan", pending)
}
