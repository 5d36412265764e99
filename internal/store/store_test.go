package store

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"graphsync/internal/expect"
)

func TestAFolderIsAStore(t *testing.T) {
	s, err := Open(Location{Address: t.TempDir() + "/new"}, os.Getenv)
	expect.NoError(t, err)
	checkStore(t, s)
}

func checkStore(t *testing.T, s *Store) {
	ctx := t.Context()
	defer s.Close()
	if _, found, err := s.Get(ctx, "a/missing"); found || err != nil {
		t.Errorf("a missing object: found %t, %v", found, err)
	}

	// Whichever writer is first, each must read that one's value once its own write has returned.
	seen := make([]string, 8)
	var writers sync.WaitGroup
	for i := range seen {
		writers.Go(func() {
			err := s.Create(ctx, "a/b/first", Encode(fmt.Sprint("writer ", i)))
			if seen[i], _, _ = Load[string](ctx, s, "a/b/first"); err != nil {
				t.Error(err)
			}
		})
	}
	if writers.Wait(); len(slices.Compact(slices.Clone(seen))) != 1 || seen[0] == "" {
		t.Errorf("the writers read %q", seen)
	}

	expect.NoError(t, s.Put(ctx, "a/b/first", Encode("whole")[:5]))
	if value, found, err := Load[string](ctx, s, "a/b/first"); found || err != nil {
		t.Errorf("an object that is cut short: %q, %v", value, err)
	}
	expect.NoError(t, s.Put(ctx, "a/empty", nil))
	expect.NoError(t, s.Put(ctx, "ab/other", nil))
	if found, err := s.Has(ctx, "a/empty"); !found {
		t.Errorf("an empty object is not found: %v", err)
	}
	expect.NoError(t, s.Delete(ctx, "a/b/first", "a/missing"))
	objects, err := s.List(ctx, "a")
	if names := slices.Collect(maps.Keys(objects)); !slices.Equal(names, []string{"a/empty"}) || objects["a/empty"].IsZero() {
		t.Errorf("the listing is %v: %v", objects, err)
	}
}

func TestAnUnmountedFolderIsWaitedForAndIsNotEmpty(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()+"/store"
	s, err := Open(Location{Address: dir}, os.Getenv)
	expect.NoError(t, err)
	_, err = s.Attach(ctx, 0)
	expect.NoError(t, errors.Join(err, s.Put(ctx, "a/b", nil), os.Rename(dir, dir+".away")))
	_, _, getErr := s.Get(ctx, "a/b")
	_, listErr := s.List(ctx, "a")
	for _, err := range []error{getErr, listErr, s.Put(ctx, "a/c", nil), s.Delete(ctx, "a/b")} {
		if err == nil || !strings.Contains(err.Error(), "no longer mounted") {
			t.Errorf("got %v", err)
		}
	}
	s.patience = time.Minute
	time.AfterFunc(50*time.Millisecond, func() { _ = os.Rename(dir+".away", dir) })
	if found, err := s.Has(ctx, "a/b"); !found {
		t.Errorf("once it is back: %v", err)
	}
}
