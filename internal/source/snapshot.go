package source

import (
	"context"
	"errors"
	"fmt"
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
func (s *Set) snapshot(ctx context.Context, source string, observations []plan.Observation) ([]plan.Observation, error) {
	defer s.events.Phase("snapshot")()
	var unread []*plan.Observation
	for i := range observations {
		o := &observations[i]
		if o.Presence == plan.Present && o.Version.SHA256 == "" {
			unread = append(unread, o)
		}
	}
	if len(unread) == 0 {
		return observations, nil
	}
	purges, err := purged.Load(s.ledger, nil)
	if err != nil {
		return nil, err
	}
	// Each reader can hold a file of the largest size.
	const readers = 4
	group, reading := errgroup.WithContext(ctx)
	group.SetLimit(readers)
	var done atomic.Int64
	for _, o := range unread {
		if reading.Err() != nil {
			break
		}
		group.Go(func() error {
			defer func() { s.events.Progress("reading "+source, int(done.Add(1)), len(unread)) }()
			data := s.read(reading, source, o)
			// A deleted document is hashed only so that the decision can follow a move.
			digest := o.Version.SHA256
			if digest == "" || digest == o.Row.Seen.SHA256 || o.Row.Decision.Excludes() || purges.WithBytes(digest) != "" {
				return nil
			}
			return s.ledger.Stage(digest, data)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	// Our own output was listed like a document, and turned out to be none.
	return slices.DeleteFunc(observations, func(o plan.Observation) bool {
		return o.Presence == plan.Absent && o.Row.State() == manifest.Gone
	}), context.Cause(ctx)
}

// read completes an observation, and returns the document's bytes.
func (s *Set) read(ctx context.Context, source string, o *plan.Observation) []byte {
	content, err := s.upstreams[source].Read(ctx, manifest.Document{ID: o.Row.ID, Seen: o.Version}.Entry())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		// Only the next listing can say whether it is gone.
		o.Presence, o.Gap = plan.Unknown, fact.Gap{Reason: "it vanished after it was listed"}
	case err != nil:
		o.Err = err
	case len(content.Data) > fact.MaxFileBytes:
		o.Err = fmt.Errorf("it is over the limit of %d MiB: split it, or exclude it", fact.MaxFileBytes>>20)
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
	return content.Data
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
