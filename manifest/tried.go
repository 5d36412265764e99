package manifest

import (
	"encoding/json"
	"time"

	"graphsync/fact"
)

// A trial leaves no row in the ledger. Its record is a checkpoint, so it goes when the trial's other work does.

func triedKey(id string) Key { return Key{Stage: "trial", Input: fact.Digest([]byte(id))} }

// SaveTried records the version that was tried of a document which is not published.
func (s *Store) SaveTried(id string, v Version, now time.Time) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return s.SaveCheckpoint(triedKey(id), data, nil, now)
}

// Tried returns what SaveTried recorded, or else the zero Version.
func (s *Store) Tried(id string) (v Version, _ error) {
	data, err := s.Checkpoint(triedKey(id))
	if data == nil {
		return v, err
	}
	return v, json.Unmarshal(data, &v)
}
