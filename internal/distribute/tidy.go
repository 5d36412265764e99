package distribute

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"graphsync/internal/store"
)

// Erase is the store's part of a purge. It moves this state folder's results into the ledger, where the purge tells
// which of them go, and then empties the mailboxes of all the collection's hosts. It waits for no task: a late result is not stored.
func (c *Coordinator) Erase(ctx context.Context) error {
	c.disconnect()
	r, err := c.readRecord()
	if err == nil {
		err = c.closeRecorded(ctx, r)
	}
	if err != nil || c.Store == "" {
		return err
	}
	s, err := store.Open(c.location(), c.Getenv)
	if err != nil {
		return err
	}
	defer s.Close()
	if id, err := s.ID(ctx); id == "" && err == nil {
		c.Events.Notice("the store %s has never been used, or is not mounted: what another host left there goes when that host next refreshes", c.Store)
	}
	return removeAll(ctx, s, mailboxesOf(c.Collection))
}

// abandonedAfter is the least age at which another host's mailbox, or a worker's presence, is taken to be left over.
const abandonedAfter = longestTask

// Sweep is the store's part of gc. It removes the mailboxes and presences that were last written before a time, and
// returns how many objects those have. This state folder's results are kept as checkpoints. A preview only counts.
func (c *Coordinator) Sweep(ctx context.Context, before time.Time, preview bool) (count int, _ error) {
	r, err := c.readRecord()
	if err != nil || c.Store == "" && r.Mailbox == "" {
		return 0, err
	}
	s, err := store.Open(c.location(), c.Getenv)
	if r.Mailbox != "" {
		s, err = c.openRecorded(ctx, r)
	}
	if err != nil {
		return 0, err
	}
	defer s.Close()
	objects, err := s.List(ctx, mailboxesOf(c.Collection))
	if err != nil {
		return 0, err
	}
	isOld := func(name string, written time.Time) bool {
		return written.Before(before) && (strings.HasPrefix(name, string(r.Mailbox)+"/") || time.Since(written) > abandonedAfter)
	}
	sizes, inUse := map[mailbox]int{}, map[mailbox]bool{}
	for name, written := range objects {
		box := mailbox(path.Join(strings.SplitN(name, "/", 4)[:3]...))
		sizes[box], inUse[box] = sizes[box]+1, inUse[box] || !isOld(name, written)
	}
	maps.DeleteFunc(sizes, func(box mailbox, _ int) bool { return inUse[box] })
	for box, size := range sizes {
		count += size
		switch {
		case preview:
		case box == r.Mailbox:
			err = c.closeMailbox(ctx, s, box)
		default:
			err = removeAll(ctx, s, string(box))
		}
		if err != nil {
			return 0, err
		}
	}
	presences, err := s.List(ctx, workersOf(c.Queue))
	maps.DeleteFunc(presences, func(name string, written time.Time) bool { return !isOld(name, written) })
	if err == nil && !preview {
		err = s.Delete(ctx, slices.Collect(maps.Keys(presences))...)
	}
	return count + len(presences), err
}
