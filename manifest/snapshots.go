package manifest

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"time"

	"graphsync/fact"
)

// Snapshots are files named by the digest of their bytes. They are not synced to
// disk: one that a power cut damaged is a miss, and upstream is read again.

func (s *Store) snapshotPath(folder, digest string) string {
	// The digest may come from the graph, which anyone can edit.
	if _, err := hex.DecodeString(digest); err != nil || digest == "" {
		digest = "none"
	}
	return filepath.Join(s.dir, folder, digest[:2], digest)
}

// Stage stores the bytes whose digest is given.
func (s *Store) Stage(digest string, data []byte) error {
	return s.write("snapshot", func() error { return writeWhole(s.snapshotPath(stagingFolder, digest), data) })
}

// Unstage removes staged bytes, if there are any.
func (s *Store) Unstage(digest string) error {
	path := s.snapshotPath(stagingFolder, digest)
	return s.write("snapshot", func() error { return fileError(path, os.RemoveAll(path)) })
}

func writeWhole(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fileError(path, err)
	}
	partial := path + "." + rand.Text()
	err := os.WriteFile(partial, data, 0o600)
	if err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		_ = os.Remove(partial) // or else gc does
	}
	return fileError(path, err)
}

// Snapshot returns staged or archived bytes, and false if no sound copy is left.
func (s *Store) Snapshot(digest string) ([]byte, bool) {
	for _, folder := range []string{stagingFolder, archiveFolder} {
		if data, err := os.ReadFile(s.snapshotPath(folder, digest)); err == nil && fact.Digest(data) == digest {
			return data, true
		}
	}
	return nil, false
}

// ArchiveSnapshot moves staged bytes to the archive, where a copy of the
// document that is still live finds them just as well.
func (s *Store) ArchiveSnapshot(digest string) error {
	return s.outsideLedger("archive", func() error { return s.moveToArchive(digest) })
}

func (s *Store) moveToArchive(digest string) error {
	path := s.snapshotPath(archiveFolder, digest)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = os.Rename(s.snapshotPath(stagingFolder, digest), path)
	}
	if err == nil {
		err = os.Chtimes(path, time.Time{}, time.Now()) // gc counts its age from now
	}
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return fileError(path, err)
}
