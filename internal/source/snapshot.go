package source

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"graphsync/fact"
	"graphsync/internal/parse/decode"
	"graphsync/internal/plan"
	"graphsync/internal/purged"
	"graphsync/internal/upstream"
	"graphsync/manifest"
)

// snapshot reads each document whose digest is not known, once, and stages it.
// Everything that is derived from the document comes from those bytes.
func (s *Set) snapshot(ctx context.Context, survey plan.Survey) (plan.Survey, error) {
	defer s.events.Phase("snapshot")()
	var unread []*plan.Observation
	for i := range survey.Observations {
		o := &survey.Observations[i]
		if o.Presence == plan.Present && o.Version.SHA256 == "" {
			unread = append(unread, o)
		}
	}
	if len(unread) == 0 {
		return survey, nil
	}
	purges, err := purged.Load(s.ledger, nil)
	if err != nil {
		return survey, err
	}
	// Each reader can hold a file of the largest size.
	const readers = 4
	group, reading := errgroup.WithContext(ctx)
	group.SetLimit(readers)
	var done atomic.Int64
	stage := func(o *plan.Observation, content fact.Content, err error) error {
		defer func() { s.events.Progress("reading "+survey.Source, int(done.Add(1)), len(unread)) }()
		s.complete(o, content, err)
		// A deleted document is hashed only so that the decision can follow a move.
		digest := o.Version.SHA256
		if digest == "" || digest == o.Row.Seen.SHA256 || o.Row.Decision.Excludes() || purges.WithBytes(digest) != "" {
			return nil
		}
		return s.ledger.Stage(digest, content.Data)
	}
	var outage error
	switch from := s.upstreams[survey.Source].(type) {
	case upstream.BatchReader:
		survey.Unread, outage = readBatch(reading, from, unread, func(o *plan.Observation, content fact.Content, err error) {
			group.Go(func() error { return stage(o, content, err) })
		})
	default:
		for i := 0; i < len(unread) && reading.Err() == nil; i++ {
			group.Go(func() error {
				content, err := from.Read(reading, entryOf(unread[i]))
				return stage(unread[i], content, err)
			})
		}
	}
	if err := cmp.Or(group.Wait(), context.Cause(ctx)); err != nil {
		return survey, err
	}
	// Our own output was listed like a document, and turned out to be none.
	survey.Observations = slices.DeleteFunc(survey.Observations, func(o plan.Observation) bool {
		return o.Presence == plan.Absent && o.Row.State() == manifest.Gone
	})
	if outage != nil {
		return s.abandon(survey, outage)
	}
	return survey, nil
}

func entryOf(o *plan.Observation) fact.Entry {
	return manifest.Document{ID: o.Row.ID, Seen: o.Version}.Entry()
}

// complete gives an observation the outcome of reading its document.
func (s *Set) complete(o *plan.Observation, content fact.Content, err error) {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		// Only the next listing can say whether it is gone.
		o.Presence, o.Gap = plan.Unknown, fact.Gap{Reason: "it vanished after it was listed"}
	case err != nil:
		o.Err = err
	case len(content.Data) > fact.MaxFileBytes:
		o.Err = upstream.ErrTooLarge
	case upstream.IsOwnOutput(content.Data):
		o.Presence, o.Version = plan.Absent, manifest.Version{}
		source, path := fact.SplitID(o.Row.ID)
		s.events.Skip(source, fact.Drops{upstream.OwnOutput: 1}, map[string][]string{upstream.OwnOutput: {path}})
	default:
		v := &o.Version
		if content.Stamp != v.Stamp {
			v.Rereads = "" // it changed after it was listed
		}
		v.Stamp, v.SHA256, v.Size = content.Stamp, fact.Digest(content.Data), int64(len(content.Data))
		v.Blank = decode.Blank(content.Data)
	}
}

// ErrChanged means that upstream no longer has the bytes that were asked for.
var ErrChanged = errors.New("it changed during the run, and its snapshot is lost: the next refresh reads it again")

// Restage replaces a snapshot that was lost, if upstream still has the same bytes.
func (s *Set) Restage(ctx context.Context, row manifest.Document, digest string) error {
	name, _ := fact.SplitID(row.ID)
	if !s.Has(name) {
		return errors.New("its snapshot is lost and its source has left the settings: it keeps its facts until it is deleted")
	}
	content, err := s.upstreams[name].Read(ctx, row.Entry())
	if err != nil {
		return err
	}
	if fact.Digest(content.Data) != digest {
		return ErrChanged
	}
	return s.ledger.Stage(digest, content.Data)
}
