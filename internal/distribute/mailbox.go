package distribute

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"graphsync/internal/prepare"
	"graphsync/internal/store"
	"graphsync/manifest"
)

// record says in the state folder that a store may hold something of it. It is written before a mailbox is
// opened and removed once that is empty, so a purge finds the store even after it has left the settings.
type record struct {
	Store   store.Location `json:"store"`
	StoreID string         `json:"store_id"`
	Mailbox mailbox        `json:"mailbox"`
}

func (c *Coordinator) recordPath() string { return filepath.Join(c.State, "mailbox.json") }

// readRecord returns the zero record if there is none.
func (c *Coordinator) readRecord() (r record, _ error) {
	data, err := os.ReadFile(c.recordPath())
	if errors.Is(err, fs.ErrNotExist) || err == nil && json.Unmarshal(data, &r) != nil {
		return record{}, nil // gc removes a mailbox that no record names
	}
	return r, err
}

// openMailbox returns the one that an earlier run left open in the same store, or else a new one.
func (c *Coordinator) openMailbox(ctx context.Context, s *store.Store, storeID string) (mailbox, error) {
	r, err := c.readRecord()
	if err != nil {
		return "", err
	}
	if r.StoreID == storeID {
		if open, err := s.Has(ctx, r.Mailbox.open()); open || err != nil {
			return r.Mailbox, err
		}
	}
	if err := c.closeRecorded(ctx, r); err != nil {
		return "", err
	}
	r = record{s.Location, storeID, mailbox(mailboxesOf(c.Collection) + "/" + randomName())}
	data, _ := json.Marshal(r) // strings always encode
	if err := renameio.WriteFile(c.recordPath(), data, 0o600, renameio.WithTempDir(c.State)); err != nil {
		return "", err
	}
	return r.Mailbox, s.Put(ctx, r.Mailbox.open(), nil)
}

// collect moves all results from a mailbox into the ledger. A checkpoint that the ledger has was stored first, and stays.
func (c *Coordinator) collect(ctx context.Context, s *store.Store, box mailbox) error {
	objects, err := s.List(ctx, box.allResults())
	if err != nil {
		return err
	}
	for name := range objects {
		result, _, err := store.Load[prepare.Result](ctx, s, name)
		if err != nil {
			return err
		}
		for _, checkpoint := range result.Checkpoints {
			stored, err := c.Ledger.Checkpoint(checkpoint.Key)
			if stored == nil && err == nil {
				err = c.save(checkpoint)
			}
			if err != nil {
				return err
			}
		}
		c.Budget.CountLate(result.Tokens)
	}
	return s.Delete(ctx, slices.Collect(maps.Keys(objects))...)
}

func (c *Coordinator) save(checkpoint manifest.Checkpoint) error {
	return c.Ledger.SaveCheckpoint(checkpoint.Key, checkpoint.Data, checkpoint.Parts, c.Events.Now())
}

// closeMailbox keeps the results of one that is open, and removes the rest.
func (c *Coordinator) closeMailbox(ctx context.Context, s *store.Store, box mailbox) error {
	// What is in a mailbox that a purge has closed may be purged text.
	open, err := s.Has(ctx, box.open())
	if open {
		err = c.collect(ctx, s, box)
	}
	if err != nil {
		return err
	}
	if err := removeAll(ctx, s, string(box)); err != nil {
		return err
	}
	return os.RemoveAll(c.recordPath())
}

// closeRecorded closes the mailbox that a record names, if it names one.
func (c *Coordinator) closeRecorded(ctx context.Context, r record) error {
	if r.Mailbox == "" {
		return nil
	}
	s, err := c.openRecorded(ctx, r)
	if err != nil {
		return err
	}
	defer s.Close()
	return c.closeMailbox(ctx, s, r.Mailbox)
}

// openRecorded refuses a store that is not mounted, since that would pass for an empty one.
func (c *Coordinator) openRecorded(ctx context.Context, r record) (*store.Store, error) {
	s, err := store.Open(r.Store, c.Getenv)
	if err != nil {
		return nil, err
	}
	id, err := s.ID(ctx)
	if err == nil && id != r.StoreID {
		err = fmt.Errorf("the store %s is not the one that an earlier run left documents in", r.Store.Address)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: mount it again or, if it is gone for good, remove %s", err, c.recordPath())
	}
	return s, nil
}

// removeAll closes the mailboxes in a folder, and then removes what they hold.
func removeAll(ctx context.Context, s *store.Store, folder string) error {
	objects, err := s.List(ctx, folder)
	maps.DeleteFunc(objects, func(name string, _ time.Time) bool { return path.Base(name) != "open" })
	if err := cmp.Or(err, s.Delete(ctx, slices.Collect(maps.Keys(objects))...)); err != nil {
		return err
	}
	objects, err = s.List(ctx, folder)
	if err := cmp.Or(err, s.Delete(ctx, slices.Collect(maps.Keys(objects))...)); err != nil {
		return err
	}
	s.RemoveFolder(folder)
	return nil
}
