// Package store is the place through which a coordinator and its workers exchange bytes: a shared folder, or a prefix in S3.
package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"graphsync/internal/upstream/s3"
)

// Location says where a store is.
type Location struct {
	// Address is an absolute path, or s3://bucket/prefix.
	Address  string `json:"address"`
	Endpoint string `json:"endpoint,omitempty"`
	Region   string `json:"region,omitempty"`
}

// backend has objects that are read whole or not at all. Its errors wrap fs.ErrNotExist and fs.ErrExist.
type backend interface {
	Get(ctx context.Context, name string) ([]byte, error)
	Put(ctx context.Context, name string, data []byte, replace bool) error
	Delete(ctx context.Context, name string) error
	Objects(ctx context.Context, folder string) (map[string]time.Time, error)
	Close() error
}

// Store is safe for concurrent use. Names are paths with forward slashes.
type Store struct {
	Location
	backend backend
	// patience is how long an operation that fails is tried again.
	patience time.Duration
}

// Open touches nothing yet.
func Open(at Location, getenv func(string) string) (*Store, error) {
	if !strings.HasPrefix(at.Address, "s3://") {
		return &Store{Location: at, backend: &folder{root: at.Address}}, nil
	}
	bucket, err := s3.New(s3.Settings{URL: at.Address, Endpoint: at.Endpoint, Region: at.Region, Getenv: getenv})
	return &Store{Location: at, backend: bucket}, err
}

// Close releases idle connections.
func (s *Store) Close() error { return s.backend.Close() }

// idObject holds a random name, which tells a store from any other, and a folder from its empty mount point.
const idObject = "id"

// ID is empty for a store that has never been used, or is not mounted.
func (s *Store) ID(ctx context.Context) (string, error) {
	id, _, err := s.Get(ctx, idObject)
	return string(id), err
}

// Attach returns the store's id, and gives a new store one. From then on, an outage that is shorter than patience fails no operation.
// It must come before any concurrent use.
func (s *Store) Attach(ctx context.Context, patience time.Duration) (id string, err error) {
	f, isFolder := s.backend.(*folder)
	if isFolder {
		if err := os.Mkdir(f.root, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", fmt.Errorf("the store %s: %w: check the path, and that it is mounted", s.Address, err)
		}
	}
	if id, err = s.ID(ctx); id == "" && err == nil {
		if err = s.Create(ctx, idObject, []byte(rand.Text())); err == nil {
			id, err = s.ID(ctx)
		}
	}
	if isFolder {
		f.attached = true
	}
	s.patience = patience
	return id, err
}

func (s *Store) try(ctx context.Context, operation func() error) error {
	for start := time.Now(); ; {
		err := operation()
		if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) {
			return err
		}
		if time.Since(start) >= s.patience || errors.Is(err, fs.ErrPermission) || ctx.Err() != nil {
			return fmt.Errorf("the store %s: %w; check that this user can reach it", s.Address, err)
		}
		time.Sleep(min(s.patience/30, time.Second))
	}
}

// Get returns an object's bytes, if it is there.
func (s *Store) Get(ctx context.Context, name string) (data []byte, found bool, _ error) {
	err := s.try(ctx, func() (err error) {
		data, err = s.backend.Get(ctx, name)
		return err
	})
	return data, err == nil, ignoreMissing(err)
}

// Has reports whether a small object is there.
func (s *Store) Has(ctx context.Context, name string) (bool, error) {
	_, found, err := s.Get(ctx, name)
	return found, err
}

// Put stores an object in place of any other.
func (s *Store) Put(ctx context.Context, name string, data []byte) error {
	return s.try(ctx, func() error { return s.backend.Put(ctx, name, data, true) })
}

// Create stores an object unless there is one, which then stays.
func (s *Store) Create(ctx context.Context, name string, data []byte) error {
	if err := s.try(ctx, func() error { return s.backend.Put(ctx, name, data, false) }); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Delete removes those of some objects that are there.
func (s *Store) Delete(ctx context.Context, names ...string) error {
	const parallel = 8
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for _, name := range names {
		group.Go(func() error { return s.try(ctx, func() error { return s.backend.Delete(ctx, name) }) })
	}
	return group.Wait()
}

// RemoveFolder removes what is left of a folder whose objects are deleted.
func (s *Store) RemoveFolder(name string) {
	if f, isFolder := s.backend.(*folder); isFolder {
		_ = os.RemoveAll(f.path(name)) // it fails only if a late worker is writing there, which then deletes what it wrote
	}
}

// List returns when each object under a folder was written, by its name.
func (s *Store) List(ctx context.Context, folder string) (objects map[string]time.Time, _ error) {
	err := s.try(ctx, func() (err error) {
		objects, err = s.backend.Objects(ctx, folder)
		return err
	})
	return objects, err
}

// Encode returns a value as Load reads it.
func Encode[T any](value T) []byte {
	var data bytes.Buffer
	_ = gob.NewEncoder(&data).Encode(value) // it fails only for types that no caller has
	return data.Bytes()
}

// Load reads an object that Encode made. One that is damaged counts as missing.
func Load[T any](ctx context.Context, s *Store, name string) (value T, found bool, _ error) {
	data, found, err := s.Get(ctx, name)
	if !found || gob.NewDecoder(bytes.NewReader(data)).Decode(&value) != nil {
		return *new(T), false, err
	}
	return value, true, nil
}
