package manifest

import (
	"path/filepath"
	"strings"
	"time"

	"graphsync/fact"
)

// Stage is a step of preparation whose results are kept.
type Stage string

// The stages.
const (
	Parse   Stage = "parse"
	OCR     Stage = "ocr"
	Extract Stage = "extract"
	Enrich  Stage = "enrich"
	Embed   Stage = "embed"
)

// Key identifies a result by all that can change it.
type Key struct {
	Stage Stage
	// Input is the digest of the snapshot, the page image or the passage.
	Input string
	// Fingerprint covers the implementation and its settings.
	Fingerprint string
	// Given covers what an earlier stage handed over besides the input, so a
	// result never refers to the ids of another reply.
	Given string
}

// Name is a digest of the key, under which its result is stored.
func (k Key) Name() string { return fact.Fingerprint(string(k.Stage), k.Input, k.Fingerprint, k.Given) }

// Checkpoint is a result on its way to SaveCheckpoint.
type Checkpoint struct {
	Key   Key
	Data  []byte
	Parts []string
}

// inputWidth is how much of an input's digest garbage collection compares.
const inputWidth = 24

func short(digest string) string { return digest[:min(len(digest), inputWidth)] }

func shortList(digests []string) string {
	var list strings.Builder
	for _, digest := range digests {
		list.WriteString(short(digest) + " ")
	}
	return list.String()
}

// seal binds data to the name it is stored under.
func seal(name string, data []byte) string { return fact.Fingerprint(name, fact.Digest(data)) }

func (s *Store) cache() (*database, error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.checkpoints == nil {
		db, err := openDatabase(filepath.Join(s.dir, checkpointsFile), checkpointMigrations())
		if err != nil {
			return nil, err
		}
		s.checkpoints = db
		// Each result is a commit of its own, so a long journal saves many syncs.
		return db, db.exec(`PRAGMA wal_autocheckpoint = 8000; PRAGMA cache_size = -16000`)
	}
	return s.checkpoints, nil
}

// Checkpoint returns a stored result. One that is missing, cut or altered is nil.
func (s *Store) Checkpoint(key Key) ([]byte, error) {
	db, err := s.cache()
	if err != nil {
		return nil, err
	}
	var digest string
	var data []byte
	hash := key.Name()
	found, err := db.get([]any{&digest, &data}, `SELECT digest, data FROM checkpoints WHERE key = ?`, hash)
	if !found || digest != seal(hash, data) {
		return nil, err
	}
	return data, nil
}

// SaveCheckpoint stores a result, whole or not at all. Parts are the inputs of
// the later stages that it leads to, which are needed for as long as it is.
func (s *Store) SaveCheckpoint(key Key, data []byte, parts []string, now time.Time) error {
	db, err := s.cache()
	if err != nil {
		return err
	}
	hash := key.Name()
	return s.write(string(key.Stage)+" checkpoint", func() error {
		return db.exec(`INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			hash, string(key.Stage), short(key.Input), key.Fingerprint, now.UnixNano(), shortList(parts), seal(hash, data), data)
	})
}
